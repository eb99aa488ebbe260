//! Published APIs: saved read-only statements that programs call by a path or as a tool.

use abiline_engine::Result;
use bson::doc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::collection::Collection;
use super::version::{Editable, Version};
use crate::collections::APIS;
use crate::database::Database;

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
#[schemars(rename = "ApiWith{P}")]
pub struct Api<P = Parameter> {
    /// Under /api/{db}/published/, such as `books/by-year`.
    pub path: String,
    /// What it gives. It is also the tool's description.
    #[serde(default)]
    pub documentation: String,
    /// One SELECT, with a parameter written as `:name`.
    pub sql: String,
    /// The source that it runs on, if not on the entities. The caller must be one who may ask it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(default = "Vec::<P>::new")]
    pub parameters: Vec<P>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_name: Option<String>,
    /// The tool's name if there is no `toolName`. With neither, that is made from the path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skill_code: Option<String>,
    #[serde(default = "only_rest")]
    pub protocols: Vec<Protocol>,
    #[serde(default)]
    pub authentication: Authentication,
    #[serde(default)]
    pub environment: Environment,
    #[serde(default)]
    pub live: bool,
    /// For how long a result may be used again, if the database has not changed. A source's changes are not seen.
    #[serde(default)]
    #[schemars(range(max = Api::MAX_CACHE_SECONDS))]
    pub cache_seconds: u32,
}

impl Api {
    pub const MAX_CACHE_SECONDS: u32 = 3_600;
}

impl Api<DraftParameter> {
    pub fn with_parameters(self, parameters: Vec<Parameter>) -> Api {
        Api {
            path: self.path,
            documentation: self.documentation,
            sql: self.sql,
            source: self.source,
            parameters,
            tool_name: self.tool_name,
            skill_code: self.skill_code,
            protocols: self.protocols,
            authentication: self.authentication,
            environment: self.environment,
            live: self.live,
            cache_seconds: self.cache_seconds,
        }
    }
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

impl Editable for SavedApi {
    fn editable(&self) -> impl Serialize {
        &self.api
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ParameterType {
    String,
    Number,
    Integer,
    Boolean,
    Date,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Parameter {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ParameterType,
    #[serde(default)]
    pub description: String,
    /// One that is not required, and not given, is NULL.
    #[serde(default = "yes")]
    pub required: bool,
}

/// A parameter as it is sent. One that is left out altogether is required, and has no description.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DraftParameter {
    pub name: String,
    /// Without it, the type is that of what the statement compares it with.
    #[serde(rename = "type")]
    pub kind: Option<ParameterType>,
    #[serde(default)]
    pub description: String,
    /// One that is not required, and not given, is NULL.
    #[serde(default = "yes")]
    pub required: bool,
}

fn yes() -> bool {
    true
}

/// A checked change to the published APIs. Applying it twice does no more than once.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApiChange {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<SavedApi>,
    /// Absent for a removal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<SavedApi>,
}

impl ApiChange {
    /// The API as it will be or, for a removal, as it was.
    pub fn subject(&self) -> Option<&SavedApi> {
        self.after.as_ref().or(self.before.as_ref())
    }
}

pub struct Apis(Collection<SavedApi>);

impl Database {
    pub fn apis(&self) -> Apis {
        Apis(self.collection_with_sql(APIS))
    }
}

impl Apis {
    pub const MAX: u32 = 500;

    pub async fn all(&self) -> Result<Vec<SavedApi>> {
        self.0.page(doc! {}, doc! {"path": 1}, 0, Self::MAX).await
    }

    pub async fn get(&self, id: &str) -> Result<Option<SavedApi>> {
        self.0.get(doc! {"_id": id}).await
    }

    pub async fn at_path(&self, path: &str) -> Result<Option<SavedApi>> {
        self.0.get(doc! {"path": path}).await
    }

    pub async fn with_tool_name(&self, name: &str) -> Result<Option<SavedApi>> {
        self.0.get(doc! {"tool": name}).await
    }

    /// It is a conflict if another API has its path or its tool's name.
    pub async fn add(&self, api: SavedApi) -> Result<()> {
        self.0.replace_or_add(doc! {"_id": &api.id}, api).await
    }

    /// The same for one that is there, and says whether it was.
    pub async fn replace(&self, api: &SavedApi, seen: &Version) -> Result<bool> {
        Ok(self.0.edit(doc! {"_id": &api.id}, |stored| stored.replaced_by(api.clone(), Some(seen))).await?.is_some())
    }

    pub async fn remove(&self, id: &str) -> Result<()> {
        self.0.remove(doc! {"_id": id}).await.map(drop)
    }
}
