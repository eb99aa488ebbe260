//! Why a statement is not answered, in a form that can leave its sandbox.

use std::time::Duration;

use abiline_engine::{Error, ErrorKind, Problem};
use serde::{Deserialize, Serialize};

/// The code of the problem with an outside database that cannot be used just now.
pub const SOURCE_UNAVAILABLE: &str = "source_unavailable";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Refusal {
    /// With what the statement does instead of reading.
    NotReadOnly(String),
    /// With what may be harmless, and is not known to be.
    NotKnown(String),
    OverLimit(String),
    Invalid {
        cause: String,
        hint: String,
    },
    /// With what is wrong with an outside database, in Abiline's own words: a driver's would show parts of its URL.
    Unavailable(String),
}

impl Refusal {
    pub fn too_slow(limit: Duration) -> Self {
        Self::OverLimit(format!("The statement ran for over {} s", limit.as_secs()))
    }

    pub fn invalid(cause: impl std::fmt::Display, hint: impl Into<String>) -> Self {
        Self::Invalid { cause: format!("{:.200}", cause.to_string()), hint: hint.into() }
    }

    pub fn not_read_only(what: impl std::fmt::Display) -> Self {
        Self::NotReadOnly(format!("{:.80}", what.to_string()))
    }

    pub fn not_known(what: impl std::fmt::Display) -> Self {
        Self::NotKnown(format!("{:.80}", what.to_string()))
    }

    pub fn unavailable(what: &str) -> Self {
        Self::Unavailable(what.to_owned())
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let problem = match refusal {
            Refusal::NotReadOnly(what) => Problem::new(
                "sql_not_read_only",
                format!("SQL is read-only here, so {what} is not allowed"),
                "send one SELECT",
            ),
            Refusal::NotKnown(what) => Problem::new(
                "sql_not_read_only",
                format!("A source is read-only, and {what} is not known to be harmless"),
                "write it in another way, or have it put in a view",
            ),
            Refusal::OverLimit(message) => Problem::new("sql_limit", message, "narrow it"),
            Refusal::Invalid { cause, hint } => {
                Problem::new("sql_invalid", format!("The statement failed: {cause}"), hint)
            }
            Refusal::Unavailable(what) => {
                let hint = "try again later, or tell an administrator";
                let problem = Problem::new(SOURCE_UNAVAILABLE, format!("The source {what}"), hint);
                return Error::from(problem).recast(ErrorKind::Invalid, ErrorKind::Unavailable);
            }
        };
        problem.into()
    }
}
