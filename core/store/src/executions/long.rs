//! A long change, which is an execution or an undo in many transactions.
//!
//! It is on the guard from its first transaction to its last. Other writers wait meanwhile, and readers get the data as it
//! was before. Each transaction records how far it has come, so any server goes on after a crash. If one is refused, the
//! parts before it are taken back.

use std::sync::Arc;

use abiline_engine::internal::{
    Caller, Footprint, Plan, ServerDraft, Share, Touch, continue_long_change, roll_back, undo, undo_part,
};
use abiline_engine::{Error, ErrorKind, Id, Result};
use bson::oid::ObjectId;
use bson::{Document, doc, rawdoc};
use mongodb::options::FindOptions;
use serde::{Deserialize, Serialize};

use super::record::{StoredExecution, StoredTouch, summaries};
use crate::batch::WriteBatch;
use crate::codec::{id, instant, oid, oids};
use crate::collections::{CALLS, DELIVERIES, EXECUTIONS, PARTS};
use crate::connection::{Connection, unavailable};
use crate::database::Database;
use crate::guard::{LongChange, Refusal, Task};
use crate::jobs::Rebuilds;
use crate::records::{Call, stamp};

/// Other writers are waiting, so it does not try for ever.
const MAX_FAILURES: i32 = 5;

/// It has its entities until it is committed, and then its footprint.
#[derive(Serialize, Deserialize)]
struct Part {
    execution: ObjectId,
    place: i32,
    entities: Vec<ObjectId>,
    footprint: Vec<StoredTouch>,
}

fn update(filter: Document, update: Document) -> Result<[bson::RawDocumentBuf; 1]> {
    Ok([doc! {"q": filter, "u": update, "upsert": true}.try_into().map_err(unavailable)?])
}

fn encoded(value: &impl Serialize) -> Result<bson::Bson> {
    bson::serialize_to_bson(value).map_err(unavailable)
}

impl WriteBatch {
    fn note_change(&self, change: &LongChange) -> Result<()> {
        self.update_guard(doc! {"$set": {"change": encoded(change)?}}.try_into().map_err(unavailable)?);
        Ok(())
    }

    pub(super) fn begin_long_change(&self, mut record: StoredExecution, task: Task, call: Option<Call>) -> Result<()> {
        let StoredExecution { id: execution, user, at, parts, .. } = record;
        record.footprint.clear();
        self.record(EXECUTIONS, [&record])?;
        self.pin();
        self.note_change(&LongChange {
            execution,
            user,
            at,
            task,
            parts,
            done: 0,
            failures: 0,
            needs_rebuilds: false,
            refusal: None,
            call,
        })
    }

    /// Returns how many parts those are.
    pub(super) fn record_parts(&self, execution: ObjectId, parts: &[Vec<Id>]) -> Result<i32> {
        let part = |(place, own)| Part { execution, place, entities: oids(own), footprint: Vec::new() };
        let parts: Vec<Part> = (0..).zip(parts.iter().map(Vec::as_slice)).map(part).collect();
        self.record(PARTS, &parts).map(|()| parts.len() as i32)
    }

    fn end_long_change(&self, change: &LongChange, outcome: Document, call: Option<Call>) -> Result<()> {
        self.update(EXECUTIONS, update(doc! {"_id": change.execution}, doc! {"$set": outcome})?);
        self.update_guard(rawdoc! {"$unset": {"change": true}});
        // An undo cannot be undone, and a refused change has nothing to undo.
        if change.refusal.is_some() || matches!(change.task, Task::Undo(_)) {
            self.delete(PARTS, rawdoc! {"execution": change.execution});
        }
        self.record(CALLS, &call)
    }
}

impl Connection {
    async fn part(&self, execution: ObjectId, place: i32) -> Result<Part> {
        let found = self.find_one(PARTS, doc! {"execution": execution, "place": place}).await?;
        let found = found.ok_or_else(|| Error::conflict("A part of the change is missing from the database"))?;
        bson::deserialize_from_slice(found.as_bytes()).map_err(unavailable)
    }

    pub(super) async fn footprint_of_part(&self, execution: ObjectId, place: i32) -> Result<Footprint> {
        Ok(self.part(execution, place).await?.footprint.into_iter().map(Touch::from).collect())
    }

    /// A draft with the next part, or else with the rest.
    async fn next_share(&self, change: &LongChange) -> Result<ServerDraft> {
        let draft = ServerDraft::open(Arc::new(self.clone()), Caller::Person(id(change.user))).await?;
        draft.refuse_disabled().await?;
        let (mut draft, is_part) = (draft.at(instant(change.at).unwrap_or_default()), change.done < change.parts);
        // The document that MongoDB has refused may be that of a follower.
        if change.failures > 0 {
            draft.defer_followers();
        }
        match &change.task {
            Task::Apply(operation) => {
                let share = match is_part {
                    true => Share::Part(
                        self.part(change.execution, change.done).await?.entities.into_iter().map(id).collect(),
                    ),
                    false => Share::Rest { had_rebuilds: change.needs_rebuilds },
                };
                let plan = Plan::check(&serde_json::from_str(operation).map_err(unavailable)?)?;
                continue_long_change(&plan, &mut draft, share).await?;
            }
            Task::Undo(original) => {
                let found = self.records(doc! {"_id": original}, FindOptions::default()).await?.pop();
                let mut original = found.ok_or_else(|| Error::conflict("The execution is gone"))?;
                let (rest, at) = (original.take_footprint(), original.time());
                draft.undoing(original.operations.iter().map(|own| own.op.clone()));
                match is_part {
                    true => {
                        undo_part(&mut draft, &self.footprint_of_part(original.id, change.done).await?, &rest, at)
                            .await?
                    }
                    false => undo(&mut draft, &rest, at).await?,
                };
            }
        }
        Ok(draft)
    }

