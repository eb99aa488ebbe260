//! Data questions, in SQL or in plain language.

use abiline_assistant::Message;
use abiline_service::chat::ChatRequest;
use abiline_service::queries::{self, Answer, Answered};
use abiline_service::{Error, Member, Usage};
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::http::download::{Download, JsonOrFile, Wanted};
use crate::http::error::ApiError;
use crate::http::extract::{Body, Preferred};
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let summary = "Run read-only SQL on the caller's view, or have a question turned into it";
    let route = Route::new(Method::POST, "/api/{db}/ai/query", query, summary).asks_model();
    vec![route.header("Accept-Language", "`et` for the Estonian values of multilingual properties")]
}

/// It has `sql` or `messages`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct QueryRequest {
    sql: Option<String>,
    /// As chat takes them.
    messages: Option<Vec<Message>>,
    /// Ask this source, in its own dialect, and not the entities.
    source: Option<String>,
    time_zone: Option<String>,
    /// Whether a statement's result comes with a chart, as a question's always does.
    chart: Option<bool>,
    /// The kind of that chart, if the result has the shape for it.
    chart_kind: Option<abiline_query::ChartKind>,
}

/// When a question has led to no statement, `sql` and the table are empty and `message` says why.
#[derive(Serialize, JsonSchema)]
struct QueryReply {
    #[serde(flatten)]
    answer: Answer,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<Usage>,
}

async fn query(
    State(service): WithService,
    member: Member,
    wanted: Wanted,
    preferred: Preferred,
    Body(request): Body<QueryRequest>,
) -> Result<JsonOrFile<QueryReply>, ApiError> {
    let (source, time_zone) = (request.source.as_deref(), request.time_zone.as_deref());
    let run = async |sql: &str| {
        queries::run_sql(&service, &member, source, sql, time_zone, preferred.for_data(), wanted.result_limit()).await
    };
    let reply = match (request.sql, request.messages) {
        (Some(sql), None) => {
            let table = run(&sql).await?;
            let answer =
                if request.chart == Some(true) { Answer::charted(table, request.chart_kind) } else { table.into() };
            QueryReply { answer, message: None, usage: None }
        }
        (None, Some(messages)) => {
            let (time_zone, source) = (request.time_zone.clone(), request.source.clone());
            let question = ChatRequest { messages, time_zone, scenario: None, source };
            let Answered { mut answer, message, usage } = queries::ask(&service, member.clone(), question).await?;
            // A file takes more rows than a reply does.
            if wanted.0.is_some() && answer.table.truncated {
                answer.table = run(&answer.table.sql).await?;
            }
            QueryReply { answer, message: Some(message), usage: Some(usage) }
        }
        _ => return Err(Error::at("", "The body has neither `sql` nor `messages`, or both", "send one of them").into()),
    };
    Ok(match wanted.0.filter(|_| !reply.answer.table.columns.is_empty()) {
        Some(format) => JsonOrFile::File(Download::of_table(&member, reply.answer.table, format).await?),
        None => JsonOrFile::Json(reply),
    })
}
