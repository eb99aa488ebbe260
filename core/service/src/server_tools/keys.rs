//! The tools that put a change of an app's keys on the turn's card.

use abiline_engine::internal::Language;
use abiline_engine::{Id, say};
use abiline_store::records::{Authentication, Credential, Editable, Grants, Task, Versioned};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::apis;
use super::proposing::add;
use super::session::{ServerTools, parse_arguments};
use crate::apps;
use crate::error::{Error, Result};

/// Gives an app a new key to some APIs, and makes the app if there is none. Only the person sees the key, on the card.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct IssueKey {
    /// Its code, of a-z, digits and -.
    app: String,
    /// Of APIs that are published, or just proposed.
    paths: Vec<String>,
    /// Calls in a minute. 60 by default.
    rate_limit: Option<u32>,
    /// Addresses or networks. With none, any may call.
    #[serde(default)]
    ip_allowlist: Vec<String>,
}

/// Ends one key of an app, by the `_id` of its credential in `list_apis`. Issuing a new key ends no old one.
#[derive(Deserialize, JsonSchema)]
pub(super) struct RevokeKey {
    #[serde(rename = "_id")]
    id: Id,
}

/// Sets which APIs a key reaches, and its limits, by the `_id` of its credential in `list_apis`. The key stays the same.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct ChangeKey {
    #[serde(rename = "_id")]
    id: Id,
    /// All that it is to reach, also those that it has now.
    paths: Vec<String>,
    rate_limit: Option<u32>,
    ip_allowlist: Option<Vec<String>>,
}

/// Their ids, and their paths as a card lists them.
async fn apis_at(tools: &ServerTools, given: &[String]) -> Result<(Vec<String>, String)> {
    let (mut ids, mut paths) = (Vec::new(), Vec::new());
    for path in given {
        let saved = apis::at_path(tools, path).await?;
        if saved.api.authentication != Authentication::AppKey {
            return Err(Error::invalid(format!("The API at {path} takes a person's token, and no app's key")));
        }
        if !ids.contains(&saved.id) {
            ids.push(saved.id);
            paths.push(saved.api.path);
        }
    }
    Ok((ids, paths.join(", ")))
}

/// With the code of its app.
async fn credential(tools: &ServerTools, id: Id) -> Result<(String, Credential)> {
    let mut apps = apps::list(&tools.service, tools.admin()?).await?.into_iter();
    let found = apps.find_map(|Versioned { record: app, .. }| {
        Some((app.code, app.credentials.into_iter().map(|own| own.record).find(|own| own.id == id.to_string())?))
    });
    found.ok_or_else(|| Error::not_found(format!("Credential {id} not found")))
}

fn issued_at(key: &Credential) -> String {
    format!("{:.19}Z", key.created_at)
}

pub(super) async fn issue(tools: &ServerTools, given: IssueKey, language: Language) -> Result<Json> {
    let (ids, paths) = apis_at(tools, &given.paths).await?;
    let mut grants: Grants = parse_arguments(json!({"apis": ids, "ipAllowlist": given.ip_allowlist}))?;
    grants.rate_limit = given.rate_limit.unwrap_or(grants.rate_limit);
    let app = apps::check_issuing(&tools.service, tools.admin()?, &given.app, &grants).await?;
    add(tools, Id::generate(), say!(language, "task-key", app = app, paths = paths), Task::IssueKey { app, grants })
}

pub(super) async fn change(tools: &ServerTools, given: ChangeKey, language: Language) -> Result<Json> {
    let ((app, key), (apis, paths)) = (credential(tools, given.id).await?, apis_at(tools, &given.paths).await?);
    let (time, version, old) = (issued_at(&key), Some(key.version()), key.grants);
    let (rate_limit, ip_allowlist) =
        (given.rate_limit.unwrap_or(old.rate_limit), given.ip_allowlist.unwrap_or(old.ip_allowlist));
    let grants = Grants { apis, rate_limit, ip_allowlist, label: old.label };
    apps::check_issuing(&tools.service, tools.admin()?, &app, &grants).await?;
    add(
        tools,
        given.id,
        say!(language, "task-change-key", app = app, time = time, paths = paths),
        Task::ChangeKey { app, grants, version },
    )
}

pub(super) async fn revoke(tools: &ServerTools, RevokeKey { id }: RevokeKey, language: Language) -> Result<Json> {
    let (app, key) = credential(tools, id).await?;
    add(tools, id, say!(language, "task-revoke", app = app, time = issued_at(&key)), Task::RevokeKey { app })
}
