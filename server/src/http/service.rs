//! Routes about the server itself.

use std::sync::Arc;

use abiline_engine::Error;
use abiline_engine::ErrorKind::Unavailable;
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use super::error::ApiResult;
use super::{App, Route};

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

async fn health(State(app): State<Arc<App>>) -> ApiResult<Health> {
    app.store.check().await.map_err(|error| Error::new(Unavailable, error.to_string()))?;
    Ok(Json(Health { status: "ok" }))
}

async fn openapi() -> ApiResult<serde_json::Value> {
    Ok(Json(super::openapi()?))
}
