//! The operations that this server has.

use abiline_engine::internal::Registry;
use abiline_engine::{Risk, Scenario};
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Result;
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
}

pub fn operations(service: &Service) -> Result<Vec<Registered>> {
    let operations = Registry::get()?.operations.iter().map(|plugin| Registered {
        name: plugin.name,
        description: plugin.description(),
        offered: service.assistant.offers(plugin.name),
        scenario: plugin.scenario,
        risk: plugin.risk,
        schema: &plugin.schema,
    });
    Ok(operations.collect())
}
