//! One turn of a stored conversation. It runs by itself, and its events go to whoever is still listening.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use abiline_assistant::{Conversation, Message, Meter, Progress, Role, Routing, Trace, TraceKind};
use abiline_engine::{Error, Scenario};
use abiline_store::records::stamp;
use abiline_store::{Call, Via};
use axum::http::StatusCode;
use bson::doc;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::{MAX_MESSAGES, Said, Session, StoredMessage};
use crate::app::App;
use crate::cards::{self, Card, Place, Proposal};
use crate::desk::Desk;
use crate::http::{Answer, ApiError};
use crate::member::Member;
use crate::turn::{self, Usage};

const REMEMBERED: u32 = 39;
/// How many rows of a result a conversation keeps. Its SQL gives the rest.
const KEPT_ROWS: usize = 1_000;
/// A conversation whose server has died is free again after this long.
const LEASE: Duration = Duration::from_secs(10);
const RENEWAL: Duration = Duration::from_millis(500);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Asking {
    #[schemars(length(min = 1, max = 8000))]
    content: String,
    /// Offer only this kind of work.
    scenario: Option<Scenario>,
    time_zone: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "event", content = "data", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Event {
    Progress(Progress),
    Trace(Trace),
    Text { content: String, entities: BTreeMap<String, String> },
    Result(Answer),
    Proposal(Box<Card>),
    Error(ApiError),
    Done { message_id: String, scenario: Option<Scenario>, usage: Usage },
}

fn lease() -> String {
    stamp(Timestamp::now() + LEASE)
}

/// Stores the message and starts its turn. What can be refused at once is refused here, and not as an event.
pub async fn ask(
    app: Arc<App>,
    member: Member,
    session: Session,
    asking: Asking,
) -> Result<UnboundedReceiver<Event>, ApiError> {
    if asking.content.trim().is_empty() || asking.content.chars().count() > 8_000 {
        return Err(ApiError::at("/content", "The message is empty or too long", "send 1 to 8000 characters"));
    }
    if member.database.records::<StoredMessage>().count(doc! {"session": &session.id}).await? >= MAX_MESSAGES.into() {
        return Err(
            Error::conflict(format!("A conversation has at most {MAX_MESSAGES} messages; start another")).into()
        );
    }
    let zone = app.zone(&member.database, asking.time_zone.as_deref()).await?;
    let mut history = session.messages(&member, REMEMBERED).await?;
    session.note_undos(&member, &mut history).await?;
    let question = Message { role: Role::User, content: asking.content.clone() };
    let messages = history.iter().filter_map(Said::for_model).chain([question]).collect();
    let routing = asking.scenario.or(session.scenario).map_or(Routing::ByModel, Routing::Only);
    let mut desk = Desk::new(&app, member, zone.clone()).with_services().await?;
    let answered = |pair: &[Said]| Some((pair[0].content.clone(), pair[1].result.as_ref()?.table.sql.clone()));
    desk.last_query = history.windows(2).rev().find_map(answered);
    let conversation =
        Conversation { messages, zone, routing, waiting: cards::waiting(&desk.member, &session.id).await? };
    let call = turn::admit(&app, &desk, &conversation, Via::Session, Some(session.id.clone())).await?;

    let (events, receiver) = unbounded_channel();
    let (report_start, started) = tokio::sync::oneshot::channel();
    Arc::clone(&app).detach(async move {
        let begun = begin(&desk.member, &session, asking.content).await;
        let may_run = begun.is_ok();
        let _ = report_start.send(begun);
        if may_run {
            Turn { app, desk, session, events }.run(conversation, call).await;
        }
    });
    started.await.map_err(ApiError::internal)?.map(|()| receiver)
}

async fn begin(member: &Member, session: &Session, content: String) -> Result<(), ApiError> {
    let title = session.title.clone().unwrap_or_else(|| format!("{:.80}", content.trim()));
    let idle = doc! {"_id": &session.id, "busyUntil": {"$not": {"$gt": stamp(Timestamp::now())}}};
    let claim = doc! {"$set": {"busyUntil": lease(), "stop": false, "title": title}};
    match member.database.records::<Session>().change(idle, claim, false).await? {
        Some(_) => Ok(session.add(member, Said::new(Role::User, content)).await?),
        None => Err(ApiError::new(StatusCode::CONFLICT, "turn_under_way", "The last message is still being answered")),
    }
}

struct Turn {
    app: Arc<App>,
    desk: Desk,
    session: Session,
    events: UnboundedSender<Event>,
}

impl Turn {
    fn send(&self, event: Event) {
        let _ = self.events.send(event);
    }

    /// Keeps the conversation marked as busy, and returns once it has been stopped or deleted.
    async fn hold(&self) {
        let sessions = self.desk.member.database.records::<Session>();
        let renew = || {
            sessions.change(doc! {"_id": &self.session.id, "stop": false}, doc! {"$set": {"busyUntil": lease()}}, false)
        };
        loop {
            tokio::time::sleep(RENEWAL).await;
            if let Ok(None) = renew().await {
                return;
            }
        }
    }

    async fn run(self, conversation: Conversation, call: Call) {
        let model = self.app.assistant.model_name();
        self.send(Event::Trace(Trace::new(
            TraceKind::Start,
            &model,
            Instant::now(),
            Ok("waiting for the model".into()),
        )));
        let (stages, steps) = (self.events.clone(), self.events.clone());
        let meter = Meter::default()
            .on_progress(move |progress| drop(stages.send(Event::Progress(progress))))
            .on_trace(move |trace| drop(steps.send(Event::Trace(trace))));
        let mut said = tokio::select! {
            said = self.answer(&conversation, call, &meter) => said,
            () = self.hold() => Err(ApiError::new(StatusCode::CONFLICT, "stopped", "The turn was stopped")),
        }
        .unwrap_or_else(|error| {
            self.send(Event::Error(error.clone()));
            Said { error: Some(json!(error)), ..Said::new(Role::Assistant, String::new()) }
        });
        let (reading, member) = (meter.read(), &self.desk.member);
        let done =
            Event::Done { message_id: said.id.clone(), scenario: reading.scenario, usage: Usage::from(&reading) };
        (said.scenario, said.trace) = (reading.scenario, reading.traces);
        if let Err(error) = self.session.add(member, said).await {
            self.send(Event::Error(error.into()));
        }
        // If this fails, the lease runs out by itself.
        let _ = member
            .database
            .records::<Session>()
            .change_all(doc! {"_id": &self.session.id}, doc! {"$set": {"busyUntil": null}})
            .await;
        self.send(done);
    }

    async fn answer(&self, conversation: &Conversation, call: Call, meter: &Meter) -> Result<Said, ApiError> {
        let reply = turn::run(&self.app, &self.desk, conversation, call, meter).await?;
        let proposal = Proposal::new(&reply.operations, self.desk.take_proposal());
        let card = match proposal.is_empty() {
            true => None,
            false => {
                Some(cards::leave(&self.app, &self.desk.member, Place::Session(&self.session.id), proposal).await?)
            }
        };
        let result = reply.result.filter(|_| card.is_none()).map(|table| Answer::charted(table.cut(KEPT_ROWS)));
        let entities =
            super::names::find(&self.desk.member, &reply.message, result.as_ref().map(|result| &result.table)).await;
        let entities = entities.unwrap_or_default();
        self.send(Event::Text { content: reply.message.clone(), entities: entities.clone() });
        result.iter().for_each(|result| self.send(Event::Result(result.clone())));
        card.iter().for_each(|card| self.send(Event::Proposal(card.clone().into())));
        Ok(Said { result, entities, card: card.map(|card| card.id), ..Said::new(Role::Assistant, reply.message) })
    }
}
