//! Previewing and executing a plan, once only, and undoing it.

mod group;
mod long;
mod record;
mod request;

use std::sync::Arc;

use abiline_engine::internal::{self, Caller, Diff, Failure, Plan, Purpose, Run, ServerDraft};
use abiline_engine::{Error, Id, Result};
use bson::{doc, rawdoc};
use mongodb::options::FindOptions;

use record::StoredExecution;
pub(crate) use record::StoredTouch;
pub use record::{ExecutedOperation, Execution};

use crate::aftermath::Aftermath;
use crate::codec::oid;
use crate::collections::{CALLS, EXECUTIONS};
use crate::connection::{Connection, is_refused_document};
use crate::database::Database;
use crate::guard::Task;
use crate::records::{Call, ProposalEvent};
use crate::waiting::{ExecuteOptions, Executed, Request};

pub struct Undone {
    pub id: Id,
    pub diff: Diff,
}

/// When the entities that depend on a change are rebuilt.
#[derive(Clone, Copy, PartialEq)]
enum Followers {
    /// As many as fit its transaction.
    AtOnce,
    AsJobs,
}

/// A document that MongoDB refuses may be that of a follower, which must not stop somebody else's change.
async fn retry_with_jobs<T, F: Future<Output = Result<T>>>(attempt: impl Fn(Followers) -> F) -> Result<T> {
    match attempt(Followers::AtOnce).await {
        Err(error) if is_refused_document(&error) => {}
        outcome => return outcome,
    }
    attempt(Followers::AsJobs).await
}

impl Connection {
    async fn draft_of(&self, user: Id, followers: Followers) -> Result<ServerDraft> {
        let guard = self.guard().await?;
        guard.admit_writer()?;
        self.refuse_during_undo(guard.undoing).await?;
        let mut draft =
            ServerDraft::open(Arc::new(Self { guard: Some(guard), ..self.clone() }), Caller::Person(user)).await?;
        draft.allow_long_change();
        if followers == Followers::AsJobs {
            draft.defer_followers();
        }
        Ok(draft)
    }

    /// The execution, and a draft in which it is undone. Of a long change, that has only the first part.
    async fn reversed(
        &self,
        user: Id,
        execution: Id,
        followers: Followers,
    ) -> Result<(StoredExecution, ServerDraft, Diff)> {
        let found = self.records(doc! {"_id": oid(execution), "user": oid(user)}, FindOptions::default()).await?.pop();
        let mut original = found.ok_or_else(|| Error::not_found(format!("Execution {execution} not found")))?;
        if original.undone_by.is_some() {
            return Err(Error::conflict("This execution has been undone already"));
        }
        if original.undoes.is_some() {
            return Err(Error::conflict("An undo cannot be undone; ask for the change again"));
        }
        if original.refusal.is_some() {
            return Err(Error::conflict("This execution was taken back, and has changed nothing"));
        }
        let (mut draft, footprint) = (self.draft_of(user, followers).await?, original.take_footprint());
        draft.refuse_disabled().await?;
        draft.undoing(original.operations.iter().map(|own| own.op.clone()));
        let diff = match original.parts {
            0 => internal::undo(&mut draft, &footprint, original.time()).await?,
            _ => {
                let first = self.footprint_of_part(original.id, 0).await?;
                Diff { bulk: None, ..internal::undo_part(&mut draft, &first, &footprint, original.time()).await? }
            }
        };
        Ok((original, draft, diff))
    }

    async fn undo(self, user: Id, execution: Id, call: Call, followers: Followers) -> Result<(Undone, Aftermath)> {
        let (original, draft, diff) = self.reversed(user, execution, followers).await?;
        let undo = Id::generate();
        let call = Call {
            proposal: original.confirms.then_some(ProposalEvent::Undone),
            execution_id: Some(undo.to_string()),
            ..call.end(Ok(original.operations.len()))
        };
        let record = StoredExecution {
            undoes: Some(original.id),
            parts: original.parts,
            ..StoredExecution::of(undo, &draft, user)
        };
        if original.parts > 0 {
            self.write(move |writes| writes.begin_long_change(record, Task::Undo(original.id), Some(call))).await??;
            return Ok((Undone { id: undo, diff }, Aftermath { is_pinned: true, ..Aftermath::default() }));
        }
        let deliveries = self.deliveries_of(&draft).await?;
        let write = self.write(move |writes| {
            writes.deliver(&deliveries)?;
            writes.update(EXECUTIONS, [rawdoc! {"q": {"_id": original.id}, "u": {"$set": {"undoneBy": oid(undo)}}}]);
            writes.record(CALLS, [&call])?;
            let commit = draft.to_commit();
            writes.store(&commit);
            writes.record(EXECUTIONS, [&record])?;
            Ok((Undone { id: undo, diff }, Aftermath::of(&draft, &commit)))
        });
        write.await?
    }
}

impl Database {
    /// Runs the plan as `user` and stores nothing.
    pub async fn preview(&self, user: Id, plan: &Plan) -> Result<Run> {
        let request = &Request { user, plan: plan.clone(), options: ExecuteOptions::default() };
        let run = |connection: Connection| async move {
            let remembered = connection.remembered(request.all_keys()).await?;
            let mut draft = connection.draft_of(user, Followers::AtOnce).await?;
            Ok(request.run(&mut draft, &remembered, Purpose::Preview).await?.run)
        };
        self.patiently(|| self.on_snapshot(run)).await
    }

    /// Commits the operations before the first failure, in one transaction or as a long change.
    pub async fn execute(&self, user: Id, plan: Plan, options: ExecuteOptions) -> Result<Executed> {
        let request = Arc::new(Request { user, plan, options });
        let (executed, aftermath) = self.patiently(|| self.execute_in_turn(Arc::clone(&request))).await?;
        // The first request may have been cut off before it had hidden everything.
        let is_repeat = executed.run.applied.iter().any(|applied| applied.is_repeat) && !aftermath.is_pinned;
        self.follow_up(&if is_repeat { Aftermath::unknown() } else { aftermath.clone() }).await?;
        let Some(execution) = executed.id.filter(|_| aftermath.is_pinned) else { return Ok(executed) };
        Ok(self.refusal_of(execution).await?.map_or(executed, |error| Executed {
            id: None,
            run: Run { applied: Vec::new(), failure: Some(Failure { index: 0, error }) },
        }))
    }

    /// Its operations, and what undoing it would change.
    pub async fn preview_undo(&self, user: Id, execution: Id) -> Result<(Vec<ExecutedOperation>, Diff)> {
        let run = |connection: Connection| async move {
            let (original, _, diff) = connection.reversed(user, execution, Followers::AtOnce).await?;
            Ok((original.operations, diff))
        };
        self.patiently(|| self.on_snapshot(run)).await
    }

    pub async fn undo(&self, user: Id, execution: Id, call: Call) -> Result<Undone> {
        let attempt = |followers| {
            let call = call.clone();
            self.with_write_lock(move |connection| connection.undo(user, execution, call.clone(), followers))
        };
        let (undone, aftermath) = self.patiently(|| retry_with_jobs(attempt)).await?;
        self.follow_up(&aftermath).await?;
        let refusal = if aftermath.is_pinned { self.refusal_of(undone.id).await? } else { None };
        refusal.map_or(Ok(undone), Err)
    }
}
