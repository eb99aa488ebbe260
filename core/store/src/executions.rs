//! Previewing and executing a plan, once only, and undoing it.
//!
//! One record, committed with the data, serves as the list of a person's executions, as the memory of
//! idempotency keys, and as what an undo reverses.

use std::sync::Arc;

use abiline_engine::internal::{
    self, Applied, Caller, Diff, Footprint, Job, Plan, Purpose, Receipt, Run, ServerDraft, Touch, digest,
};
use abiline_engine::{Error, ErrorKind, Id, Result};
use bson::oid::ObjectId;
use bson::{DateTime, Document, doc, rawdoc};
use jiff::{SignedDuration, Timestamp};
use mongodb::options::FindOptions;
use serde::{Deserialize, Serialize};

use crate::batch::WriteBatch;
use crate::codec::{date, id, instant, oid, oids};
use crate::collections::{CALLS, EXECUTIONS};
use crate::connection::{Connection, is_refused_document, unavailable};
use crate::database::Database;
use crate::records::{Call, ProposalEvent};

/// How long a `proposalId` or an `Idempotency-Key` is honoured.
const KEY_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredExecution {
    #[serde(rename = "_id")]
    id: ObjectId,
    user: ObjectId,
    at: DateTime,
    /// The keys of all its operations, for the index.
    keys: Vec<String>,
    /// A digest of every operation in the request, applied or not.
    request: String,
    operations: Vec<ExecutedOperation>,
    #[serde(default)]
    footprint: Vec<StoredTouch>,
    /// Whether it is the one that a proposal's confirmation began with.
    #[serde(default)]
    confirms: bool,
    undoes: Option<ObjectId>,
    undone_by: Option<ObjectId>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExecutedOperation {
    pub op: String,
    pub temp_id: String,
    pub receipt: Receipt,
    keys: Vec<String>,
    digest: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredTouch {
    entity: ObjectId,
    property: String,
    before: Vec<ObjectId>,
    after: Vec<ObjectId>,
    cascade: bool,
}

impl From<Touch> for StoredTouch {
    fn from(Touch { entity, property, before, after, cascade }: Touch) -> Self {
        Self { entity: oid(entity), property, before: oids(&before), after: oids(&after), cascade }
    }
}

impl From<StoredTouch> for Touch {
    fn from(StoredTouch { entity, property, before, after, cascade }: StoredTouch) -> Self {
        let [before, after] = [before, after].map(|rows| rows.into_iter().map(id).collect());
        Self { entity: id(entity), property, before, after, cascade }
    }
}

pub struct Execution {
    pub id: Id,
    pub at: Timestamp,
    pub operations: Vec<ExecutedOperation>,
    pub undoes: Option<Id>,
    pub undone_by: Option<Id>,
}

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

/// A plan as one person sent it.
struct Request {
    user: Id,
    plan: Plan,
    options: ExecuteOptions,
}

impl Request {
    fn digest(&self) -> String {
        digest(&self.plan.steps.iter().map(|step| step.digest()).collect::<Vec<_>>())
    }

    fn header_key(&self, index: usize) -> Option<String> {
        self.options.idempotency_key.as_ref().map(|key| digest(&(self.user, "header", key, index)))
    }

    fn keys(&self, index: usize) -> Vec<String> {
        let step = &self.plan.steps[index];
        let proposal =
            step.request.proposal_id.as_ref().map(|proposal| digest(&(self.user, "proposal", proposal, &step.temp_id)));
        proposal.into_iter().chain(self.header_key(index)).collect()
    }

    /// For each operation that has been applied before, its execution and its receipt.
    async fn recall(&self, connection: &Connection) -> Result<Vec<Option<(Id, Receipt)>>> {
        let keys: Vec<Vec<String>> = (0..self.plan.steps.len()).map(|index| self.keys(index)).collect();
        if keys.iter().all(Vec::is_empty) {
            return Ok(Vec::new());
        }
        let filter = doc! {"keys": {"$in": keys.concat()}, "at": {"$gt": date(Timestamp::now() - KEY_LIFETIME)}};
        let records = connection.records(filter, summaries()).await?;
        let reused = |key: &str| Error::conflict(format!("This {key} has been used for other operations"));
        let has_header_key = |record: &&StoredExecution| {
            (0..keys.len()).filter_map(|i| self.header_key(i)).any(|key| record.keys.contains(&key))
        };
        if records.iter().filter(has_header_key).any(|record| record.request != self.digest()) {
            return Err(reused("Idempotency-Key"));
        }
        let recall = |(step, keys): (_, &Vec<String>)| {
            let mut earlier =
                records.iter().flat_map(|record| record.operations.iter().map(move |operation| (record, operation)));
            match earlier.find(|(_, operation)| operation.keys.iter().any(|key| keys.contains(key))) {
                Some((_, operation)) if operation.digest != step => Err(reused("proposalId")),
                found => Ok(found.map(|(record, operation)| (id(record.id), operation.receipt.clone()))),
            }
        };
        self.plan.steps.iter().map(|step| step.digest()).zip(&keys).map(recall).collect()
    }

    async fn run(
        &self,
        connection: &Connection,
        purpose: Purpose,
        followers: Followers,
    ) -> Result<(ServerDraft, Executed)> {
        let (executions, done): (Vec<_>, Vec<_>) =
            self.recall(connection).await?.into_iter().map(Option::unzip).unzip();
        let mut draft = connection.draft_of(self.user, followers).await?;
        let run = self.plan.run(&mut draft, &done, purpose).await?;
        let id = executions.into_iter().take(run.applied.len()).flatten().next_back();
        Ok((draft, Executed { id, run }))
    }

    /// Returns the jobs that it leaves.
    async fn execute(self: Arc<Self>, connection: Connection, followers: Followers) -> Result<(Executed, Vec<Job>)> {
        let (mut draft, mut executed) = self.run(&connection, Purpose::Execution, followers).await?;
        if followers == Followers::AtOnce && draft.has_heavy_rebuilds() {
            (draft, executed) = self.run(&connection, Purpose::Execution, Followers::AsJobs).await?;
        }
        if self.options.atomic && executed.run.failure.is_some() {
            executed.id = None;
            executed.run.applied.clear();
        }
        connection.write(move |writes| self.store(&draft, executed, writes)).await?
    }

    fn store(&self, draft: &ServerDraft, mut executed: Executed, writes: &WriteBatch) -> Result<(Executed, Vec<Job>)> {
        let Run { applied, failure } = &executed.run;
        let fresh: Vec<_> = applied.iter().enumerate().filter(|(_, applied)| !applied.is_repeat).collect();
        let execution = (!fresh.is_empty()).then(Id::generate);
        let is_first = execution.is_some() && fresh.len() == applied.len();
        let confirms = is_first && self.plan.steps[0].request.proposal_id.is_some();
        if let Some(call) = self.options.call.clone().filter(|_| execution.is_some() || failure.is_some()) {
            let call = Call {
                count: fresh.len() as u32,
                execution_id: execution.map(|id| id.to_string()),
                proposal: confirms.then_some(ProposalEvent::Confirmed),
                ..call.end(failure.as_ref().map_or(Ok(0), |failure| Err(failure.error.code().to_owned())))
            };
            writes.record(CALLS, &call)?;
        }
        let Some(execution) = execution else { return Ok((executed, Vec::new())) };
        let commit = draft.to_commit();
        writes.store(&commit);

        let operation = |(index, applied): (usize, &Applied)| {
            let step = &self.plan.steps[index];
            ExecutedOperation {
                op: step.plugin.name.to_owned(),
                temp_id: step.temp_id.clone(),
                receipt: applied.receipt.clone(),
                keys: self.keys(index),
                digest: step.digest(),
            }
        };
        let operations: Vec<_> = fresh.into_iter().map(operation).collect();
        let keys = operations.iter().flat_map(|operation| operation.keys.clone()).collect();
        let record = StoredExecution {
            keys,
            request: self.digest(),
            operations,
            confirms,
            ..StoredExecution::of(execution, draft, self.user)
        };
        writes.record(EXECUTIONS, &record)?;
        executed.id = Some(execution);
        Ok((executed, commit.jobs))
    }
}

impl StoredExecution {
    fn of(execution: Id, draft: &ServerDraft, user: Id) -> Self {
        Self {
            id: oid(execution),
            user: oid(user),
            at: date(draft.now()),
            keys: Vec::new(),
            request: String::new(),
            operations: Vec::new(),
            footprint: draft.footprint().into_iter().map(StoredTouch::from).collect(),
            confirms: false,
            undoes: None,
            undone_by: None,
        }
    }
}

fn summaries() -> FindOptions {
    FindOptions::builder().projection(doc! {"footprint": false}).build()
}

impl Connection {
    async fn draft_of(&self, user: Id, followers: Followers) -> Result<ServerDraft> {
        let mut draft = ServerDraft::open(Arc::new(self.clone()), Caller::Person(user)).await?;
        if followers == Followers::AsJobs {
            draft.defer_followers();
        }
        Ok(draft)
    }

    async fn records(&self, filter: Document, options: FindOptions) -> Result<Vec<StoredExecution>> {
        let documents = self.find(EXECUTIONS, filter, options).await?;
        documents
            .iter()
            .map(|document| bson::deserialize_from_slice(document.as_bytes()).map_err(unavailable))
            .collect()
    }

    async fn undo(self, user: Id, execution: Id, call: Call, followers: Followers) -> Result<(Undone, Vec<Job>)> {
        let found = self.records(doc! {"_id": oid(execution), "user": oid(user)}, FindOptions::default()).await?.pop();
        let original = found.ok_or_else(|| Error::not_found(format!("Execution {execution} not found")))?;
        if original.undone_by.is_some() {
            return Err(Error::conflict("This execution has been undone already"));
        }
        if original.undoes.is_some() {
            return Err(Error::conflict("An undo cannot be undone; ask for the change again"));
        }
        let mut draft = self.draft_of(user, followers).await?;
        let footprint: Footprint = original.footprint.into_iter().map(Touch::from).collect();
        let diff = internal::undo(&mut draft, &footprint).await?;
        let undo = Id::generate();
        let call = Call {
            proposal: original.confirms.then_some(ProposalEvent::Undone),
            execution_id: Some(undo.to_string()),
            ..call.end(Ok(original.operations.len()))
        };
        let write = self.write(move |writes| {
            writes.update(EXECUTIONS, [rawdoc! {"q": {"_id": original.id}, "u": {"$set": {"undoneBy": oid(undo)}}}]);
            writes.record(CALLS, &call)?;
            let commit = draft.to_commit();
            writes.store(&commit);
            writes.record(
                EXECUTIONS,
                &StoredExecution { undoes: Some(original.id), ..StoredExecution::of(undo, &draft, user) },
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
            Ok(request.run(&connection, Purpose::Preview, Followers::AtOnce).await?.1.run)
        })
        .await
    }

    /// Commits the operations before the first failure, in one transaction.
    pub async fn execute(&self, user: Id, plan: Plan, options: ExecuteOptions) -> Result<Executed> {
        let request = Arc::new(Request { user, plan, options });
        let (executed, jobs) =
            self.commit(move |connection, followers| Arc::clone(&request).execute(connection, followers)).await?;
        // The first request may have been cut off before it had hidden everything.
        let is_repeat = executed.run.applied.iter().any(|applied| applied.is_repeat);
        self.follow_up(&jobs, is_repeat).await?;
        Ok(executed)
    }

    pub async fn undo(&self, user: Id, execution: Id, call: Call) -> Result<Undone> {
        let (undone, jobs) =
            self.commit(move |connection, followers| connection.undo(user, execution, call.clone(), followers)).await?;
        self.follow_up(&jobs, false).await?;
        Ok(undone)
    }

    /// A document that MongoDB refuses may be that of a follower, which must not stop somebody else's change.
    async fn commit<T: Send + 'static, F: Future<Output = Result<T>> + Send>(
        &self,
        change: impl Fn(Connection, Followers) -> F + Clone + Send + Sync + 'static,
    ) -> Result<T> {
        let attempt = |followers| {
            let change = change.clone();
            self.with_write_lock(move |connection| change(connection, followers))
        };
        match attempt(Followers::AtOnce).await {
            Err(error) if is_refused_document(&error) => attempt(Followers::AsJobs).await,
            outcome => outcome,
        }
    }

    pub(crate) async fn follow_up(&self, jobs: &[Job], may_be_hiding: bool) -> Result<()> {
        if may_be_hiding || jobs.iter().any(|job| job.urgent) {
            let message = "The change is stored, but the database failed before it had reached every entity";
            self.finish_hiding().await.map_err(|_| Error::new(ErrorKind::Unavailable, message))?;
        }
        if !jobs.is_empty() {
            self.wake.notify_one();
        }
        Ok(())
    }

    /// Which of these executions have been undone.
    pub async fn undone_among(&self, executions: &[Id]) -> Result<Vec<Id>> {
        let filter = doc! {"_id": {"$in": oids(executions)}, "undoneBy": {"$ne": null}};
        Ok(self.connection().records(filter, summaries()).await?.iter().map(|record| id(record.id)).collect())
    }

    /// One person's executions, newest first.
    pub async fn executions(&self, user: Id, skip: u32, limit: u32) -> Result<Vec<Execution>> {
        let mut options = summaries();
        (options.sort, options.skip, options.limit) = (Some(doc! {"at": -1}), Some(skip.into()), Some(limit.into()));
        let summary = |record: StoredExecution| Execution {
            id: id(record.id),
            at: instant(record.at).unwrap_or_default(),
            operations: record.operations,
            undoes: record.undoes.map(id),
            undone_by: record.undone_by.map(id),
        };
        Ok(self.connection().records(doc! {"user": oid(user)}, options).await?.into_iter().map(summary).collect())
    }
}
