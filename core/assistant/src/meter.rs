//! What a turn has done and used so far. It is kept outside the turn, so that a failure or a cancellation loses none of it.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use abiline_engine::internal::Language;
use abiline_engine::{Error, Scenario, say};
use abiline_llm::{Completion, Model, Request, Usage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::Answer;
use crate::error::Failure;

/// The tool whose calls are traced as statements.
pub const RUN_QUERY: &str = "run_query";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TraceKind {
    /// The turn has begun, and waits for the model.
    Start,
    Model,
    Tool,
    Sql,
    /// A rule has found a fault in a statement, or has repaired it.
    Check,
}

/// What a turn is busy with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// For the turns before it.
    Waiting,
    Understanding,
    Retrieving,
    Writing,
    Checking,
    Correcting,
    /// A second statement with the first.
    Comparing,
    Wording,
    Thinking,
    Reading,
    Previewing,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Progress {
    pub stage: Stage,
    /// In the message's language.
    pub text: String,
}

/// One step of a turn.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    pub kind: TraceKind,
    /// The model's, the tool's or the rule's.
    pub name: String,
    pub latency_ms: u32,
    pub success: bool,
    /// Counts, or why it failed.
    pub summary: String,
    /// A tool's arguments, or the statement.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    /// How many rows, entities or operations came of it.
    #[serde(skip)]
    pub count: usize,
    /// The outside database that a statement ran on, if that is not the turn's own.
    #[serde(skip)]
    pub source: Option<String>,
    #[serde(skip)]
    pub refusal: Option<Error>,
}

impl Trace {
    pub fn new(kind: TraceKind, name: &str, started: Instant, outcome: Result<String, String>) -> Self {
        let (success, latency_ms) = (outcome.is_ok(), started.elapsed().as_millis() as u32);
        let summary = format!("{:.300}", outcome.unwrap_or_else(|cause| cause));
        Self {
            kind,
            name: format!("{name:.100}"),
            latency_ms,
            success,
            summary,
            input: None,
            count: 0,
            source: None,
            refusal: None,
        }
    }

    /// A call's outcome is a count of `things`.
    pub(crate) fn of_call(
        name: &str,
        input: &str,
        started: Instant,
        outcome: Result<usize, &Error>,
        things: &str,
    ) -> Self {
        let kind = if name == RUN_QUERY { TraceKind::Sql } else { TraceKind::Tool };
        let summary = outcome.map(|count| format!("{things}: {count}")).map_err(Error::to_string);
        let (input, count, refusal) = (Some(format!("{input:.4000}")), outcome.unwrap_or(0), outcome.err().cloned());
        Self { input, count, refusal, ..Self::new(kind, name, started, summary) }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Reading {
    pub usage: Usage,
    /// The kind of work that the turn was routed to, or turned out to be.
    pub scenario: Option<Scenario>,
    pub traces: Vec<Trace>,
    /// When a result was handed over ahead of its words, with the time of the stored replies until then.
    pub delivered: Option<(Instant, Duration)>,
}

type Listener<T> = Option<Box<dyn Fn(T) + Send + Sync>>;

#[derive(Default)]
pub struct Meter {
    reading: Mutex<Reading>,
    on_progress: Listener<Progress>,
    on_trace: Listener<Trace>,
    on_result: Listener<Answer>,
}

impl Meter {
    /// Has it tell of each stage as it begins.
    pub fn on_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { on_progress: Some(Box::new(listener)), ..self }
    }

    /// Has it tell of each step as it ends.
    pub fn on_trace(self, listener: impl Fn(Trace) + Send + Sync + 'static) -> Self {
        Self { on_trace: Some(Box::new(listener)), ..self }
    }

    /// Has it tell of a result that is ready before the reply is.
    pub fn on_result(self, listener: impl Fn(Answer) + Send + Sync + 'static) -> Self {
        Self { on_result: Some(Box::new(listener)), ..self }
    }

    pub(crate) fn deliver(&self, answer: &Answer) {
        self.on_result.iter().for_each(|listener| listener(answer.clone()));
        let mut reading = self.lock();
        reading.delivered = Some((Instant::now(), reading.usage.replayed));
    }

    pub(crate) fn begin(&self, stage: Stage, language: Language) {
        let sentence = format!("stage-{stage:?}").to_lowercase();
        self.on_progress.iter().for_each(|listener| listener(Progress { stage, text: say!(language, &sentence) }));
    }

    fn lock(&self) -> MutexGuard<'_, Reading> {
        self.reading.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self) -> Reading {
        self.lock().clone()
    }

    pub fn record(&self, trace: Trace) {
        self.on_trace.iter().for_each(|listener| listener(trace.clone()));
        self.lock().traces.push(trace);
    }

    /// A turn that reads and then writes counts as the writing.
    pub fn enter(&self, scenario: Scenario) {
        let known = &mut self.lock().scenario;
        *known = known.filter(|&known| known != Scenario::DataQuery).or(Some(scenario));
    }

    /// Asks the model, and keeps what that used.
    pub(crate) async fn complete(&self, model: &Model, request: &Request<'_>) -> Result<Completion, Failure> {
        let started = Instant::now();
        let completion = model.complete(request).await;
        if let Ok(Completion { text, calls, .. }) = &completion {
            tracing::trace!(question = ?request.messages.last(), answer = text, ?calls);
        }
        let summary =
            completion.as_ref().map_err(ToString::to_string).map(|Completion { tokens, replayed, .. }| {
                self.lock().usage.add(*tokens, *replayed);
                format!("{} tokens read, {} written", tokens.prompt, tokens.completion)
            });
        self.record(Trace::new(TraceKind::Model, &model.name(), started, summary));
        Ok(completion?)
    }
}
