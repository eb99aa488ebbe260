//! One turn of a stored conversation. It runs by itself, and its events go to whoever is still listening.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use abiline_assistant::{Conversation, Message, Meter, Progress, Role, Routing, Trace, TraceKind};
use abiline_engine::{Id, Scenario};
use abiline_store::records::{Call, Proposal, StoredConversation, Via};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::message::{MAX_MESSAGES, StoredMessage, conversations};
use super::{manage, names, notes};
use crate::admin_tools::LastQuery;
use crate::cards::{self, Card, Origin};
use crate::error::{Error, ErrorBody, ErrorKind, Result};
use crate::member::Member;
use crate::queries::Answer;
use crate::service::Service;
use crate::turn::{self, Usage};
use crate::workspace::MemberWorkspace;

/// How many earlier messages the model gets.
const REMEMBERED: u32 = 39;
/// How many rows of a result a conversation keeps. Its SQL gives the rest.
const KEPT_ROWS: usize = 1_000;
/// A conversation whose server has died is free again after this long.
const LEASE: Duration = Duration::from_secs(10);
const RENEWAL: Duration = Duration::from_millis(500);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Asking")]
pub struct NewMessage {
    #[schemars(length(min = 1, max = 8000))]
    content: String,
    /// Offer only this kind of work.
    scenario: Option<Scenario>,
    /// Ask this source, and not the conversation's own or the entities.
    source: Option<String>,
    time_zone: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "event", content = "data", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Event {
    Progress(Progress),
    Trace(Trace),
    Text {
        content: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        lead: Option<String>,
        entities: BTreeMap<String, String>,
    },
    Result(Answer),
    Proposal(Box<Card>),
    Error(ErrorBody),
    Done {
        message_id: String,
        scenario: Option<Scenario>,
        usage: Usage,
    },
}

/// Stores the message and starts its turn. What can be refused at once is refused here, and not as an event.
pub async fn ask(service: Arc<Service>, member: Member, id: Id, new: NewMessage) -> Result<UnboundedReceiver<Event>> {
    let stored = manage::open(&member, id).await?;
    if new.content.trim().is_empty() || new.content.chars().count() > 8_000 {
        return Err(Error::at("/content", "The message is empty or too long", "send 1 to 8000 characters"));
    }
    if conversations(&member).count_messages(&stored.id).await? >= MAX_MESSAGES.into() {
        return Err(Error::conflict(format!("A conversation has at most {MAX_MESSAGES} messages; start another")));
    }
    let zone = service.zone(&member, new.time_zone.as_deref()).await?;
    let workspace =
        MemberWorkspace::open(&service, member.clone(), new.source.as_deref().or(stored.source.as_deref())).await?;
    let mut history = conversations(&member).last_messages(&stored.id, REMEMBERED).await?;
    // What was said of other tables would mislead the model.
    history.retain(|message| message.source == workspace.source_name());
    let waiting = match workspace.source_name() {
        Some(_) => Vec::new(),
        None => cards::waiting_operations(&member, &stored.id).await?,
    };
    notes::mark_undone(&member, &stored.id, &mut history).await?;
    let question = Message { role: Role::User, content: new.content.clone() };
    let conversation = Conversation {
        messages: history.iter().filter_map(StoredMessage::for_model).chain([question]).collect(),
        zone: zone.clone(),
        routing: new.scenario.or(stored.scenario).map_or(Routing::ByModel, Routing::Only),
        waiting,
    };
    let workspace = workspace.with_admin_tools(&service, zone, last_query(&history)).await?;
    let call = turn::admit(&service, &workspace, &conversation, Via::Session, Some(stored.id.clone())).await?;

    let (events, receiver) = unbounded_channel();
    let (report_start, started) = tokio::sync::oneshot::channel();
    Arc::clone(&service).detach(async move {
        let begun = begin(&workspace, &stored, new.content).await;
        let may_run = begun.is_ok();
        let _ = report_start.send(begun);
        if may_run {
            Turn { service, workspace, conversation_id: stored.id, events }.run(conversation, call).await;
        }
    });
    started.await.map_err(Error::internal)?.map(|()| receiver)
}

fn last_query(history: &[StoredMessage]) -> Option<LastQuery> {
    history.windows(2).rev().find_map(|pair| {
        let (question, source) = (pair[0].content.clone(), pair[1].source.clone());
        Some(LastQuery { question, sql: pair[1].result.as_ref()?.table.sql.clone(), source })
    })
}

async fn begin(workspace: &MemberWorkspace, stored: &StoredConversation, content: String) -> Result<()> {
    let member = &workspace.member;
    let title = stored.title.clone().unwrap_or_else(|| format!("{:.80}", content.trim()));
    if !conversations(member).take_lease(&stored.id, Timestamp::now() + LEASE, &title).await? {
        return Err(Error::new(ErrorKind::Conflict, "turn_under_way", "The last message is still being answered"));
    }
    StoredMessage { source: workspace.source_name(), ..StoredMessage::new(Role::User, content) }
        .add_to(member, &stored.id)
        .await
}

struct Turn {
    service: Arc<Service>,
    workspace: MemberWorkspace,
    conversation_id: String,
    events: UnboundedSender<Event>,
}

impl Turn {
    fn send(&self, event: Event) {
        let _ = self.events.send(event);
    }

