//! The client of a model service.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use reqwest::StatusCode;
use serde_json::Value as Json;

use crate::error::{Error, Result};
use crate::message::{Completion, Request, Turn};
use crate::recording::Recording;
use crate::usage::Tokens;
use crate::{ollama, openai};

const MAX_REPLY_BYTES: usize = 8 << 20;
const RETRIES: u32 = 4;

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
    /// A folder that keeps each reply, and gives it again for the same request.
    pub recordings: Option<PathBuf>,
}

pub struct Model {
    client: reqwest::Client,
    settings: Settings,
    name: Mutex<String>,
}

impl Model {
    pub fn new(settings: Settings) -> Result<Self> {
        let client = reqwest::Client::builder().connect_timeout(Duration::from_secs(5)).build();
        Ok(Self {
            client: client.map_err(|error| Error::service("No HTTP client could be made", error))?,
            name: Mutex::new(settings.model.clone()),
            settings,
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

    pub async fn complete(&self, request: &Request<'_>) -> Result<Completion> {
        if !self.fits(request) {
            return Err(Error::TooLong);
        }
        let (path, body, read): (_, _, fn(&str) -> Result<Completion>) = match self.settings.provider {
            Provider::Ollama => ("api/chat", ollama::body(&self.name(), self.context(), request), ollama::read),
            Provider::OpenAi => ("chat/completions", openai::body(&self.name(), request), openai::read),
        };
        let mut completion = match &self.settings.recordings {
            None => read(&self.post(path, &body).await?)?,
            Some(folder) if let Some(kept) = Recording::find(folder, &body).await => {
                Completion { replayed: kept.took, ..read(&kept.response)? }
            }
            Some(folder) => {
                let started = Instant::now();
                let response = self.post(path, &body).await?;
                let completion = read(&response)?;
                Recording { request: body, response, took: started.elapsed() }.keep(folder).await?;
                completion
            }
        };
        // A service that reports no usage must not make the monthly limit void.
        if completion.tokens.prompt == 0 {
            let written = Turn::Assistant(completion.text.clone(), completion.calls.clone()).tokens();
            completion.tokens =
                Tokens { prompt: request.prompt_tokens() as u32, completion: written as u32, cached: 0 };
        }
        Ok(completion)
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
                Error::service("The model service cannot be reached", format!("{:?}", error.without_url()))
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
            .map_err(|error| Error::service("The model's reply broke off", error.without_url()))?
        {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_REPLY_BYTES {
                return Err(Error::service("The model's reply is too long", "over 8 MB"));
            }
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        match response.status() {
            status if status.is_success() => Ok(text),
            StatusCode::NOT_FOUND => Err(Error::service("The model service does not have the configured model", text)),
            // Such a body may quote the key.
            status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                Err(Error::service("The model service refused the key", status))
            }
            status => Err(Error::reported(&format!("{status}: {text}"))),
        }
    }
}
