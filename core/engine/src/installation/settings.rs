//! A plugin's settings, which are checked when they are set.

use serde_json::{Map, Value as Json};

use crate::catalogue::settings_prefix;
use crate::draft::Draft;
use crate::error::{Error, Result, excerpt};
use crate::model::{Value, json_number};
use crate::plugin::{PluginEntry, schema_problems};
use crate::reading::{parse_boolean, parse_number};

/// In place of all that are stored.
pub(super) async fn store(draft: &mut Draft, plugin: &str, chosen: Map<String, Json>) -> Result<()> {
    let (prefix, old) = (settings_prefix(plugin), draft.whole_catalogue().settings_of(plugin));
    let mark = |name: &String| {
        (format!("{prefix}{name}"), Vec::from_iter(chosen.get(name).map(|own| Value::from(own.to_string()))))
    };
    draft.set_marks(draft.database_id()?, old.keys().chain(chosen.keys()).map(mark).collect()).await
}

fn check(plugin: &PluginEntry, chosen: &Map<String, Json>) -> Result<()> {
    let mut schema = (plugin.settings_schema)();
    if !schema["properties"].is_object() {
        let refusal = || Error::invalid(format!("The plugin {} has no settings", plugin.name));
        return chosen.is_empty().then_some(()).ok_or_else(refusal);
    }
    schema["required"] = Json::Array(Vec::new());
    let validator = jsonschema::validator_for(&schema).map_err(|error| Error::invalid(error.to_string()))?;
    match schema_problems(&validator, &schema, &chosen.clone().into()) {
        problems if problems.is_empty() => (plugin.settings)(chosen.clone()).map(drop),
        problems => Err(problems.into()),
    }
}

pub(super) async fn change(draft: &mut Draft, plugin: &PluginEntry, changes: &Map<String, Json>) -> Result<()> {
    let (schema, mut chosen) = ((plugin.settings_schema)(), draft.whole_catalogue().settings_of(plugin.name));
    for (name, value) in changes {
        let of_setting = |error: Error| error.prefixed(&format!("`{}`", excerpt(name)));
        match (schema["properties"][name]["type"].as_str(), value) {
            (_, Json::Null) if schema["properties"].get(name).is_some() => chosen.shift_remove(name),
            (Some("number" | "integer"), Json::String(text)) => {
                chosen.insert(name.clone(), json_number(parse_number(text).map_err(of_setting)?))
            }
            (Some("boolean"), Json::String(text)) => {
                chosen.insert(name.clone(), parse_boolean(text).map_err(of_setting)?.into())
            }
            _ => chosen.insert(name.clone(), value.clone()),
        };
    }
    check(plugin, &chosen)?;
    store(draft, plugin.name, chosen).await
}

/// For an upgrade, whose diff shows each that goes: those that the plugin no longer has or no longer allows.
pub(super) async fn drop_unknown(draft: &mut Draft, plugin: &PluginEntry) -> Result<()> {
    let mut chosen = draft.whole_catalogue().settings_of(plugin.name);
    chosen.retain(|name, value| check(plugin, &Map::from_iter([(name.clone(), value.clone())])).is_ok());
    store(draft, plugin.name, chosen).await
}
