//! One database: its name, and the handle that the other modules add their methods to.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use abiline_engine::internal::Snapshot;
use abiline_engine::{Error, Result};
use bson::doc;
use tokio::sync::{Mutex, Notify};

use crate::collections::{COMMIT_COUNT, GUARD};
use crate::connection::{Connection, call};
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

#[derive(Clone)]
pub struct Database {
    pub(crate) handle: mongodb::Database,
    /// This server's writers, in their order of arrival.
    pub(crate) queue: Arc<Mutex<()>>,
    /// Those of them that execute, and can share a transaction.
    pub(crate) waiting: Arc<Waiting>,
    /// Tells this server's worker that there are jobs.
    pub(crate) wake: Arc<Notify>,
}

impl Database {
    pub fn name(&self) -> &str {
        self.handle.name()
    }

    pub(crate) fn connection(&self) -> Connection {
        Connection { database: self.handle.clone(), session: None }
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
            .connection()
            .find_one(GUARD, doc! {})
            .await?
            .and_then(|guard| guard.get_i64(COMMIT_COUNT).ok())
            .unwrap_or(0))
    }

    /// The latest data, for reads that need no single point in time. It holds nothing open.
    pub fn latest(&self) -> Arc<dyn Snapshot> {
        Arc::new(self.connection())
    }
}
