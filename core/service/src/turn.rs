//! One turn of the assistant, stateless or in a conversation: held to the token limit, counted and logged.

use std::sync::Arc;

use abiline_assistant::{Conversation, Meter, Reading, Reply, Routing, TraceKind, Workspace};
use abiline_engine::Scenario;
use abiline_store::records::{Call, CallKind, ProposalEvent, Via};
use schemars::JsonSchema;
use serde::Serialize;
use tokio::task::JoinHandle;

use crate::calls::{self, without_secrets};
use crate::error::{Error, ErrorKind, Result};
use crate::service::Service;
use crate::workspace::MemberWorkspace;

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

/// Logs a turn and counts its tokens exactly once, also when the client leaves before the reply.
struct Bookkeeping<'a> {
    service: &'a Arc<Service>,
    workspace: &'a MemberWorkspace,
    meter: &'a Meter,
    question: Option<Call>,
}

impl Bookkeeping<'_> {
    fn finish(&mut self, outcome: Result<&Reply, &Error>) -> Option<JoinHandle<()>> {
        let failure = outcome.err().and_then(Error::cause);
        let outcome = outcome.map_err(Error::reason);
        let (question, reading) = (self.question.take()?, self.meter.read());
        let keeps_text = question.input.is_some();
        let base = Call { scenario: reading.scenario, model: Some(self.service.assistant.model_name()), ..question };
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
                reason: trace.refusal.clone().map(|error| Error::from(error).reason()),
                cause: trace
                    .refusal
                    .clone()
                    .and_then(|error| Error::from(error).cause())
                    .filter(|_| keeps_text)
                    .map(|own| without_secrets(&own)),
                data_source: trace.source.clone().or(base.data_source.clone()),
                count: trace.count as u32,
                ..base.clone()
            })
            .collect();
        let is_proposal =
            outcome.as_ref().is_ok_and(|reply| !reply.operations.is_empty() || self.workspace.has_proposal());
        // A reply that only explains its last refusal has not done what was asked.
        let is_worded = outcome.as_ref().is_ok_and(|reply| reply.lead.is_some());
        let refused = entries.last().and_then(|step| step.reason.clone()).filter(|_| !is_proposal && !is_worded);
        let cause = failure.or_else(|| entries.last()?.cause.clone().filter(|_| refused.is_some()));
        let confidence = outcome.as_ref().ok().and_then(|reply| reply.result.as_ref()?.confidence);
        let is_unanswered = outcome.as_ref().is_ok_and(|reply| reply.is_unanswered);
        let refused = is_unanswered.then(|| "unanswered".to_owned()).or(refused);
        let count = |reply: &Reply| {
            reply
                .result
                .as_ref()
                .filter(|_| !is_proposal)
                .map_or(reply.operations.len(), |answer| answer.table.rows.len())
        };
        let outcome = outcome.and_then(|reply| refused.map_or(Ok(count(reply)), Err));
        entries.push(Call {
            tokens: Usage::from(&reading).total,
            confidence,
            cause,
            proposal: is_proposal.then_some(ProposalEvent::Proposed),
            ..base.end(outcome)
        });

        let (member, usage) = (self.workspace.member.clone(), reading.usage);
        Some(self.service.detach(async move {
            if usage.calls > 0 {
                // A failure is logged by the store, and is no reason to withhold the reply.
                let _ = member.database.record_usage(usage.prompt, usage.completion).await;
            }
            calls::record(&member, entries).await;
        }))
    }
}

impl Drop for Bookkeeping<'_> {
    fn drop(&mut self) {
        self.finish(Err(&Error::new(ErrorKind::Conflict, "cancelled", "The turn was cancelled")));
    }
}

/// Refuses a turn that may not begin, and logs that. Otherwise it returns the log's entry for the turn.
pub(crate) async fn admit(
    service: &Service,
    workspace: &MemberWorkspace,
    conversation: &Conversation,
    via: Via,
    source: Option<String>,
) -> Result<Call> {
    let mut call = Call::begin(workspace.member.person, CallKind::Question, via, source);
    call.data_source = workspace.source_name();
    let keeps_text = via == Via::Session || service.settings.log_text;
    call.input = conversation.messages.last().filter(|_| keeps_text).map(|message| without_secrets(&message.content));
    let named = if let Routing::Only(scenario) = conversation.routing { Some(scenario) } else { None };
    let is_open = |scenario| workspace.server_tools().iter().any(|tool| tool.scenarios[0] == scenario);
    let refusal = match (named, service.token_limit(&workspace.member).await?) {
        (Some(scenario @ (Scenario::Operations | Scenario::ApiDevelopment)), _) if !is_open(scenario) => {
            Error::forbidden("That scenario is for administrators, in a stored conversation")
        }
        (_, Some(limit)) if workspace.member.database.tokens_this_month().await? >= limit => {
            Error::new(ErrorKind::OutOfTokens, "token_limit", "This month's tokens are used up")
        }
        _ => return Ok(call),
    };
    calls::record(&workspace.member, vec![Call { scenario: named, ..call.end(Err(refusal.reason())) }]).await;
    Err(refusal)
}

/// `reply` is the assistant's work, of which `meter` keeps the cost.
pub(crate) async fn run(
    service: &Arc<Service>,
    workspace: &MemberWorkspace,
    call: Call,
    meter: &Meter,
    reply: impl Future<Output = Result<Reply>>,
) -> Result<Reply> {
    let mut bookkeeping = Bookkeeping { service, workspace, meter, question: Some(call) };
    let reply = reply.await;
    if let Some(recording) = bookkeeping.finish(reply.as_ref()) {
        recording.await.map_err(Error::internal)?;
    }
    reply
}
