//! Applying and undoing the batches of an import.
//!
//! A batch is committed with a record of itself. So whichever server goes on after a crash knows where, and two that work
//! at once cannot both apply it.

use std::sync::Arc;

use abiline_engine::internal::{Caller, Footprint, Rehearsal, ServerDraft, Touch, rehearse_batch, undo_batch};
use abiline_engine::{Error, ErrorKind, Id, Result};
use bson::oid::ObjectId;
use bson::{DateTime, Document, doc, rawdoc};
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use mongodb::options::FindOptions;
use serde::{Deserialize, Serialize};

use crate::aftermath::Aftermath;
use crate::codec::{date, id, instant, oids};
use crate::collections::{IMPORT_BATCHES, IMPORTS};
use crate::connection::{Connection, unavailable};
use crate::database::Database;
use crate::executions::StoredTouch;
use crate::records::StoredImport;

#[derive(Serialize, Deserialize)]
struct AppliedBatch {
    import: Id,
    place: i32,
    /// The stamp of its rows.
    at: DateTime,
    made: Vec<ObjectId>,
    /// On the entities that were there before.
    footprint: Vec<StoredTouch>,
}

fn batch_of(import: Id, place: i32) -> Document {
    doc! {"import": import.to_string(), "place": place}
}

impl Connection {
    /// The guard may still name an import whose server has stopped just as it was done.
    pub(crate) async fn refuse_during_undo(&self, undoing: Option<Id>) -> Result<()> {
        let Some(import) = undoing else { return Ok(()) };
        let busy = self.find_one(IMPORTS, doc! {"_id": import.to_string(), "status": "undoing"}).await?;
        busy.map_or(Ok(()), |_| Err(Error::behind("An import is being undone")))
    }

    async fn refuse_overtaken(&self, import: &StoredImport) -> Result<()> {
        let guard = self.guard().await?;
        guard.admit_writer()?;
        self.refuse_during_undo(guard.undoing.filter(|&other| other != import.id)).await?;
        let current = self.find_one(IMPORTS, doc! {"_id": import.id.to_string(), "revision": import.revision}).await?;
        current.map(drop).ok_or_else(|| Error::new(ErrorKind::Unavailable, "Another server has finished this import"))
    }

    /// An administrator can undo another's import, also where it has made entities that are hidden from them.
    async fn draft_for(&self, import: &StoredImport) -> Result<ServerDraft> {
        let draft = ServerDraft::open(Arc::new(self.clone()), Caller::Person(import.actor())).await?;
        draft.refuse_disabled().await?;
        if import.actor() == import.user { Ok(draft) } else { draft.with_all_rights() }
    }

    /// Nothing if the batch is not applied.
    async fn reopen(&self, import: &StoredImport, place: i32) -> Result<Option<(ServerDraft, Footprint, Timestamp)>> {
        let Some(stored) = self.find_one(IMPORT_BATCHES, batch_of(import.id, place)).await? else { return Ok(None) };
        let batch: AppliedBatch = bson::deserialize_from_slice(stored.as_bytes()).map_err(unavailable)?;
        let draft = self.draft_for(import).await?;
        let made: Vec<Id> = batch.made.into_iter().map(id).collect();
        let at = instant(batch.at).unwrap_or_default();
        let mut footprint = draft.footprint_of_making(&made, at).await?;
        footprint.extend(draft.footprint_of_roles_on(&made).await?);
        footprint.extend(batch.footprint.into_iter().map(Touch::from));
        Ok(Some((draft, footprint, at)))
    }
}

impl Database {
    /// The time of each batch that is applied, in order. They are always the first ones.
    pub async fn applied_batches(&self, import: Id) -> Result<Vec<Timestamp>> {
        let options = FindOptions::builder().projection(doc! {"at": true}).sort(doc! {"place": 1}).build();
        let found = self.connection().find(IMPORT_BATCHES, doc! {"import": import.to_string()}, options).await?;
        Ok(found.iter().filter_map(|batch| instant(batch.get_datetime("at").ok()?)).collect())
    }

