//! The routes of the two MCP services.

use abiline_query::Arguments;
use abiline_service::Error;
use abiline_service::agents::AgentTools;
use abiline_service::published::AppTools;
use axum::Json;
use axum::extract::{Request, State};
use axum::http::{Method, Uri, header};
use axum::response::{IntoResponse, Response};
use schemars::SchemaGenerator;

use super::oauth::metadata_url;
use crate::http::auth::{Address, bearer};
use crate::http::body::{MAX_BODY_BYTES, receive};
use crate::http::error::ApiError;
use crate::http::extract::Names;
use crate::http::public_url::PublicUrl;
use crate::http::route::{Content, Route};
use crate::http::state::ServerState;
use crate::mcp;

pub fn routes() -> Vec<Route> {
    let routes = [
        Route::new(Method::POST, "/api/box/mcp/{code}", agent, "An agent's MCP service: JSON-RPC 2.0")
            .secured_by(&["agentKey", "bearer"])
            .fails(401, "There are no credentials, or the OAuth token is not valid"),
        Route::new(Method::POST, "/mcp/{code}", app, "An app's MCP service: JSON-RPC 2.0")
            .secured_by(&["appKey", "bearer"]),
    ];
    routes.map(Route::body::<Arguments>).into()
}

struct JsonRpc(Response);

impl Content for JsonRpc {
    fn describe(generator: &mut SchemaGenerator) -> serde_json::Value {
        Json::<Arguments>::describe(generator)
    }
}

impl IntoResponse for JsonRpc {
    fn into_response(self) -> Response {
        self.0
    }
}

/// The key in this header, or else the bearer. MCP has a server refuse pages of other origins, against DNS rebinding.
fn key(state: &ServerState, request: &Request, name: &str) -> Result<String, ApiError> {
    let is_local = |origin: &[u8]| {
        Uri::try_from(origin).is_ok_and(|uri| matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]")))
    };
    match request.headers().get(header::ORIGIN) {
        Some(origin) if !is_local(origin.as_bytes()) && !state.settings.cors_origins.contains(origin) => {
            Err(Error::forbidden("Pages of this origin may not call the server").into())
        }
        _ => {
            let own = request.headers().get(name).and_then(|key| key.to_str().ok());
            Ok(own.or(bearer(request.headers()).ok()).unwrap_or_default().to_owned())
        }
    }
}

/// Tells a client where to get a token, as RFC 9728 has it.
fn challenge(server: &str, code: &str, has_token: bool) -> ApiError {
    let Some(url) = metadata_url(server, code) else { return Error::not_found("That is no agent's code").into() };
    let challenge = format!(r#"Bearer resource_metadata="{url}""#);
    if has_token {
        let message = "The token has expired, has been revoked, or is not for this agent";
        ApiError::unauthorized("token_invalid", message, challenge + r#", error="invalid_token""#)
    } else {
        ApiError::unauthorized("token_missing", "Send the agent's key, or connect with OAuth", challenge)
    }
}

async fn agent(
    State(state): State<ServerState>,
    Names([code]): Names<1>,
    PublicUrl(server): PublicUrl,
    request: Request,
) -> Result<JsonRpc, ApiError> {
    let given = key(&state, &request, "x-agent-key")?;
    // A token has dots, and a key has none.
    let is_token = given.contains('.') && !request.headers().contains_key("x-agent-key");
    let tools = match given.as_str() {
        "" => None,
        token if is_token => AgentTools::with_token(state.service, &code, token).await?,
        key => Some(AgentTools::with_key(state.service, &code, key).await?),
    };
    let tools = tools.ok_or_else(|| challenge(&server, &code, is_token))?;
    let request = receive(request, MAX_BODY_BYTES, state.settings.read_timeout()).await?;
    Ok(JsonRpc(mcp::answer(tools, request, MAX_BODY_BYTES).await))
}

async fn app(
    State(state): State<ServerState>,
    Names([code]): Names<1>,
    Address(address): Address,
    request: Request,
) -> Result<JsonRpc, ApiError> {
    let key = key(&state, &request, "x-appkey")?;
    let tools = AppTools::authenticate(state.service, &code, &key, address).await?;
    let request = receive(request, MAX_BODY_BYTES, state.settings.read_timeout()).await?;
    Ok(JsonRpc(mcp::answer(tools, request, MAX_BODY_BYTES).await))
}
