//! The queue of rebuilds that did not fit their transaction, as it is stored. [`crate::worker`] empties it.

use abiline_engine::internal::{Job, Scope};
use abiline_engine::{Id, Result};
use bson::{DateTime, Document, RawArrayBuf, RawBson, RawDocument, RawDocumentBuf, doc, rawdoc};
use jiff::{SignedDuration, Timestamp};
use mongodb::options::FindOptions;

use crate::batch::WriteBatch;
use crate::codec::{MIRROR_MARK, date, id, instant, oid, oids};
use crate::collections::JOBS;
use crate::connection::Connection;
use crate::database::Database;
use crate::tickets::JobKind;

const LONGEST_PAUSE: SignedDuration = SignedDuration::from_hours(1);
/// Lets a burst of changes to one parent share one rebuild.
const LULL: SignedDuration = SignedDuration::from_millis(200);

#[derive(Clone)]
pub struct QueuedJob {
    pub job: Job,
    /// It was in a batch that failed, so it gets a transaction of its own.
    pub(crate) is_alone: bool,
    /// How often it has failed alone.
    pub failures: u32,
    /// It is set aside until then.
    pub retry_at: Option<Timestamp>,
}

/// Which rebuilds are taken up.
#[derive(Clone, Copy, PartialEq)]
pub enum Rebuilds {
    /// The jobs that hide something.
    Urgent,
    /// Every job.
    Own,
    /// Those, and the entities that are marked as `queued`, which is Entu's queue.
    OwnAndEntus,
}

fn key(job: &Job) -> String {
    match &job.scope {
        Scope::Itself => job.target.to_string(),
        Scope::Referrers(via) => format!("{}<{}", job.target, via.as_deref().unwrap_or("*")),
    }
}

fn read_job(document: &RawDocument) -> Option<QueuedJob> {
    let scope = match document.get_str("_id").ok()?.split_once('<') {
        None => Scope::Itself,
        Some((_, via)) => Scope::Referrers((via != "*").then(|| via.to_owned())),
    };
    let after = document.get_document("after").ok();
    let job = Job {
        target: id(document.get_object_id("target").ok()?),
        scope,
        after: after.and_then(|after| {
            Some((after.get_str("property").ok()?.to_owned(), id(after.get_object_id("entity").ok()?)))
        }),
        urgent: document.get_bool("urgent").ok()?,
        generation: document.get_i32("generation").ok()? as u32,
    };
    Some(QueuedJob {
        job,
        is_alone: document.get_bool("alone").unwrap_or(false),
        failures: document.get_i32("failures").unwrap_or(0) as u32,
        retry_at: document.get_datetime("retryAt").ok().and_then(instant),
    })
}

/// A job that is queued again keeps its place, so a large one finishes before those that it causes. One that was set
/// aside is tried again.
fn upsert(job: &Job, is_alone: bool) -> RawDocumentBuf {
    let after = job.after.as_ref().map_or(RawBson::Null, |(property, entity)| {
        rawdoc! {"property": property.as_str(), "entity": oid(*entity)}.into()
    });
    let update = rawdoc! {
        "$set": {"target": oid(job.target), "after": after, "generation": job.generation as i32},
        "$max": {"urgent": job.urgent, "alone": is_alone},
        "$unset": {"retryAt": true},
        "$setOnInsert": {"at": DateTime::now()},
    };
    rawdoc! {"q": {"_id": key(job)}, "u": update, "upsert": true}
}

impl WriteBatch {
    pub fn enqueue(&self, jobs: &[Job]) {
        self.add_jobs(jobs, false);
    }

    pub fn enqueue_alone(&self, jobs: &[Job]) {
        self.add_jobs(jobs, true);
    }

    fn add_jobs(&self, jobs: &[Job], is_alone: bool) {
        self.update(JOBS, jobs.iter().map(|job| upsert(job, is_alone)));
        if !jobs.is_empty() && self.connection.guard.as_ref().is_none_or(|guard| !guard.behind) {
            self.note_behind();
        }
    }

    pub fn note_behind(&self) {
        self.update_guard(rawdoc! {"$set": {"behind": true}});
        self.schedule(JobKind::Rebuild, "", Timestamp::now() + LULL);
    }

