//! Stateless chat: one turn, of which nothing is kept but its entries in the call log.

use std::sync::Arc;

use abiline_assistant::{Conversation, Message, Meter, Progress, Reply, Routing};
use abiline_engine::Scenario;
use abiline_engine::internal::{Confidence, Proposed};
use abiline_store::records::Via;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::error::{Error, ErrorBody, Result};
use crate::member::Member;
use crate::service::Service;
use crate::turn::{self, Usage};
use crate::workspace::MemberWorkspace;

const MAX_MESSAGES: usize = 40;
const MAX_CHARACTERS: usize = 8_000;
const MAX_TOTAL: usize = 100_000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChatRequest {
    /// Newest last, and at most 100,000 characters in all.
    #[schemars(length(min = 1, max = MAX_MESSAGES))]
    pub messages: Vec<Message>,
    /// The person's IANA time zone, such as Europe/Tallinn.
    pub time_zone: Option<String>,
    /// Offer only this kind of work.
    pub scenario: Option<Scenario>,
    /// Ask this source, and not the entities. Nothing is proposed.
    pub source: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ChatReply {
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    proposal: Option<ChatProposal>,
    /// There is no proposal, whatever the message claims.
    #[serde(rename = "changesNothing", skip_serializing_if = "std::ops::Not::not")]
    changes_nothing: bool,
    /// Only the answer to a question has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    confidence: Option<Confidence>,
    /// The statement that gave that answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    sql: Option<String>,
    usage: Usage,
}

#[derive(Serialize, JsonSchema)]
struct ChatProposal {
    operations: Vec<Proposed>,
}

impl ChatRequest {
    fn check(&self) -> Result<()> {
        if !(1..=MAX_MESSAGES).contains(&self.messages.len()) {
            return Err(Error::at(
                "/messages",
                "There are no messages, or too many",
                format!("send 1 to {MAX_MESSAGES}"),
            ));
        }
        let lengths: Vec<usize> = self.messages.iter().map(|message| message.content.chars().count()).collect();
        if let Some(index) = lengths.iter().position(|length| !(1..=MAX_CHARACTERS).contains(length)) {
            let (message, hint) =
                (format!("Message {index} is empty or too long"), format!("send 1 to {MAX_CHARACTERS} characters"));
            return Err(Error::at(format!("/messages/{index}/content"), message, hint));
        }
        if lengths.iter().sum::<usize>() > MAX_TOTAL {
            return Err(Error::at(
                "/messages",
                format!("The messages have over {MAX_TOTAL} characters"),
                "leave out the oldest",
            ));
        }
        Ok(())
    }
}

impl From<(Reply, Usage)> for ChatReply {
    fn from((Reply { message, operations, result, .. }, usage): (Reply, Usage)) -> Self {
        let (confidence, sql) = result.map(|answer| (answer.confidence, answer.table.sql)).unzip();
        Self {
            message,
            changes_nothing: operations.is_empty(),
            proposal: (!operations.is_empty()).then_some(ChatProposal { operations }),
            confidence: confidence.flatten(),
            sql,
            usage,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "event", content = "data", rename_all = "lowercase")]
pub enum ChatEvent {
    Progress(Progress),
    Reply(ChatReply),
    Error(ErrorBody),
}

pub async fn reply(service: &Arc<Service>, member: Member, request: ChatRequest) -> Result<ChatReply> {
    Ok(take_turn(service, member, request, Via::Chat, Meter::default()).await?.into())
}

/// The same, with an event as each stage begins. Nothing is stored, so the turn ends when the receiver is dropped.
pub fn stream(service: Arc<Service>, member: Member, request: ChatRequest) -> Result<UnboundedReceiver<ChatEvent>> {
    request.check()?;
    let (events, receiver) = unbounded_channel();
    let stages = events.clone();
    let meter = Meter::default().on_progress(move |progress| drop(stages.send(ChatEvent::Progress(progress))));
    Arc::clone(&service).detach(async move {
        let last = tokio::select! {
            outcome = take_turn(&service, member, request, Via::Chat, meter) => match outcome {
                Ok(reply) => ChatEvent::Reply(reply.into()),
                Err(error) => ChatEvent::Error(error.into()),
            },
            () = events.closed() => return,
        };
        let _ = events.send(last);
    });
    Ok(receiver)
}

pub(crate) async fn take_turn(
    service: &Arc<Service>,
    member: Member,
    request: ChatRequest,
    via: Via,
    meter: Meter,
) -> Result<(Reply, Usage)> {
    request.check()?;
    let conversation = Conversation {
        messages: request.messages,
        zone: service.zone(&member, request.time_zone.as_deref()).await?,
        routing: request.scenario.map_or(Routing::Everything, Routing::Only),
        waiting: Vec::new(),
        waiting_steps: Vec::new(),
    };
    let workspace = MemberWorkspace::open(service, member, request.source.as_deref()).await?;
    let call = turn::admit(service, &workspace, &conversation, via, None).await?;
    let reply = async { Ok(service.assistant.reply(&workspace, &conversation, &meter).await?) };
    Ok((turn::run(service, &workspace, call, &meter, reply).await?, Usage::from(&meter.read())))
}

/// Has a local model read the prompt of the member's next message in a conversation, without waiting for that.
pub async fn warm_up(service: Arc<Service>, member: Member, time_zone: Option<&str>) -> Result<()> {
    let zone = service.zone(&member, time_zone).await?;
    let workspace = MemberWorkspace::new(member, None).with_server_tools(&service, zone.clone(), None).await?;
    // The message will meet any failure itself, and a server that stops need not wait for this.
    tokio::spawn(async move { service.assistant.anticipate(&workspace, zone).await });
    Ok(())
}