    async fn advance(&self, change: LongChange) -> Result<()> {
        let draft = self.next_share(&change).await?;
        let deliveries = self.deliveries_of(&draft).await?;
        let write = self.write(move |writes| {
            writes.store(&draft.to_commit());
            writes.deliver(&deliveries)?;
            let footprint = encoded(&draft.footprint().into_iter().map(StoredTouch::from).collect::<Vec<_>>())?;
            if change.done < change.parts {
                let own = doc! {"execution": change.execution, "place": change.done};
                writes.update(PARTS, update(own, doc! {"$set": {"entities": [], "footprint": footprint}})?);
                return writes.note_change(&LongChange { done: change.done + 1, failures: 0, ..change });
            }
            if let Task::Undo(original) = change.task {
                writes
                    .update(EXECUTIONS, update(doc! {"_id": original}, doc! {"$set": {"undoneBy": change.execution}})?);
            }
            let call = change.call.clone().map(|call| call.end(Ok(1)));
            writes.end_long_change(&change, doc! {"footprint": footprint}, call)
        });
        write.await?
    }

    async fn retreat(&self, change: LongChange, refusal: Refusal) -> Result<()> {
        if change.done == 0 {
            // Without its keys, the same request is tried anew.
            let outcome = doc! {"refusal": encoded(&refusal)?, "keys": []};
            let call = change.call.clone().map(|call| call.end(Err(Error::from(refusal).code().to_owned())));
            let events =
                rawdoc! {"at": stamp(instant(change.at).unwrap_or_default()), "user": id(change.user).to_string()};
            let write = self.write(move |writes| {
                writes.delete(DELIVERIES, events);
                writes.end_long_change(&change, outcome, call)
            });
            return write.await?;
        }
        let mut draft = self.operator_draft().await?;
        // Nothing may fail this, and a follower could.
        draft.defer_followers();
        roll_back(&mut draft, &self.footprint_of_part(change.execution, change.done - 1).await?).await?;
        let write = self.write(move |writes| {
            writes.store(&draft.to_commit());
            writes.note_change(&LongChange { done: change.done - 1, ..change })
        });
        write.await?
    }

    async fn take_step(self) -> Result<()> {
        let Some(change) = self.guard().await?.change.clone() else { return Ok(()) };
        match change.refusal.clone() {
            Some(refusal) => self.retreat(change, refusal).await,
            None => self.advance(change).await,
        }
    }

    async fn note_failure(self, failed: Arc<LongChange>, error: Error) -> Result<()> {
        let is_same =
            |own: &LongChange| (own.execution, own.done) == (failed.execution, failed.done) && own.refusal.is_none();
        let Some(mut change) = self.guard().await?.change.clone().filter(is_same) else { return Ok(()) };
        if error.kind() == ErrorKind::Behind && !self.waiting(Rebuilds::Own, 1).await?.0.is_empty() {
            change.needs_rebuilds = true;
        } else {
            change.failures += 1;
            change.refusal = (!error.is_storage() || change.failures == MAX_FAILURES).then(|| Refusal::from(&error));
        }
        self.write(move |writes| writes.note_change(&change)).await?
    }
}

impl Database {
    /// Does one transaction of the long change that is under way.
    pub(crate) async fn continue_long_change(&self) -> Result<()> {
        let tried = Arc::new(std::sync::Mutex::new(None));
        let seen = Arc::clone(&tried);
        let step = self.with_write_lock(move |connection| {
            if let Ok(mut seen) = seen.lock() {
                *seen = connection.guard.as_ref().and_then(|guard| guard.change.clone());
            }
            connection.take_step()
        });
        let Err(error) = step.await else { return Ok(()) };
        let failed = tried.lock().ok().and_then(|mut own| own.take()).filter(|own| own.refusal.is_none());
        let Some(failed) = failed.map(Arc::new) else { return Err(error) };
        self.with_write_lock(move |connection| connection.note_failure(Arc::clone(&failed), error.clone())).await
    }

    /// Why this execution was taken back, if it was.
    pub(super) async fn refusal_of(&self, execution: Id) -> Result<Option<Error>> {
        let record = self.connection().records(doc! {"_id": oid(execution)}, summaries()).await?.pop();
        Ok(record.and_then(|record| record.refusal).map(Error::from))
    }
}
