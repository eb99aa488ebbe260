//! The call log. An execution's entry is not written here, but committed with its data.

use abiline_engine::{Id, Result, Scenario};
use bson::{Document, doc};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::collection::Collection;
use super::values::{now, stamp};
use crate::collections::CALLS;
use crate::connection::unavailable;
use crate::database::Database;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CallKind {
    #[default]
    Question,
    Tool,
    Sql,
    Execution,
    Undo,
    Rejection,
}

/// The entry point.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    #[default]
    Rest,
    Chat,
    Query,
    Session,
    Agent,
    App,
}

/// What became of a proposal in a call.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Fate")]
pub enum ProposalEvent {
    Proposed,
    Confirmed,
    Rejected,
    Undone,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Call {
    #[serde(rename = "_id")]
    pub id: String,
    pub at: String,
    /// The id of the person with whose rights it ran.
    pub user: String,
    pub kind: CallKind,
    pub via: Via,
    /// The id of the conversation, or the code of the agent or the app.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The outside database that was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_source: Option<String>,
    /// For a step of a turn, the id of its question's entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<String>,
    /// Absent when everything was on offer and nothing was used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scenario: Option<Scenario>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The tool's, or the operations'.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The question, the statement or the arguments, where they are kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    pub latency_ms: u32,
    pub tokens: u32,
    pub success: bool,
    /// The class of a failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// How many rows, entities or operations came of it.
    pub count: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<ProposalEvent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub execution_id: Option<String>,
}

impl Call {
    pub fn begin(user: Id, kind: CallKind, via: Via, source: Option<String>) -> Self {
        let (id, at) = (Id::generate().to_string(), now());
        Self { id, at, user: user.to_string(), kind, via, source, ..Self::default() }
    }

    /// With the time that it has taken, and its count or the class of its failure.
    pub fn end(self, outcome: Result<usize, String>) -> Self {
        let taken = self.at.parse().map(|began| Timestamp::now().duration_since(began).as_millis());
        let (count, latency_ms) = (*outcome.as_ref().unwrap_or(&0) as u32, taken.unwrap_or(0).max(0) as u32);
        Self { latency_ms, count, success: outcome.is_ok(), reason: outcome.err(), ..self }
    }
}

/// From `start` until just before `end`. A side that is absent is open.
#[derive(Clone, Copy)]
pub struct Interval {
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
}

impl Interval {
    pub(super) fn to_test(self) -> Document {
        // A letter sorts after every stamp.
        doc! {"$gte": self.start.map(stamp).unwrap_or_default(), "$lt": self.end.map_or_else(|| "A".to_owned(), stamp)}
    }
}

/// An entry must fit every field that is set.
#[derive(Serialize)]
pub struct CallFilter {
    #[serde(skip)]
    pub interval: Interval,
    pub kind: Option<CallKind>,
    pub scenario: Option<Scenario>,
    pub via: Option<Via>,
    pub user: Option<String>,
    pub success: Option<bool>,
    pub reason: Option<String>,
    /// A regular expression for the input, the tool, the agent or app, or the source, in any letter case.
    #[serde(skip)]
    pub pattern: Option<String>,
}

impl CallFilter {
    fn to_document(&self) -> Result<Document> {
        let fields = bson::serialize_to_document(self).map_err(unavailable)?;
        let set = fields.into_iter().filter(|(_, value)| value.as_null().is_none());
        let anywhere = self.pattern.as_ref().map(|pattern| {
            let tests = ["input", "name", "source", "dataSource"]
                .map(|field| doc! {field: {"$regex": pattern, "$options": "i"}});
            ("$or".to_owned(), tests.to_vec().into())
        });
        Ok(doc! {"at": self.interval.to_test()}.into_iter().chain(set).chain(anywhere).collect())
    }
}

pub struct CallLog(pub(super) Collection<Call>);

impl Database {
    pub fn call_log(&self) -> CallLog {
        CallLog(self.collection(CALLS))
    }
}

impl CallLog {
    pub async fn add(&self, calls: Vec<Call>) -> Result<()> {
        self.0.add(calls).await
    }

    /// Newest first.
    pub async fn page(&self, filter: &CallFilter, skip: u32, limit: u32) -> Result<Vec<Call>> {
        self.0.page(filter.to_document()?, doc! {"at": -1, "_id": -1}, skip, limit).await
    }

    pub async fn count(&self, filter: &CallFilter) -> Result<u64> {
        self.0.count(filter.to_document()?).await
    }

    pub async fn remove_before(&self, oldest: Timestamp) -> Result<()> {
        self.0.remove(doc! {"at": {"$lt": stamp(oldest)}}).await.map(drop)
    }
}
