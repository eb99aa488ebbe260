use std::sync::Arc;

use abiline_assistant::{Conversation, Message, Meter, Progress, Reply, Routing};
use abiline_engine::Scenario;
use abiline_engine::host::Proposed;
use abiline_store::Via;
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::{ApiError, ApiResult};
use super::events::Events;
use super::extract::Body;
use super::{App, Route};
use crate::desk::Desk;
use crate::member::Member;
use crate::turn::{self, Usage};

const MAX_MESSAGES: usize = 40;
const MAX_CHARACTERS: usize = 8_000;
const MAX_TOTAL: usize = 100_000;

pub fn routes() -> Vec<Route> {
    let summary = "Ask in plain language. Nothing is stored or applied";
    vec![
        Route::new(Method::POST, "/api/{db}/ai/chat", chat, summary).body::<ChatRequest>().asks_model(),
        Route::new(Method::POST, "/api/{db}/ai/chat/stream", stream, "The same, and follow the turn's progress")
            .body::<ChatRequest>(),
    ]
}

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
}

#[derive(Serialize, JsonSchema)]
struct ChatReply {
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    proposal: Option<ChatProposal>,
    usage: Usage,
}

#[derive(Serialize, JsonSchema)]
struct ChatProposal {
    operations: Vec<Proposed>,
}

impl ChatRequest {
    fn check(&self) -> Result<(), ApiError> {
        if !(1..=MAX_MESSAGES).contains(&self.messages.len()) {
            return Err(ApiError::at(
                "/messages",
                "There are no messages, or too many",
                format!("send 1 to {MAX_MESSAGES}"),
            ));
        }
        let lengths: Vec<usize> = self.messages.iter().map(|message| message.content.chars().count()).collect();
        if let Some(index) = lengths.iter().position(|length| !(1..=MAX_CHARACTERS).contains(length)) {
            let (message, hint) =
                (format!("Message {index} is empty or too long"), format!("send 1 to {MAX_CHARACTERS} characters"));
            return Err(ApiError::at(format!("/messages/{index}/content"), message, hint));
        }
        if lengths.iter().sum::<usize>() > MAX_TOTAL {
            return Err(ApiError::at(
                "/messages",
                format!("The messages have over {MAX_TOTAL} characters"),
                "leave out the oldest",
            ));
        }
        Ok(())
    }

    /// One turn, of which nothing but its entries in the log is kept.
    pub async fn answer(
        self,
        app: &Arc<App>,
        member: Member,
        via: Via,
        meter: Meter,
    ) -> Result<(Reply, Usage), ApiError> {
        self.check()?;
        let zone = app.zone(&member.database, self.time_zone.as_deref()).await?;
        let desk = Desk::new(app, member, zone.clone());
        let conversation = Conversation {
            messages: self.messages,
            zone,
            routing: self.scenario.map_or(Routing::Everything, Routing::Only),
            waiting: Vec::new(),
        };
        let call = turn::admit(app, &desk, &conversation, via, None).await?;
        Ok((turn::run(app, &desk, &conversation, call, &meter).await?, Usage::from(&meter.read())))
    }
}

impl From<(Reply, Usage)> for ChatReply {
    fn from((Reply { message, operations, .. }, usage): (Reply, Usage)) -> Self {
        Self { message, proposal: (!operations.is_empty()).then_some(ChatProposal { operations }), usage }
    }
}

async fn chat(State(app): State<Arc<App>>, member: Member, Body(request): Body<ChatRequest>) -> ApiResult<ChatReply> {
    Ok(Json(request.answer(&app, member, Via::Chat, Meter::default()).await?.into()))
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "event", content = "data", rename_all = "lowercase")]
enum ChatEvent {
    Progress(Progress),
    Reply(ChatReply),
    Error(ApiError),
}

async fn stream(
    State(app): State<Arc<App>>,
    member: Member,
    Body(request): Body<ChatRequest>,
) -> Result<Events<ChatEvent>, ApiError> {
    request.check()?;
    let (events, receiver) = tokio::sync::mpsc::unbounded_channel();
    let stages = events.clone();
    let meter = Meter::default().on_progress(move |progress| drop(stages.send(ChatEvent::Progress(progress))));
    Arc::clone(&app).detach(async move {
        // Nothing is stored, so a turn ends when its client leaves.
        tokio::select! {
            outcome = request.answer(&app, member, Via::Chat, meter) => {
                let _ = events.send(outcome.map_or_else(ChatEvent::Error, |reply| ChatEvent::Reply(reply.into())));
            }
            () = events.closed() => {}
        }
    });
    Ok(Events(receiver))
}
