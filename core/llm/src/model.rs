//! The client of a model service.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Map, Value as Json, json};

use crate::error::{Error, Result};
use crate::http::{self, Response};
use crate::message::{Completion, Constraint, PromptMessage, Request};
use crate::opening::Openings;
use crate::quirks::Quirks;
use crate::recording::Recording;
use crate::usage::Tokens;
use crate::{grammar, ollama, openai, strict};

/// Added to the limit of a model that reasons, as far as the context has room.
const REASONING_TOKENS: usize = 8_000;
/// For loading a model, and for each token that it then reads. A busy machine is within both.
const LOADING_TIME: Duration = Duration::from_secs(300);
const TOKEN_TIME: Duration = Duration::from_millis(200);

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
    /// How many threads Ollama is to use, where it would take too many.
    pub threads: Option<usize>,
    /// Merged into every request's body. A null removes a field.
    pub extra_fields: Map<String, Json>,
    /// A folder that keeps each reply, and gives it again for the same request.
    pub recordings: Option<PathBuf>,
}

pub struct Model {
    client: reqwest::Client,
    settings: Settings,
    current: Mutex<(String, Quirks)>,
    openings: Openings,
}

impl Model {
    pub fn new(settings: Settings) -> Result<Self> {
        crate::choose_cryptography();
        // llama.cpp closes a connection unannounced, which fails a request that is just reusing it. A new one costs little.
        let client =
            reqwest::Client::builder().pool_max_idle_per_host(0).connect_timeout(Duration::from_secs(5)).build();
        Ok(Self {
            client: client.map_err(|error| Error::service("No HTTP client could be made", error))?,
            current: Mutex::new((settings.model.clone(), Quirks::default())),
            openings: Openings::default(),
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

    /// Whether the model runs on this side, and so reads slowly and keeps what it has read.
    fn is_local(&self) -> bool {
        self.settings.provider == Provider::Ollama
    }

    /// Whether the last opening that a local model read began with this message.
    pub fn is_at(&self, first: &PromptMessage) -> bool {
        self.openings.last_began_with(first)
    }

    pub fn has_read(&self, opening: &[PromptMessage]) -> bool {
        !self.is_local() || self.openings.is_recent(opening)
    }

    /// How long all the reading ahead has taken so far. It is no part of any turn's time.
    pub fn reading_time(&self) -> Duration {
        self.openings.time_spent()
    }

    /// Has a local model read the messages that the next requests begin with, unless it has just done so.
    pub async fn read_ahead(&self, opening: &[PromptMessage]) -> Result<()> {
        if self.is_local() {
            if !self.openings.is_last(opening) {
                self.read(opening).await?;
            }
            self.openings.note(opening);
        }
        Ok(())
    }

    async fn read(&self, opening: &[PromptMessage]) -> Result<()> {
        let messages = [opening, &[PromptMessage::User("?".into())]].concat();
        let request = Request { messages: &messages, constraint: Constraint::Free, max_tokens: 1 };
        if !self.fits(&request) {
            return Err(Error::TooLong);
        }
        let (_stopwatch, limit) =
            (self.openings.stopwatch(), LOADING_TIME + TOKEN_TIME * request.prompt_tokens() as u32);
        let body = ollama::body(&self.name(), self.context(), &request, Quirks::default());
        let read = tokio::time::timeout(limit, self.post("api/chat", &self.with_extra_fields(body))).await;
        let response =
            read.map_err(|_| Error::service("The model did not answer in time", "it did not read its prompt"))??;
        if response.status.is_success() { ollama::read(&response.body).map(drop) } else { Err(response.into_error()) }
    }

    /// Loads a local model that is not loaded, with a slot for each of two kinds of opening if it has two.
    ///
    /// Before 0.30, Ollama gives a request the free slot whose prompt begins most like it, so one kind would always
    /// take the other's. Two that arrive together get one each, and keep to it from then on.
    pub async fn load(&self, starts: [PromptMessage; 2]) -> Result<()> {
        if !self.is_local() {
            return Ok(());
        }
        let running = http::get(&self.client, &self.url("api/ps"), self.settings.key.as_deref()).await;
        if running.is_some_and(|running| ollama::lacks(&running, &self.name())) {
            self.openings.forget();
            let [one, other] = starts.map(|start| [start]);
            tokio::try_join!(self.read(&one), self.read(&other))?;
        }
        Ok(())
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
            if self.is_local()
                && completion.is_blank()
                && !completion.has_reasoned
                && !ollama::stops(request, quirks).is_empty()
            {
                quirks.stops_too_soon = true;
                continue;
            }
            if !quirks.reasons && self.must_reason(request, &completion).await {
                quirks.reasons = true;
                continue;
            }
            if quirks != known && !completion.is_blank() {
                self.current().1 = quirks;
            }
            return Ok(Completion { tokens: spent, ..completion });
        }
    }

    /// Whether reasoning has used up the tokens of the answer, or was turned off and took the schema with it.
    async fn must_reason(&self, request: &Request<'_>, completion: &Completion) -> bool {
        let is_blank = completion.is_blank();
        if completion.has_reasoned {
            return is_blank || completion.is_cut;
        }
        match (self.settings.provider, request.constraint) {
            // Not every service tells of its reasoning.
            (Provider::OpenAi, _) => is_blank && completion.is_cut,
            // Before 0.31.2, Ollama applies a thinking model's schema only after its thinking.
            (Provider::Ollama, Constraint::Schema(schema))
                if !is_blank && !grammar::may_have_held(schema, completion) =>
            {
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
        self.with_extra_fields(match self.settings.provider {
            Provider::Ollama => ollama::body(&self.name(), self.context(), &request, quirks),
            Provider::OpenAi => openai::body(&self.name(), &request, quirks),
        })
    }

    fn with_extra_fields(&self, mut body: Json) -> Json {
        if let Some(threads) = self.settings.threads.filter(|_| self.is_local()) {
            body["options"]["num_thread"] = threads.into();
        }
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
        http::post(&self.client, &self.url(path), self.settings.key.as_deref(), body).await
    }

    fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.settings.url.trim_end_matches('/'))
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
