//! Listing, previewing and executing operations.

use abiline_engine::internal::{Language, MAX_OPERATIONS};
use abiline_service::Error;
use abiline_service::Member;
use abiline_service::executions::{self, ExecutionResult, Planned, Registered};
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, Method};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::http::error::ApiResult;
use crate::http::extract::{Body, LanguageCode};
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let reused = "An idempotency key has been used for other operations";
    let [execute, entus] =
        Route::new(Method::POST, "/api/{db}/ai/execute", execute, "Apply operations in order, until one fails")
            .header("Idempotency-Key", "A repeat with the same key applies nothing twice")
            .fails(409, reused)
            .and_at_entus_path();
    vec![
        execute,
        entus,
        Route::new(
            Method::POST,
            "/api/{db}/ai/plan",
            plan,
            "Preview operations, or changes in SQL. Nothing is written",
        )
        .fails(409, reused),
        Route::new(Method::GET, "/api/{db}/ai/operations", list, "The registered operations"),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Operations {
    #[serde(default)]
    #[schemars(schema_with = "operations_schema", !default)]
    operations: serde_json::Value,
    /// If one fails, none is applied.
    atomic: Option<bool>,
}

/// Give `operations` or `sql`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Planning {
    #[serde(default)]
    #[schemars(schema_with = "operations_schema")]
    operations: serde_json::Value,
    /// Ignored, so that the body for `/ai/execute` can be planned as it is.
    #[serde(rename = "atomic")]
    _atomic: Option<bool>,
    /// INSERT, UPDATE, DELETE, CREATE TABLE and ALTER TABLE on the tables of `/ai/query`, separated by semicolons.
    sql: Option<String>,
    /// The IANA time zone in which `sql` has its times.
    time_zone: Option<String>,
}

pub(super) fn operations_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "array", "minItems": 1, "maxItems": MAX_OPERATIONS, "items": {"$ref": "#/components/schemas/Operation"}})
}

async fn execute(member: Member, headers: HeaderMap, Body(request): Body<Operations>) -> ApiResult<ExecutionResult> {
    // One that is not ASCII is refused as an empty one is.
    let key = headers.get("idempotency-key").map(|key| key.to_str().unwrap_or_default());
    Ok(Json(executions::execute(&member, &request.operations, request.atomic == Some(true), key).await?))
}

async fn plan(
    State(service): WithService,
    member: Member,
    LanguageCode(code): LanguageCode,
    Body(Planning { operations, sql, time_zone, .. }): Body<Planning>,
) -> ApiResult<Planned> {
    let language = Language::from_code(&code).unwrap_or_default();
    Ok(Json(match sql {
        None => executions::preview(&member, &operations, &code).await?,
        Some(_) if !operations.is_null() => {
            return Err(Error::invalid("Give `operations` or `sql`, and not both").into());
        }
        Some(sql) => executions::preview_sql(&service, &member, &sql, time_zone.as_deref(), language).await?,
    }))
}

#[derive(Serialize, JsonSchema)]
struct OperationList {
    operations: Vec<Registered>,
}

async fn list(State(service): WithService, member: Member) -> ApiResult<OperationList> {
    Ok(Json(OperationList { operations: executions::operations(&service, &member).await? }))
}
