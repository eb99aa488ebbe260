//! The right to be the only one who works on something. It runs out unless its owner keeps renewing it.

use std::time::Duration;

use abiline_engine::{ErrorKind, Id, Result};
use bson::{Document, doc};
use jiff::Timestamp;

use super::collection::Collection;
use crate::collections::LEASES;
use crate::stamps::{now, stamp};
use crate::store::Store;
use crate::tickets::JobName;

/// What a dead server held is free again after this long.
const LIFETIME: Duration = Duration::from_secs(8);
const RENEWAL: Duration = Duration::from_millis(500);

pub struct Lease {
    records: Collection<Document>,
    id: String,
    /// No other lease has it, so one that has run out cannot renew or end its successor.
    pub owner: String,
    /// Its record is there for the lease alone.
    is_standalone: bool,
}

impl Store {
    /// Nothing if somebody else has it.
    pub async fn lease(&self, job: &JobName) -> Result<Option<Lease>> {
        Lease::take(self.collection(LEASES), &job.text(), None).await
    }
}

impl Lease {
    /// With `fields`, it is on a record that is there, and sets those too.
    pub(super) async fn take(
        records: Collection<Document>,
        id: &str,
        fields: Option<Document>,
    ) -> Result<Option<Self>> {
        let lease =
            Self { records, id: id.to_owned(), owner: Id::generate().to_string(), is_standalone: fields.is_none() };
        let mut fields = fields.unwrap_or_default();
        fields.extend(doc! {"busyUntil": stamp(Timestamp::now() + LIFETIME), "owner": &lease.owner, "stop": false});
        let (free, take) = (doc! {"_id": id, "busyUntil": {"$not": {"$gt": now()}}}, doc! {"$set": fields});
        let taken = match lease.is_standalone {
            true => lease.records.change_or_add(free, take).await,
            false => lease.records.change(free, take).await,
        };
        match taken {
            Err(error) if error.kind() == ErrorKind::Conflict => Ok(None),
            taken => Ok(taken?.map(|_| lease)),
        }
    }

    /// Renews it, and returns once it is lost, its record is gone, or somebody has set that one's `stop`.
    pub async fn hold(&self) {
        loop {
            tokio::time::sleep(RENEWAL).await;
            let own = doc! {"_id": &self.id, "owner": &self.owner, "stop": false};
            if let Ok(None) =
                self.records.change(own, doc! {"$set": {"busyUntil": stamp(Timestamp::now() + LIFETIME)}}).await
            {
                return;
            }
        }
    }

    /// If this fails, it runs out by itself.
    pub async fn end(self) {
        let own = doc! {"_id": &self.id, "owner": &self.owner};
        let _ = match self.is_standalone {
            true => self.records.remove(own).await.map(drop),
            false => self.records.change_all(own, doc! {"$set": {"busyUntil": null}}).await,
        };
    }
}
