//! Transactions, and the turns that writers of one database take.
//!
//! A writer first increments the database's guard document, so a second one conflicts at once and no rule has
//! to reason about write skew. A queue in each server keeps its own writers from contending for the guard.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use abiline_engine::{Error, ErrorKind, Result};
use bson::{Document, doc};
use futures_util::TryStreamExt;
use mongodb::error::UNKNOWN_TRANSACTION_COMMIT_RESULT;
use mongodb::options::{ReadConcern, ReadPreference, WriteConcern};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use crate::connection::{Connection, call, detached};
use crate::database::{Database, GUARD, check_format};
use crate::store::APP_NAME;

/// How long a writer waits in its server's queue, and then for the guard.
const PATIENCE: Duration = Duration::from_secs(30);
const HEARTBEAT: Duration = Duration::from_millis(500);
/// A transaction that has been silent this long belongs to a dead server.
const ABANDONED: Duration = Duration::from_secs(3);

/// Aborted when dropped.
pub(crate) struct Transaction {
    pub connection: Connection,
    heartbeat: JoinHandle<()>,
}

impl Drop for Transaction {
    fn drop(&mut self) {
        self.heartbeat.abort();
    }
}

impl Transaction {
    async fn begin(database: mongodb::Database) -> Result<Self> {
        let client = database.client().clone();
        let session = call(async move {
            let mut session = client.start_session().await?;
            let start = session.start_transaction().selection_criteria(ReadPreference::Primary.into());
            start.read_concern(ReadConcern::snapshot()).write_concern(WriteConcern::majority()).await?;
            Ok(session)
        });
        let connection = Connection { database, session: Some(Arc::new(Mutex::new(session.await?))) };
        let beating = connection.clone();
        let heartbeat = tokio::spawn(async move {
            sleep(HEARTBEAT).await;
            while beating.find_one(GUARD, doc! {}).await.is_ok() {
                sleep(HEARTBEAT).await;
            }
        });
        Ok(Self { connection, heartbeat })
    }

    async fn end(self, commit: bool) -> Result<()> {
        let Some(session) = self.connection.session.clone() else { return Ok(()) };
        drop(self);
        call(async move {
            let mut session = session.lock().await;
            if !commit {
                // It may have been aborted already, which is as good.
                return session.abort_transaction().await.or(Ok(()));
            }
            let mut tries = 0;
            loop {
                match session.commit_transaction().await {
                    Err(error) if error.contains_label(UNKNOWN_TRANSACTION_COMMIT_RESULT) && tries < 3 => tries += 1,
                    outcome => return outcome,
                }
            }
        })
        .await
    }
}

impl Database {
    /// Runs `work` on one snapshot, and discards whatever it does.
    pub(crate) async fn rehearse<T, F>(&self, work: impl Fn(Connection) -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let started = Instant::now();
        loop {
            let transaction = Transaction::begin(self.handle.clone()).await?;
            match work(transaction.connection.clone()).await {
                Err(error) if error.kind() == ErrorKind::Interrupted && started.elapsed() < ABANDONED => {
                    sleep(HEARTBEAT / 10).await
                }
                outcome => return outcome,
            }
        }
    }

    /// Runs `work` as the database's only writer, and commits unless it fails. It is run again if MongoDB
    /// interrupts the transaction, so it must have no other effect.
    pub(crate) async fn take_turn<T, F>(&self, work: impl Fn(Connection) -> F + Send + Sync + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send,
    {
        let busy = |_| Error::new(ErrorKind::Unavailable, "The database is busy; try again");
        let place = timeout(PATIENCE, Arc::clone(&self.queue).lock_owned()).await.map_err(busy)?;
        let this = self.clone();
        detached(async move {
            let _place = place;
            let (started, mut swept, mut watched) = (Instant::now(), Instant::now(), HashMap::new());
            loop {
                match this.attempt(&work).await {
                    Err(error) if error.kind() == ErrorKind::Interrupted && started.elapsed() < PATIENCE => {}
                    outcome => return outcome,
                }
                if swept.elapsed() > HEARTBEAT / 2 {
                    swept = Instant::now();
                    // Without the privilege for this, MongoDB's own limit of 60 s frees the guard.
                    let _ = this.end_abandoned_transactions(&mut watched).await;
                }
                sleep((started.elapsed() / 20).clamp(Duration::from_millis(1), Duration::from_millis(20))).await;
            }
        })
        .await?
    }

    async fn attempt<T, F: Future<Output = Result<T>>>(&self, work: &impl Fn(Connection) -> F) -> Result<T> {
        let transaction = Transaction::begin(self.handle.clone()).await?;
        let connection = transaction.connection.clone();
        let claim = doc! {"findAndModify": GUARD, "query": {"_id": "guard"}, "update": {"$inc": {"turn": 1_i64}}};
        let guard = connection.command(claim).await?;
        let Ok(guard) = guard.get_document("value") else {
            // The database was dropped and made again since this server prepared it.
            transaction.end(false).await?;
            self.prepare().await?;
            return Err(Error::new(ErrorKind::Interrupted, "The database is being prepared; try again"));
        };
        check_format(guard)?;
        let outcome = work(connection).await;
        transaction.end(outcome.is_ok()).await?;
        outcome
    }

    /// A server that was killed in its turn leaves the guard locked, and its transaction makes no progress.
    /// MongoDB reports only total active time, so `watched` keeps when that was first seen at its present value.
    async fn end_abandoned_transactions(&self, watched: &mut HashMap<String, Instant>) -> Result<()> {
        let admin = Connection { database: self.handle.client().database("admin"), session: None };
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