    /// Keeps the conversation marked as busy, and returns once it has been stopped or deleted.
    async fn hold_lease(&self) {
        let conversations = conversations(&self.workspace.member);
        loop {
            tokio::time::sleep(RENEWAL).await;
            if let Ok(false) = conversations.renew_lease(&self.conversation_id, Timestamp::now() + LEASE).await {
                return;
            }
        }
    }

    async fn run(self, conversation: Conversation, call: Call) {
        let (model, summary) = (self.service.assistant.model_name(), "waiting for the model".into());
        self.send(Event::Trace(Trace::new(TraceKind::Start, &model, Instant::now(), Ok(summary))));
        let [stages, steps, results] = [(); 3].map(|()| self.events.clone());
        let meter = Meter::default()
            .on_progress(move |progress| drop(stages.send(Event::Progress(progress))))
            .on_trace(move |trace| drop(steps.send(Event::Trace(trace))))
            .on_result(move |answer| drop(results.send(Event::Result(Answer::of(answer, KEPT_ROWS)))));
        let answered = tokio::select! {
            reply = self.answer(&conversation, call, &meter) => reply,
            () = self.hold_lease() => Err(Error::new(ErrorKind::Conflict, "stopped", "The turn was stopped")),
        };
        let mut reply = answered.map_err(ErrorBody::from).unwrap_or_else(|error| {
            self.send(Event::Error(error.clone()));
            StoredMessage { error: Some(json!(error)), ..StoredMessage::new(Role::Assistant, String::new()) }
        });
        let (reading, member) = (meter.read(), &self.workspace.member);
        let done =
            Event::Done { message_id: reply.id.clone(), scenario: reading.scenario, usage: Usage::from(&reading) };
        (reply.scenario, reply.trace, reply.source) = (reading.scenario, reading.traces, self.workspace.source_name());
        if let Err(error) = reply.add_to(member, &self.conversation_id).await {
            self.send(Event::Error(error.into()));
        }
        // If this fails, the lease runs out by itself.
        let _ = conversations(member).end_lease(&self.conversation_id).await;
        self.send(done);
    }

    async fn answer(&self, conversation: &Conversation, call: Call, meter: &Meter) -> Result<StoredMessage> {
        let reply = turn::run(&self.service, &self.workspace, conversation, call, meter).await?;
        let (member, origin) = (&self.workspace.member, Origin::Conversation(&self.conversation_id));
        let proposal = Proposal::new(&reply.operations, self.workspace.take_api_change());
        let card =
            if proposal.is_empty() { None } else { Some(cards::leave(&self.service, member, origin, proposal).await?) };
        let result = reply.result.filter(|_| card.is_none()).map(|answer| Answer::of(answer, KEPT_ROWS));
        let entities = match self.workspace.source_name() {
            Some(_) => BTreeMap::new(),
            None => {
                names::find(member, &reply.message, result.as_ref().map(|own| &own.table)).await.unwrap_or_default()
            }
        };
        self.send(Event::Text { content: reply.message.clone(), lead: reply.lead.clone(), entities: entities.clone() });
        if let Some(result) = result.as_ref().filter(|_| meter.read().delivered.is_none()) {
            self.send(Event::Result(result.clone()));
        }
        card.iter().for_each(|card| self.send(Event::Proposal(card.clone().into())));
        let card = card.map(|card| card.id);
        Ok(StoredMessage {
            lead: reply.lead,
            result,
            entities,
            card,
            ..StoredMessage::new(Role::Assistant, reply.message)
        })
    }
}
