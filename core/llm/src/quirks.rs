//! What a service has shown that it needs. It is learnt from the service's replies, so no model is known by name.

use reqwest::StatusCode;
use serde_json::Value as Json;

use crate::error::is_overflow;
use crate::http::Response;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Quirks {
    /// It takes `max_completion_tokens`, and refuses `max_tokens`.
    pub renames_limit: bool,
    pub refuses_temperature: bool,
    pub refuses_stream_options: bool,
    pub refuses_probabilities: bool,
    pub refuses_stop: bool,
    /// A reply may begin with what would end it, such as a blank line.
    pub stops_too_soon: bool,
    /// It takes only a [strict](crate::strict) schema.
    pub is_strict: bool,
    /// The model reasons before it answers, and that counts against the limit of tokens.
    pub reasons: bool,
}

impl Quirks {
    /// What to try after an OpenAI-compatible service has refused a request, if anything is left.
    pub fn after(mut self, refusal: &Response, has_schema: bool) -> Option<Self> {
        if ![StatusCode::BAD_REQUEST, StatusCode::UNPROCESSABLE_ENTITY].contains(&refusal.status)
            || is_overflow(&refusal.body)
        {
            return None;
        }
        // A gateway may pass on the message without `param`.
        let error = refusal.body.parse::<Json>().unwrap_or_default();
        let blamed = error["error"]["param"].as_str().unwrap_or(&refusal.body);
        let remedies = [
            (blamed.contains("max_tokens"), &mut self.renames_limit),
            // Mistral calls a temperature of 0 "greedy sampling".
            (blamed.contains("temperature") || blamed.contains("greedy sampling"), &mut self.refuses_temperature),
            (blamed.contains("stream_options"), &mut self.refuses_stream_options),
            (blamed.to_lowercase().contains("logprobs"), &mut self.refuses_probabilities),
            (blamed.contains("stop"), &mut self.refuses_stop),
            (has_schema, &mut self.is_strict),
        ];
        *remedies.into_iter().find(|(may_help, is_tried)| *may_help && !**is_tried)?.1 = true;
        Some(self)
    }
}
