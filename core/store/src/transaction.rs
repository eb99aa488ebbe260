//! A MongoDB transaction that shows that its server is alive.

use std::sync::Arc;
use std::time::Duration;

use abiline_engine::{Error, ErrorKind, Result};
use backon::{ConstantBuilder, Retryable};
use bson::doc;
use mongodb::error::UNKNOWN_TRANSACTION_COMMIT_RESULT;
use mongodb::options::{ReadConcern, ReadPreference, WriteConcern};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

use crate::collections::GUARD;
use crate::connection::{Connection, call};
use crate::database::Database;

pub(crate) const HEARTBEAT: Duration = Duration::from_millis(500);
/// A transaction that has been silent this long belongs to a dead server.
pub(crate) const ABANDONED: Duration = Duration::from_secs(3);
const COMMIT_RETRIES: usize = 3;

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
    pub async fn begin(database: mongodb::Database) -> Result<Self> {
        let client = database.client().clone();
        let session = call(async move {
            let mut session = client.start_session().await?;
            let start = session.start_transaction().selection_criteria(ReadPreference::Primary.into());
            start.read_concern(ReadConcern::snapshot()).write_concern(WriteConcern::majority()).await?;
            Ok(session)
        });
        let connection = Connection { session: Some(Arc::new(Mutex::new(session.await?))), ..Connection::to(database) };
        let beating = connection.clone();
        let heartbeat = tokio::spawn(async move {
            sleep(HEARTBEAT).await;
            while beating.find_one(GUARD, doc! {}).await.is_ok() {
                sleep(HEARTBEAT).await;
            }
        });
        Ok(Self { connection, heartbeat })
    }

    pub async fn end(self, commit: bool) -> Result<()> {
        let Some(session) = self.connection.session.clone() else { return Ok(()) };
        drop(self);
        call(async move {
            // Held across the retries, or a last heartbeat could come between them and reset the transaction.
            let mut session = session.lock().await;
            if !commit {
                // It may have been aborted already, which is as good.
                return session.abort_transaction().await.or(Ok(()));
            }
            for _ in 0..COMMIT_RETRIES {
                match session.commit_transaction().await {
                    Err(error) if error.contains_label(UNKNOWN_TRANSACTION_COMMIT_RESULT) => {}
                    outcome => return outcome,
                }
            }
            session.commit_transaction().await
        })
        .await
    }
}

impl Database {
    /// Runs `work` on one snapshot, and discards whatever it does.
    pub(crate) async fn on_snapshot<T, F>(&self, work: impl Fn(Connection) -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let started = Instant::now();
        let attempt = || async {
            let transaction = Transaction::begin(self.handle.clone()).await?;
            work(transaction.connection.clone()).await
        };
        let may_pass = |error: &Error| error.kind() == ErrorKind::Interrupted && started.elapsed() < ABANDONED;
        attempt.retry(ConstantBuilder::new().with_delay(HEARTBEAT / 10).without_max_times()).when(may_pass).await
    }
}
