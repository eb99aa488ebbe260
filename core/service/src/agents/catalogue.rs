//! Every tool that an agent can be given.

use abiline_assistant::{Tool, read_tools};
use abiline_engine::internal::{Registry, schema_of};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::admin_tools;
use crate::error::Result;
use crate::tools::ToolDescription;

pub(super) const GET_PROPOSAL: &str = "get_proposal";

/// Tells what became of a confirmation card that a write tool has left: pending, confirmed, rejected, expired or undone.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GetProposal {
    #[serde(rename = "_id")]
    pub id: String,
}

pub(super) fn all() -> Result<Vec<ToolDescription>> {
    let get_proposal = Tool { name: GET_PROPOSAL, schema: schema_of::<GetProposal>() };
    let reads = read_tools().into_iter().chain([get_proposal]).map(|tool| describe(tool, false));
    let administration =
        admin_tools::all().map(|own| describe(Tool { name: own.name, schema: own.schema }, own.writes));
    let operations = Registry::get()?.operations.iter();
    let operations = operations.map(|plugin| describe(Tool { name: plugin.name, schema: plugin.schema.clone() }, true));
    Ok(reads.chain(administration).chain(operations).collect())
}

fn describe(tool: Tool, writes: bool) -> ToolDescription {
    let (description, schema) = tool.for_others();
    let description = description.as_ref().and_then(Json::as_str).unwrap_or_default().to_owned();
    ToolDescription { name: tool.name.to_owned(), description, schema, writes, is_destructive: writes }
}
