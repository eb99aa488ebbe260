//! Listing, previewing and executing operations.

use abiline_engine::internal::MAX_OPERATIONS;
use abiline_service::Member;
use abiline_service::executions::{self, ExecutionResult, Planned, Registered};
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, Method};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::http::error::ApiResult;
use crate::http::extract::{Body, Preferred};
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let reused = "An idempotency key has been used for other operations";
    let [execute, entus] =
        Route::new(Method::POST, "/api/{db}/ai/execute", execute, "Apply operations in order, until one fails")
            .body::<Operations>()
            .header("Idempotency-Key", "A repeat with the same key applies nothing twice")
            .fails(409, reused)
            .and_at_entus_path();
    vec![
        execute,
        entus,
        Route::new(Method::POST, "/api/{db}/ai/plan", plan, "Preview operations. Nothing is written")
            .body::<Operations>()
            .translated()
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

fn operations_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "array", "minItems": 1, "maxItems": MAX_OPERATIONS, "items": {"$ref": "#/components/schemas/Operation"}})
}

async fn execute(member: Member, headers: HeaderMap, Body(request): Body<Operations>) -> ApiResult<ExecutionResult> {
    // One that is not ASCII is refused as an empty one is.
    let key = headers.get("idempotency-key").map(|key| key.to_str().unwrap_or_default());
    Ok(Json(executions::execute(&member, &request.operations, request.atomic == Some(true), key).await?))
}

async fn plan(member: Member, Preferred(language): Preferred, Body(request): Body<Operations>) -> ApiResult<Planned> {
    Ok(Json(executions::preview(&member, &request.operations, language).await?))
}

#[derive(Serialize, JsonSchema)]
struct OperationList {
    operations: Vec<Registered>,
}

async fn list(State(service): WithService, _: Member) -> ApiResult<OperationList> {
    Ok(Json(OperationList { operations: executions::operations(&service)? }))
}
