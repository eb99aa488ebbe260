//! Published APIs: saved read-only statements that programs call by a path or as a tool.

pub mod call;
mod parameters;

use abiline_assistant::Workspace;
use abiline_engine::{Error, ErrorKind, Id, Result};
use abiline_store::Database;
use abiline_store::records::{APIS, Record};
use bson::doc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::apps::Application;
use crate::member::Member;
use parameters::Parameter;

const MAX_APIS: u32 = 500;
const MAX_CACHE_SECONDS: u32 = 3_600;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Protocol {
    #[serde(alias = "rest")]
    Rest,
    #[serde(alias = "mcp")]
    Mcp,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Authentication {
    /// An app's credential. It runs with the rights of the app's creator.
    #[default]
    AppKey,
    /// A person's token. It runs with their rights.
    Jwt,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Environment {
    #[default]
    Dev,
    Prod,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Api {
    /// Under /api/{db}/published/, such as `books/by-year`.
    pub path: String,
    /// What it gives. It is also the tool's description.
    #[serde(default)]
    pub documentation: String,
    /// One SELECT, with a parameter written as `:name`.
    pub sql: String,
    #[serde(default)]
    parameters: Vec<Parameter>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tool_name: Option<String>,
    /// The tool's name if there is no `toolName`. With neither, that is made from the path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    skill_code: Option<String>,
    #[serde(default = "only_rest")]
    protocols: Vec<Protocol>,
    #[serde(default)]
    authentication: Authentication,
    #[serde(default)]
    environment: Environment,
    #[serde(default)]
    live: bool,
    /// For how long a result may be used again, if the database has not changed.
    #[serde(default)]
    #[schemars(range(max = MAX_CACHE_SECONDS))]
    cache_seconds: u32,
}

fn only_rest() -> Vec<Protocol> {
    vec![Protocol::Rest]
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct SavedApi {
    #[serde(rename = "_id")]
    pub id: String,
    /// Its name as a tool.
    pub tool: String,
    #[serde(flatten)]
    pub api: Api,
}

impl Record for SavedApi {
    const COLLECTION: &str = APIS;
}

/// A checked change to the published APIs. Applying it twice does no more than once.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApiChange {
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<SavedApi>,
    /// Absent for a removal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<SavedApi>,
}

pub fn is_code(text: &str) -> bool {
    (1..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

pub fn normal_path(path: &str) -> String {
    path.trim().trim_matches('/').to_lowercase()
}

pub async fn all(database: &Database) -> Result<Vec<SavedApi>> {
    database.records().page(doc! {}, doc! {"path": 1}, 0, MAX_APIS).await
}

pub async fn find(database: &Database, id: Id) -> Result<SavedApi> {
    database
        .records()
        .get(doc! {"_id": id.to_string()})
        .await?
        .ok_or_else(|| Error::not_found(format!("API {id} not found")))
}

impl ApiChange {
    /// Checks a new API, or one that is to replace another.
    pub async fn saving(app: &App, member: &Member, mut api: Api, replaced: Option<Id>) -> Result<Self> {
        api.path = normal_path(&api.path);
        let named = [&api.tool_name, &api.skill_code].into_iter().flatten().find(|name| !name.is_empty());
        let tool = named.cloned().unwrap_or_else(|| api.path.replace(['/', '-'], "_"));
        if api.path.len() > 200 || !api.path.split('/').all(is_code) || !is_code(&tool) {
            return Err(Error::invalid("A tool's name, and each part of a path, is 1 to 64 of a-z, digits, _ and -"));
        }
        if api.documentation.chars().count() > 5_000
            || api.cache_seconds > MAX_CACHE_SECONDS
            || api.protocols.is_empty()
        {
            return Err(Error::invalid(
                "An API has a protocol, up to 5,000 characters of documentation, and a cache of up to 3,600 s",
            ));
        }
        let sql = app.assistant.sql(app.settings.time_zone.clone(), Default::default());
        sql.rehearse(&member.reader().await?, &api.sql, &api.check_parameters()?).await?;

        let before = match replaced {
            Some(id) => Some(find(&member.database, id).await?),
            None => None,
        };
        if let Some(before) = before.as_ref().filter(|before| before.api.sql != api.sql)
            && let Some(code) = Application::of_another_with(&app.store, member, &before.id).await?
        {
            return Err(Error::forbidden(format!(
                "The app {code} runs this API with another person's rights, so you cannot change its statement"
            )));
        }
        let (id, others) = (replaced.unwrap_or_else(Id::generate).to_string(), all(&member.database).await?);
        match others.iter().find(|other| other.id != id && (other.tool == tool || other.api.path == api.path)) {
            Some(other) => {
                Err(Error::conflict(format!("The API at {} has that path, or the tool name {tool}", other.api.path)))
            }
            None if before.is_none() && others.len() == MAX_APIS as usize => {
                Err(Error::invalid(format!("A database has at most {MAX_APIS} APIs")))
            }
            None => Ok(Self { before, after: Some(SavedApi { id, tool, api }) }),
        }
    }

    pub async fn removing(member: &Member, id: Id) -> Result<Self> {
        Ok(Self { before: Some(find(&member.database, id).await?), after: None })
    }

    pub fn subject(&self) -> Option<&SavedApi> {
        self.after.as_ref().or(self.before.as_ref())
    }

    /// It is a conflict if the API is no longer as it was when the change was made.
    pub async fn apply(&self, member: &Member) -> Result<()> {
        if !member.host().await?.is_administrator() {
            return Err(Error::new(ErrorKind::Forbidden, "Only an administrator publishes an API"));
        }
        let (apis, it) =
            (member.database.records::<SavedApi>(), doc! {"_id": self.subject().map(|subject| &subject.id)});
        let now = serde_json::json!(apis.get(it.clone()).await?);
        if now != serde_json::json!(self.before) && now != serde_json::json!(self.after) {
            return Err(Error::conflict("The API has been changed since"));
        }
        match &self.after {
            Some(after) => apis.replace(it, after.clone(), true).await.map(drop),
            None => apis.remove(it).await.map(drop),
        }
    }
}
