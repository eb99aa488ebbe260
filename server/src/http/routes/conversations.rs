//! Stored conversations, answered as server-sent events.

use abiline_engine::Scenario;
use abiline_service::Member;
use abiline_service::conversations::{self, Event, NewMessage, StoredConversation, WholeConversation};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::deleted::Deleted;
use crate::http::error::{ApiError, ApiResult};
use crate::http::events::Events;
use crate::http::extract::{Body, Ids, OptionalBody, Paging, Params};
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let (all, one) = ("/api/{db}/ai/sessions", "/api/{db}/ai/sessions/{id}");
    vec![
        Route::new(Method::POST, all, create, "Start a conversation"),
        Route::new(Method::GET, all, list, "The caller's conversations, the last used first"),
        Route::new(Method::GET, one, get, "A conversation with its messages and cards"),
        Route::new(Method::DELETE, one, delete, "Delete a conversation with its messages and cards"),
        Route::new(Method::POST, "/api/{db}/ai/sessions/{id}/messages", ask, "Send a message, and follow its turn")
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
    /// The source that its messages are about, unless they name another.
    source: Option<String>,
}

async fn create(member: Member, OptionalBody(new): OptionalBody<NewSession>) -> ApiResult<StoredConversation> {
    Ok(Json(conversations::create(&member, new.title, new.scenario, new.source).await?))
}

#[derive(Serialize, JsonSchema)]
struct Sessions {
    sessions: Vec<StoredConversation>,
}

async fn list(member: Member, Params(paging): Params<Paging>) -> ApiResult<Sessions> {
    Ok(Json(Sessions { sessions: conversations::list(&member, paging.skip, paging.limit()).await? }))
}

async fn get(member: Member, Ids([id]): Ids<1>) -> ApiResult<WholeConversation> {
    Ok(Json(conversations::get(&member, id).await?))
}

async fn delete(member: Member, Ids([id]): Ids<1>) -> ApiResult<Deleted> {
    conversations::delete(&member, id).await?;
    Deleted::reply()
}

async fn stop(member: Member, Ids([id]): Ids<1>) -> ApiResult<StoredConversation> {
    Ok(Json(conversations::stop(&member, id).await?))
}

async fn ask(
    State(service): WithService,
    member: Member,
    Ids([id]): Ids<1>,
    Body(message): Body<NewMessage>,
) -> Result<Events<Event>, ApiError> {
    Ok(Events(conversations::ask(service, member, id, message).await?))
}
