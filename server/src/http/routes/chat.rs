//! Stateless chat.

use abiline_service::Member;
use abiline_service::chat::{self, ChatEvent, ChatReply, ChatRequest};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::http::error::{ApiError, ApiResult};
use crate::http::events::Events;
use crate::http::extract::Body;
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let summary = "Ask in plain language. Nothing is stored or applied";
    let chat = Route::new(Method::POST, "/api/{db}/ai/chat", reply, summary).asks_model();
    let [chat, entus] = chat.and_at_entus_path();
    vec![
        chat,
        entus,
        Route::new(Method::POST, "/api/{db}/ai/chat/stream", stream, "The same, and follow the turn's progress"),
        Route::new(
            Method::POST,
            "/api/{db}/ai/warm",
            warm,
            "Have a local model read the tables before the first message",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Warm {
    /// That of the coming message.
    time_zone: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Accepted {}

async fn warm(
    State(service): WithService,
    member: Member,
    Body(Warm { time_zone }): Body<Warm>,
) -> ApiResult<Accepted> {
    chat::warm_up(service, member, time_zone.as_deref()).await?;
    Ok(Json(Accepted {}))
}

async fn reply(State(service): WithService, member: Member, Body(request): Body<ChatRequest>) -> ApiResult<ChatReply> {
    Ok(Json(chat::reply(&service, member, request).await?))
}

async fn stream(
    State(service): WithService,
    member: Member,
    Body(request): Body<ChatRequest>,
) -> Result<Events<ChatEvent>, ApiError> {
    Ok(Events(chat::stream(service, member, request)?))
}
