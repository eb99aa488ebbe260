//! The queue of rebuilds that did not fit their transaction, and the worker that empties it.
//!
//! A batch holds the write lock and records its progress in the same transaction. So any number of servers
//! can work on one queue, and a crash loses nothing.

use std::sync::Arc;
use std::time::Duration;

use abiline_engine::internal::{Caller, Job, Scope, ServerDraft};
use abiline_engine::{Id, Result};
use bson::{DateTime, RawArrayBuf, RawBson, RawDocument, doc, rawdoc};
use mongodb::options::FindOptions;
use tokio::time::{sleep, timeout};

use crate::batch::WriteBatch;
use crate::codec::{id, oid};
use crate::collections::JOBS;
use crate::connection::Connection;
use crate::database::Database;
use crate::store::Store;

/// How often the worker looks for jobs of other servers, and for entities that Entu has queued.
const SWEEP: Duration = Duration::from_secs(2);
/// Lets a burst of changes to one parent share one rebuild.
const LULL: Duration = Duration::from_millis(200);
const READ_AHEAD: i64 = 100;

fn key(job: &Job) -> String {
    match &job.scope {
        Scope::Itself => job.target.to_string(),
        Scope::Referrers(via) => format!("{}<{}", job.target, via.as_deref().unwrap_or("*")),
    }
}

fn read_job(document: &RawDocument) -> Option<Job> {
    let scope = match document.get_str("_id").ok()?.split_once('<') {
        None => Scope::Itself,
        Some((_, via)) => Scope::Referrers((via != "*").then(|| via.to_owned())),
    };
    let after = document.get_document("after").ok();
    Some(Job {
        target: id(document.get_object_id("target").ok()?),
        scope,
        after: after.and_then(|after| {
            Some((after.get_str("property").ok()?.to_owned(), id(after.get_object_id("entity").ok()?)))
        }),
        urgent: document.get_bool("urgent").ok()?,
        generation: document.get_i32("generation").ok()? as u32,
    })
}

impl WriteBatch {
    /// A job that is queued again keeps its place, so a large one finishes before those that it causes.
    pub fn enqueue(&self, jobs: &[Job]) {
        let upsert = |job: &Job| {
            let after = job.after.as_ref().map_or(RawBson::Null, |(property, entity)| {
                rawdoc! {"property": property.as_str(), "entity": oid(*entity)}.into()
            });
            let update = rawdoc! {
                "$set": {"target": oid(job.target), "after": after, "generation": job.generation as i32},
                "$max": {"urgent": job.urgent},
                "$setOnInsert": {"at": DateTime::now()},
            };
            rawdoc! {"q": {"_id": key(job)}, "u": update, "upsert": true}
        };
        self.update(JOBS, jobs.iter().map(upsert));
    }
}

impl Connection {
    /// The jobs that are next, and the entities that Entu has marked as `queued`.
    async fn waiting(&self, only_urgent: bool, limit: i64) -> Result<(Vec<Job>, Vec<Id>)> {
        let filter = if only_urgent {
            doc! {"urgent": true}
        } else {
            doc! {}
        };
        let jobs = self
            .find(JOBS, filter, FindOptions::builder().sort(doc! {"urgent": -1, "at": 1}).limit(limit).build())
            .await?;
        let mut marked = Vec::new();
        if !only_urgent {
            let options =
                FindOptions::builder().projection(doc! {"_id": true}).sort(doc! {"queued": 1}).limit(limit).build();
            marked = self.entities_where(doc! {"queued": {"$exists": true}}, options).await?;
        }
        Ok((jobs.iter().filter_map(|job| read_job(job)).collect(), marked.iter().map(|entity| entity.id).collect()))
    }
}

impl Database {
    /// Does one batch, and says whether there was anything to do.
    async fn refresh_once(&self, only_urgent: bool) -> Result<bool> {
        let (jobs, marked) = self.connection().waiting(only_urgent, 1).await?;
        if jobs.is_empty() && marked.is_empty() {
            return Ok(false);
        }
        let batch = self.with_write_lock(move |connection| async move {
            let (jobs, marked) = connection.waiting(only_urgent, READ_AHEAD).await?;
            let mut draft = ServerDraft::open(Arc::new(connection.clone()), Caller::Operator).await?;
            let finished: RawArrayBuf = draft.refresh(&jobs, &marked).await?.iter().map(key).collect();
            let write = connection.write(move |writes| {
                writes.delete(JOBS, rawdoc! {"_id": {"$in": finished}});
                writes.store(&draft.to_commit());
            });
            write.await
        });
        batch.await.map(|()| true)
    }

    /// Returns once nobody can see what a committed change has taken from them.
    pub(crate) async fn finish_hiding(&self) -> Result<()> {
        while self.refresh_once(true).await? {}
        Ok(())
    }

    /// Returns once no rebuild is waiting.
    pub async fn drain(&self) -> Result<()> {
        while self.refresh_once(false).await? {}
        Ok(())
    }
}

impl Store {
    /// Works on the queues of all databases, one batch from each at a time, until it is dropped.
    pub async fn work(self) {
        loop {
            // Failures are logged where they arise, and the next sweep tries again.
            let mut busy = self.databases().await.unwrap_or_default();
            let began = tokio::time::Instant::now();
            while !busy.is_empty() && began.elapsed() < SWEEP {
                for database in std::mem::take(&mut busy) {
                    if database.refresh_once(false).await.unwrap_or(false) {
                        busy.push(database);
                    }
                }
            }
            if busy.is_empty() && timeout(SWEEP, self.wake.notified()).await.is_ok() {
                sleep(LULL).await;
            }
        }
    }
}
