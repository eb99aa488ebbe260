//! Keeping a database's semantic layer and its time zone.

use abiline_assistant::Workspace;
use abiline_engine::{Error, Id, Result};
use abiline_query::{Entry, Sql};
use abiline_store::Database;
use abiline_store::records::{Record, SEMANTICS, SETTINGS};
use bson::doc;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::member::Member;

const MAX_ENTRIES: u32 = 1_000;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct SavedEntry {
    #[serde(rename = "_id")]
    pub id: String,
    /// What no two entries share.
    key: String,
    #[serde(flatten)]
    pub entry: Entry,
}

impl Record for SavedEntry {
    const COLLECTION: &str = SEMANTICS;
}

pub async fn entries(database: &Database) -> Result<Vec<SavedEntry>> {
    database.records().page(doc! {}, doc! {"key": 1}, 0, MAX_ENTRIES).await
}

/// Checks an entry with the member's rights, and adds it or puts it in the place of another.
pub async fn save(member: &Member, sql: &Sql, entry: Entry, replaced: Option<Id>) -> Result<SavedEntry> {
    entry.check(&member.reader().await?, sql).await?;
    let saved = SavedEntry { id: replaced.unwrap_or_else(Id::generate).to_string(), key: entry.key(), entry };
    let records = member.database.records::<SavedEntry>();
    if replaced.is_none() && records.count(doc! {}).await? >= MAX_ENTRIES.into() {
        return Err(Error::invalid(format!("A database has at most {MAX_ENTRIES} entries")));
    }
    match (records.replace(doc! {"_id": &saved.id}, saved.clone(), replaced.is_none()).await?, replaced) {
        (false, Some(id)) => Err(Error::not_found(format!("Entry {id} not found"))),
        _ => Ok(saved),
    }
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DatabaseSettings {
    /// An IANA name such as Europe/Tallinn, for requests that name none. With null, the server's own setting counts.
    pub time_zone: Option<String>,
}

impl Record for DatabaseSettings {
    const COLLECTION: &str = SETTINGS;
}

impl DatabaseSettings {
    pub async fn of(database: &Database) -> Result<Self> {
        Ok(database.records().get(doc! {"_id": "settings"}).await?.unwrap_or_default())
    }

    pub async fn save(self, database: &Database) -> Result<()> {
        database.records().replace(doc! {"_id": "settings"}, self, true).await.map(drop)
    }

    pub fn zone(&self) -> Option<TimeZone> {
        TimeZone::get(self.time_zone.as_deref()?.trim()).ok()
    }
}
