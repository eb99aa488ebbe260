//! The job that checks, applies or undoes an import.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use abiline_engine::async_trait;
use abiline_store::records::{ImportStatus, StoredImport};
use abiline_store::{Database, JobKind};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::details::{Details, off_thread};
use super::undo::take_back;
use super::work::Work;
use crate::error::{ErrorKind, Result};
use crate::member::Member;
use crate::runner::{Again, Job};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

async fn run(mut work: Work) -> Result<()> {
    let outcome = match work.import.status {
        _ if let Err(refusal) = work.member.refuse_disabled().await => Err(refusal),
        ImportStatus::Checking => work.check().await.map(|()| ImportStatus::Pending),
        ImportStatus::Applying => work.apply().await.map(|()| ImportStatus::Applied),
        _ => take_back(&mut work).await,
    };
    work.details.error = outcome.as_ref().err().map(ToString::to_string).or(work.details.error);
    work.details.is_locked_out = outcome.is_err() && matches!(work.member.is_active().await, Ok(false));
    if work.import.status == ImportStatus::Applying {
        work.details.applied_rows =
            outcome.is_err().then(|| work.done.load(Ordering::Relaxed)).filter(|&rows| rows > 0);
    }
    let status = match outcome {
        // The runner tries again.
        Err(error) if error.kind() == ErrorKind::Unavailable && !abiline_store::is_refused_document(&error) => {
            return Err(error);
        }
        outcome => outcome.unwrap_or(ImportStatus::Failed),
    };
    work.details.save(&work.member.database, &work.import, status).await.map(drop)
}

/// Ends when the work is no longer wanted.
async fn report_progress(database: &Database, import: &StoredImport, done: &AtomicUsize) {
    loop {
        tokio::time::sleep(PROGRESS_INTERVAL).await;
        if let Ok(false) = database.imports().note_progress(import, done.load(Ordering::Relaxed)).await {
            return;
        }
    }
}

pub(crate) struct ImportJob;

#[async_trait]
impl Job for ImportJob {
    fn kind(&self) -> JobKind {
        JobKind::Import
    }

    /// Each holds its whole file in memory, and no database can take both places.
    fn limits(&self) -> (usize, usize) {
        (2, 1)
    }

    async fn run(&self, database: &Database, id: &str) -> Result<Again> {
        let busy = database.imports().busy(Some(id)).await?.pop();
        // One that is done may have been an undo, whose server stopped before it let the writers in.
        let may_hold_writers = busy.as_ref().is_none_or(|import| import.status == ImportStatus::Undoing);
        if let Some(import) = busy {
            take_up(database, import).await?;
        }
        if may_hold_writers {
            database.release_writers(id.parse()?).await?;
        }
        Ok(None)
    }
}

async fn take_up(database: &Database, import: StoredImport) -> Result<()> {
    let (member, done) = (Member::new(database.clone(), import.actor()), Arc::default());
    let work = Work {
        member,
        import: import.clone(),
        details: Details::of(&import)?,
        done: Arc::clone(&done),
        outdated: Default::default(),
    };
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
                details.save(database, &import, ImportStatus::Failed).await.map(drop)
            }
            outcome => outcome,
        },
        () = report_progress(database, &import, &done) => Ok(()),
    }
}
