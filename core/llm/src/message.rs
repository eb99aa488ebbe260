//! What is sent to a model, and what comes back.

use std::time::Duration;

use serde_json::{Map, Value as Json, json};

use crate::usage::Tokens;

#[derive(Debug, Clone)]
pub enum PromptMessage {
    System(String),
    User(String),
    Assistant(String, Vec<ToolCall>),
    /// The result of a call.
    Tool(ToolCall, String),
}

#[derive(Debug, Clone, Default)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// JSON text, if the model got it right.
    pub arguments: String,
    pub echo: Echo,
}

/// What a service has sent with a call and wants back with it, such as the signature of its reasoning.
#[derive(Debug, Clone, Default)]
pub struct Echo {
    pub(crate) on_call: Map<String, Json>,
    pub(crate) on_message: Map<String, Json>,
}

/// Ollama's grammar and its tool calling do not work together, so a request has one or the other.
#[derive(Clone, Copy)]
pub enum Constraint<'a> {
    Tools(&'a [Json]),
    /// Also with the probability of each token, as it was before the schema was applied.
    Schema(&'a Json),
    /// Any text up to one of these, with the probability of each token if the service gives that.
    Scored(&'a [&'a str]),
    /// Any text.
    Free,
}

pub struct Request<'a> {
    pub messages: &'a [PromptMessage],
    pub constraint: Constraint<'a>,
    pub max_tokens: usize,
}

#[derive(Debug, Default)]
pub struct Completion {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// It stopped at the token limit.
    pub is_cut: bool,
    pub tokens: Tokens,
    /// The natural logarithm of each token's probability. Empty unless it was asked for, and the service gives it.
    pub log_probabilities: Vec<f64>,
    /// How long the model once took, if this came from a recording.
    pub replayed: Duration,
    /// How long it took until the reply began.
    pub first_bytes: Duration,
    pub(crate) has_reasoned: bool,
}

impl Completion {
    /// The natural logarithm of its probability, if the service gives that.
    pub fn log_probability(&self) -> Option<f64> {
        (!self.log_probabilities.is_empty()).then(|| self.log_probabilities.iter().sum())
    }

    /// Both services list the tokens in this shape.
    pub(crate) fn add_probabilities(&mut self, tokens: &Json) {
        let listed = tokens.as_array().into_iter().flatten();
        self.log_probabilities.extend(listed.filter_map(|token| token["logprob"].as_f64()));
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.text.trim().is_empty() && self.calls.is_empty()
    }

    /// Has these fields of the message sent back with its calls.
    pub(crate) fn echo(&mut self, fields: Map<String, Json>) {
        if let Some(first) = self.calls.first_mut() {
            first.echo.on_message = fields;
        }
    }
}

/// On the high side for English and JSON, and about right for Estonian.
pub fn estimate_tokens(text: &str) -> usize {
    text.len() / 3
}

impl PromptMessage {
    pub fn tokens(&self) -> usize {
        5 + match self {
            Self::System(text) | Self::User(text) | Self::Tool(_, text) => estimate_tokens(text),
            Self::Assistant(text, calls) => {
                let echoed = calls.iter().flat_map(|call| call.echo.on_message.values()).filter_map(Json::as_str);
                let arguments = calls.iter().map(|call| 10 + estimate_tokens(&call.arguments));
                estimate_tokens(text) + arguments.chain(echoed.map(estimate_tokens)).sum::<usize>()
            }
        }
    }

    /// Both services take this shape, apart from how a call's arguments are written.
    fn to_json(&self, arguments: fn(&str) -> Json) -> Json {
        match self {
            Self::System(text) => json!({"role": "system", "content": text}),
            Self::User(text) => json!({"role": "user", "content": text}),
            Self::Assistant(text, calls) if calls.is_empty() => json!({"role": "assistant", "content": text}),
            Self::Assistant(text, calls) => {
                let call = |call: &ToolCall| {
                    let function = json!({"name": call.name, "arguments": arguments(&call.arguments)});
                    with(json!({"id": call.id, "type": "function", "function": function}), &call.echo.on_call)
                };
                let listed: Json = calls.iter().map(call).collect();
                with(json!({"role": "assistant", "content": text, "tool_calls": listed}), &calls[0].echo.on_message)
            }
            Self::Tool(call, result) => json!({"role": "tool", "tool_call_id": call.id, "content": result}),
        }
    }
}

fn with(mut object: Json, fields: &Map<String, Json>) -> Json {
    fields.iter().for_each(|(name, value)| object[name] = value.clone());
    object
}

impl Request<'_> {
    /// Strict chat templates want the user first, and then the roles to alternate.
    pub(crate) fn messages_as_json(&self, arguments: fn(&str) -> Json) -> Json {
        let mut merged: Vec<PromptMessage> = Vec::new();
        let first_user =
            self.messages.iter().position(|message| matches!(message, PromptMessage::User(_))).unwrap_or(0);
        for (place, message) in self.messages.iter().enumerate() {
            match (merged.last_mut(), message) {
                (_, PromptMessage::Assistant(..)) if place < first_user => {}
                // Mistral takes no message from the user right after a tool's.
                (Some(PromptMessage::User(text) | PromptMessage::Tool(_, text)), PromptMessage::User(more)) => {
                    *text += &format!("\n\n{more}")
                }
                (Some(PromptMessage::Assistant(text, calls)), PromptMessage::Assistant(more, more_calls)) => {
                    *text += &format!("\n\n{more}");
                    calls.extend_from_slice(more_calls);
                }
                _ => merged.push(message.clone()),
            }
        }
        merged.iter().map(|message| message.to_json(arguments)).collect()
    }

    pub fn prompt_tokens(&self) -> usize {
        let tools = if let Constraint::Tools(tools) = self.constraint { tools } else { &[] };
        self.messages
            .iter()
            .map(PromptMessage::tokens)
            .chain(tools.iter().map(|tool| estimate_tokens(&tool.to_string())))
            .sum()
    }
}
