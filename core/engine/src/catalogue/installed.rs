//! Which plugins a database has installed, and their settings.

use serde_json::{Map, Value as Json};

use super::marks::{LAST_VERSION_OF, VERSION_OF, settings_prefix};
use super::types::Catalogue;
use crate::model::Value;

impl Catalogue {
    fn of_database(&self) -> impl Iterator<Item = (&str, &Value)> {
        let properties = self.database().into_iter().flat_map(|entity| entity.private.iter());
        properties.filter_map(|(name, values)| Some((name.as_str(), values.first()?)))
    }

    /// Each with its version.
    pub(crate) fn plugins(&self) -> impl Iterator<Item = (&str, u32)> {
        self.of_database().filter_map(|(name, value)| Some((name.strip_prefix(VERSION_OF)?, value.number? as u32)))
    }

    pub(crate) fn version_of(&self, plugin: &str) -> Option<u32> {
        self.plugins().find(|(name, _)| *name == plugin).map(|(_, version)| version)
    }

    /// That of a plugin that has been uninstalled.
    pub(crate) fn last_version_of(&self, plugin: &str) -> Option<u32> {
        let own = self.of_database().find(|(name, _)| name.strip_prefix(LAST_VERSION_OF) == Some(plugin));
        Some(own?.1.number? as u32)
    }

    /// Those that an administrator has set.
    pub(crate) fn settings_of(&self, plugin: &str) -> Map<String, Json> {
        let prefix = settings_prefix(plugin);
        let setting = |(name, value): (&str, &Value)| {
            Some((name.strip_prefix(&prefix)?.to_owned(), value.string.as_ref()?.parse().ok()?))
        };
        self.of_database().filter_map(setting).collect()
    }
}
