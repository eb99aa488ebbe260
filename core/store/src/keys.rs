//! API keys, stored as Entu stores them: the SHA-256 of the key, in hexadecimal, on the person.

use abiline_engine::internal::{API_KEY, Caller, Job};
use abiline_engine::{Id, Result};
use bson::doc;
use jiff::Timestamp;
use mongodb::options::FindOptions;
use sha2::{Digest, Sha256};

use crate::codec::{date, oid, read_row};
use crate::connection::unavailable;
use crate::database::Database;
use crate::store::Store;

pub struct IssuedKey {
    pub id: Id,
    /// Not stored, so it can be shown only now.
    pub key: String,
}

/// A person who holds a key.
pub struct KeyHolder {
    pub database: Database,
    pub person: Id,
    /// The id by which the key is revoked.
    pub key: Id,
}

/// What is stored of a key.
pub fn key_digest(key: &str) -> String {
    hex::encode(Sha256::digest(key))
}

pub fn random_key() -> Result<String> {
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(unavailable)?;
    Ok(hex::encode(random))
}

impl Database {
    pub async fn issue_key(&self, caller: Caller, person: Id) -> Result<IssuedKey> {
        let key = random_key()?;
        let stored = key_digest(&key);
        let change = self.change(caller, move |draft| {
            let stored = stored.clone();
            Box::pin(async move { draft.add_api_key(person, &stored).await })
        });
        Ok(IssuedKey { id: change.await?, key })
    }

    pub async fn revoke_key(&self, caller: Caller, person: Id, key: Id) -> Result<()> {
        self.change(caller, move |draft| Box::pin(draft.revoke_api_key(person, key))).await
    }

    pub async fn has_revoked_key_since(&self, person: Id, time: Timestamp) -> Result<bool> {
        let filter = doc! {"entity": oid(person), "type": API_KEY, "deleted.at": {"$gte": date(time)}};
        Ok(self.connection().find_one("property", filter).await?.is_some())
    }

    /// Rebuilds the people whom `auth` would let into Entu though a key is revoked or they are disabled, as a server
    /// that does not know that field leaves them.
    pub async fn renew_stale_credentials(&self) -> Result<()> {
        let ids = |path: &str| doc! {"$ifNull": [path, []]};
        let are_live = doc! {"$setIsSubset": [ids("$auth.api._id"), ids("$private.entu_api_key._id")]};
        let is_stale = [doc! {"private._disabled.boolean": true}, doc! {"$expr": {"$not": [are_live]}}];
        let filter = doc! {"private._type.string": "person", "auth": {"$exists": true}, "$or": &is_stale[..]};
        let stale = self.connection().entities_where(filter, FindOptions::default()).await?;
        self.ask_for_rebuilds(stale.iter().map(|person| Job::of_entity(person.id)).collect()).await
    }
}

impl Store {
    /// The person who holds this key, in each database where one does.
    pub async fn key_holders(&self, key: &str) -> Result<Vec<KeyHolder>> {
        let (digest, mut holders) = (key_digest(key), Vec::new());
        for database in self.databases().await? {
            // By the row, since each version of Entu has the digest in another part of the person's document.
            let filter = doc! {"type": API_KEY, "deleted": {"$exists": false}, "string": &digest};
            let found = database.connection().find_one("property", filter).await?.and_then(|row| read_row(&row));
            holders.extend(found.map(|row| KeyHolder { database, person: row.entity, key: row.id }));
        }
        Ok(holders)
    }
}
