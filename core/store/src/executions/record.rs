//! An execution as it is stored.
//!
//! One record, committed with the data, serves as the list of a person's executions, as the memory of
//! idempotency keys, and as what an undo reverses.

use abiline_engine::internal::{Footprint, Receipt, ServerDraft, Touch};
use abiline_engine::{Id, Result};
use bson::oid::ObjectId;
use bson::{DateTime, Document, doc};
use jiff::Timestamp;
use mongodb::options::FindOptions;
use serde::{Deserialize, Serialize};

use crate::codec::{date, id, instant, oid, oids};
use crate::collections::EXECUTIONS;
use crate::connection::{Connection, unavailable};
use crate::database::Database;
use crate::guard::Refusal;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct StoredExecution {
    #[serde(rename = "_id")]
    pub(super) id: ObjectId,
    pub(super) user: ObjectId,
    pub(super) at: DateTime,
    /// The keys of all its operations, for the index.
    pub(super) keys: Vec<String>,
    /// A digest of every operation in the request, applied or not.
    pub(super) request: String,
    pub(super) operations: Vec<ExecutedOperation>,
    #[serde(default)]
    pub(super) footprint: Vec<StoredTouch>,
    /// Whether it is the one that a proposal's confirmation began with.
    #[serde(default)]
    pub(super) confirms: bool,
    pub(super) undoes: Option<ObjectId>,
    pub(super) undone_by: Option<ObjectId>,
    /// How many parts a long change has. Each has its own footprint, and `footprint` is that of the rest.
    #[serde(default)]
    pub(super) parts: i32,
    /// Why a long change was taken back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) refusal: Option<Refusal>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExecutedOperation {
    pub op: String,
    pub temp_id: String,
    pub receipt: Receipt,
    pub(super) keys: Vec<String>,
    pub(super) digest: String,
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
    pub failure: Option<String>,
}

impl StoredExecution {
    pub fn of(execution: Id, draft: &ServerDraft, user: Id) -> Self {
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
            parts: 0,
            refusal: None,
        }
    }

    pub fn take_footprint(&mut self) -> Footprint {
        std::mem::take(&mut self.footprint).into_iter().map(Touch::from).collect()
    }

    pub fn time(&self) -> Timestamp {
        instant(self.at).unwrap_or_default()
    }
}

pub(super) fn summaries() -> FindOptions {
    FindOptions::builder().projection(doc! {"footprint": false}).build()
}

impl Connection {
    pub(super) async fn records(&self, filter: Document, options: FindOptions) -> Result<Vec<StoredExecution>> {
        let documents = self.find(EXECUTIONS, filter, options).await?;
        documents
            .iter()
            .map(|document| bson::deserialize_from_slice(document.as_bytes()).map_err(unavailable))
            .collect()
    }
}

impl Database {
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
            at: record.time(),
            operations: record.operations,
            undoes: record.undoes.map(id),
            undone_by: record.undone_by.map(id),
            failure: record.refusal.map(|own| own.message),
        };
        Ok(self.connection().records(doc! {"user": oid(user)}, options).await?.into_iter().map(summary).collect())
    }
}
