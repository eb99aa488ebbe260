//! The plugins of this program and of a database. Operations install and change them.

use abiline_engine::Installation;
use abiline_engine::internal::{Caller, Registry, ServerDraft};
use abiline_store::Store;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::error::Result;
use crate::executions::execute_unlogged;
use crate::member::Administrator;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PluginState {
    pub name: String,
    /// The version that this server has.
    pub available: Option<u32>,
    /// The version that the database has.
    pub installed: Option<u32>,
    settings_schema: Option<Json>,
    /// With the defaults of those that are not set.
    pub settings: Option<Json>,
}

pub async fn list(admin: &Administrator) -> Result<Vec<PluginState>> {
    let draft = admin.draft().await?;
    let state = |plugin: Installation<'_>| {
        let (settings_schema, settings) = plugin.settings(&draft).ok().filter(|(_, own)| own.is_object()).unzip();
        let (available, installed) = (plugin.available().ok(), plugin.installed(&draft));
        PluginState { name: plugin.name().to_owned(), available, installed, settings_schema, settings }
    };
    Ok(Installation::all(&draft)?.into_iter().map(state).collect())
}

/// For the demo: each plugin that it lacks gets its sample too, and one that is behind is upgraded.
pub async fn install_all(admin: &Administrator) -> Result<()> {
    for PluginState { name, installed, .. } in
        list(admin).await?.into_iter().filter(|own| own.installed < own.available)
    {
        let operation = json!({"op": "install_plugin", "params": {"name": name, "sample": installed.is_none()}});
        execute_unlogged(admin, &json!([operation])).await?.succeeded()?;
    }
    Ok(())
}

/// Logs each plugin that cannot be used in a database, with what to do about it.
pub async fn warn_of_missing(store: &Store) -> Result<()> {
    if Registry::get()?.plugins.is_empty() {
        return Ok(());
    }
    for database in store.databases().await? {
        let (draft, db) = (ServerDraft::open(database.latest(), Caller::Operator).await?, database.name());
        for plugin in Installation::all(&draft)? {
            let (name, own, installed) = (plugin.name(), plugin.available().ok(), plugin.installed(&draft));
            let command = format!("run `plugin install {db} {name}`");
            match installed {
                None => tracing::warn!("the plugin {name} is not installed in {db}; to use it there, {command}"),
                Some(_) if installed < own => {
                    tracing::warn!("the plugin {name} waits for its upgrade in {db}; {command}")
                }
                Some(version) if installed > own => {
                    tracing::warn!("{db} has version {version} of the plugin {name}, which this program lacks")
                }
                Some(_) => {}
            }
        }
    }
    Ok(())
}
