//! What an MCP client can be given: [an agent's tools](crate::agents::AgentTools) or
//! [an app's](crate::published::AppTools).

use abiline_engine::async_trait;
use abiline_query::Arguments;
use serde_json::Value as Json;

use crate::error::Result;

pub struct ToolDescription {
    pub name: String,
    pub description: String,
    pub schema: Json,
    /// That of its structured result, if a plugin has declared it.
    pub output_schema: Option<Json>,
    pub writes: bool,
    /// It applies its change at once, with no card.
    pub is_destructive: bool,
}

#[async_trait]
pub trait Tools: Send + Sync + 'static {
    async fn list(&self) -> Result<Vec<ToolDescription>>;
    async fn call(&self, name: &str, arguments: Arguments) -> Result<Json>;
}