    /// Commits what `write` does as the import's person, unless this batch is applied already.
    pub async fn apply_batch(
        &self,
        import: &StoredImport,
        place: i32,
        write: impl for<'a> Fn(&'a mut ServerDraft) -> BoxFuture<'a, Result<()>> + Send + Sync + 'static,
    ) -> Result<()> {
        let (import, write) = (Arc::new(import.clone()), Arc::new(write));
        let committed = self.with_write_lock(move |connection| {
            let (import, write) = (Arc::clone(&import), Arc::clone(&write));
            async move {
                connection.refuse_overtaken(&import).await?;
                if connection.find_one(IMPORT_BATCHES, batch_of(import.id, place)).await?.is_some() {
                    return Ok(Aftermath::default());
                }
                let mut draft = connection.draft_for(&import).await?;
                write(&mut draft).await?;
                let deliveries = connection.deliveries_of(&draft).await?;
                let stored = connection.write(move |writes| {
                    writes.deliver(&deliveries)?;
                    let commit = draft.to_commit();
                    writes.store(&commit);
                    let (made, footprint) = draft.short_footprint();
                    let footprint = footprint.into_iter().map(StoredTouch::from).collect();
                    let batch =
                        AppliedBatch { import: import.id, place, at: date(draft.now()), made: oids(&made), footprint };
                    writes.record(IMPORT_BATCHES, [&batch]).map(|()| Aftermath::of(&draft, &commit))
                });
                stored.await?
            }
        });
        self.follow_up(&committed.await?).await
    }

    /// Has other writers wait until [`Self::release_writers`].
    pub async fn hold_writers(&self, import: &StoredImport) -> Result<()> {
        let import = Arc::new(import.clone());
        let held = self.with_write_lock(move |connection| {
            let (import, hold) = (Arc::clone(&import), rawdoc! {"$set": {"undoing": import.id.to_string()}});
            async move {
                connection.refuse_overtaken(&import).await?;
                connection.write(move |writes| writes.update_guard(hold)).await
            }
        });
        held.await
    }

    pub async fn release_writers(&self, import: Id) -> Result<()> {
        if self.connection().guard().await?.undoing != Some(import) {
            return Ok(());
        }
        let released = self.with_write_lock(move |connection| async move {
            if connection.guard().await?.undoing != Some(import) {
                return Ok(());
            }
            connection.write(|writes| writes.update_guard(rawdoc! {"$unset": {"undoing": true}})).await
        });
        released.await
    }

    /// Fails with a conflict if later work stands in the way of undoing any of its batches.
    pub async fn rehearse_undoing(&self, import: &StoredImport) -> Result<()> {
        let times = self.applied_batches(import.id).await?;
        let mut rehearsal = Rehearsal::new(&times);
        for place in (0..times.len() as i32).rev() {
            if let Some((draft, footprint, at)) = self.connection().reopen(import, place).await? {
                rehearse_batch(draft, &footprint, at, &mut rehearsal).await?;
            }
        }
        Ok(())
    }

    pub async fn undo_batch(&self, import: &StoredImport, place: i32) -> Result<()> {
        let import = Arc::new(import.clone());
        let committed = self.with_write_lock(move |connection| {
            let import = Arc::clone(&import);
            async move {
                connection.refuse_overtaken(&import).await?;
                let Some((mut draft, footprint, at)) = connection.reopen(&import, place).await? else {
                    return Ok(Aftermath::default());
                };
                undo_batch(&mut draft, &footprint, at).await?;
                let deliveries = connection.deliveries_of(&draft).await?;
                let stored = connection.write(move |writes| {
                    let commit = draft.to_commit();
                    writes.store(&commit);
                    writes.delete(IMPORT_BATCHES, rawdoc! {"import": import.id.to_string(), "place": place});
                    writes.deliver(&deliveries).map(|()| Aftermath::of(&draft, &commit))
                });
                stored.await?
            }
        });
        self.follow_up(&committed.await?).await
    }
}
