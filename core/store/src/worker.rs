//! The worker that empties the queue of rebuilds.
//!
//! A batch holds the write lock and records its progress in the same transaction. So any number of servers can work
//! on one queue, and a crash loses nothing. A batch that fails is split into its entities, and one that fails alone
//! is set aside, so no entity can stop the others.

use std::sync::Arc;

use abiline_engine::internal::{Caller, Job, Scope, ServerDraft, Snapshot};
use abiline_engine::{Id, Result, Right};
use bson::{RawDocumentBuf, rawdoc};

use crate::batch::WriteBatch;
use crate::codec::oid;
use crate::connection::Connection;
use crate::database::Database;
use crate::jobs::{QueuedJob, Rebuilds};

const READ_AHEAD: i64 = 100;

impl Connection {
    pub(crate) async fn operator_draft(&self) -> Result<ServerDraft> {
        ServerDraft::open(Arc::new(self.clone()), Caller::Operator).await
    }

    /// Takes from the guard what no longer holds.
    pub(crate) async fn tidy_guard(&self) -> Result<()> {
        let guard = self.guard().await?;
        // Pinned readers get the data from before the urgent jobs were done.
        let may_let_in = !guard.hiding.is_empty() && guard.pinned_at.is_none();
        let over = match self.waiting(Rebuilds::Own, 1).await?.0.pop() {
            None if guard.change.is_some() => rawdoc! {"behind": true},
            None => rawdoc! {"behind": true, "hiding": true, "pinnedAt": true},
            Some(next) if !next.job.urgent && may_let_in => rawdoc! {"hiding": true},
            Some(_) => return Ok(()),
        };
        self.write(move |writes| writes.update_guard(rawdoc! {"$unset": over})).await
    }

    async fn next_batch(&self, rebuilds: Rebuilds) -> Result<(Vec<Job>, Vec<Id>)> {
        let (jobs, marked) = self.waiting(rebuilds, READ_AHEAD).await?;
        Ok((jobs.into_iter().filter(|queued| !queued.is_alone).map(|queued| queued.job).collect(), marked))
    }

    async fn store_rebuilds(&self, draft: ServerDraft, finished: Vec<Job>, marked: Vec<Id>) -> Result<()> {
        let write = self.write(move |writes| {
            writes.dequeue(&finished);
            writes.store(&draft.to_commit());
            writes.unmark(&marked);
        });
        write.await
    }

    async fn rebuild_batch(self, rebuilds: Rebuilds) -> Result<()> {
        let ((jobs, marked), mut draft) = (self.next_batch(rebuilds).await?, self.operator_draft().await?);
        let finished = draft.refresh(&jobs, &marked).await?;
        if draft.has_heavy_rebuilds() {
            return self.split_batch(rebuilds).await;
        }
        self.store_rebuilds(draft, finished, marked).await
    }

    async fn split_batch(self, rebuilds: Rebuilds) -> Result<()> {
        let ((jobs, marked), mut draft) = (self.next_batch(rebuilds).await?, self.operator_draft().await?);
        let (finished, entities) = draft.split_batch(&jobs, &marked).await?;
        let write = self.write(move |writes| {
            writes.dequeue(&finished);
            writes.enqueue(&draft.to_commit().jobs);
            writes.enqueue_alone(&entities);
            writes.unmark(&marked);
        });
        write.await
    }

    async fn rebuild_alone(self, job: Job) -> Result<()> {
        let mut draft = self.operator_draft().await?;
        draft.defer_followers();
        let finished = draft.refresh(&[job], &[]).await?;
        self.store_rebuilds(draft, finished, Vec::new()).await
    }

    async fn set_aside(self, entity: Id) -> Result<()> {
        // It is read again, because a request may have made it urgent since.
        let Some(failed) = self.job_of(entity).await? else { return Ok(()) };
        let stored = self.entities(&[entity]).await?.pop();
        let is_visible = stored.is_some_and(|stored| !stored.access.is_empty() || stored.sharing.is_some());
        let write = self.write(move |writes| {
            writes.set_aside(&failed);
            if failed.job.urgent && is_visible {
                hide(writes, entity);
            }
        });
        write.await
    }
}

/// For an entity that somebody must no longer see, and that cannot be rebuilt: until it can, nobody sees it, and its
/// children inherit no right from it.
fn hide(writes: &WriteBatch, entity: Id) {
    let rights = [Right::Owner, Right::Editor, Right::Expander, Right::Viewer]
        .map(|right| format!("private.{}", right.property()));
    let fields = rights.into_iter().chain(["access", "domain", "public", "hash"].map(String::from));
    let unset: RawDocumentBuf =
        fields.filter_map(|field| Some((bson::raw::CString::try_from(field).ok()?, true))).collect();
    writes.update("entity", [rawdoc! {"q": {"_id": oid(entity)}, "u": {"$unset": unset}}]);
    writes.enqueue(&[Job {
        scope: Scope::Referrers(Some("_parent".to_owned())),
        urgent: true,
        ..Job::of_entity(entity)
    }]);
}

impl Database {
    /// Runs `work` under the write lock, unless a long change has begun meanwhile, which goes first.
    async fn rebuild<F>(&self, work: impl Fn(Connection) -> F + Send + Sync + 'static) -> Result<()>
    where
        F: Future<Output = Result<()>> + Send,
    {
        let locked = self.with_write_lock(move |connection| {
            let work = work(connection.clone());
            async move {
                if connection.guard().await?.change.as_ref().is_some_and(|change| !change.needs_rebuilds) {
                    return Ok(());
                }
                work.await?;
                connection.tidy_guard().await
            }
        });
        locked.await
    }

    /// Does one transaction's work, and says whether there was any. It fails only if not even a failure can be recorded.
    pub async fn refresh_once(&self, rebuilds: Rebuilds) -> Result<bool> {
        let connection = self.connection();
        let (guard, (mut jobs, marked)) = tokio::try_join!(connection.guard(), connection.waiting(rebuilds, 1))?;
        let goes_on = guard.change.as_ref().is_some_and(|change| !change.needs_rebuilds || jobs.is_empty());
        match jobs.pop() {
            _ if guard.change.is_some() && rebuilds == Rebuilds::Urgent => return Ok(false),
            _ if goes_on => self.continue_long_change().await?,
            None if marked.is_empty() && (guard.is_clear() || rebuilds == Rebuilds::Urgent) => return Ok(false),
            None if marked.is_empty() => self.rebuild(|_| async { Ok(()) }).await?,
            Some(QueuedJob { job, is_alone: true, .. }) => {
                let entity = job.target;
                if self.rebuild(move |connection| connection.rebuild_alone(job.clone())).await.is_err() {
                    self.rebuild(move |connection| connection.set_aside(entity)).await?;
                    tracing::warn!(database = self.name(), %entity, "an entity cannot be rebuilt, and is set aside");
                }
            }
            _ => {
                if self.rebuild(move |connection| connection.rebuild_batch(rebuilds)).await.is_err() {
                    self.rebuild(move |connection| connection.split_batch(rebuilds)).await?;
                }
            }
        }
        Ok(true)
    }

    /// Returns once none of these is waiting, apart from those that are set aside.
    pub async fn finish(&self, rebuilds: Rebuilds) -> Result<()> {
        while self.refresh_once(rebuilds).await? {}
        Ok(())
    }
}
