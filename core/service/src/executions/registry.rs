//! The operations that this server has.

use abiline_engine::internal::{Registry, is_usable};
use abiline_engine::{Risk, Scenario};
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Result;
use crate::member::Member;
use crate::service::Service;

#[derive(Serialize, JsonSchema)]
pub struct Registered {
    name: &'static str,
    description: &'static str,
    /// Whether the model may propose it.
    offered: bool,
    scenario: Scenario,
    risk: Risk,
    /// The JSON Schema of `params`.
    schema: &'static serde_json::Value,
    /// That of its `result`, if it returns one.
    #[serde(rename = "resultSchema", skip_serializing_if = "Option::is_none")]
    result_schema: Option<serde_json::Value>,
}

/// Without those of plugins that the member's database has not installed.
pub async fn operations(service: &Service, member: &Member) -> Result<Vec<Registered>> {
    let draft = member.draft().await?;
    let operations =
        Registry::get()?.operations.iter().filter(|own| is_usable(own.plugin, &draft)).map(|plugin| Registered {
            name: plugin.name,
            description: plugin.description(),
            offered: service.assistant.offers(plugin.name),
            scenario: plugin.scenario,
            risk: plugin.risk,
            schema: &plugin.schema,
            result_schema: (plugin.result_schema)(),
        });
    Ok(operations.collect())
}
