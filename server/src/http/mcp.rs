//! The routes of the two MCP services.

use std::sync::Arc;

use abiline_query::Arguments;
use abiline_store::{Call, CallKind, Via};
use axum::extract::{Request, State};
use axum::http::{Method, Uri, header};
use axum::response::{IntoResponse, Response};
use bson::doc;
use schemars::SchemaGenerator;

use super::auth::{Address, refuse};
use super::error::ApiError;
use super::extract::Names;
use super::route::Content;
use super::{App, Route};
use crate::agents::Agent;
use crate::apps::Client;
use crate::calls::logged_if_failed;
use crate::mcp::{self, AgentTools, AppTools};
use crate::published::call::Caller;

pub fn routes() -> Vec<Route> {
    let routes = [
        Route::new(Method::POST, "/api/box/mcp/{code}", agent, "An agent's MCP service: JSON-RPC 2.0")
            .secured_by(&["agentKey"]),
        Route::new(Method::POST, "/mcp/{code}", app, "An app's MCP service: JSON-RPC 2.0").secured_by(&["appKey"]),
    ];
    routes.map(Route::body::<Arguments>).into()
}

struct JsonRpc(Response);

impl Content for JsonRpc {
    fn describe(generator: &mut SchemaGenerator) -> serde_json::Value {
        axum::Json::<Arguments>::describe(generator)
    }
}

impl IntoResponse for JsonRpc {
    fn into_response(self) -> Response {
        self.0
    }
}

/// The key in a header. MCP has a server refuse pages of other origins, against DNS rebinding.
fn key(app: &App, request: &Request, name: &str) -> Result<String, ApiError> {
    let is_local = |origin: &[u8]| {
        Uri::try_from(origin).is_ok_and(|uri| matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]")))
    };
    match request.headers().get(header::ORIGIN) {
        Some(origin) if !is_local(origin.as_bytes()) && !app.settings.cors_origins.contains(origin) => {
            Err(refuse("forbidden", "Pages of this origin may not call the server"))
        }
        _ => Ok(request.headers().get(name).and_then(|key| key.to_str().ok()).unwrap_or_default().to_owned()),
    }
}

async fn agent(State(app): State<Arc<App>>, Names([code]): Names<1>, request: Request) -> Result<JsonRpc, ApiError> {
    let key = key(&app, &request, "x-agent-key")?;
    let (whitelist, member) = Agent::authenticate(&app.store, &code, &key).await?;
    Ok(JsonRpc(mcp::answer(AgentTools { app, whitelist, member }, request).await))
}

async fn app(
    State(app): State<Arc<App>>,
    Names([code]): Names<1>,
    Address(address): Address,
    request: Request,
) -> Result<JsonRpc, ApiError> {
    let key = key(&app, &request, "x-appkey")?;
    let (client, member) = Client::authenticate(&app.store, doc! {"_id": code.to_lowercase()}, &key).await?;
    let call = Call::begin(member.person, CallKind::Tool, Via::App, Some(client.code.clone()));
    logged_if_failed(&member.database, call, client.check_address(address)).await?;
    Ok(JsonRpc(mcp::answer(AppTools(app, Caller { member, client: Some(client), address }), request).await))
}
