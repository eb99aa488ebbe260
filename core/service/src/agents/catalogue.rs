//! Every tool that an agent can be given.

use abiline_assistant::{RUN_QUERY, Tool, read_tools, sql_tool};
use abiline_engine::internal::{Registry, schema_of};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::error::Result;
use crate::server_tools;
use crate::tools::ToolDescription;

pub(super) const GET_PROPOSAL: &str = "get_proposal";

/// Tells what became of a confirmation card that a write tool has left: pending, confirmed, failed, rejected, expired or undone.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GetProposal {
    #[serde(rename = "_id")]
    pub id: String,
}

/// A tool as a person picks it.
#[derive(Serialize, JsonSchema)]
pub struct OfferedTool {
    pub name: String,
    description: String,
    pub writes: bool,
}

pub(super) fn offered() -> Result<Vec<OfferedTool>> {
    let offer = |ToolDescription { name, description, writes, .. }| OfferedTool { name, description, writes };
    Ok(all()?.into_iter().map(offer).collect())
}

pub(super) fn all() -> Result<Vec<ToolDescription>> {
    let get_proposal = Tool { name: GET_PROPOSAL, schema: schema_of::<GetProposal>() };
    let mut reads = read_tools();
    for tool in reads.iter_mut().filter(|tool| tool.name == RUN_QUERY) {
        let description = "Run it on this outside database, in that one's own dialect, and not on the entities.";
        tool.schema["properties"]["source"] = json!({"type": "string", "description": description});
    }
    let reads = reads.into_iter().chain([get_proposal]).map(|tool| describe(tool, false));
    let administration =
        server_tools::all().into_iter().map(|own| describe(Tool { name: own.name, schema: own.schema }, own.writes));
    let operations = Registry::get()?.operations.iter();
    let operations = operations.map(|plugin| describe(Tool { name: plugin.name, schema: plugin.schema.clone() }, true));
    Ok(reads.chain(administration).chain([describe(sql_tool(), true)]).chain(operations).collect())
}

fn describe(tool: Tool, writes: bool) -> ToolDescription {
    let (description, schema) = tool.for_others();
    let description = description.as_ref().and_then(Json::as_str).unwrap_or_default().to_owned();
    ToolDescription { name: tool.name.to_owned(), description, schema, writes, is_destructive: writes }
}
