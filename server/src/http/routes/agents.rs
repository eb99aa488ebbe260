//! Managing agents, for administrators.

use abiline_service::agents::{self, Agent, OfferedTool, Whitelist};
use abiline_service::{Administrator, Versioned};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::deleted::Deleted;
use crate::http::edit::Edit;
use crate::http::error::ApiResult;
use crate::http::extract::{Body, Names};
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::POST, "/api/{db}/admin/agents", create, "Make an agent. Its key is shown this once")
            .fails(409, "The code is taken on this server"),
        Route::new(Method::GET, "/api/{db}/admin/agents", list, "The database's agents"),
        Route::new(Method::GET, "/api/{db}/admin/tools", tools, "Every tool that an agent can be given"),
        Route::new(Method::PUT, "/api/{db}/admin/agents/{code}", change, "Replace an agent's tools"),
        Route::new(Method::DELETE, "/api/{db}/admin/agents/{code}", delete, "Remove an agent, and so revoke its key"),
    ]
}

#[derive(Serialize, JsonSchema)]
struct NewAgent {
    key: String,
    #[serde(flatten)]
    agent: Versioned<Agent>,
}

async fn create(
    State(service): WithService,
    admin: Administrator,
    Body(whitelist): Body<Whitelist>,
) -> ApiResult<NewAgent> {
    let (agent, key) = agents::create(&service, &admin, whitelist).await?;
    Ok(Json(NewAgent { key, agent: agent.into() }))
}

#[derive(Serialize, JsonSchema)]
struct Agents {
    agents: Vec<Versioned<Agent>>,
}

async fn list(State(service): WithService, admin: Administrator) -> ApiResult<Agents> {
    Ok(Json(Agents { agents: agents::list(&service, &admin).await?.into_iter().map(Into::into).collect() }))
}

async fn delete(State(service): WithService, admin: Administrator, Names([code]): Names<1>) -> ApiResult<Deleted> {
    agents::delete(&service, &admin, &code).await?;
    Deleted::reply()
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AgentTools {
    tools: Vec<String>,
    /// Those of the tools that apply a change at once.
    #[serde(default)]
    write_grants: Vec<String>,
}

async fn change(
    State(service): WithService,
    admin: Administrator,
    Names([code]): Names<1>,
    Edit { change: AgentTools { tools, write_grants }, version }: Edit<AgentTools>,
) -> ApiResult<Versioned<Agent>> {
    let whitelist = Whitelist { code, tools, write_grants };
    Ok(Json(agents::change(&service, &admin, whitelist, version.as_ref()).await?.into()))
}

#[derive(Serialize, JsonSchema)]
struct OfferedTools {
    tools: Vec<OfferedTool>,
}

async fn tools(admin: Administrator) -> ApiResult<OfferedTools> {
    Ok(Json(OfferedTools { tools: agents::tools(&admin)? }))
}
