//! Listing and running the read tools of plugins.

use abiline_assistant::Workspace;
use abiline_engine::Scenario;
use abiline_engine::internal::{ReadToolPlugin, Registry, is_usable, run_read_tool};
use abiline_store::records::{Call, CallKind, Via};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::calls::{logged, without_secrets};
use crate::error::{Error, Result};
use crate::member::Member;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RegisteredTool {
    name: &'static str,
    description: &'static str,
    /// The JSON Schema of its parameters.
    schema: &'static Json,
    row_schema: Json,
}

#[derive(Serialize, JsonSchema)]
pub struct ToolRows {
    /// What the rows are, in a sentence.
    description: String,
    rows: Vec<Json>,
}

/// The JSON Schema of what a run of this one gives.
pub fn reply_schema(tool: &ReadToolPlugin) -> Json {
    let properties =
        json!({"description": {"type": "string"}, "rows": {"type": "array", "items": (tool.row_schema)()}});
    json!({"type": "object", "properties": properties, "required": ["description", "rows"]})
}

/// Without those of plugins that the member's database has not installed.
pub async fn list(member: &Member) -> Result<Vec<RegisteredTool>> {
    let draft = member.draft().await?;
    let tools = Registry::get()?.read_tools.iter().filter(|own| is_usable(own.plugin, &draft));
    let shown = |own: &'static ReadToolPlugin| RegisteredTool {
        name: own.name,
        description: own.description(),
        schema: &own.schema,
        row_schema: (own.row_schema)(),
    };
    Ok(tools.map(shown).collect())
}

/// `language` is the code of any language that a plugin may speak.
pub async fn run(member: &Member, name: &str, params: Json, language: &str) -> Result<ToolRows> {
    let call = Call {
        name: Some(format!("{name:.64}")),
        scenario: Some(Scenario::DataQuery),
        input: Some(without_secrets(&params.to_string())),
        ..Call::begin(member.person, CallKind::Tool, Via::Rest, None)
    };
    logged(member, call, run_unlogged(member, name, params, language).await, |found| found.rows.len()).await
}

pub(crate) async fn run_unlogged(member: &Member, name: &str, params: Json, language: &str) -> Result<ToolRows> {
    let tool = Registry::get()?
        .read_tool(name)
        .ok_or_else(|| Error::not_found(format!("There is no read tool `{name:.64}`")))?;
    let found = run_read_tool(tool, params, &member.reader().await?).await?;
    Ok(ToolRows { description: found.description.in_language(language).to_owned(), rows: found.rows })
}
