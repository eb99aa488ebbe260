//! Taking an import back: all of it or, if later work stands in the way, nothing.

use std::sync::atomic::Ordering;

use abiline_engine::ErrorKind;
use abiline_store::Database;
use abiline_store::records::{ImportStatus, StoredImport};

use super::report::HIDDEN_OBSTACLE;
use super::work::Work;
use crate::error::{self, Error, Result};

pub(super) async fn rehearse(database: &Database, import: &StoredImport) -> Result<()> {
    database.rehearse_undoing(import).await.map_err(|error| match error.kind() {
        ErrorKind::Conflict if import.user != import.actor() => Error::conflict(HIDDEN_OBSTACLE),
        ErrorKind::Conflict => Error::conflict(format!("{error}; undo the later changes and imports first")),
        _ => error.into(),
    })
}

/// Returns the status that the import then has. It is rehearsed once more, since others could write until now.
pub(super) async fn take_back(work: &mut Work) -> Result<ImportStatus> {
    let (database, import) = (&work.member.database, &work.import);
    database.hold_writers(import).await?;
    database.caught_up().await?;
    let (count, rows) = (database.applied_batches(import.id).await?.len(), work.details.counts.total());
    if let Some((status, _)) = work.details.before_undo.filter(|(_, batches)| *batches == count) {
        match rehearse(database, import).await {
            Err(obstacle) if obstacle.kind() != error::ErrorKind::Unavailable => {
                work.details.error = Some(format!("Nothing is undone. {obstacle}"));
                return Ok(status);
            }
            outcome => outcome?,
        }
    }
    work.details.is_partly_undone = true;
    for place in (0..count).rev() {
        database.undo_batch(import, place as i32).await?;
        work.done.store(rows * (count - place) / count, Ordering::Relaxed);
    }
    work.details.applied_rows = None;
    database.import_habits().forget(import.id).await?;
    Ok(ImportStatus::Undone)
}
