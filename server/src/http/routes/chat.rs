//! Stateless chat.

use abiline_service::Member;
use abiline_service::chat::{self, ChatEvent, ChatReply, ChatRequest};
use axum::Json;
use axum::extract::State;
use axum::http::Method;

use crate::http::error::{ApiError, ApiResult};
use crate::http::events::Events;
use crate::http::extract::Body;
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let summary = "Ask in plain language. Nothing is stored or applied";
    vec![
        Route::new(Method::POST, "/api/{db}/ai/chat", reply, summary).body::<ChatRequest>().asks_model(),
        Route::new(Method::POST, "/api/{db}/ai/chat/stream", stream, "The same, and follow the turn's progress")
            .body::<ChatRequest>(),
    ]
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
