//! The write lock: one database has one writer at a time, on whichever server.
//!
//! A writer first increments the database's guard document, so a second one conflicts at once and no rule has
//! to reason about write skew. A queue in each server keeps its own writers from contending for the guard.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use abiline_engine::internal::{Caller, Job, ServerDraft};
use abiline_engine::{Error, ErrorKind, Result};
use bson::{Document, doc};
use futures_util::TryStreamExt;
use futures_util::future::BoxFuture;
use tokio::sync::OwnedMutexGuard;
use tokio::time::{sleep, timeout};

use crate::collections::{COMMIT_COUNT, GUARD};
use crate::connection::{APP_NAME, Connection, call, detached, unavailable};
use crate::database::Database;
use crate::guard::Lock;
use crate::prepare::check_format;
use crate::transaction::{ABANDONED, HEARTBEAT, Transaction};

/// How long a writer waits in its server's queue, and then for the guard.
const PATIENCE: Duration = Duration::from_secs(30);

impl Database {
    /// Runs `change` on a draft as the only writer, and commits that draft.
    pub(crate) async fn change<T: Send + 'static>(
        &self,
        caller: Caller,
        change: impl for<'a> Fn(&'a mut ServerDraft) -> BoxFuture<'a, Result<T>> + Clone + Send + Sync + 'static,
    ) -> Result<T> {
        let changed = self.with_write_lock(move |connection| {
            let change = change.clone();
            async move {
                let mut draft = ServerDraft::open(Arc::new(connection.clone()), caller).await?;
                draft.refuse_disabled().await?;
                let outcome = change(&mut draft).await?;
                let deliveries = connection.deliveries_of(&draft).await?;
                let stored = connection.write(move |writes| {
                    writes.store(&draft.to_commit());
                    writes.deliver(&deliveries)
                });
                stored.await?.map(|()| outcome)
            }
        });
        changed.await
    }

    pub(crate) async fn ask_for_rebuilds(&self, jobs: Arc<[Job]>) -> Result<()> {
        if jobs.is_empty() {
            return Ok(());
        }
        let queued = self.with_write_lock(move |connection| {
            let jobs = Arc::clone(&jobs);
            async move { connection.write(move |writes| writes.enqueue(&jobs)).await }
        });
        queued.await
    }

    /// Runs `work` as the database's only writer, and commits unless it fails. It is run again if MongoDB
    /// interrupts the transaction, so it must have no other effect.
    pub(crate) async fn with_write_lock<T, F>(
        &self,
        work: impl Fn(Connection) -> F + Send + Sync + 'static,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send,
    {
        let (place, this) = (self.take_place().await?, self.clone());
        detached(async move {
            let _place = place;
            this.transact(work).await
        })
        .await?
    }

    /// Waits until this server's earlier writers are done.
    pub(crate) async fn take_place(&self) -> Result<OwnedMutexGuard<()>> {
        let busy = |_| Error::new(ErrorKind::Unavailable, "The database is busy; try again");
        timeout(PATIENCE, Arc::clone(&self.queue).lock_owned()).await.map_err(busy)
    }

    /// For a task of its own, which holds its place.
    pub(crate) async fn transact<T, F: Future<Output = Result<T>>>(&self, work: impl Fn(Connection) -> F) -> Result<T> {
        let (started, mut swept, mut watched) = (Instant::now(), Instant::now(), HashMap::new());
        loop {
            match self.attempt(&work).await {
                Err(error) if error.kind() == ErrorKind::Interrupted && started.elapsed() < PATIENCE => {}
                outcome => return outcome,
            }
            if swept.elapsed() > HEARTBEAT / 2 {
                swept = Instant::now();
                // Without the privilege for this, MongoDB's own limit of 60 s frees the guard.
                let _ = self.end_abandoned_transactions(&mut watched).await;
            }
            sleep((started.elapsed() / 20).clamp(Duration::from_millis(1), Duration::from_millis(20))).await;
        }
    }

    async fn attempt<T, F: Future<Output = Result<T>>>(&self, work: &impl Fn(Connection) -> F) -> Result<T> {
        let transaction = Transaction::begin(self.handle.clone()).await?;
        let claim = doc! {"findAndModify": GUARD, "query": {"_id": "guard"}, "update": {"$inc": {COMMIT_COUNT: 1_i64}}};
        let reply = transaction.connection.command(claim).await?;
        let Ok(guard) = reply.get_document("value") else {
            // The database was dropped and made again since this server prepared it.
            transaction.end(false).await?;
            self.prepare().await?;
            return Err(Error::new(ErrorKind::Interrupted, "The database is being prepared; try again"));
        };
        check_format(guard)?;
        let guard = Some(Arc::new(bson::deserialize_from_document(guard.clone()).map_err(unavailable)?));
        let taken_at = reply.get_timestamp("operationTime").map_err(unavailable)?;
        let lock = Arc::new(Lock { taken_at, has_tickets: AtomicBool::new(false) });
        let outcome = work(Connection { guard, lock: Some(Arc::clone(&lock)), ..transaction.connection.clone() }).await;
        transaction.end(outcome.is_ok()).await?;
        if lock.has_tickets.load(Ordering::Relaxed) {
            self.runner.wake.notify_one();
        }
        outcome
    }

    /// A server that was killed while it wrote leaves the guard locked, and its transaction makes no progress.
    /// MongoDB reports only total active time, so `watched` keeps when that was first seen at its present value.
    async fn end_abandoned_transactions(&self, watched: &mut HashMap<String, Instant>) -> Result<()> {
        let admin = Connection::to(self.handle.client().database("admin"));
        let is_idle = doc! {"appName": APP_NAME, "active": false, "transaction": {"$exists": true}};
        let progress =
            doc! {"lsid": true, "transaction.parameters.txnNumber": true, "transaction.timeActiveMicros": true};
        let pipeline =
            [doc! {"$currentOp": {"idleSessions": true}}, doc! {"$match": is_idle}, doc! {"$project": progress}];
        let database = admin.database.clone();
        let idle: Vec<Document> = call(async move { database.aggregate(pipeline).await?.try_collect().await }).await?;
        let is_abandoned =
            |seen: &&Document| watched.entry(seen.to_string()).or_insert_with(Instant::now).elapsed() > ABANDONED;
        let sessions: Vec<_> = idle.iter().filter(is_abandoned).filter_map(|seen| seen.get("lsid")).collect();
        if !sessions.is_empty() {
            tracing::warn!(count = sessions.len(), "ending the transactions of a server that stopped");
            admin.command(doc! {"killSessions": sessions}).await?;
        }
        Ok(())
    }
}
