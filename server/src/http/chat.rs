use std::sync::Arc;

use abiline_assistant::{Conversation, Message, Meter, Workspace};
use abiline_engine::host::Proposed;
use abiline_store::Database;
use axum::Json;
use axum::extract::State;
use axum::http::{Method, StatusCode};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::{ApiError, ApiResult};
use super::extract::Body;
use super::{App, Route};
use crate::member::Member;

const MAX_MESSAGES: usize = 40;
const MAX_CHARACTERS: usize = 8_000;
const MAX_TOTAL: usize = 100_000;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::POST, "/api/{db}/ai/chat", chat, "Ask in plain language. Nothing is stored or applied")
            .body::<ChatRequest>()
            .fails(402, "The month's tokens are used up")
            .fails(502, "The model service failed, timed out or cannot be reached")
            .fails(503, "The database is unavailable, or too many requests wait for the model"),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ChatRequest {
    /// Newest last, and at most 100,000 characters in all.
    #[schemars(length(min = 1, max = MAX_MESSAGES))]
    messages: Vec<Message>,
    /// The person's IANA time zone, such as Europe/Tallinn.
    time_zone: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct ChatReply {
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    proposal: Option<Proposal>,
    usage: Usage,
}

#[derive(Serialize, JsonSchema)]
struct Proposal {
    operations: Vec<Proposed>,
}

#[derive(Serialize, JsonSchema)]
struct Usage {
    total: u32,
    cached: u32,
}

impl ChatRequest {
    fn into_conversation(self, default_zone: &TimeZone) -> Result<Conversation, ApiError> {
        if !(1..=MAX_MESSAGES).contains(&self.messages.len()) {
            return Err(ApiError::at(
                "/messages",
                "There are no messages, or too many",
                format!("send 1 to {MAX_MESSAGES}"),
            ));
        }
        let lengths: Vec<usize> = self.messages.iter().map(|message| message.content.chars().count()).collect();
        if let Some(index) = lengths.iter().position(|length| !(1..=MAX_CHARACTERS).contains(length)) {
            let hint = format!("send 1 to {MAX_CHARACTERS} characters");
            return Err(ApiError::at(
                format!("/messages/{index}/content"),
                format!("Message {index} is empty or too long"),
                hint,
            ));
        }
        if lengths.iter().sum::<usize>() > MAX_TOTAL {
            return Err(ApiError::at(
                "/messages",
                format!("The messages have over {MAX_TOTAL} characters"),
                "leave out the oldest",
            ));
        }
        let zone = self.time_zone.map_or_else(|| Ok(default_zone.clone()), |name| TimeZone::get(name.trim()));
        let zone = zone.map_err(|_| {
            ApiError::at("/timeZone", "The time zone is not known", "give a name such as Europe/Tallinn")
        })?;
        Ok(Conversation { messages: self.messages, zone })
    }
}

/// Counts a turn's tokens exactly once, also when the client leaves before the reply.
struct Bill {
    database: Option<Database>,
    meter: Meter,
}

impl Bill {
    fn settle(&mut self) -> Option<tokio::task::JoinHandle<()>> {
        let usage = self.meter.read();
        let database = self.database.take().filter(|_| usage.calls > 0)?;
        // A failure is logged by the store, and is no reason to withhold the reply.
        Some(tokio::spawn(async move { drop(database.record_usage(usage.prompt, usage.completion).await) }))
    }
}

impl Drop for Bill {
    fn drop(&mut self) {
        self.settle();
    }
}

async fn chat(State(app): State<Arc<App>>, member: Member, Body(request): Body<ChatRequest>) -> ApiResult<ChatReply> {
    let conversation = request.into_conversation(&app.settings.time_zone)?;
    if let Some(limit) = member.reader().await?.token_limit().or(app.settings.token_limit)
        && member.database.tokens_this_month().await? >= limit
    {
        return Err(ApiError::new(StatusCode::PAYMENT_REQUIRED, "token_limit", "This month's tokens are used up"));
    }
    let mut bill = Bill { database: Some(member.database.clone()), meter: Meter::default() };
    let reply = app.assistant.reply(&member, &conversation, &bill.meter).await;
    if let Some(recording) = bill.settle() {
        recording.await.map_err(ApiError::internal)?;
    }
    let (reply, usage) = (reply?, bill.meter.read());
    Ok(Json(ChatReply {
        message: reply.message,
        proposal: (!reply.operations.is_empty()).then_some(Proposal { operations: reply.operations }),
        usage: Usage { total: usage.prompt.saturating_add(usage.completion), cached: usage.cached },
    }))
}
