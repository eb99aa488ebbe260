//! The plugins of a database, and their read tools.

use abiline_service::plugins::{self, PluginState};
use abiline_service::read_tools::{self, RegisteredTool, ToolRows};
use abiline_service::{Administrator, Member};
use axum::Json;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::http::error::ApiResult;
use crate::http::extract::{LanguageCode, Names, OptionalBody};
use crate::http::route::Route;

/// Each read tool also has a route of its own in the OpenAPI document, with its types.
pub const TOOL_PATH: &str = "/api/{db}/tools/{tool}";

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(
            Method::GET,
            "/api/{db}/admin/plugins",
            list,
            "The plugins of the server and of the database, with their settings",
        ),
        Route::new(Method::GET, "/api/{db}/tools", list_tools, "The read tools that the database can use"),
        Route::new(Method::POST, TOOL_PATH, run_tool, "Run a read tool. The body has its parameters")
            .fails(409, "Its plugin is not installed, or waits for an upgrade"),
    ]
}

#[derive(Serialize, JsonSchema)]
struct PluginList {
    plugins: Vec<PluginState>,
}

async fn list(admin: Administrator) -> ApiResult<PluginList> {
    Ok(Json(PluginList { plugins: plugins::list(&admin).await? }))
}

#[derive(Serialize, JsonSchema)]
struct ReadToolList {
    tools: Vec<RegisteredTool>,
}

async fn list_tools(member: Member) -> ApiResult<ReadToolList> {
    Ok(Json(ReadToolList { tools: read_tools::list(&member).await? }))
}

async fn run_tool(
    member: Member,
    Names([name]): Names<1>,
    LanguageCode(code): LanguageCode,
    OptionalBody(params): OptionalBody<Map<String, Value>>,
) -> ApiResult<ToolRows> {
    Ok(Json(read_tools::run(&member, &name, params.into(), &code).await?))
}
