//! How many statements and downloads run at once. No person can take all of a database's slots, and no database all of the server's.
//! An outside database has slots of its own, so that a slow one holds up nothing else.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use abiline_engine::{Error, ErrorKind, Id, Result};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    /// In a database, or in one of its sources.
    Person(String, Option<String>, Option<Id>),
    Source(String, String),
    Database(String),
    Server,
    Downloader(Id),
    Downloads,
}

impl Holder {
    fn slots(self) -> Arc<Semaphore> {
        static IN_USE: Mutex<BTreeMap<Holder, Weak<Semaphore>>> = Mutex::new(BTreeMap::new());
        let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        in_use.retain(|_, slots| slots.strong_count() > 0);
        in_use.get(&self).and_then(Weak::upgrade).unwrap_or_else(|| {
            let slots = Arc::new(Semaphore::new(match self {
                Self::Person(_, None, _) => 2,
                Self::Person(..) => 4,
                Self::Source(..) => 12,
                Self::Database(_) => 3,
                Self::Server => 8,
                Self::Downloader(_) => 8,
                Self::Downloads => 128,
            }));
            in_use.insert(self, Arc::downgrade(&slots));
            slots
        })
    }
}

/// Waits for a slot, which is held until the result is dropped. The narrowest queue comes first, so that one person's
/// backlog never stands in the others.
pub(crate) async fn take(
    database: &str,
    source: Option<&str>,
    person: Option<Id>,
    patience: Duration,
) -> Result<Vec<OwnedSemaphorePermit>> {
    let mut holders = vec![Holder::Person(database.to_owned(), source.map(str::to_owned), person)];
    match source {
        Some(source) => holders.push(Holder::Source(database.to_owned(), source.to_owned())),
        None => holders.extend([Holder::Database(database.to_owned()), Holder::Server]),
    }
    wait_for(holders, patience, "Too many statements are running").await
}

/// A download holds a thread for as long as its client takes, and writes need threads too.
pub async fn download_slot(person: Id) -> Result<Vec<OwnedSemaphorePermit>> {
    let holders = vec![Holder::Downloader(person), Holder::Downloads];
    wait_for(holders, Duration::from_secs(5), "Too many downloads are under way").await
}

async fn wait_for(holders: Vec<Holder>, patience: Duration, refusal: &str) -> Result<Vec<OwnedSemaphorePermit>> {
    let wait = async {
        let mut permits = Vec::new();
        for holder in holders {
            permits.extend(holder.slots().acquire_owned().await);
        }
        permits
    };
    let busy = |_| Error::new(ErrorKind::Unavailable, format!("{refusal}; try again shortly"));
    timeout(patience, wait).await.map_err(busy)
}
