//! What people have said of answers: that one was right, or wrong.

use abiline_engine::{Id, Result};
use bson::doc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::calls::Interval;
use super::collection::Collection;
use crate::collections::FEEDBACK;
use crate::database::Database;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Right,
    Wrong,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Feedback {
    #[schemars(length(min = 1, max = 8000))]
    pub question: String,
    /// That of the answer, or of its `alternative`.
    pub sql: String,
    /// The source that was asked, if it was not the entities.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    pub verdict: Verdict,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct SavedFeedback {
    #[serde(rename = "_id")]
    pub id: String,
    /// The id of the person who gave it.
    pub user: String,
    pub at: String,
    #[serde(flatten)]
    pub feedback: Feedback,
}

pub struct AllFeedback(Collection<SavedFeedback>);

impl Database {
    pub fn feedback(&self) -> AllFeedback {
        AllFeedback(self.collection(FEEDBACK))
    }
}

impl AllFeedback {
    /// Newest first: one person's, or everybody's.
    pub async fn page(&self, person: Option<Id>, skip: u32, limit: u32) -> Result<Vec<SavedFeedback>> {
        let filter = person.map_or_else(|| doc! {}, |person| doc! {"user": person.to_string()});
        self.0.page(filter, doc! {"at": -1}, skip, limit).await
    }

    pub async fn get(&self, id: Id) -> Result<Option<SavedFeedback>> {
        self.0.get(doc! {"_id": id.to_string()}).await
    }

    pub async fn count(&self, verdict: Verdict, interval: Interval) -> Result<u64> {
        let verdict = if verdict == Verdict::Right { "right" } else { "wrong" };
        self.0.count(doc! {"verdict": verdict, "at": interval.to_test()}).await
    }

    pub async fn save(&self, saved: SavedFeedback) -> Result<()> {
        self.0.replace_or_add(doc! {"_id": &saved.id}, saved).await
    }

    /// Says whether it was there.
    pub async fn remove(&self, person: Id, id: &str) -> Result<bool> {
        self.0.remove(doc! {"_id": id, "user": person.to_string()}).await
    }
}
