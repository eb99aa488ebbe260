//! Agents: outside AI clients, each with a key and a whitelist of tools.

use abiline_engine::{Error, Result, closest};
use abiline_store::records::{Record, stamp};
use abiline_store::{Store, key_digest};
use axum::http::StatusCode;
use bson::doc;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::http::ApiError;
use crate::mcp::{GET_PROPOSAL, Offer};
use crate::member::Member;
use crate::published::is_code;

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
    database: String,
    /// The id of the person with whose rights it acts.
    creator: String,
    created_at: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(skip)]
    digest: String,
}

impl Record for Agent {
    const COLLECTION: &str = "agents";
}

pub fn check_code(code: &str) -> Result<String> {
    is_code(code)
        .then(|| code.to_lowercase())
        .ok_or_else(|| Error::invalid("A code is 1 to 64 of a-z, digits, _ and -"))
}

/// An unknown code is answered as a wrong key is.
pub fn wrong_key() -> ApiError {
    ApiError::new(StatusCode::FORBIDDEN, "key_invalid", "The key is missing or not valid")
}

impl Whitelist {
    fn checked(mut self) -> Result<Self> {
        let offers = Offer::all()?;
        self.code = check_code(&self.code)?;
        if let Some(unknown) = self.tools.iter().find(|name| offers.iter().all(|offer| offer.name != **name)) {
            let hint = closest(unknown, offers.iter().map(|offer| offer.name.as_str()))
                .map(|name| format!("; did you mean `{name}`?"));
            return Err(Error::invalid(format!("There is no tool `{unknown:.64}`{}", hint.unwrap_or_default())));
        }
        let writes: Vec<&String> = offers
            .iter()
            .filter(|offer| offer.writes && self.tools.contains(&offer.name))
            .map(|offer| &offer.name)
            .collect();
        if let Some(other) = self.write_grants.iter().find(|name| !writes.contains(name)) {
            return Err(Error::invalid(format!("`{other:.64}` is not among the agent's tools that write")));
        }
        // Whoever leaves a card can ask what became of it.
        self.tools.extend(writes.iter().any(|name| !self.write_grants.contains(name)).then(|| GET_PROPOSAL.to_owned()));
        for list in [&mut self.tools, &mut self.write_grants] {
            list.sort();
            list.dedup();
        }
        Ok(self)
    }
}

impl Agent {
    fn without_digest(self) -> Self {
        Self { digest: String::new(), ..self }
    }

    pub async fn create(store: &Store, member: &Member, whitelist: Whitelist, key: &str) -> Result<Self> {
        let (database, creator) = (member.database.name().to_owned(), member.person.to_string());
        let agent = Self {
            whitelist: whitelist.checked()?,
            database,
            creator,
            created_at: stamp(Timestamp::now()),
            digest: key_digest(key),
        };
        store.records().add_as(&agent.whitelist.code, agent.clone()).await?;
        Ok(agent.without_digest())
    }

    pub async fn list(store: &Store, member: &Member) -> Result<Vec<Self>> {
        let agents =
            store.records::<Self>().page(doc! {"database": member.database.name()}, doc! {"_id": 1}, 0, 1_000).await?;
        Ok(agents.into_iter().map(Self::without_digest).collect())
    }

    /// Says whether the member's database had it.
    pub async fn delete(store: &Store, member: &Member, code: &str) -> Result<bool> {
        store.records::<Self>().remove(doc! {"_id": code.to_lowercase(), "database": member.database.name()}).await
    }

    /// Reads the agent anew for each request, so that a revoked key stops at once on every server.
    pub async fn authenticate(store: &Store, code: &str, key: &str) -> Result<(Whitelist, Member), ApiError> {
        let filter = doc! {"_id": code.to_lowercase(), "digest": key_digest(key.trim())};
        let agent = store.records::<Self>().get(filter).await?.ok_or_else(wrong_key)?;
        Ok((agent.whitelist, Member::behind(store, &agent.database, &agent.creator).await?))
    }
}
