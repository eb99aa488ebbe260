//! Taking up an import that needs work, under a lease that tells other servers so.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use abiline_engine::Id;
use abiline_store::Database;
use abiline_store::records::{ImportStatus, StoredImport};
use jiff::Timestamp;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, oneshot};

use super::details::{Details, off_thread};
use super::work::Work;
use crate::error::{ErrorKind, Result};
use crate::member::Member;

const LEASE: Duration = Duration::from_secs(6);
const RENEWAL: Duration = Duration::from_secs(1);

/// Each holds its whole file in memory.
static AT_ONCE: Semaphore = Semaphore::const_new(2);

async fn run(mut work: Work) -> Result<()> {
    let outcome = match work.import.status {
        _ if let Err(refusal) = work.member.refuse_disabled().await => Err(refusal),
        ImportStatus::Checking => work.check().await.map(|()| ImportStatus::Pending),
        ImportStatus::Applying => work.apply().await.map(|()| ImportStatus::Applied),
        _ => work.undo().await.map(|()| ImportStatus::Undone),
    };
    work.details.error = outcome.as_ref().err().map(ToString::to_string);
    let status = match outcome {
        // It is taken up again once the lease has run out.
        Err(error) if error.kind() == ErrorKind::Unavailable && !abiline_store::is_refused_document(&error) => {
            return Err(error);
        }
        outcome => outcome.unwrap_or(ImportStatus::Failed),
    };
    work.details.save(&work.member.database, &work.import, status).await.map(drop)
}

/// Ends when the work is no longer wanted.
async fn keep_lease(database: &Database, import: &StoredImport, done: &AtomicUsize) {
    loop {
        tokio::time::sleep(RENEWAL).await;
        if let Ok(false) =
            database.imports().renew(import, Timestamp::now() + LEASE, done.load(Ordering::Relaxed)).await
        {
            return;
        }
    }
}

/// Works on this import, or on any that waits, and says whether there was one.
pub(crate) async fn take_up(database: &Database, id: Option<Id>) -> Result<bool> {
    let _turn = AT_ONCE.acquire().await;
    let Some(import) = database.imports().lease(id, Timestamp::now() + LEASE).await? else { return Ok(false) };
    let (member, done) = (Member::new(database.clone(), import.user), Arc::default());
    let work = Work { member, import: import.clone(), details: Details::of(&import)?, done: Arc::clone(&done) };
    // On a thread of its own, since a large file keeps a core busy for seconds between two waits.
    let (runtime, (_wanted, unwanted)) = (Handle::current(), oneshot::channel::<()>());
    let thread = off_thread(move || {
        runtime.block_on(async {
            tokio::select! {
                outcome = run(work) => outcome,
                _ = unwanted => Ok(()),
            }
        })
    });
    tokio::select! {
        outcome = thread => match outcome {
            // A panic would only happen again.
            Err(error) if error.kind() == ErrorKind::Internal => {
                let details = Details { error: Some(error.to_string()), ..Details::of(&import)? };
                details.save(database, &import, ImportStatus::Failed).await.map(|_| true)
            }
            outcome => outcome.map(|()| true),
        },
        () = keep_lease(database, &import, &done) => Ok(true),
    }
}
