//! The plugins that are linked into this program.

use std::ops::Deref;
use std::sync::LazyLock;

use jsonschema::Validator;
use serde_json::Value as Json;

use super::schema::{schema_problems, without_temp_ids};
use super::{ListenerEntry, OperationEntry, RuleEntry};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::model::EventKind;

/// An operation with its schema compiled.
pub struct OperationPlugin {
    entry: &'static OperationEntry,
    pub schema: Json,
    as_requested: Validator,
    as_resolved: Validator,
}

impl Deref for OperationPlugin {
    type Target = OperationEntry;

    fn deref(&self) -> &OperationEntry {
        self.entry
    }
}

impl OperationPlugin {
    fn compile(entry: &'static OperationEntry) -> Result<Self, String> {
        let schema = (entry.schema)();
        let is_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        if entry.name.is_empty() || entry.name.len() > 64 || !entry.name.chars().all(is_name) {
            return Err("its name must be 1 to 64 of a-z, 0-9 and _".into());
        }
        if schema["type"] != "object" || schema.to_string().contains("\"$ref\"") || !schema["description"].is_string() {
            return Err("its parameters must be a struct with named fields and a doc comment, and not recursive".into());
        }
        let compile = |schema: &Json| jsonschema::validator_for(schema).map_err(|error| error.to_string());
        Ok(Self { entry, as_requested: compile(&schema)?, as_resolved: compile(&without_temp_ids(&schema))?, schema })
    }

    pub fn description(&self) -> &str {
        self.schema["description"].as_str().unwrap_or_default()
    }

    /// Whether a model is offered it only in an administrator's turn.
    pub fn is_for_administrators(&self) -> bool {
        self.schema["x-abiline-administrators"] == true
    }

    pub(crate) fn requested_problems(&self, params: &Json) -> Vec<Problem> {
        schema_problems(&self.as_requested, &self.schema, params)
    }

    pub(crate) fn resolved_problems(&self, params: &Json) -> Vec<Problem> {
        schema_problems(&self.as_resolved, &self.schema, params)
    }
}

/// Sorted by name, because `inventory` gives no order.
pub struct Registry {
    pub operations: Vec<OperationPlugin>,
    pub rules: Vec<&'static RuleEntry>,
    pub listeners: Vec<&'static ListenerEntry>,
}

impl Registry {
    /// Fails, every time, if a plugin is malformed or two of a kind share a name.
    pub fn get() -> Result<&'static Self> {
        static REGISTRY: LazyLock<Result<Registry, String>> = LazyLock::new(Registry::collect);
        REGISTRY.as_ref().map_err(|cause| Error::new(ErrorKind::Fault, cause))
    }

    fn collect() -> Result<Self, String> {
        let compile = |entry: &'static OperationEntry| {
            OperationPlugin::compile(entry)
                .map_err(|cause| format!("Operation `{}` cannot be used: {cause}", entry.name))
        };
        let mut operations =
            inventory::iter::<OperationEntry>.into_iter().map(compile).collect::<Result<Vec<_>, _>>()?;
        operations.sort_by_key(|operation| operation.name);
        if let Some(pair) = operations.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(format!("Two operations are named `{}`", pair[0].name));
        }
        let mut rules: Vec<_> = inventory::iter::<RuleEntry>.into_iter().collect();
        rules.sort_by_key(|rule| rule.name);
        let mut listeners: Vec<_> = inventory::iter::<ListenerEntry>.into_iter().collect();
        listeners.sort_by_key(|listener| listener.name);
        if let Some(pair) = listeners.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(format!("Two listeners are named `{}`", pair[0].name));
        }
        Ok(Self { operations, rules, listeners })
    }

    pub fn listeners_to(&self, entity_type: &str, kind: EventKind) -> Vec<&'static str> {
        let listening =
            self.listeners.iter().filter(|own| own.entity_type == entity_type && own.events.contains(&kind));
        listening.map(|own| own.name).collect()
    }

    pub fn operation(&self, name: &str) -> Option<&OperationPlugin> {
        self.operations.iter().find(|operation| operation.name == name)
    }
}
