//! `abiline plugin`.

use abiline_engine::internal::Proposed;
use abiline_service::executions;
use abiline_service::plugins::{self, PluginState};
use abiline_service::{Member, operator};
use abiline_store::DatabaseName;
use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use serde_json::{Map, Value as Json, json};

use super::agreement::is_agreed;
use super::scaffold::Scaffold;
use crate::backends::Backends;

const SHOWN_CHANGES: usize = 200;

#[derive(Subcommand)]
pub enum PluginCommand {
    /// Write the crate of a new plugin, with a test that passes
    New(Scaffold),
    /// Print each plugin's version in this program and in a database, and its settings
    List { db: DatabaseName },
    /// Install or upgrade a plugin's types, after showing what would change
    Install {
        #[command(flatten)]
        target: Target,
        /// Add its sample entities too
        #[arg(long)]
        sample: bool,
    },
    /// Change a plugin's settings
    Set {
        #[command(flatten)]
        target: Target,
        /// With nothing after `=`, a setting has its default again. A list or a struct is given in JSON
        #[arg(value_name = "SETTING=VALUE", required = true)]
        settings: Vec<String>,
    },
    /// Remove a plugin's guards and settings. Its types and its data stay
    Uninstall(Target),
}

#[derive(Args)]
pub struct Target {
    db: DatabaseName,
    name: String,
    /// Apply the change without being asked
    #[arg(long)]
    yes: bool,
}

async fn administrator(db: &DatabaseName, backends: &mut Backends) -> Result<Member> {
    Ok(operator::first_administrator(backends.store().await?.open(db).await?).await?)
}

fn setting(text: &str) -> Result<(String, Json)> {
    let (name, value) = text.split_once('=').with_context(|| format!("`{text}` is not SETTING=VALUE"))?;
    let value = match value.trim() {
        "" => Json::Null,
        json if json.starts_with(['[', '{']) => {
            json.parse().with_context(|| format!("the value of {name} is not JSON"))?
        }
        text => text.into(),
    };
    Ok((name.trim().to_owned(), value))
}

impl PluginCommand {
    pub async fn run(self, backends: &mut Backends) -> Result<()> {
        match self {
            Self::New(scaffold) => scaffold.write(),
            Self::List { db } => {
                let admin = administrator(&db, backends).await?.require_administrator().await?;
                for PluginState { name, available, installed, settings, .. } in plugins::list(&admin).await? {
                    let [available, installed] =
                        [available, installed].map(|own| own.map_or("none".to_owned(), |version| version.to_string()));
                    println!(
                        "{name}\tavailable: {available}\tinstalled: {installed}\t{}",
                        settings.unwrap_or(json!({}))
                    );
                }
                Ok(())
            }
            Self::Install { target, sample } => {
                target.apply("install_plugin", json!({"sample": sample}), backends).await
            }
            Self::Set { target, settings } => {
                let settings: Map<_, _> = settings.iter().map(|text| setting(text)).collect::<Result<_>>()?;
                target.apply("configure_plugin", json!({"settings": settings}), backends).await
            }
            Self::Uninstall(target) => target.apply("uninstall_plugin", json!({}), backends).await,
        }
    }
}

impl Target {
    /// Executes exactly what it has shown.
    async fn apply(self, op: &str, mut params: Json, backends: &mut Backends) -> Result<()> {
        let member = administrator(&self.db, backends).await?;
        params["name"] = self.name.to_lowercase().replace('-', "_").into();
        let operations =
            executions::preview(&member, &json!([{"op": op, "params": params}]), "en").await?.into_operations()?;
        operations.iter().for_each(show);
        ensure!(self.yes || is_agreed("Apply this?".to_owned()).await?, "nothing is changed");
        executions::execute(&member, &json!(operations), true, None).await?.succeeded()?;
        eprintln!("Done. It can be undone in the console.");
        Ok(())
    }
}

/// What is made or deleted by its name, and what is changed with its values.
fn show(operation: &Proposed) {
    eprintln!("{}", operation.description.as_deref().unwrap_or_default());
    let values = |all: &Json| {
        let text = |value: &Json| {
            ["string", "number", "boolean", "date", "datetime"]
                .iter()
                .find_map(|kind| value.get(kind))
                .map(Json::to_string)
        };
        Vec::from_iter(all.as_array().into_iter().flatten().filter_map(text)).join(", ")
    };
    let line = |change: &Json| match (change["name"].as_str().unwrap_or_default(), change["action"].as_str()) {
        (name, Some("update")) => {
            format!(
                "  change {name}: {} [{}] → [{}]",
                change["property"].as_str().unwrap_or_default(),
                values(&change["before"]),
                values(&change["after"])
            )
        }
        (name, action) => format!("  {} {name}", action.unwrap_or_default()),
    };
    let mut lines: Vec<String> = operation
        .changes
        .iter()
        .flatten()
        .filter(|own| !own.property.starts_with('_') || own.property.starts_with("_setting"))
        .map(|change| line(&json!(change)))
        .collect();
    lines.dedup();
    lines.iter().take(SHOWN_CHANGES).for_each(|line| eprintln!("{line}"));
    if lines.len() > SHOWN_CHANGES || operation.bulk.is_some() {
        eprintln!("  and more");
    }
    operation.warnings.iter().for_each(|warning| eprintln!("Warning: {warning}"));
}
