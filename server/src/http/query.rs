//! Data questions, in SQL or in plain language.

use std::sync::Arc;

use abiline_assistant::{Message, Meter, Workspace};
use abiline_engine::Scenario;
use abiline_query::{Chart, Table};
use abiline_store::{Call, CallKind, Via};
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, Method, header};
use axum::response::{IntoResponse, Response};
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use super::chat::ChatRequest;
use super::error::ApiError;
use super::extract::{Body, Preferred};
use super::route::Content;
use super::{App, Route};
use crate::calls::{logged, without_secrets};
use crate::member::Member;
use crate::turn::Usage;

pub fn routes() -> Vec<Route> {
    let summary = "Run read-only SQL on the caller's view, or have a question turned into it";
    let route = Route::new(Method::POST, "/api/{db}/ai/query", query, summary).body::<QueryRequest>().asks_model();
    vec![route.header("Accept-Language", "`et` for the Estonian values of multilingual properties")]
}

/// It has `sql` or `messages`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct QueryRequest {
    sql: Option<String>,
    /// As chat takes them.
    messages: Option<Vec<Message>>,
    time_zone: Option<String>,
    /// Whether a statement's result comes with a chart, as a question's always does.
    chart: Option<bool>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    #[serde(flatten)]
    pub table: Table,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    chart: Option<Chart>,
}

impl Answer {
    pub fn charted(table: Table) -> Self {
        Self { chart: Some(Chart::of(&table)), table }
    }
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
    #[serde(skip)]
    as_csv: bool,
}

impl Content for QueryReply {
    fn describe(generator: &mut SchemaGenerator) -> serde_json::Value {
        let mut content = Json::<Self>::describe(generator);
        content["text/csv"] = serde_json::json!({"schema": {"type": "string"}});
        content
    }
}

impl IntoResponse for QueryReply {
    fn into_response(self) -> Response {
        let table = &self.answer.table;
        if !self.as_csv || table.columns.is_empty() {
            return Json(self).into_response();
        }
        let headers = [
            ("content-type", "text/csv; charset=utf-8"),
            ("content-disposition", "attachment; filename=\"result.csv\""),
            ("x-truncated", if table.truncated { "true" } else { "false" }),
        ];
        (headers, table.to_csv()).into_response()
    }
}

async fn query(
    State(app): State<Arc<App>>,
    member: Member,
    headers: HeaderMap,
    Preferred(language): Preferred,
    Body(request): Body<QueryRequest>,
) -> Result<QueryReply, ApiError> {
    let as_csv =
        headers.get(header::ACCEPT).is_some_and(|kinds| kinds.as_bytes().to_ascii_lowercase().starts_with(b"text/csv"));
    match (request.sql, request.messages) {
        (Some(sql), None) => {
            let runner = app.assistant.sql(app.zone(&member.database, request.time_zone.as_deref()).await?, language);
            let call = Call::begin(member.person, CallKind::Sql, Via::Query, None);
            let call = Call { scenario: Some(Scenario::DataQuery), input: Some(without_secrets(&sql)), ..call };
            let table = runner.run(&member.reader().await?, &sql).await.map_err(ApiError::from);
            let table = logged(&member.database, call, table, |table| table.rows.len()).await?;
            let answer =
                if request.chart == Some(true) { Answer::charted(table) } else { Answer { table, chart: None } };
            Ok(QueryReply { answer, message: None, usage: None, as_csv })
        }
        (None, Some(messages)) => {
            let question = ChatRequest { messages, time_zone: request.time_zone, scenario: Some(Scenario::DataQuery) };
            let (reply, usage) = question.answer(&app, member, Via::Query, Meter::default()).await?;
            let answer = Answer::charted(reply.result.unwrap_or_default());
            Ok(QueryReply { answer, message: Some(reply.message), usage: Some(usage), as_csv })
        }
        _ => Err(ApiError::at("", "The body has neither `sql` nor `messages`, or both", "send one of them")),
    }
}
