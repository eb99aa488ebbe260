//! The plugins that are linked into this program.

use std::ops::Deref;
use std::sync::LazyLock;

use jsonschema::Validator;
use serde_json::Value as Json;

use super::schema::{schema_problems, without_temp_ids};
use super::{ListenerEntry, OperationEntry, PluginEntry, PropertySpec, ReadToolEntry, RuleEntry};
use crate::error::{Error, ErrorKind, Problem, Result};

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

fn check_name(name: &str) -> Result<(), String> {
    let is_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    let is_fit = (1..=64).contains(&name.len()) && name.chars().all(is_name);
    is_fit.then_some(()).ok_or_else(|| "its name must be 1 to 64 of a-z, 0-9 and _".into())
}

fn compile(schema: &Json) -> Result<Validator, String> {
    if schema["type"] != "object" || schema.to_string().contains("\"$ref\"") || !schema["description"].is_string() {
        return Err("its parameters must be a struct with named fields and a doc comment, and not recursive".into());
    }
    jsonschema::validator_for(schema).map_err(|error| error.to_string())
}

fn check_result(schema: Option<Json>) -> Result<(), String> {
    let is_fit = schema.is_none_or(|own| own["properties"].is_object() && !own.to_string().contains("\"$ref\""));
    is_fit
        .then_some(())
        .ok_or_else(|| "what it gives back must be a struct with named fields, and not recursive".into())
}

/// A read tool with its schema compiled.
pub struct ReadToolPlugin {
    entry: &'static ReadToolEntry,
    pub schema: Json,
    validator: Validator,
}

impl Deref for ReadToolPlugin {
    type Target = ReadToolEntry;

    fn deref(&self) -> &ReadToolEntry {
        self.entry
    }
}

impl ReadToolPlugin {
    fn compile(entry: &'static ReadToolEntry) -> Result<Self, String> {
        check_name(entry.name).and(check_result(Some((entry.row_schema)())))?;
        let schema = without_temp_ids(&(entry.schema)());
        Ok(Self { entry, validator: compile(&schema)?, schema })
    }

    pub fn description(&self) -> &str {
        self.schema["description"].as_str().unwrap_or_default()
    }

    pub(crate) fn check(&self, params: &Json) -> Result<()> {
        let problems = schema_problems(&self.validator, &self.schema, params);
        if problems.is_empty() { Ok(()) } else { Err(problems.into()) }
    }
}

impl OperationPlugin {
    fn compile(entry: &'static OperationEntry) -> Result<Self, String> {
        check_name(entry.name).and(check_result((entry.result_schema)()))?;
        let schema = (entry.schema)();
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
    pub read_tools: Vec<ReadToolPlugin>,
    pub plugins: Vec<&'static PluginEntry>,
}

fn sorted<T>(mut all: Vec<T>, kind: &str, name: impl Fn(&T) -> &'static str) -> Result<Vec<T>, String> {
    all.sort_by_key(&name);
    let twin = all.windows(2).find(|pair| name(&pair[0]) == name(&pair[1])).map(|pair| name(&pair[0]));
    twin.map_or(Ok(all), |name| Err(format!("Two {kind} are named `{name}`")))
}

impl Registry {
    /// Fails, every time, if a plugin is malformed or two of a kind share a name.
    pub fn get() -> Result<&'static Self> {
        static REGISTRY: LazyLock<Result<Registry, String>> = LazyLock::new(Registry::collect);
        REGISTRY.as_ref().map_err(|cause| Error::new(ErrorKind::Fault, cause))
    }

    fn collect() -> Result<Self, String> {
        let unusable = |name: &'static str| move |cause| format!("`{name}` cannot be used: {cause}");
        let operations =
            inventory::iter::<OperationEntry>().map(|own| OperationPlugin::compile(own).map_err(unusable(own.name)));
        let read_tools =
            inventory::iter::<ReadToolEntry>().map(|own| ReadToolPlugin::compile(own).map_err(unusable(own.name)));
        let mut rules: Vec<_> = inventory::iter::<RuleEntry>().collect();
        rules.sort_by_key(|rule| rule.name);
        let registry = Self {
            operations: sorted(operations.collect::<Result<_, _>>()?, "operations", |own: &OperationPlugin| own.name)?,
            read_tools: sorted(read_tools.collect::<Result<_, _>>()?, "read tools", |own: &ReadToolPlugin| own.name)?,
            listeners: sorted(inventory::iter::<ListenerEntry>().collect(), "listeners", |own| own.name)?,
            plugins: sorted(inventory::iter::<PluginEntry>().collect(), "plugins", |own| own.name)?,
            rules,
        };
        registry.plugins.iter().try_for_each(|own| check_name(own.name).map_err(unusable(own.name)))?;
        registry.check_mentions().map(|()| registry)
    }

    /// A misspelt name would switch something off, or lock a property for good, without a word.
    fn check_mentions(&self) -> Result<(), String> {
        if let Some(twin) = self.read_tools.iter().find(|tool| self.operation(tool.name).is_some()) {
            return Err(format!("An operation and a read tool are named `{}`", twin.name));
        }
        let owners = self.operations.iter().map(|own| own.plugin).chain(self.read_tools.iter().map(|own| own.plugin));
        let owners = owners
            .chain(self.listeners.iter().map(|own| own.plugin))
            .chain(self.rules.iter().map(|own| own.rule.plugin()));
        if let Some(name) = owners.flatten().find(|name| self.plugin(name).is_none()) {
            return Err(format!("The plugin `{name}` is named, and `register_plugin!` has not added it"));
        }
        if let Some(plugin) = self.plugins.iter().find(|own| own.name.contains("__") || own.name.ends_with('_')) {
            return Err(format!("The plugin `{}` has `__` in its name, or `_` at its end", plugin.name));
        }
        for spec in self.plugins.iter().flat_map(|own| (own.types)()) {
            // Administrators add and invite people by no operation.
            let is_of_sign_in = |own: &&PropertySpec| ["name", "forename", "surname", "email"].contains(&own.name);
            if spec.name == "person"
                && (!spec.guards.is_empty()
                    || spec.properties.iter().filter(is_of_sign_in).any(|own| !spec.guards_of(own).is_empty()))
            {
                return Err("A plugin cannot guard the type person, nor a person's name or e-mail address".into());
            }
            let mut guards = spec.properties.iter().flat_map(|own| spec.guards_of(own)).chain(&spec.guards);
            if let Some(name) = guards.find(|name| self.operation(name).is_none()) {
                return Err(format!("The type {} is guarded by `{name}`, which is no operation", spec.name));
            }
        }
        Ok(())
    }

    pub fn operation(&self, name: &str) -> Option<&OperationPlugin> {
        self.operations.iter().find(|operation| operation.name == name)
    }

    pub fn read_tool(&self, name: &str) -> Option<&ReadToolPlugin> {
        self.read_tools.iter().find(|tool| tool.name == name)
    }

    pub fn plugin(&self, name: &str) -> Option<&'static PluginEntry> {
        self.plugins.iter().find(|plugin| plugin.name == name).copied()
    }
}
