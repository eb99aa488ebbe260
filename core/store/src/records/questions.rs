//! Saved questions: statements that people have pinned, to run again without a model.

use abiline_engine::internal::ChartKind;
use abiline_engine::{Id, Result};
use bson::doc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::collection::Collection;
use crate::collections::QUESTIONS;
use crate::database::Database;

const MAX_LISTED: u32 = 1_000;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    #[schemars(length(min = 1, max = 200))]
    pub title: String,
    pub sql: String,
    /// The source that it runs on, if not on the entities.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Without one, its result gets the chart that suits it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chart: Option<ChartKind>,
    /// Every member sees its title and its SQL, and runs it with their own rights.
    #[serde(default)]
    pub shared: bool,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct SavedQuestion {
    #[serde(rename = "_id")]
    pub id: String,
    /// The id of the person who saved it.
    pub user: String,
    #[serde(flatten)]
    pub question: Question,
}

pub struct Questions(Collection<SavedQuestion>);

impl Database {
    pub fn questions(&self) -> Questions {
        Questions(self.collection_with_sql(QUESTIONS))
    }
}

impl Questions {
    /// The person's own and the shared ones, oldest first.
    pub async fn seen_by(&self, person: Id) -> Result<Vec<SavedQuestion>> {
        self.0
            .page(doc! {"$or": [{"user": person.to_string()}, {"shared": true}]}, doc! {"_id": 1}, 0, MAX_LISTED)
            .await
    }

    pub async fn get(&self, id: Id) -> Result<Option<SavedQuestion>> {
        self.0.get(doc! {"_id": id.to_string()}).await
    }

    pub async fn count_of(&self, person: Id) -> Result<u64> {
        self.0.count(doc! {"user": person.to_string()}).await
    }

    pub async fn save(&self, saved: SavedQuestion) -> Result<()> {
        self.0.replace_or_add(doc! {"_id": &saved.id}, saved).await
    }

    pub async fn remove(&self, id: Id) -> Result<()> {
        self.0.remove(doc! {"_id": id.to_string()}).await.map(drop)
    }
}
