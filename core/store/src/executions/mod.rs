//! Previewing and executing a plan, once only, and undoing it.

mod group;
mod record;
mod request;

use std::sync::Arc;

use abiline_engine::internal::{self, Caller, Diff, Footprint, Job, Plan, Purpose, Run, ServerDraft, Touch};
use abiline_engine::{Error, ErrorKind, Id, Result};
use bson::{doc, rawdoc};
use mongodb::options::FindOptions;

use record::StoredExecution;
pub(crate) use record::StoredTouch;
pub use record::{ExecutedOperation, Execution};

use crate::codec::oid;
use crate::collections::{CALLS, DELIVERIES, EXECUTIONS};
use crate::connection::{Connection, is_refused_document};
use crate::database::Database;
use crate::jobs::Rebuilds;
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
        let mut draft = ServerDraft::open(Arc::new(self.clone()), Caller::Person(user)).await?;
        if followers == Followers::AsJobs {
            draft.defer_followers();
        }
        Ok(draft)
    }

    /// The execution, and a draft in which it is undone.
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
        let mut draft = self.draft_of(user, followers).await?;
        let footprint: Footprint = std::mem::take(&mut original.footprint).into_iter().map(Touch::from).collect();
        let diff = internal::undo(&mut draft, &footprint).await?;
        Ok((original, draft, diff))
    }

    async fn undo(self, user: Id, execution: Id, call: Call, followers: Followers) -> Result<(Undone, Vec<Job>)> {
        let (original, draft, diff) = self.reversed(user, execution, followers).await?;
        let undo = Id::generate();
        let call = Call {
            proposal: original.confirms.then_some(ProposalEvent::Undone),
            execution_id: Some(undo.to_string()),
            ..call.end(Ok(original.operations.len()))
        };
        let deliveries = self.deliveries_of(&draft).await?;
        let write = self.write(move |writes| {
            writes.record(DELIVERIES, &deliveries)?;
            writes.update(EXECUTIONS, [rawdoc! {"q": {"_id": original.id}, "u": {"$set": {"undoneBy": oid(undo)}}}]);
            writes.record(CALLS, [&call])?;
            let commit = draft.to_commit();
            writes.store(&commit);
            writes.record(
                EXECUTIONS,
                [&StoredExecution { undoes: Some(original.id), ..StoredExecution::of(undo, &draft, user) }],
            )?;
            Ok((Undone { id: undo, diff }, commit.jobs))
        });
        write.await?
    }
}

impl Database {
    /// Runs the plan as `user` and stores nothing.
    pub async fn preview(&self, user: Id, plan: &Plan) -> Result<Run> {
        let request = &Request { user, plan: plan.clone(), options: ExecuteOptions::default() };
        self.on_snapshot(|connection| async move {
            let remembered = connection.remembered(request.all_keys()).await?;
            let mut draft = connection.draft_of(user, Followers::AtOnce).await?;
            Ok(request.run(&mut draft, &remembered, Purpose::Preview).await?.run)
        })
        .await
    }

    /// Commits the operations before the first failure, in one transaction.
    pub async fn execute(&self, user: Id, plan: Plan, options: ExecuteOptions) -> Result<Executed> {
        let (executed, jobs) = self.execute_in_turn(Request { user, plan, options }).await?;
        // The first request may have been cut off before it had hidden everything.
        let is_repeat = executed.run.applied.iter().any(|applied| applied.is_repeat);
        self.follow_up(&jobs, is_repeat).await?;
        Ok(executed)
    }

    /// Its operations, and what undoing it would change.
    pub async fn preview_undo(&self, user: Id, execution: Id) -> Result<(Vec<ExecutedOperation>, Diff)> {
        self.on_snapshot(|connection| async move {
            let (original, _, diff) = connection.reversed(user, execution, Followers::AtOnce).await?;
            Ok((original.operations, diff))
        })
        .await
    }

    pub async fn undo(&self, user: Id, execution: Id, call: Call) -> Result<Undone> {
        let attempt = |followers| {
            let call = call.clone();
            self.with_write_lock(move |connection| connection.undo(user, execution, call.clone(), followers))
        };
        let (undone, jobs) = retry_with_jobs(attempt).await?;
        self.follow_up(&jobs, false).await?;
        Ok(undone)
    }

    pub(crate) async fn follow_up(&self, jobs: &[Job], may_be_hiding: bool) -> Result<()> {
        if may_be_hiding || jobs.iter().any(|job| job.urgent) {
            let message = "The change is stored, but the database failed before it had reached every entity";
            self.finish(Rebuilds::Urgent).await.map_err(|_| Error::new(ErrorKind::Unavailable, message))?;
        }
        if !jobs.is_empty() {
            self.wake.notify_one();
        }
        Ok(())
    }
}
