//! What every server must know for a while about signing in and out: attempts at a password, and ended tokens.

use abiline_engine::Result;
use bson::doc;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::collections::{ATTEMPTS, ENDED_TOKENS};
use crate::stamps::{now, stamp};
use crate::store::Store;

#[derive(Serialize, Deserialize)]
struct Attempts {
    count: u32,
}

#[derive(Serialize, Deserialize)]
struct EndedToken {
    until: String,
}

impl Store {
    /// Adds to a count that is kept until then, and returns it. `name` is the digest of the name that was tried.
    pub async fn count_attempt(&self, counter: &str, name: Option<&str>, until: Timestamp) -> Result<u32> {
        let update = doc! {"$inc": {"count": 1}, "$set": {"until": stamp(until), "name": name}};
        let counted = self.collection::<Attempts>(ATTEMPTS).change_or_add(doc! {"_id": counter}, update).await?;
        Ok(counted.map_or(1, |attempts| attempts.count))
    }

    /// For an attempt that turned out to be right.
    pub async fn take_back_attempt(&self, counters: &[String]) -> Result<()> {
        let counted = doc! {"_id": {"$in": counters}, "count": {"$gt": 0}};
        self.collection::<Attempts>(ATTEMPTS).change_all(counted, doc! {"$inc": {"count": -1}}).await
    }

    pub async fn forget_attempts(&self, name: &str) -> Result<()> {
        self.collection::<Attempts>(ATTEMPTS).remove(doc! {"name": name}).await.map(drop)
    }

    /// `until` is when the token expires anyway.
    pub async fn end_token(&self, digest: &str, until: Timestamp) -> Result<()> {
        self.collection(ENDED_TOKENS).replace_or_add(doc! {"_id": digest}, EndedToken { until: stamp(until) }).await
    }

    pub async fn is_token_ended(&self, digest: &str) -> Result<bool> {
        Ok(self.collection::<EndedToken>(ENDED_TOKENS).get(doc! {"_id": digest}).await?.is_some())
    }

    pub async fn remove_old_sign_ins(&self) -> Result<()> {
        self.consents().remove_expired().await?;
        let past = doc! {"until": {"$lt": now()}};
        self.collection::<Attempts>(ATTEMPTS).remove(past.clone()).await?;
        self.collection::<EndedToken>(ENDED_TOKENS).remove(past).await.map(drop)
    }
}
