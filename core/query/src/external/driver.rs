//! What each kind of database has to provide.

use std::time::Duration;

use abiline_engine::{Result, async_trait};

use crate::result::Table;
use crate::source::Sql;

pub(super) const CONNECT_TIME: Duration = Duration::from_secs(5);

/// Statements on the database's own catalogue. `catalogue::read` and `Lineage::read` say what their columns are.
#[derive(Clone, Copy)]
pub(super) struct Statements {
    pub columns: &'static str,
    pub foreign_keys: &'static str,
    pub lineage: &'static str,
}

#[async_trait]
pub(super) trait Driver: Send + Sync {
    fn statements(&self) -> Statements;

    /// Runs a query so that it cannot write, within the limits. Dropping the future stops it in the database too.
    async fn query(&self, settings: &Sql, sql: &str) -> Result<Table>;

    /// Whether the account could change anything, also by taking a role that it has been given.
    async fn can_write(&self, settings: &Sql) -> Result<bool>;
}

/// Starts `cancel` when it is dropped, unless the statement has ended by then.
pub(super) struct Running<F: Future<Output = ()> + Send + 'static>(Option<F>);

impl<F: Future<Output = ()> + Send + 'static> Running<F> {
    pub fn new(cancel: F) -> Self {
        Self(Some(cancel))
    }

    pub fn ended(mut self) {
        self.0 = None;
    }
}

impl<F: Future<Output = ()> + Send + 'static> Drop for Running<F> {
    fn drop(&mut self) {
        if let (Some(cancel), Ok(runtime)) = (self.0.take(), tokio::runtime::Handle::try_current()) {
            runtime.spawn(tokio::time::timeout(2 * CONNECT_TIME, cancel));
        }
    }
}
