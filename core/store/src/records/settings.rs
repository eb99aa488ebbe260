//! The settings that a database's administrators choose.

use abiline_engine::Result;
use bson::doc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::collections::SETTINGS;
use crate::database::Database;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DatabaseSettings {
    /// An IANA name such as Europe/Tallinn, for requests that name none. With null, the server's own setting counts.
    pub time_zone: Option<String>,
}

impl Database {
    pub async fn settings(&self) -> Result<DatabaseSettings> {
        Ok(self.collection(SETTINGS).get(doc! {"_id": "settings"}).await?.unwrap_or_default())
    }

    pub async fn save_settings(&self, settings: DatabaseSettings) -> Result<()> {
        self.collection(SETTINGS).replace_or_add(doc! {"_id": "settings"}, settings).await
    }
}
