//! Consents: what a person has allowed an OAuth client to do through an agent.
//!
//! They are in the server's own database and in no backup, so neither a copy nor a restore brings one back.

use abiline_engine::{Id, Result};
use bson::{Document, doc};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::collection::Collection;
use crate::collections::CONSENTS;
use crate::stamps::{now, stamp};
use crate::store::Store;

/// It holds no secret, since its tokens are signed.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Consent {
    #[serde(rename = "_id")]
    pub id: Id,
    pub database: String,
    pub person: Id,
    /// The API key with which they had signed in, if they did so. The consent lasts only as long as that.
    pub key: Option<Id>,
    /// The agent's code.
    pub agent: String,
    /// This tells the agent from a later one with the same code.
    pub agent_created_at: String,
    pub tools: Vec<String>,
    /// What the client calls itself.
    pub client_name: String,
    /// Of the client's id.
    pub client_digest: String,
    pub redirect_uri: String,
    pub resource: String,
    pub code_challenge: String,
    pub created_at: String,
    /// How many times tokens have been issued. A refresh token names the count at which it was.
    pub serial: i64,
    pub renewed_at: String,
    pub until: String,
}

/// Those of one database.
#[derive(Clone, Copy)]
pub struct ConsentFilter<'a> {
    pub database: &'a str,
    pub person: Option<Id>,
    pub agent: Option<&'a str>,
}

pub struct Consents(Collection<Consent>);

impl Store {
    pub fn consents(&self) -> Consents {
        Consents(self.collection(CONSENTS))
    }
}

fn unexpired(mut filter: Document) -> Document {
    filter.insert("until", doc! {"$gt": now()});
    filter
}

impl Consents {
    pub async fn add(&self, consent: Consent) -> Result<()> {
        self.0.add(vec![consent]).await
    }

    pub async fn get(&self, id: Id) -> Result<Option<Consent>> {
        self.0.get(unexpired(doc! {"_id": id.to_string()})).await
    }

    /// Newest first.
    pub async fn all(&self, ConsentFilter { database, person, agent }: ConsentFilter<'_>) -> Result<Vec<Consent>> {
        let mut filter = doc! {"database": database};
        filter.extend(person.map(|person| ("person".to_owned(), person.to_string().into())));
        filter.extend(agent.map(|code| ("agent".to_owned(), code.into())));
        self.0.page(unexpired(filter), doc! {"createdAt": -1}, 0, u32::MAX).await
    }

    /// Counts one more issue of tokens, and says whether the count was `serial`. Of several requests, only one finds that.
    pub async fn renew(&self, id: Id, serial: i64, until: Timestamp) -> Result<bool> {
        let update = doc! {"$inc": {"serial": 1}, "$set": {"renewedAt": now(), "until": stamp(until)}};
        Ok(self.0.change(unexpired(doc! {"_id": id.to_string(), "serial": serial}), update).await?.is_some())
    }

    pub async fn remove(&self, id: Id) -> Result<()> {
        self.0.remove(doc! {"_id": id.to_string()}).await.map(drop)
    }

    pub async fn remove_expired(&self) -> Result<()> {
        self.0.remove(doc! {"until": {"$lte": now()}}).await.map(drop)
    }
}
