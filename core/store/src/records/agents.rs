//! Agents: outside AI clients, each with a key and a whitelist of tools.

use abiline_engine::Result;
use bson::doc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::collection::Collection;
use super::version::{Editable, Version};
use crate::collections::AGENTS;
use crate::store::Store;

const MAX_LISTED: u32 = 1_000;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Whitelist {
    /// Unique on the server.
    pub code: String,
    pub tools: Vec<String>,
    /// Those of the tools that apply a change at once. The others leave a confirmation card.
    #[serde(default)]
    pub write_grants: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Agent {
    #[serde(flatten)]
    pub whitelist: Whitelist,
    pub database: String,
    /// The id of the person with whose rights it acts.
    pub creator: String,
    pub created_at: String,
    #[serde(rename = "digest", default, skip_serializing_if = "String::is_empty")]
    #[schemars(skip)]
    pub key_digest: String,
}

impl Editable for Agent {
    fn editable(&self) -> impl Serialize {
        (&self.created_at, &self.whitelist)
    }
}

pub struct Agents(Collection<Agent>);

impl Store {
    pub fn agents(&self) -> Agents {
        Agents(self.collection(AGENTS))
    }
}

impl Agents {
    /// It is a conflict if another agent has the code.
    pub async fn add(&self, agent: Agent) -> Result<()> {
        self.0.add_as(&agent.whitelist.code.clone(), agent).await
    }

    pub async fn of_database(&self, database: &str) -> Result<Vec<Agent>> {
        self.0.page(doc! {"database": database}, doc! {"_id": 1}, 0, MAX_LISTED).await
    }

    pub async fn get(&self, code: &str) -> Result<Option<Agent>> {
        self.0.get(doc! {"_id": code}).await
    }

    pub async fn with_key(&self, code: &str, key_digest: &str) -> Result<Option<Agent>> {
        self.0.get(doc! {"_id": code, "digest": key_digest}).await
    }

    /// Nothing unless that person has made it.
    pub async fn set_tools(
        &self,
        database: &str,
        creator: &str,
        whitelist: &Whitelist,
        seen: Option<&Version>,
    ) -> Result<Option<Agent>> {
        let own = doc! {"_id": &whitelist.code, "database": database, "creator": creator};
        self.0.edit(own, |old| old.replaced_by(Agent { whitelist: whitelist.clone(), ..old.clone() }, seen)).await
    }

    /// Says whether the database had it.
    pub async fn remove(&self, database: &str, code: &str) -> Result<bool> {
        self.0.remove(doc! {"_id": code, "database": database}).await
    }
}
