//! One turn of the assistant, from whichever route: held to the token limit, counted and logged.

use std::sync::Arc;

use abiline_assistant::{Conversation, Meter, Reading, Reply, Routing, TraceKind, Workspace};
use abiline_engine::Scenario;
use abiline_store::{Call, CallKind, Fate, Via};
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::task::JoinHandle;

use crate::app::App;
use crate::calls::{self, without_secrets};
use crate::desk::Desk;
use crate::http::ApiError;

#[derive(Serialize, JsonSchema)]
pub struct Usage {
    total: u32,
    cached: u32,
}

impl From<&Reading> for Usage {
    fn from(Reading { usage, .. }: &Reading) -> Self {
        Self { total: usage.prompt.saturating_add(usage.completion), cached: usage.cached }
    }
}

/// Settles a turn exactly once, also when the client leaves before the reply.
struct Account<'a> {
    app: &'a Arc<App>,
    desk: &'a Desk,
    meter: &'a Meter,
    question: Option<Call>,
}

impl Account<'_> {
    fn settle(&mut self, outcome: Result<&Reply, String>) -> Option<JoinHandle<()>> {
        let (question, reading) = (self.question.take()?, self.meter.read());
        let keeps_text = question.input.is_some();
        let base = Call { scenario: reading.scenario, model: Some(self.app.assistant.model_name()), ..question };
        let steps = reading.traces.iter().filter(|trace| matches!(trace.kind, TraceKind::Tool | TraceKind::Sql));
        let mut entries: Vec<Call> = steps
            .map(|trace| Call {
                id: abiline_engine::Id::generate().to_string(),
                kind: if trace.kind == TraceKind::Sql { CallKind::Sql } else { CallKind::Tool },
                turn: Some(base.id.clone()),
                name: Some(trace.name.clone()),
                // An operation's arguments may come from stored values, which the log's readers need not be able to see.
                input: trace
                    .input
                    .as_deref()
                    .filter(|_| keeps_text && trace.kind == TraceKind::Sql)
                    .map(without_secrets),
                latency_ms: trace.latency_ms,
                success: trace.success,
                reason: trace.refusal.clone().map(|error| ApiError::from(error).reason()),
                count: trace.count as u32,
                ..base.clone()
            })
            .collect();
        let is_proposal = outcome.as_ref().is_ok_and(|reply| !reply.operations.is_empty() || self.desk.has_proposal());
        // A reply that only explains its last refusal has not done what was asked.
        let refused = entries.last().and_then(|step| step.reason.clone()).filter(|_| !is_proposal);
        let is_unanswered = outcome.as_ref().is_ok_and(|reply| reply.is_unanswered);
        let refused = is_unanswered.then(|| "unanswered".to_owned()).or(refused);
        let count = |reply: &Reply| {
            reply.result.as_ref().filter(|_| !is_proposal).map_or(reply.operations.len(), |table| table.rows.len())
        };
        let outcome = outcome.and_then(|reply| refused.map_or(Ok(count(reply)), Err));
        entries.push(Call {
            tokens: Usage::from(&reading).total,
            proposal: is_proposal.then_some(Fate::Proposed),
            ..base.end(outcome)
        });

        let (database, usage) = (self.desk.member.database.clone(), reading.usage);
        Some(self.app.detach(async move {
            if usage.calls > 0 {
                // A failure is logged by the store, and is no reason to withhold the reply.
                let _ = database.record_usage(usage.prompt, usage.completion).await;
            }
            calls::record(&database, entries).await;
        }))
    }
}

impl Drop for Account<'_> {
    fn drop(&mut self) {
        self.settle(Err("cancelled".to_owned()));
    }
}

/// The database's monthly limit of tokens, or else the server's.
pub async fn token_limit(app: &App, desk: &Desk) -> abiline_engine::Result<Option<u64>> {
    Ok(desk.member.host().await?.token_limit().or(app.settings.token_limit))
}

/// Refuses a turn that may not begin, and logs that. Otherwise it returns the log's entry for the turn.
pub async fn admit(
    app: &App,
    desk: &Desk,
    conversation: &Conversation,
    via: Via,
    source: Option<String>,
) -> Result<Call, ApiError> {
    let mut call = Call::begin(desk.member.person, CallKind::Question, via, source);
    let keeps_text = via == Via::Session || app.settings.log_text;
    call.input = conversation.messages.last().filter(|_| keeps_text).map(|message| without_secrets(&message.content));
    let named = if let Routing::Only(scenario) = conversation.routing { Some(scenario) } else { None };
    let is_open = |scenario| desk.services().iter().any(|service| service.scenario == scenario);
    let refusal = match (named, token_limit(app, desk).await?) {
        (Some(scenario @ (Scenario::Operations | Scenario::ApiDevelopment)), _) if !is_open(scenario) => {
            abiline_engine::Error::forbidden("That scenario is for administrators, in a stored conversation").into()
        }
        (_, Some(limit)) if desk.member.database.tokens_this_month().await? >= limit => {
            ApiError::new(StatusCode::PAYMENT_REQUIRED, "token_limit", "This month's tokens are used up")
        }
        _ => return Ok(call),
    };
    calls::record(&desk.member.database, vec![Call { scenario: named, ..call.end(Err(refusal.reason())) }]).await;
    Err(refusal)
}

pub async fn run(
    app: &Arc<App>,
    desk: &Desk,
    conversation: &Conversation,
    call: Call,
    meter: &Meter,
) -> Result<Reply, ApiError> {
    let mut account = Account { app, desk, meter, question: Some(call) };
    let reply = app.assistant.reply(desk, conversation, meter).await.map_err(ApiError::from);
    if let Some(recording) = account.settle(reply.as_ref().map_err(ApiError::reason)) {
        recording.await.map_err(ApiError::internal)?;
    }
    reply
}
