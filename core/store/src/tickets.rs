//! The server's one list of work for the background. A ticket asks for a job to be run, at a time.
//!
//! Tickets are only added by whoever causes the work, so no transaction ever conflicts with a running job. One run answers
//! all the tickets of its job that were due when it began.

use std::sync::atomic::Ordering;

use abiline_engine::Result;
use bson::{DateTime, Document, doc, rawdoc};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::batch::WriteBatch;
use crate::codec::{date, instant};
use crate::collections::TICKETS;
use crate::connection::{Connection, unavailable};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum JobKind {
    /// A long change, and then the queue of rebuilds.
    Rebuild,
    Indexes,
    /// Its key is the import's id.
    Import,
    /// Its key is the recipient.
    Delivery,
    /// Its key is the card's id.
    Confirmation,
    Survey,
}

/// It runs on one server at a time.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct JobName {
    pub database: String,
    pub kind: JobKind,
    pub key: String,
}

impl JobName {
    pub(crate) fn text(&self) -> String {
        format!("{} {:?} {}", self.database, self.kind, self.key)
    }

    fn ticket(&self, due: Timestamp) -> Document {
        let job = doc! {"database": &self.database, "kind": format!("{:?}", self.kind), "key": &self.key};
        doc! {"job": job, "name": self.text(), "dueAt": date(due)}
    }
}

impl WriteBatch {
    pub fn schedule(&self, kind: JobKind, key: &str, due: Timestamp) {
        let job = JobName { database: self.connection.database.name().to_owned(), kind, key: key.to_owned() };
        self.shared().insert(TICKETS, job.ticket(due).try_into().ok());
        self.connection.lock.iter().for_each(|lock| lock.has_tickets.store(true, Ordering::Relaxed));
    }
}

/// The connection is to the server's own database.
pub struct Tickets(pub(crate) Connection);

impl Tickets {
    /// A transaction cannot make the collection.
    pub(crate) async fn prepare(&self) -> Result<()> {
        let indexes = ["dueAt", "name"].map(|field| doc! {"key": {field: 1}, "name": field}).to_vec();
        self.0.command(doc! {"createIndexes": TICKETS, "indexes": indexes, "commitQuorum": "majority"}).await.map(drop)
    }

    /// The jobs that are due by then, each with the earliest of its times.
    pub async fn due_by(&self, time: Timestamp) -> Result<Vec<(JobName, Timestamp)>> {
        #[derive(Deserialize)]
        struct Group {
            #[serde(rename = "_id")]
            job: JobName,
            due: DateTime,
        }
        let stages = vec![
            doc! {"$match": {"dueAt": {"$lte": date(time)}}},
            doc! {"$group": {"_id": "$job", "due": {"$min": "$dueAt"}}},
        ];
        let groups = self.0.query(TICKETS, stages).await?;
        // A kind that cannot be read is a newer server's.
        let groups = groups.iter().filter_map(|group| bson::deserialize_from_slice::<Group>(group.as_bytes()).ok());
        Ok(groups.filter_map(|Group { job, due }| Some((job, instant(due)?))).collect())
    }

    /// Marks the job's due tickets as those that this run answers.
    pub async fn claim(&self, job: &JobName, run: &str) -> Result<()> {
        let due = rawdoc! {"name": job.text(), "dueAt": {"$lte": DateTime::now()}};
        let claim = rawdoc! {"q": due, "u": {"$set": {"run": run}}, "multi": true};
        self.0.write(move |writes| writes.update(TICKETS, [claim])).await
    }

    /// Removes those. With a time, the job is run again then.
    pub async fn settle(&self, job: &JobName, run: &str, again: Option<Timestamp>) -> Result<()> {
        let renewal = again.map(|due| doc! {"q": {"_id": job.text()}, "u": job.ticket(due), "upsert": true});
        let (renewal, answered) = (
            renewal.map(TryInto::try_into).transpose().map_err(unavailable)?,
            rawdoc! {"name": job.text(), "run": run},
        );
        let write = self.0.write(move |writes| {
            writes.update(TICKETS, renewal);
            writes.delete(TICKETS, answered);
        });
        write.await
    }

    pub(crate) async fn remove_of(&self, database: &str) -> Result<()> {
        let own = rawdoc! {"job.database": database};
        self.0.write(move |writes| writes.delete(TICKETS, own)).await
    }
}
