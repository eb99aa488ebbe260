//! The semantic layer. `E` is an entry, which is SQL and so no business of this crate.

use abiline_engine::{Id, Result};
use bson::doc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::collection::{Collection, Record};
use super::version::{Editable, Version};
use crate::collections::SEMANTICS;
use crate::database::Database;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "SavedEntry")]
pub struct SavedEntry<E> {
    #[serde(rename = "_id")]
    pub id: String,
    /// What no two entries share.
    pub key: String,
    #[serde(flatten)]
    pub entry: E,
}

impl<E: Serialize> Editable for SavedEntry<E> {
    fn editable(&self) -> impl Serialize {
        &self.entry
    }
}

pub struct Semantics<E>(Collection<SavedEntry<E>>);

impl Database {
    pub fn semantics<E: Record>(&self) -> Semantics<E> {
        Semantics(self.collection_with_sql(SEMANTICS))
    }
}

impl<E: Record> Semantics<E> {
    pub const MAX_ENTRIES: u32 = 1_000;

    pub async fn all(&self) -> Result<Vec<SavedEntry<E>>> {
        self.0.page(doc! {}, doc! {"key": 1}, 0, Self::MAX_ENTRIES).await
    }

    pub async fn count(&self) -> Result<u64> {
        self.0.count(doc! {}).await
    }

    /// It is a conflict if another entry has the key.
    pub async fn add(&self, saved: SavedEntry<E>) -> Result<()> {
        self.0.add(vec![saved]).await
    }

    /// Says whether there was an entry with its id.
    pub async fn replace(&self, saved: &SavedEntry<E>, seen: Option<&Version>) -> Result<bool>
    where
        E: Clone,
    {
        Ok(self.0.edit(doc! {"_id": &saved.id}, |stored| stored.replaced_by(saved.clone(), seen)).await?.is_some())
    }

    /// Says whether it was there.
    pub async fn remove(&self, id: Id) -> Result<bool> {
        self.0.remove(doc! {"_id": id.to_string()}).await
    }
}
