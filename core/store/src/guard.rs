//! What the guard document says besides being the write lock: which work is still to follow from earlier commits.
//!
//! A writer gets it with the lock, and a reader with one lookup.

use std::sync::atomic::AtomicBool;

use abiline_engine::internal::Backlog;
use abiline_engine::{Error, Id, Result};
use bson::oid::ObjectId;
use bson::{DateTime, Timestamp};
use serde::{Deserialize, Serialize};

use crate::call::Call;
use crate::codec::id;

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Guard {
    /// Rebuilds are due, and a ticket asks for them.
    pub behind: bool,
    /// The people from whom urgent rebuilds have still something to hide.
    pub hiding: Vec<ObjectId>,
    /// While this is set, readers get the data as it was at this time of MongoDB's, and writers wait. It goes when `change`
    /// and all the rebuilds are done.
    pub pinned_at: Option<Timestamp>,
    pub change: Option<LongChange>,
    /// An import that is being undone. Other writers wait, since their work could stand in the way of its next batch.
    pub undoing: Option<Id>,
}

/// An execution or an undo that takes many transactions.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LongChange {
    pub execution: ObjectId,
    pub user: ObjectId,
    pub at: DateTime,
    pub task: Task,
    pub parts: i32,
    /// How many of the parts are committed.
    pub done: i32,
    /// How often the database has failed at the next one.
    pub failures: i32,
    /// A part has read values that earlier parts outdated, so the rebuilds are done between parts from then on.
    pub needs_rebuilds: bool,
    /// Why its parts are being taken back.
    pub refusal: Option<Refusal>,
    /// For the log, once the outcome is known.
    pub call: Option<Call>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Task {
    /// The operation, as JSON text.
    Apply(String),
    Undo(ObjectId),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Refusal {
    pub status: i32,
    pub message: String,
}

/// How far a long change has come.
#[derive(Clone, Copy)]
pub struct Progress {
    pub execution: Id,
    pub percent: u8,
}

/// What a transaction that holds the write lock knows of it.
pub(crate) struct Lock {
    /// After every earlier commit, and before its own.
    pub taken_at: Timestamp,
    pub has_tickets: AtomicBool,
}

impl Guard {
    pub fn backlog(&self) -> Backlog {
        Backlog { has_jobs: self.behind, hiding_from: self.hiding.iter().copied().map(id).collect() }
    }

    pub fn is_clear(&self) -> bool {
        !self.behind && self.hiding.is_empty() && self.pinned_at.is_none()
    }

    pub fn progress(&self) -> Option<Progress> {
        let of = |own: &LongChange| Progress {
            execution: id(own.execution),
            percent: (100 * own.done / (own.parts + 1)) as u8,
        };
        self.change.as_ref().map(of)
    }

    pub fn admit_writer(&self) -> Result<()> {
        let done = self.progress().map(|own| format!(", and {}% done", own.percent)).unwrap_or_default();
        self.pinned_at.map_or(Ok(()), |_| Err(Error::behind(format!("A large change is under way{done}"))))
    }
}

impl From<&Error> for Refusal {
    fn from(error: &Error) -> Self {
        Self { status: error.status().into(), message: format!("{:.2000}", error.to_string()) }
    }
}

impl From<Refusal> for Error {
    fn from(Refusal { status, message }: Refusal) -> Self {
        let message = format!("{message}. What had been changed by then is taken back");
        match status {
            400 => Self::invalid(message),
            403 => Self::forbidden(message),
            _ => Self::conflict(message),
        }
    }
}
