//! API keys, stored as Entu stores them: the SHA-256 of the key, in hexadecimal, on the person.

use abiline_engine::internal::Caller;
use abiline_engine::{Id, Result};
use bson::doc;
use mongodb::options::FindOptions;
use sha2::{Digest, Sha256};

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
}

impl Store {
    /// The person who holds this key, in each database where one does.
    pub async fn key_holders(&self, key: &str) -> Result<Vec<KeyHolder>> {
        let (digest, mut holders) = (key_digest(key), Vec::new());
        for database in self.databases().await? {
            let filter = doc! {"private.entu_api_key.string": &digest};
            let found = database.connection().entities_where(filter, FindOptions::builder().limit(1).build()).await?;
            holders.extend(found.iter().filter_map(|person| {
                let key = person.api_keys().iter().find(|own| own.string.as_ref() == Some(&digest))?.id?;
                Some(KeyHolder { database: database.clone(), person: person.id, key })
            }));
        }
        Ok(holders)
    }
}
