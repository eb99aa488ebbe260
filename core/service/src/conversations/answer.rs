//! One turn of a stored conversation. It runs by itself, and its events go to whoever is still listening.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use abiline_assistant::{KEPT_ROWS, Meter, Progress, Reply, Role, Routing, Trace, TraceKind, Workspace};
use abiline_engine::{Id, Scenario};
use abiline_store::records::{Call, Lease, StoredConversation, Via};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::message::{MAX_MESSAGES, StoredMessage, conversations};
use super::state::{Question, State};
use super::{manage, names};
use crate::cards::{self, Card, Origin};
use crate::error::{Error, ErrorBody, ErrorKind, Result};
use crate::member::Member;
use crate::queries::Answer;
use crate::service::Service;
use crate::turn::{self, Usage};
use crate::workspace::MemberWorkspace;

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
        /// The reply has no card, whatever its text claims.
        changes_nothing: bool,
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
    let message = StoredMessage { source: workspace.source_name(), ..StoredMessage::new(Role::User, new.content) };
    let routing = new.scenario.or(stored.scenario).map_or(Routing::ByModel, Routing::Only);
    let question = Question { conversation_id: stored.id.clone(), message, zone: zone.clone(), routing };
    let mut state = question.state(&workspace).await?;
    let workspace = workspace.with_server_tools(&service, zone, state.last_query.take()).await?;
    let call = turn::admit(&service, &workspace, &state.conversation, Via::Session, Some(stored.id.clone())).await?;

    let (events, receiver) = unbounded_channel();
    let (report_start, started) = tokio::sync::oneshot::channel();
    Arc::clone(&service).detach(async move {
        match begin(&workspace, &stored, question.message.clone()).await {
            Ok(lease) => {
                let _ = report_start.send(Ok(()));
                Turn { service, workspace, question, events }.run(state, call, lease).await;
            }
            Err(error) => drop(report_start.send(Err(error))),
        }
    });
    started.await.map_err(Error::internal)?.map(|()| receiver)
}

async fn begin(workspace: &MemberWorkspace, stored: &StoredConversation, message: StoredMessage) -> Result<Lease> {
    let member = &workspace.member;
    let title = stored.title.clone().unwrap_or_else(|| format!("{:.80}", message.content.trim()));
    let Some(lease) = conversations(member).lease(&stored.id, &title).await? else {
        return Err(Error::new(ErrorKind::Conflict, "turn_under_way", "The last message is still being answered"));
    };
    message.add_to(member, &stored.id).await.map(|()| lease)
}

struct Turn {
    service: Arc<Service>,
    workspace: MemberWorkspace,
    question: Question,
    events: UnboundedSender<Event>,
}

impl Turn {
    fn send(&self, event: Event) {
        let _ = self.events.send(event);
    }

    async fn run(self, state: State, call: Call, lease: Lease) {
        let (model, summary) = (self.service.assistant.model_name(), "waiting for the model".into());
        self.send(Event::Trace(Trace::new(TraceKind::Start, &model, Instant::now(), Ok(summary))));
        let [stages, steps, results] = [(); 3].map(|()| self.events.clone());
        let meter = Meter::default()
            .on_progress(move |progress| drop(stages.send(Event::Progress(progress))))
            .on_trace(move |trace| drop(steps.send(Event::Trace(trace))))
            .on_result(move |answer| drop(results.send(Event::Result(Answer::of(answer, KEPT_ROWS)))));
        let answered = tokio::select! {
            reply = self.answer(state, call, &meter) => reply,
            () = lease.hold() => Err(Error::new(ErrorKind::Conflict, "stopped", "The turn was stopped")),
        };
        let mut reply = answered.map_err(ErrorBody::from).unwrap_or_else(|error| {
            self.send(Event::Error(error.clone()));
            StoredMessage { error: Some(json!(error)), ..StoredMessage::new(Role::Assistant, String::new()) }
        });
        let (reading, member) = (meter.read(), &self.workspace.member);
        let done = Event::Done {
            message_id: reply.id.clone(),
            scenario: reading.scenario,
            usage: Usage::from(&reading),
            changes_nothing: reply.card.is_none(),
        };
        (reply.scenario, reply.trace, reply.source) = (reading.scenario, reading.traces, self.workspace.source_name());
        if let Err(error) = reply.add_to(member, &self.question.conversation_id).await {
            self.send(Event::Error(error.into()));
        }
        lease.end().await;
        self.send(done);
    }

    /// A proposal repeats what still stands of the waiting card. If that card has been decided on while the model
    /// wrote, the message is answered again, so that nothing is proposed twice.
    async fn reply(&self, mut state: State, meter: &Meter) -> Result<Reply> {
        loop {
            let reply = Box::pin(self.service.assistant.reply(&self.workspace, &state.conversation, meter)).await?;
            let is_proposal = !reply.operations.is_empty() || self.workspace.has_proposal();
            let Some(card) = state.card.filter(|_| is_proposal) else { return Ok(reply) };
            if self.workspace.member.database.cards().replace(&card).await? {
                return Ok(reply);
            }
            self.workspace.take_proposal();
            state = self.question.state(&self.workspace).await?;
        }
    }

    async fn answer(&self, state: State, call: Call, meter: &Meter) -> Result<StoredMessage> {
        let reply = turn::run(&self.service, &self.workspace, call, meter, self.reply(state, meter)).await?;
        let (member, origin) = (&self.workspace.member, Origin::Conversation(&self.question.conversation_id));
        let proposal = self.workspace.take_proposal().with_operations(&reply.operations);
        let card =
            if proposal.is_empty() { None } else { Some(cards::leave(&self.service, member, origin, proposal).await?) };
        // Beside a card, a statement that is not shown on purpose has only looked something up.
        let result = reply.result.filter(|answer| card.is_none() || answer.showing.show == Some(true));
        let kept = |answer| Answer::of(answer, KEPT_ROWS);
        let (result, earlier_results) = (result.map(kept), Vec::from_iter(reply.earlier_results.into_iter().map(kept)));
        let entities = match self.workspace.source_name() {
            Some(_) => BTreeMap::new(),
            None => names::find(
                member,
                &reply.message,
                result.as_ref().filter(|own| own.source.is_none()).map(|own| &own.table),
            )
            .await
            .unwrap_or_default(),
        };
        self.send(Event::Text { content: reply.message.clone(), lead: reply.lead.clone(), entities: entities.clone() });
        for result in earlier_results.iter().chain(&result).filter(|_| meter.read().delivered.is_none()) {
            self.send(Event::Result(result.clone()));
        }
        card.iter().for_each(|card| self.send(Event::Proposal(card.clone().into())));
        let card = card.map(|card| card.id);
        let (tried_api, mut memory) = (self.workspace.tried_api(), reply.memory);
        memory.statements.extend(tried_api.as_ref().map(|api| api.sql.clone()));
        Ok(StoredMessage {
            lead: reply.lead,
            memory,
            tried_api,
            result,
            earlier_results,
            changes_nothing: card.is_none(),
            entities,
            card,
            ..StoredMessage::new(Role::Assistant, reply.message)
        })
    }
}
