//! How the files of each type were read. These records outlast their imports, since a file may come once a year.

use abiline_engine::{Id, Result};
use bson::doc;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::collection::Collection;
use super::json_text::JsonText;
use crate::collections::IMPORT_HABITS;
use crate::database::Database;
use crate::stamps::now;

/// Of one type.
const KEPT: u32 = 50;

#[derive(Serialize, Deserialize)]
struct StoredHabit {
    /// The type's id and then the import's, so that the index on it finds a type's records.
    #[serde(rename = "_id")]
    id: String,
    import: Id,
    at: String,
    habit: JsonText<Json>,
}

pub struct ImportHabits(Collection<StoredHabit>);

impl Database {
    pub fn import_habits(&self) -> ImportHabits {
        ImportHabits(self.collection(IMPORT_HABITS))
    }
}

impl ImportHabits {
    async fn page(&self, entity_type: Id, skip: u32) -> Result<Vec<StoredHabit>> {
        self.0.page(doc! {"_id": {"$regex": format!("^{entity_type}")}}, doc! {"at": -1}, skip, KEPT).await
    }

    /// Newest first.
    pub async fn of_type(&self, entity_type: Id) -> Result<Vec<Json>> {
        Ok(self.page(entity_type, 0).await?.into_iter().map(|own| own.habit.0).collect())
    }

    pub async fn save(&self, entity_type: Id, import: Id, habit: Json) -> Result<()> {
        let record = StoredHabit { id: format!("{entity_type} {import}"), import, at: now(), habit: JsonText(habit) };
        self.0.replace_or_add(doc! {"_id": &record.id}, record).await?;
        let oldest: Vec<String> = self.page(entity_type, KEPT).await?.into_iter().map(|own| own.id).collect();
        self.0.remove(doc! {"_id": {"$in": oldest}}).await.map(drop)
    }

    pub async fn forget(&self, import: Id) -> Result<()> {
        self.0.remove(doc! {"import": import.to_string()}).await.map(drop)
    }
}
