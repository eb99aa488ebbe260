//! Outside databases that can be asked questions.

use abiline_engine::Result;
use bson::doc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::collection::Collection;
use super::version::{Editable, Version};
use crate::collections::SOURCES;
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
    /// A certificate is checked also if the URL does not ask for that. A URL from an earlier release keeps its meaning.
    #[serde(default)]
    pub checks_by_default: bool,
    pub account_can_write: bool,
    /// The columns that each table with a hidden one had when an administrator last reviewed it, as `table.column`.
    #[serde(default)]
    pub reviewed: Vec<String>,
    pub created_at: String,
    #[serde(flatten)]
    pub access: SourceAccess,
}

impl Editable for StoredSource {
    fn editable(&self) -> impl Serialize {
        (&self.encrypted_url, &self.access, &self.reviewed)
    }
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

    /// Says whether there was one of its name.
    pub async fn replace(&self, source: &StoredSource, seen: &Version) -> Result<bool> {
        let replaced = self.0.edit(doc! {"_id": &source.name}, |stored| stored.replaced_by(source.clone(), Some(seen)));
        Ok(replaced.await?.is_some())
    }

    /// Says whether it was there.
    pub async fn remove(&self, name: &str) -> Result<bool> {
        self.0.remove(doc! {"_id": name}).await
    }
}
