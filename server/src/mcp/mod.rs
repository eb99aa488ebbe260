//! The two MCP services. `rmcp` speaks the protocol, and each request gets a handler of its own for its caller.

mod agent;

use std::sync::Arc;

use abiline_engine::{Result, async_trait};
use abiline_query::Arguments;
use axum::extract::Request;
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value as Json, json};

pub use agent::{AgentTools, GET_PROPOSAL};

use crate::app::App;
use crate::http::{ApiError, MAX_BODY_BYTES};
use crate::published::call::Caller;
use crate::published::{self, Protocol};

/// A tool as a client is told of it.
pub struct Offer {
    pub name: String,
    description: String,
    schema: Json,
    pub writes: bool,
    is_destructive: bool,
}

#[async_trait]
pub trait Tools: Send + Sync + 'static {
    async fn list(&self) -> Result<Vec<Offer>>;
    async fn call(&self, name: &str, arguments: Arguments) -> Result<Json, ApiError>;
}

struct Handler(Arc<dyn Tools>);

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().build();
        ServerConfig::new(capabilities).with_server_info(Implementation::new("abiline", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let offers = self.0.list().await.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let tool = |Offer { name, description, schema, writes, is_destructive }| {
            let hints = ToolAnnotations::new().read_only(!writes).destructive(is_destructive).open_world(false);
            Tool::new(name, description, schema.as_object().cloned().unwrap_or_default()).with_annotations(hints)
        };
        Ok(ListToolsResult::with_all_items(offers.into_iter().map(tool).collect()))
    }

    /// A tool that the caller does not have is an error of the protocol. Any other failure is a result that a model can read.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let is_listed =
            async || self.0.list().await.is_ok_and(|offers| offers.iter().any(|offer| offer.name == request.name));
        match self.0.call(&request.name, request.arguments.clone().unwrap_or_default()).await {
            Ok(result) if result.get("error").is_none() => Ok(CallToolResult::structured(result).into()),
            Ok(failed) => Ok(CallToolResult::structured_error(failed).into()),
            Err(error) if error.reason() == "not_found" && !is_listed().await => {
                Err(ErrorData::invalid_params(format!("There is no tool `{:.64}` for this key", request.name), None))
            }
            Err(error) => Ok(CallToolResult::structured_error(json!({"error": error})).into()),
        }
    }
}

/// Answers one JSON-RPC message with JSON. No session is kept, so any server can take the next one.
pub async fn answer(tools: impl Tools, mut request: Request) -> Response {
    let tools: Arc<dyn Tools> = Arc::new(tools);
    let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    // A server has whatever name its proxy gives it, and the route has checked `Origin`.
    let config = config.disable_allowed_hosts().with_max_request_body_bytes(MAX_BODY_BYTES);
    // A client that takes only JSON gets what it wants anyway.
    request.headers_mut().insert(header::ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    let service = StreamableHttpService::new(
        move || Ok(Handler(Arc::clone(&tools))),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    service.handle(request).await.into_response()
}

/// An app's tools are the published APIs that its credential may call.
pub struct AppTools(pub Arc<App>, pub Caller);

#[async_trait]
impl Tools for AppTools {
    async fn list(&self) -> Result<Vec<Offer>> {
        let apis =
            published::all(&self.1.member.database).await?.into_iter().filter(|api| self.1.sees(api, Protocol::Mcp));
        let offer = |published::SavedApi { tool, api, .. }| {
            let description =
                if api.documentation.is_empty() { format!("Reads {}", api.path) } else { api.documentation.clone() };
            Offer { name: tool, description, schema: api.input_schema(), writes: false, is_destructive: false }
        };
        Ok(apis.map(offer).collect())
    }

    async fn call(&self, name: &str, arguments: Arguments) -> Result<Json, ApiError> {
        Ok(json!(self.1.call(&self.0, Protocol::Mcp, name, &arguments).await?))
    }
}
