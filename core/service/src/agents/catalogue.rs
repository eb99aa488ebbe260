//! Every tool that an agent can be given.

use abiline_assistant::{RUN_QUERY, Tool, sql_tool};
use abiline_engine::Draft;
use abiline_engine::internal::{Registry, is_usable, schema_of};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::error::Result;
use crate::tools::ToolDescription;
use crate::{read_tools, server_tools};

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
    let mut reads = abiline_assistant::read_tools();
    for tool in reads.iter_mut().filter(|tool| tool.name == RUN_QUERY) {
        let description = "Run it on this outside database, in that one's own dialect, and not on the entities.";
        tool.schema["properties"]["source"] = json!({"type": "string", "description": description});
    }
    let reads = reads.into_iter().chain([get_proposal]).map(|tool| describe(tool, false));
    let administration =
        server_tools::all().into_iter().map(|own| describe(Tool { name: own.name, schema: own.schema }, own.writes));
    let registry = Registry::get()?;
    let of_plugins = registry.read_tools.iter().map(|own| ToolDescription {
        output_schema: Some(read_tools::reply_schema(own)),
        ..describe(Tool { name: own.name, schema: own.schema.clone() }, false)
    });
    let operations = registry.operations.iter().map(|own| ToolDescription {
        output_schema: (own.result_schema)().map(outcome_schema),
        ..describe(Tool { name: own.name, schema: own.schema.clone() }, true)
    });
    Ok(reads.chain(of_plugins).chain(administration).chain([describe(sql_tool(), true)]).chain(operations).collect())
}

/// Whether a tool is no plugin's, or its plugin is installed.
pub(super) fn is_available(name: &str, draft: &Draft) -> Result<bool> {
    let registry = Registry::get()?;
    let plugin = registry.operation(name).map(|own| own.plugin).or(registry.read_tool(name).map(|own| own.plugin));
    Ok(is_usable(plugin.flatten(), draft))
}

/// An execution has the result in its `results`, and a card in its `operations`.
fn outcome_schema(result: Json) -> Json {
    let list = json!({"type": "array", "items": {"type": "object", "properties": {"result": result}}});
    json!({"type": "object", "properties": {"results": list, "operations": list}})
}

fn describe(tool: Tool, writes: bool) -> ToolDescription {
    let (description, schema) = tool.for_others();
    let description = description.as_ref().and_then(Json::as_str).unwrap_or_default().to_owned();
    ToolDescription {
        name: tool.name.to_owned(),
        description,
        schema,
        output_schema: None,
        writes,
        is_destructive: writes,
    }
}