    /// From this commit on, readers get the data as it was before it.
    pub fn pin(&self) {
        let is_pinned = self.connection.guard.as_ref().is_some_and(|guard| guard.pinned_at.is_some());
        if let Some(lock) = self.connection.lock.as_ref().filter(|_| !is_pinned) {
            self.update_guard(rawdoc! {"$set": {"pinnedAt": lock.taken_at}});
            self.schedule(JobKind::Rebuild, "", Timestamp::now());
        }
    }

    pub fn dequeue(&self, jobs: &[Job]) {
        self.delete(JOBS, rawdoc! {"_id": {"$in": jobs.iter().map(key).collect::<RawArrayBuf>()}});
    }

    pub fn unmark(&self, entities: &[Id]) {
        let marked = rawdoc! {"_id": {"$in": RawArrayBuf::from_iter(oids(entities))}};
        let statement = rawdoc! {"q": marked, "u": {"$unset": {"queued": true}}, "multi": true};
        self.update("entity", (!entities.is_empty()).then_some(statement));
    }

    /// The pause doubles with each failure. Nothing waits for the job meanwhile, so it is no longer urgent.
    pub fn set_aside(&self, failed: &QueuedJob) {
        let failures = failed.failures + 1;
        let retry_at = date(Timestamp::now() + SignedDuration::from_secs(1 << failures.min(20)).min(LONGEST_PAUSE));
        let fields = rawdoc! {"failures": failures as i32, "retryAt": retry_at, "urgent": false};
        self.update(JOBS, [rawdoc! {"q": {"_id": key(&failed.job)}, "u": {"$set": fields}}]);
    }
}

impl Connection {
    async fn queued(&self, filter: Document, limit: i64) -> Result<Vec<QueuedJob>> {
        let options = FindOptions::builder().sort(doc! {"urgent": -1, "at": 1}).limit(limit).build();
        Ok(self.find(JOBS, filter, options).await?.iter().filter_map(|job| read_job(job)).collect())
    }

    pub(crate) async fn job_of(&self, entity: Id) -> Result<Option<QueuedJob>> {
        Ok(self.queued(doc! {"_id": key(&Job::of_entity(entity))}, 1).await?.pop())
    }

    /// The jobs that are next, and the entities that are marked as `queued`. A mirror keeps its mark, for Entu.
    pub(crate) async fn waiting(&self, rebuilds: Rebuilds, limit: i64) -> Result<(Vec<QueuedJob>, Vec<Id>)> {
        let due = match rebuilds {
            Rebuilds::Urgent => doc! {"urgent": true},
            _ => doc! {"retryAt": {"$not": {"$gt": DateTime::now()}}},
        };
        let jobs = self.queued(due, limit).await?;
        if rebuilds != Rebuilds::OwnAndEntus {
            return Ok((jobs, Vec::new()));
        }
        let options =
            FindOptions::builder().projection(doc! {"_id": true}).sort(doc! {"queued": 1}).limit(limit).build();
        let marked =
            self.entities_where(doc! {"queued": {"$exists": true}, MIRROR_MARK: {"$exists": false}}, options).await?;
        Ok((jobs, marked.iter().map(|entity| entity.id).collect()))
    }
}

impl Database {
    /// How many rebuilds are waiting, whose entities are expected to differ from their rows.
    pub async fn count_jobs(&self) -> Result<u64> {
        Ok(self.connection().count(JOBS, Vec::new()).await? as u64)
    }

    /// When the first of the jobs that are set aside is tried again.
    pub async fn next_retry(&self) -> Result<Option<Timestamp>> {
        let options = FindOptions::builder().sort(doc! {"retryAt": 1}).limit(1).build();
        let first = self.connection().find(JOBS, doc! {"retryAt": {"$exists": true}}, options).await?;
        Ok(first.first().and_then(|job| read_job(job)?.retry_at))
    }

    /// The oldest of the jobs that have failed alone.
    pub async fn failed_jobs(&self, limit: u32) -> Result<Vec<QueuedJob>> {
        self.connection().queued(doc! {"failures": {"$gt": 0}}, limit.into()).await
    }
}
