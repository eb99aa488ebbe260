//! The call log. An execution's entry is not written here, but committed with its data.

use abiline_engine::internal::Confidence;
use abiline_engine::{Result, Scenario};
use bson::{Document, doc};
use jiff::Timestamp;
use serde::Serialize;

use super::collection::Collection;
use crate::call::{Call, CallKind, Via};
use crate::collections::CALLS;
use crate::connection::unavailable;
use crate::database::Database;
use crate::stamps::stamp;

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
    pub confidence: Option<Confidence>,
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
