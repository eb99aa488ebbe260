//! One request to a language model, whichever service runs it.

mod grammar;
mod ollama;
mod openai;

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use reqwest::StatusCode;
use serde_json::{Value as Json, json};

use crate::assistant::Settings;
use crate::error::{Failure, Result};
use crate::meter::{Meter, Tokens, Trace, TraceKind};

const MAX_REPLY_BYTES: usize = 8 << 20;
const RETRIES: u32 = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    Ollama,
    OpenAi,
}

#[derive(Debug, Clone)]
pub(crate) enum Turn {
    System(String),
    User(String),
    Assistant(String, Vec<ToolCall>),
    /// The result of a call.
    Tool(ToolCall, String),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct ToolCall {
    pub id: String,
    pub name: String,
    /// JSON text, if the model got it right.
    pub arguments: String,
}

/// Ollama's grammar and its tool calling do not work together, so a request has one or the other.
#[derive(Clone, Copy)]
pub(crate) enum Constraint<'a> {
    Tools(&'a [Json]),
    Schema(&'a Json),
}

pub(crate) struct Request<'a> {
    pub turns: &'a [Turn],
    pub constraint: Constraint<'a>,
    pub max_tokens: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Completion {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// It stopped at the token limit.
    pub is_cut: bool,
    tokens: Option<Tokens>,
}

/// On the high side for English and JSON, and about right for Estonian.
fn estimate_tokens(text: &str) -> usize {
    text.len() / 3
}

impl Turn {
    pub(crate) fn tokens(&self) -> usize {
        5 + match self {
            Self::System(text) | Self::User(text) | Self::Tool(_, text) => estimate_tokens(text),
            Self::Assistant(text, calls) => {
                estimate_tokens(text) + calls.iter().map(|c| 10 + estimate_tokens(&c.arguments)).sum::<usize>()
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
                let call = |call: &ToolCall| json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments(&call.arguments)}});
                json!({"role": "assistant", "content": text, "tool_calls": calls.iter().map(call).collect::<Json>()})
            }
            Self::Tool(call, result) => json!({"role": "tool", "tool_call_id": call.id, "content": result}),
        }
    }
}

impl Request<'_> {
    pub fn prompt_tokens(&self) -> usize {
        let tools = if let Constraint::Tools(tools) = self.constraint { tools } else { &[] };
        self.turns.iter().map(Turn::tokens).chain(tools.iter().map(|tool| estimate_tokens(&tool.to_string()))).sum()
    }
}

pub(crate) struct Model {
    client: reqwest::Client,
    settings: Settings,
    name: Mutex<String>,
}

impl Model {
    pub fn new(settings: &Settings) -> Result<Self> {
        let client = reqwest::Client::builder().connect_timeout(Duration::from_secs(5)).build();
        Ok(Self {
            client: client.map_err(|error| Failure::model("No HTTP client could be made", error))?,
            settings: settings.clone(),
            name: Mutex::new(settings.model.clone()),
        })
    }

    pub fn name(&self) -> String {
        self.name.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn rename(&self, name: String) {
        *self.name.lock().unwrap_or_else(PoisonError::into_inner) = name;
    }

    pub fn context(&self) -> usize {
        self.settings.context
    }

    pub fn fits(&self, request: &Request<'_>) -> bool {
        request.prompt_tokens() + request.max_tokens <= self.settings.context
    }

    pub async fn complete(&self, request: &Request<'_>, meter: &Meter) -> Result<Completion> {
        if !self.fits(request) {
            return Err(Failure::TooLong);
        }
        let (name, started) = (self.name(), Instant::now());
        let completion = async {
            match self.settings.provider {
                Provider::Ollama => {
                    ollama::read(&self.post("api/chat", &ollama::body(&name, self.context(), request)).await?)
                }
                Provider::OpenAi => openai::read(&self.post("chat/completions", &openai::body(&name, request)).await?),
            }
        };
        let completion = completion.await;
        let summary = completion.as_ref().map_err(ToString::to_string).map(|completion| {
            // A service that reports no usage must not make the monthly limit void.
            let tokens = completion.tokens.unwrap_or_else(|| Tokens {
                prompt: request.prompt_tokens() as u32,
                completion: Turn::Assistant(completion.text.clone(), completion.calls.clone()).tokens() as u32,
                cached: 0,
            });
            meter.add(tokens);
            format!("{} tokens read, {} written", tokens.prompt, tokens.completion)
        });
        meter.record(Trace::new(TraceKind::Model, &name, started, summary));
        completion
    }

    /// The whole body, decoded only once it is complete, so that no character is split between chunks.
    async fn post(&self, path: &str, body: &Json) -> Result<String> {
        let url = format!("{}/{path}", self.settings.url.trim_end_matches('/'));
        let mut attempt = 0;
        let mut response = loop {
            let request = self
                .settings
                .key
                .iter()
                .fold(self.client.post(&url).json(body), |request, key| request.bearer_auth(key));
            let response = request.send().await;
            let response = response.map_err(|error| {
                Failure::model("The model service cannot be reached", format!("{:?}", error.without_url()))
            })?;
            if response.status() != StatusCode::TOO_MANY_REQUESTS || attempt == RETRIES {
                break response;
            }
            let asked = response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
            tokio::time::sleep(
                asked
                    .map_or(Duration::from_millis(250 << attempt), |seconds: u64| Duration::from_secs(seconds.min(30))),
            )
            .await;
            attempt += 1;
        };
        let mut bytes = Vec::new();
        while let Some(chunk) = response
            .chunk()
            .await
            .map_err(|error| Failure::model("The model's reply broke off", error.without_url()))?
        {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_REPLY_BYTES {
                return Err(Failure::model("The model's reply is too long", "over 8 MB"));
            }
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        match response.status() {
            status if status.is_success() => Ok(text),
            StatusCode::NOT_FOUND => Err(Failure::model("The model service does not have the configured model", text)),
            // Such a body may quote the key.
            status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                Err(Failure::model("The model service refused the key", status))
            }
            status => Err(service_error(&format!("{status}: {text}"))),
        }
    }
}

fn service_error(cause: &str) -> Failure {
    let lower = cause.to_lowercase();
    if ["context length", "context_length", "context size", "context window"].iter().any(|sign| lower.contains(sign)) {
        return Failure::TooLong;
    }
    Failure::model("The model service failed", cause)
}

fn unreadable(cause: impl std::fmt::Display) -> Failure {
    Failure::model("The model service's reply cannot be read", cause)
}
