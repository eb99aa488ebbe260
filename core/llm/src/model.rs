//! The client of a model service.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Map, Value as Json, json};

use crate::error::{Error, Result};
use crate::http::{self, Response};
use crate::message::{Completion, Constraint, PromptMessage, Request};
use crate::quirks::Quirks;
use crate::recording::Recording;
use crate::usage::Tokens;
use crate::{grammar, ollama, openai, strict};

/// Added to the limit of a model that reasons, as far as the context has room.
const REASONING_TOKENS: usize = 8_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    Ollama,
    OpenAi,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub provider: Provider,
    pub url: String,
    pub model: String,
    pub key: Option<String>,
    /// The model's context, in tokens.
    pub context: usize,
    /// Merged into every request's body. A null removes a field.
    pub extra_fields: Map<String, Json>,
    /// A folder that keeps each reply, and gives it again for the same request.
    pub recordings: Option<PathBuf>,
}

pub struct Model {
    client: reqwest::Client,
    settings: Settings,
    current: Mutex<(String, Quirks)>,
}

impl Model {
    pub fn new(settings: Settings) -> Result<Self> {
        // llama.cpp closes a connection unannounced, which fails a request that is just reusing it. A new one costs little.
        let client =
            reqwest::Client::builder().pool_max_idle_per_host(0).connect_timeout(Duration::from_secs(5)).build();
        Ok(Self {
            client: client.map_err(|error| Error::service("No HTTP client could be made", error))?,
            current: Mutex::new((settings.model.clone(), Quirks::default())),
            settings,
        })
    }

    fn current(&self) -> std::sync::MutexGuard<'_, (String, Quirks)> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn name(&self) -> String {
        self.current().0.clone()
    }

    pub fn rename(&self, name: String) {
        *self.current() = (name, Quirks::default());
    }

    pub fn context(&self) -> usize {
        self.settings.context
    }

    pub fn fits(&self, request: &Request<'_>) -> bool {
        request.prompt_tokens() + request.max_tokens <= self.settings.context
    }

    /// A request that shows a new quirk of the service is sent again. A quirk is kept once it has led to a reply.
    pub async fn complete(&self, request: &Request<'_>) -> Result<Completion> {
        if !self.fits(request) {
            return Err(Error::TooLong);
        }
        let (known, mut spent) = (self.current().1, Tokens::default());
        let (mut quirks, has_schema) = (known, matches!(request.constraint, Constraint::Schema(_)));
        loop {
            let (response, replayed) = self.exchange(&self.body(request, quirks)).await?;
            if !response.status.is_success() {
                let next = quirks.after(&response, has_schema).filter(|_| self.settings.provider == Provider::OpenAi);
                quirks = next.ok_or_else(|| response.into_error())?;
                continue;
            }
            let mut completion = match self.settings.provider {
                Provider::Ollama => ollama::read(&response.body)?,
                Provider::OpenAi => openai::read(&response.body).await?,
            };
            (completion.replayed, completion.first_bytes) = (replayed, response.first_bytes);
            if has_schema && quirks.is_strict {
                completion.text = strict::unwrap(completion.text);
            }
            // A service that reports no usage must not make the monthly limit void.
            if completion.tokens.prompt == 0 {
                let written = PromptMessage::Assistant(completion.text.clone(), completion.calls.clone()).tokens();
                completion.tokens =
                    Tokens { prompt: request.prompt_tokens() as u32, completion: written as u32, cached: 0 };
            }
            spent = spent.plus(completion.tokens);
            if !quirks.reasons && self.must_reason(request, &completion).await {
                quirks.reasons = true;
                continue;
            }
            if quirks != known {
                self.current().1 = quirks;
            }
            return Ok(Completion { tokens: spent, ..completion });
        }
    }

    /// Whether reasoning has used up the tokens of the answer, or was turned off and took the schema with it.
    async fn must_reason(&self, request: &Request<'_>, completion: &Completion) -> bool {
        let is_blank = completion.text.trim().is_empty() && completion.calls.is_empty();
        if completion.has_reasoned {
            return is_blank || completion.is_cut;
        }
        match (self.settings.provider, request.constraint) {
            // Not every service tells of its reasoning.
            (Provider::OpenAi, _) => is_blank && completion.is_cut,
            // Before 0.31.2, Ollama applies a thinking model's schema only after its thinking.
            (Provider::Ollama, Constraint::Schema(schema)) if !grammar::may_have_held(schema, completion) => {
                let shown = self.post("api/show", &json!({"model": self.name()})).await;
                shown.is_ok_and(|shown| ollama::can_think(&shown.body))
            }
            (Provider::Ollama, _) => false,
        }
    }

    fn body(&self, request: &Request<'_>, quirks: Quirks) -> Json {
        let room = self.context().saturating_sub(request.prompt_tokens());
        let max_tokens = room.min(request.max_tokens + if quirks.reasons { REASONING_TOKENS } else { 0 });
        let request = Request { max_tokens, ..*request };
        let mut body = match self.settings.provider {
            Provider::Ollama => ollama::body(&self.name(), self.context(), &request, quirks),
            Provider::OpenAi => openai::body(&self.name(), &request, quirks),
        };
        merge(&mut body, &self.settings.extra_fields);
        body
    }

    /// With how long the model once took, if the response is a recorded one.
    async fn exchange(&self, body: &Json) -> Result<(Response, Duration)> {
        let folder = self.settings.recordings.as_deref();
        if let Some(folder) = folder
            && let Some(kept) = Recording::find(folder, body).await
        {
            return Ok((Response::replayed(kept.response), kept.took));
        }
        let path = if self.settings.provider == Provider::Ollama { "api/chat" } else { "chat/completions" };
        let started = Instant::now();
        let response = self.post(path, body).await?;
        if let Some(folder) = folder.filter(|_| response.status.is_success()) {
            let recording =
                Recording { request: body.clone(), response: response.body.clone(), took: started.elapsed() };
            recording.keep(folder).await?;
        }
        Ok((response, Duration::ZERO))
    }

    async fn post(&self, path: &str, body: &Json) -> Result<Response> {
        let url = format!("{}/{path}", self.settings.url.trim_end_matches('/'));
        http::post(&self.client, &url, self.settings.key.as_deref(), body).await
    }
}

/// As a JSON merge patch does.
fn merge(target: &mut Json, patch: &Map<String, Json>) {
    let Some(fields) = target.as_object_mut() else { return };
    for (name, value) in patch {
        match (fields.get_mut(name), value) {
            (_, Json::Null) => fields.retain(|other, _| other != name),
            (Some(old @ Json::Object(_)), Json::Object(inner)) => merge(old, inner),
            _ => drop(fields.insert(name.clone(), value.clone())),
        }
    }
}
