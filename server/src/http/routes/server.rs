//! Routes about the server itself.

use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use crate::http::error::ApiResult;
use crate::http::route::Route;
use crate::http::state::{ServerState, WithService};

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/healthz", health, "Whether MongoDB is reachable").fails(503, "It is not"),
        Route::new(Method::GET, "/openapi.json", openapi, "This document"),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Health {
    status: &'static str,
}

async fn health(State(service): WithService) -> ApiResult<Health> {
    service.check_health().await?;
    Ok(Json(Health { status: "ok" }))
}

async fn openapi(State(state): State<ServerState>) -> ApiResult<serde_json::Value> {
    Ok(Json(serde_json::Value::clone(&state.openapi)))
}
