//! Outside databases that can be asked questions.

use abiline_engine::Result;
use bson::doc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::collection::Collection;
use crate::collections::SOURCES;
use crate::connection::unavailable;
use crate::database::Database;

/// What of a source can be asked, and by whom. Administrators always may.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SourceAccess {
    pub tables: Vec<String>,
    /// Each as `table.column`. They are hidden from administrators too.
    pub hidden_columns: Vec<String>,
    /// Their ids.
    pub people: Vec<String>,
    /// Every member of the database may ask it.
    pub everyone: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredSource {
    #[serde(rename = "_id")]
    pub name: String,
    /// `postgresql`, `mysql` or `sqlite`.
    pub kind: String,
    pub encrypted_url: String,
    /// The operator gave the URL, so it needs no allowed host.
    pub is_operators: bool,
    pub account_can_write: bool,
    pub created_at: String,
    #[serde(flatten)]
    pub access: SourceAccess,
}

pub struct Sources(Collection<StoredSource>);

impl Database {
    pub fn sources(&self) -> Sources {
        Sources(self.collection(SOURCES))
    }
}

impl Sources {
    pub const MAX: u32 = 100;

    pub async fn all(&self) -> Result<Vec<StoredSource>> {
        self.0.page(doc! {}, doc! {"_id": 1}, 0, Self::MAX).await
    }

    pub async fn get(&self, name: &str) -> Result<Option<StoredSource>> {
        self.0.get(doc! {"_id": name}).await
    }

    /// It is a conflict if another has the name.
    pub async fn add(&self, source: StoredSource) -> Result<()> {
        self.0.add(vec![source]).await
    }

    /// Says whether it was still as `before`.
    pub async fn replace(&self, before: &StoredSource, source: StoredSource) -> Result<bool> {
        self.0.replace(bson::serialize_to_document(before).map_err(unavailable)?, source).await
    }

    /// Says whether it was there.
    pub async fn remove(&self, name: &str) -> Result<bool> {
        self.0.remove(doc! {"_id": name}).await
    }
}
