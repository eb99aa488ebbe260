//! What an installed plugin leaves in the data. So a program that lacks the plugin keeps its guards too.
//!
//! With the underscore, neither an operation nor a client of Entu can write these properties.

use crate::model::{Entity, Value};

/// On a type or a definition: the plugins that rely on it, with the one that has declared it first.
pub(crate) const RELIED_ON: &str = "_plugin";
/// On a type or a definition: the only operations that may make its entities, or write its values.
pub(crate) const GUARDED_BY: &str = "_guarded_by";
/// On the database's own entity, before a plugin's name.
pub(crate) const VERSION_OF: &str = "_version_of_";
/// The same for the version that the data has been left in by an uninstalled plugin.
pub(crate) const LAST_VERSION_OF: &str = "_last_version_of_";
const SETTING_OF: &str = "_setting_of_";

pub(crate) fn is_plugin_mark(property: &str) -> bool {
    [RELIED_ON, GUARDED_BY].contains(&property)
        || [VERSION_OF, LAST_VERSION_OF, SETTING_OF].iter().any(|own| property.starts_with(own))
}

/// On the database's own entity, before a setting's name. The value is JSON text.
pub(crate) fn settings_prefix(plugin: &str) -> String {
    format!("{SETTING_OF}{plugin}__")
}

pub(crate) fn marks(entity: &Entity, property: &str) -> Vec<String> {
    entity.values(property).iter().map(Value::to_string).collect()
}
