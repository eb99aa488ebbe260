//! The settings that a database's administrators choose.

use abiline_engine::Result;
use bson::doc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::version::{Editable, Version};
use crate::collections::SETTINGS;
use crate::database::Database;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DatabaseSettings {
    /// An IANA name such as Europe/Tallinn, for requests that name none. With null, the server's own setting counts.
    pub time_zone: Option<String>,
}

impl Editable for DatabaseSettings {
    fn editable(&self) -> impl Serialize {
        self
    }
}

impl Database {
    pub async fn settings(&self) -> Result<DatabaseSettings> {
        Ok(self.collection(SETTINGS).get(doc! {"_id": "settings"}).await?.unwrap_or_default())
    }

    pub async fn save_settings(&self, settings: &DatabaseSettings, seen: Option<&Version>) -> Result<()> {
        let (all, own) = (self.collection::<DatabaseSettings>(SETTINGS), doc! {"_id": "settings"});
        // Until they are first saved, there is no record to compare with.
        all.change_or_add(own.clone(), doc! {"$setOnInsert": {"timeZone": null}}).await?;
        all.edit(own, |stored| stored.replaced_by(settings.clone(), seen)).await.map(drop)
    }
}
