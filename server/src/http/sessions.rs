//! Stored conversations, answered as server-sent events.

use std::sync::Arc;

use abiline_engine::Scenario;
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use bson::doc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::{ApiError, ApiResult, Deleted};
use super::events::Events;
use super::extract::{Body, Ids, OptionalBody, Paging, Params};
use super::{App, Route};
use crate::cards::{self, Card, Status};
use crate::member::Member;
use crate::sessions::{self, Asking, Event, MAX_MESSAGES, Said, Session};

pub fn routes() -> Vec<Route> {
    let (all, one) = ("/api/{db}/ai/sessions", "/api/{db}/ai/sessions/{id}");
    vec![
        Route::new(Method::POST, all, create, "Start a conversation").optional_body::<NewSession>(),
        Route::new(Method::GET, all, list, "The caller's conversations, the last used first").query::<Paging>(),
        Route::new(Method::GET, one, get, "A conversation with its messages and cards"),
        Route::new(Method::DELETE, one, delete, "Delete a conversation with its messages and cards"),
        Route::new(Method::POST, "/api/{db}/ai/sessions/{id}/messages", ask, "Send a message, and follow its turn")
            .body::<Asking>()
            .fails(402, "The month's tokens are used up")
            .fails(409, "A turn is under way, or the conversation is full"),
        Route::new(Method::POST, "/api/{db}/ai/sessions/{id}/stop", stop, "Give up the turn that is under way"),
    ]
}

#[derive(Default, Deserialize, JsonSchema)]
struct NewSession {
    /// Its first 200 characters are kept.
    title: Option<String>,
    /// For the messages that name none.
    scenario: Option<Scenario>,
}

async fn create(member: Member, OptionalBody(new): OptionalBody<NewSession>) -> ApiResult<Session> {
    Ok(Json(Session::create(&member, new.title.map(|title| format!("{title:.200}")), new.scenario).await?))
}

#[derive(Serialize, JsonSchema)]
struct Sessions {
    sessions: Vec<Session>,
}

async fn list(member: Member, Params(paging): Params<Paging>) -> ApiResult<Sessions> {
    Ok(Json(Sessions { sessions: Session::list(&member, paging.skip, paging.limit()).await? }))
}

#[derive(Serialize, JsonSchema)]
struct WholeConversation {
    #[serde(flatten)]
    session: Session,
    /// Whether a turn is under way.
    busy: bool,
    messages: Vec<Said>,
    /// The card that waits for a decision.
    pending: Option<Card>,
    /// All of its cards, newest first.
    cards: Vec<Card>,
}

async fn get(member: Member, Ids([id]): Ids<1>) -> ApiResult<WholeConversation> {
    let session = Session::open(&member, id).await?;
    let messages = session.messages(&member, 2 * MAX_MESSAGES).await?;
    let cards =
        cards::current(&member.database, cards::stored(&member, doc! {"session": &session.id}, 0, MAX_MESSAGES).await?)
            .await?;
    let pending = cards.first().filter(|card| matches!(card.status, Status::Pending | Status::Confirming)).cloned();
    Ok(Json(WholeConversation { busy: session.is_busy(), session, messages, pending, cards }))
}

async fn delete(member: Member, Ids([id]): Ids<1>) -> ApiResult<Deleted> {
    Session::open(&member, id).await?.delete(&member).await?;
    Deleted::reply()
}

async fn stop(member: Member, Ids([id]): Ids<1>) -> ApiResult<Session> {
    let session = Session::open(&member, id).await?;
    session.stop(&member).await?;
    Ok(Json(session))
}

async fn ask(
    State(app): State<Arc<App>>,
    member: Member,
    Ids([id]): Ids<1>,
    Body(asking): Body<Asking>,
) -> Result<Events<Event>, ApiError> {
    let session = Session::open(&member, id).await?;
    sessions::ask(app, member, session, asking).await.map(Events)
}
