//! A plugin that is a whole application, with types and settings of its own.

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};

use super::output::plain_json;
use super::{TypeSpec, schema_of};
use crate::draft::Draft;
use crate::error::{Error, Result};

/// The types and the settings that some operations, rules, listeners and read tools share. An administrator installs it in a database.
///
/// Implement it on a unit struct and pass that to [`register_plugin!`](crate::register_plugin).
#[async_trait]
pub trait Plugin: 'static {
    const NAME: &str;
    /// Raise it with each change of the types. Its operations then wait in each database until it is upgraded there.
    const VERSION: u32;
    /// A struct of plain fields, whose `Default` holds where an administrator has set nothing, or else `()`.
    type Settings: Serialize + DeserializeOwned + JsonSchema + Default;

    fn types() -> Vec<TypeSpec>;

    /// Brings the data of the version `from` up to date, once the types are. No guard holds it back.
    async fn upgrade(_from: u32, _draft: &mut Draft) -> Result<()> {
        Ok(())
    }

    /// Adds the entities that its examples and tests speak of. No guard holds it back.
    async fn sample(_draft: &mut Draft) -> Result<()> {
        Ok(())
    }

    /// Those of the draft's database.
    fn settings(draft: &Draft) -> Result<Self::Settings> {
        read_settings(draft.whole_catalogue().settings_of(Self::NAME))
    }
}

/// `chosen` are those that an administrator has set.
fn read_settings<S: Serialize + DeserializeOwned + Default>(chosen: Map<String, Json>) -> Result<S> {
    let Json::Object(mut all) = plain_json(&S::default())? else { return Ok(S::default()) };
    all.extend(chosen);
    serde_json::from_value(all.into()).map_err(|error| Error::invalid(format!("The settings do not fit: {error}")))
}

pub struct PluginEntry {
    pub name: &'static str,
    pub version: u32,
    pub settings_schema: fn() -> Json,
    /// All of them, given those that an administrator has set.
    pub settings: fn(Map<String, Json>) -> Result<Json>,
    pub(crate) types: fn() -> Vec<TypeSpec>,
    pub(crate) upgrade: for<'a> fn(u32, &'a mut Draft) -> BoxFuture<'a, Result<()>>,
    pub(crate) sample: for<'a> fn(&'a mut Draft) -> BoxFuture<'a, Result<()>>,
}

impl PluginEntry {
    pub const fn of<P: Plugin>() -> Self {
        Self {
            name: P::NAME,
            version: P::VERSION,
            settings_schema: schema_of::<P::Settings>,
            settings: |chosen| plain_json(&read_settings::<P::Settings>(chosen)?),
            types: P::types,
            upgrade: |from, draft| P::upgrade(from, draft),
            sample: |draft| P::sample(draft),
        }
    }
}

inventory::collect!(PluginEntry);

/// Adds a [`Plugin`] to every Abiline server that this crate is linked into.
#[macro_export]
macro_rules! register_plugin {
    ($plugin:ty) => {
        $crate::internal::inventory::submit!($crate::internal::PluginEntry::of::<$plugin>());
    };
}
