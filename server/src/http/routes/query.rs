//! Data questions, in SQL or in plain language.

use abiline_assistant::Message;
use abiline_service::queries::{self, Answer, Answered};
use abiline_service::{Error, Member, Usage};
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, Method, header};
use axum::response::{IntoResponse, Response};
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use crate::http::error::ApiError;
use crate::http::extract::{Body, Preferred};
use crate::http::route::{Content, Route};
use crate::http::state::WithService;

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
    State(service): WithService,
    member: Member,
    headers: HeaderMap,
    Preferred(language): Preferred,
    Body(request): Body<QueryRequest>,
) -> Result<QueryReply, ApiError> {
    let as_csv =
        headers.get(header::ACCEPT).is_some_and(|kinds| kinds.as_bytes().to_ascii_lowercase().starts_with(b"text/csv"));
    match (request.sql, request.messages) {
        (Some(sql), None) => {
            let table = queries::run_sql(&service, &member, &sql, request.time_zone.as_deref(), language).await?;
            let answer =
                if request.chart == Some(true) { Answer::charted(table) } else { Answer { table, chart: None } };
            Ok(QueryReply { answer, message: None, usage: None, as_csv })
        }
        (None, Some(messages)) => {
            let Answered { answer, message, usage } =
                queries::ask(&service, member, messages, request.time_zone).await?;
            Ok(QueryReply { answer, message: Some(message), usage: Some(usage), as_csv })
        }
        _ => Err(Error::at("", "The body has neither `sql` nor `messages`, or both", "send one of them").into()),
    }
}
