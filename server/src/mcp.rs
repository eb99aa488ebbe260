//! The MCP protocol, for agents and for apps. `rmcp` speaks it, and each request gets a handler of its own for its caller.

use std::sync::Arc;

use abiline_service::ErrorBody;
use abiline_service::tools::{ToolDescription, Tools};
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
use serde_json::json;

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
        let tools = self.0.list().await.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let tool = |ToolDescription { name, description, schema, output_schema, writes, is_destructive }| {
            let hints = ToolAnnotations::new().read_only(!writes).destructive(is_destructive).open_world(false);
            let mut tool =
                Tool::new(name, description, schema.as_object().cloned().unwrap_or_default()).with_annotations(hints);
            tool.output_schema = output_schema.and_then(|own| own.as_object().cloned()).map(Arc::new);
            tool
        };
        Ok(ListToolsResult::with_all_items(tools.into_iter().map(tool).collect()))
    }

    /// A tool that the caller does not have is an error of the protocol. Any other failure is a result that a model can read.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let is_listed =
            async || self.0.list().await.is_ok_and(|tools| tools.iter().any(|tool| tool.name == request.name));
        match self.0.call(&request.name, request.arguments.clone().unwrap_or_default()).await {
            Ok(result) if result.get("error").is_none() => Ok(CallToolResult::structured(result).into()),
            Ok(failed) => Ok(CallToolResult::structured_error(failed).into()),
            Err(error) if error.reason() == "not_found" && !is_listed().await => {
                Err(ErrorData::invalid_params(format!("There is no tool `{:.64}` for this key", request.name), None))
            }
            Err(error) => Ok(CallToolResult::structured_error(json!({"error": ErrorBody::from(error)})).into()),
        }
    }
}

/// Answers one JSON-RPC message with JSON. No session is kept, so any server can take the next one.
pub async fn answer(tools: impl Tools, mut request: Request, max_body_bytes: usize) -> Response {
    let tools: Arc<dyn Tools> = Arc::new(tools);
    let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    // A server has whatever name its proxy gives it, and the route has checked `Origin`.
    let config = config.disable_allowed_hosts().with_max_request_body_bytes(max_body_bytes);
    // A client that takes only JSON gets what it wants anyway.
    request.headers_mut().insert(header::ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    let service = StreamableHttpService::new(
        move || Ok(Handler(Arc::clone(&tools))),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    service.handle(request).await.into_response()
}
