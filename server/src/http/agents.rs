//! Managing agents, for administrators.

use std::sync::Arc;

use abiline_engine::Error;
use abiline_store::random_key;
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use super::auth::Administrator;
use super::error::{ApiResult, Deleted};
use super::extract::{Body, Names};
use super::{App, Route};
use crate::agents::{Agent, Whitelist};

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::POST, "/api/{db}/admin/agents", create, "Make an agent. Its key is shown this once")
            .body::<Whitelist>()
            .fails(409, "The code is taken on this server"),
        Route::new(Method::GET, "/api/{db}/admin/agents", list, "The database's agents"),
        Route::new(Method::DELETE, "/api/{db}/admin/agents/{code}", delete, "Remove an agent, and so revoke its key"),
    ]
}

#[derive(Serialize, JsonSchema)]
struct NewAgent {
    key: String,
    #[serde(flatten)]
    agent: Agent,
}

async fn create(
    State(app): State<Arc<App>>,
    Administrator(member): Administrator,
    Body(whitelist): Body<Whitelist>,
) -> ApiResult<NewAgent> {
    let key = random_key()?;
    Ok(Json(NewAgent { agent: Agent::create(&app.store, &member, whitelist, &key).await?, key }))
}

#[derive(Serialize, JsonSchema)]
struct Agents {
    agents: Vec<Agent>,
}

async fn list(State(app): State<Arc<App>>, Administrator(member): Administrator) -> ApiResult<Agents> {
    Ok(Json(Agents { agents: Agent::list(&app.store, &member).await? }))
}

async fn delete(
    State(app): State<Arc<App>>,
    Administrator(member): Administrator,
    Names([code]): Names<1>,
) -> ApiResult<Deleted> {
    match Agent::delete(&app.store, &member, &code).await? {
        true => Deleted::reply(),
        false => Err(Error::not_found(format!("Agent {code:.64} not found")).into()),
    }
}
