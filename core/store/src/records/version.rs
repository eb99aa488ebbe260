//! What keeps an administrator from saving over a change that they have not seen.
//!
//! A version is a digest of what can be changed in a record, and is not stored. So an older record has one too, and it
//! follows every writer, also a rename that rewrites the record's SQL.

use abiline_engine::internal::digest;
use abiline_engine::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Changes whenever its record does.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Version(String);

/// A record that administrators change.
pub trait Editable {
    /// All that a write replaces.
    fn editable(&self) -> impl Serialize;

    fn version(&self) -> Version {
        Version(format!("{:.16}", digest(&self.editable())))
    }

    /// Refuses a write whose sender has seen another version. One that names none goes through.
    fn require(&self, seen: Option<&Version>) -> Result<()> {
        seen.is_none_or(|seen| *seen == self.version()).then_some(()).ok_or_else(stale)
    }

    /// The same for a write that is known whole. One that changes nothing goes through too, so it can be sent again.
    fn replaced_by(&self, new: Self, seen: Option<&Version>) -> Result<Self>
    where
        Self: Sized,
    {
        self.require(seen.filter(|_| new.version() != self.version())).map(|()| new)
    }
}

pub(super) fn stale() -> Error {
    Error::conflict("It has been changed since it was read. Open it again, and repeat your change")
}

/// A record as an administrator is shown it.
#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "Versioned{T}")]
pub struct Versioned<T> {
    #[serde(flatten)]
    pub record: T,
    pub version: Version,
}

impl<T: Editable> From<T> for Versioned<T> {
    fn from(record: T) -> Self {
        Self { version: record.version(), record }
    }
}
