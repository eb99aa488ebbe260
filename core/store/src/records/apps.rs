//! Apps: programs that call published APIs, each with credentials of its own.

use abiline_engine::{Id, Result};
use bson::{Document, doc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::collection::Collection;
use super::version::{Editable, Version};
use crate::collections::{APPS, RATES};
use crate::connection::unavailable;
use crate::stamps::now;
use crate::store::Store;

const MAX_LISTED: u32 = 1_000;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "AppWith{C}")]
pub struct App<C = Credential> {
    pub code: String,
    pub database: String,
    /// The id of the person with whose rights it acts.
    pub creator: String,
    pub created_at: String,
    pub mcp_enabled: bool,
    pub credentials: Vec<C>,
}

/// Each credential has a version of its own.
impl<C> Editable for App<C> {
    fn editable(&self) -> impl Serialize {
        (&self.created_at, self.mcp_enabled)
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Credential {
    #[serde(rename = "_id")]
    pub id: String,
    pub created_at: String,
    #[serde(flatten)]
    pub grants: Grants,
    #[serde(rename = "digest", default, skip_serializing_if = "String::is_empty")]
    #[schemars(skip)]
    pub key_digest: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Grants {
    /// What it is for, such as "the warehouse scanner".
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(length(max = 100))]
    pub label: String,
    /// The ids of the APIs that it may call.
    pub apis: Vec<String>,
    /// Calls in one minute of the clock, on all servers together.
    #[serde(default = "usual_rate")]
    #[schemars(range(min = 1))]
    pub rate_limit: u32,
    /// Addresses or networks. With none, any may call.
    #[serde(default)]
    pub ip_allowlist: Vec<String>,
}

impl Editable for Credential {
    fn editable(&self) -> impl Serialize {
        &self.grants
    }
}

fn usual_rate() -> u32 {
    60
}

/// What a request says about its app, besides the key.
#[derive(Clone, Copy)]
pub enum AppFilter<'a> {
    Code(&'a str),
    Database(&'a str),
}

#[derive(Serialize, Deserialize)]
struct CallsInMinute {
    calls: u32,
}

/// A method that changes an app returns it as it is then, or nothing if the database has no such app or credential.
pub struct Apps {
    apps: Collection<App>,
    rates: Collection<CallsInMinute>,
}

impl Store {
    pub fn apps(&self) -> Apps {
        Apps { apps: self.collection(APPS), rates: self.collection(RATES) }
    }
}

fn one(database: &str, code: &str) -> Document {
    doc! {"_id": code, "database": database}
}

fn with_credential(database: &str, code: &str, credential: &str) -> Document {
    doc! {"_id": code, "database": database, "credentials._id": credential}
}

impl Apps {
    /// It is a conflict if another app has the code.
    pub async fn add(&self, app: App) -> Result<()> {
        self.apps.add_as(&app.code.clone(), app).await
    }

    pub async fn get(&self, database: &str, code: &str) -> Result<Option<App>> {
        self.apps.get(one(database, code)).await
    }

    /// In whichever database.
    pub async fn is_taken(&self, code: &str) -> Result<bool> {
        Ok(self.apps.get(doc! {"_id": code}).await?.is_some())
    }

    pub async fn of_database(&self, database: &str) -> Result<Vec<App>> {
        self.apps.page(doc! {"database": database}, doc! {"_id": 1}, 0, MAX_LISTED).await
    }

    pub async fn with_key(&self, among: AppFilter<'_>, key_digest: &str) -> Result<Option<App>> {
        let filter = match among {
            AppFilter::Code(code) => doc! {"_id": code, "credentials.digest": key_digest},
            AppFilter::Database(name) => doc! {"database": name, "credentials.digest": key_digest},
        };
        self.apps.get(filter).await
    }

    /// An app that may call the API, and that somebody other than `person` has made.
    pub async fn of_another_with_api(&self, database: &str, person: Id, api: &str) -> Result<Option<App>> {
        self.apps
            .get(doc! {"database": database, "creator": {"$ne": person.to_string()}, "credentials.apis": api})
            .await
    }

    pub async fn set_mcp(
        &self,
        database: &str,
        code: &str,
        mcp_enabled: bool,
        seen: Option<&Version>,
    ) -> Result<Option<App>> {
        self.apps.edit(one(database, code), |app| app.replaced_by(App { mcp_enabled, ..app.clone() }, seen)).await
    }

    /// Nothing also if the app has one with that id.
    pub async fn add_credential(&self, database: &str, code: &str, credential: &Credential) -> Result<Option<App>> {
        let stored = bson::serialize_to_document(credential).map_err(unavailable)?;
        let mut without_it = one(database, code);
        without_it.insert("credentials._id", doc! {"$ne": &credential.id});
        self.apps.change(without_it, doc! {"$push": {"credentials": stored}}).await
    }

    pub async fn regrant(&self, app: &App, id: &str, grants: &Grants, seen: Option<&Version>) -> Result<Option<App>> {
        let edit = |mut app: App| {
            for own in app.credentials.iter_mut().filter(|own| own.id == id) {
                *own = own.replaced_by(Credential { grants: grants.clone(), ..own.clone() }, seen)?;
            }
            Ok(app)
        };
        self.apps.edit(with_credential(&app.database, &app.code, id), edit).await
    }

    pub async fn remove_credential(&self, database: &str, code: &str, id: &str) -> Result<Option<App>> {
        self.apps.change(with_credential(database, code, id), doc! {"$pull": {"credentials": {"_id": id}}}).await
    }

    /// Says whether the database had it.
    pub async fn remove(&self, database: &str, code: &str) -> Result<bool> {
        self.apps.remove(one(database, code)).await
    }

    /// Counts a call, and returns how many the credential has made in this minute of the clock.
    pub async fn count_call(&self, credential: &str) -> Result<u32> {
        let minute = format!("{:.16}", now());
        let counter = doc! {"_id": format!("{minute} {credential}")};
        let calls = self.rates.change_or_add(counter, doc! {"$inc": {"calls": 1}}).await?.map_or(1, |rate| rate.calls);
        if calls == 1 {
            self.rates.remove(doc! {"_id": {"$lt": minute}}).await?;
        }
        Ok(calls)
    }
}
