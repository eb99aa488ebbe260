//! One database: its name, and the handle that the other modules add their methods to.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use abiline_engine::internal::Snapshot;
use abiline_engine::{Error, Result};
use bson::doc;
use jiff::Timestamp;
use tokio::sync::{Mutex, Notify};

use crate::collections::{COMMIT_COUNT, GUARD};
use crate::connection::{Connection, call};
use crate::tickets::JobKind;
use crate::waiting::Waiting;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct DatabaseName(String);

impl FromStr for DatabaseName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        if abiline_engine::Name::check(name).is_err() || name.len() > 63 {
            return Err(Error::invalid(
                "A database name is up to 63 of lower-case a-z, digits and _, starting with a letter",
            ));
        }
        if ["admin", "config", "local", "abiline", "auth", "box"].contains(&name) {
            return Err(Error::invalid(format!("The database name {name} is reserved")));
        }
        Ok(Self(name.to_owned()))
    }
}

impl DatabaseName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for DatabaseName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// How a process tells its own job runner of new tickets.
#[derive(Default)]
pub(crate) struct RunnerLink {
    pub wake: Notify,
    pub is_running: AtomicBool,
}

#[derive(Clone)]
pub struct Database {
    pub(crate) handle: mongodb::Database,
    /// This server's writers, in their order of arrival.
    pub(crate) queue: Arc<Mutex<()>>,
    /// Those of them that execute, and can share a transaction.
    pub(crate) waiting: Arc<Waiting>,
    pub(crate) runner: Arc<RunnerLink>,
    /// For one reader: the data as it was before a long change that is under way.
    pub(crate) pinned: Option<Connection>,
    /// For one reader: whether derived values were waiting to be renewed when they came.
    pub(crate) is_behind: bool,
}

impl Database {
    pub fn name(&self) -> &str {
        self.handle.name()
    }

    pub(crate) fn connection(&self) -> Connection {
        Connection::to(self.handle.clone())
    }

    pub(crate) fn reading(&self) -> Connection {
        self.pinned.clone().unwrap_or_else(|| self.connection())
    }

    pub fn is_behind(&self) -> bool {
        self.is_behind
    }

    /// Asks for a job to be run then.
    pub async fn schedule(&self, kind: JobKind, key: &str, due: Timestamp) -> Result<()> {
        let key = key.to_owned();
        self.connection().write(move |writes| writes.schedule(kind, &key, due)).await?;
        self.runner.wake.notify_one();
        Ok(())
    }

    /// For a write outside any transaction that calls for a job. The first ticket stands in if the server dies after it.
    pub(crate) async fn causing<T>(
        &self,
        kind: JobKind,
        key: &str,
        write: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.schedule(kind, key, Timestamp::now() + Duration::from_secs(10)).await?;
        let written = write.await?;
        self.schedule(kind, key, Timestamp::now()).await.map(|()| written)
    }

    /// Whether this process runs jobs. A command does not, and so does itself what it must wait for.
    pub fn has_runner(&self) -> bool {
        self.runner.is_running.load(Ordering::Relaxed)
    }

    /// Whether it is there, and in Entu's format.
    pub async fn exists(&self) -> Result<bool> {
        let handle = self.handle.clone();
        let filter = doc! {"name": {"$in": ["entity", "property"]}};
        Ok(call(async move { handle.list_collection_names().filter(filter).await }).await?.len() == 2)
    }

    /// A number that grows with every commit, on whichever server.
    pub async fn version(&self) -> Result<i64> {
        Ok(self
            .reading()
            .find_one(GUARD, doc! {})
            .await?
            .and_then(|guard| guard.get_i64(COMMIT_COUNT).ok())
            .unwrap_or(0))
    }

    /// The latest data, for reads that need no single point in time. It holds nothing open.
    pub fn latest(&self) -> Arc<dyn Snapshot> {
        Arc::new(self.reading())
    }
}
