//! How many statements run at once. No person can take all of a database's slots, and no database all of the server's.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use abiline_engine::Id;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Person(String, Option<Id>),
    Database(String),
    Server,
}

impl Holder {
    fn slots(self) -> Arc<Semaphore> {
        static IN_USE: Mutex<BTreeMap<Holder, Weak<Semaphore>>> = Mutex::new(BTreeMap::new());
        let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        in_use.retain(|_, slots| slots.strong_count() > 0);
        in_use.get(&self).and_then(Weak::upgrade).unwrap_or_else(|| {
            let slots = Arc::new(Semaphore::new(match self {
                Self::Person(..) => 2,
                Self::Database(_) => 3,
                Self::Server => 8,
            }));
            in_use.insert(self, Arc::downgrade(&slots));
            slots
        })
    }
}

/// Waits for a slot, which is held until the result is dropped. The narrowest queue comes first, so that one person's
/// backlog never stands in the others.
pub(crate) async fn take(database: &str, person: Option<Id>) -> Vec<OwnedSemaphorePermit> {
    let mut permits = Vec::new();
    for holder in [Holder::Person(database.to_owned(), person), Holder::Database(database.to_owned()), Holder::Server] {
        permits.extend(holder.slots().acquire_owned().await);
    }
    permits
}
