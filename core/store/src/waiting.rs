//! The requests to execute that wait for a database's write lock on this server.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use abiline_engine::internal::{Plan, Run};
use abiline_engine::{Id, Result};
use tokio::sync::oneshot;

use crate::aftermath::Aftermath;
use crate::call::Call;

#[derive(Debug, Clone, Default)]
pub struct ExecuteOptions {
    pub atomic: bool,
    pub idempotency_key: Option<String>,
    /// The log's entry for it, as it began. A repeat that does nothing new gets none.
    pub call: Option<Call>,
}

pub struct Executed {
    /// The execution that applied the last of the operations, unless none was applied.
    pub id: Option<Id>,
    pub run: Run,
}

/// A plan as one person sent it.
pub(crate) struct Request {
    pub user: Id,
    pub plan: Plan,
    pub options: ExecuteOptions,
}

pub(crate) type Outcome = Result<(Executed, Aftermath)>;
pub(crate) type Waiter = (Arc<Request>, oneshot::Sender<Outcome>);

/// In their order of arrival.
#[derive(Default)]
pub(crate) struct Waiting(Mutex<VecDeque<Waiter>>);

impl Waiting {
    pub fn lock(&self) -> MutexGuard<'_, VecDeque<Waiter>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Says whether it was still there.
    pub fn withdraw(&self, request: &Arc<Request>) -> bool {
        let mut waiting = self.lock();
        let place = waiting.iter().position(|(other, _)| Arc::ptr_eq(other, request));
        place.and_then(|place| waiting.remove(place)).is_some()
    }
}
