//! Why a statement is not answered, in a form that can leave its sandbox.

use abiline_engine::{Error, Problem};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Refusal {
    /// With what the statement does instead of reading.
    NotReadOnly(String),
    OverLimit(String),
    Invalid {
        cause: String,
        hint: String,
    },
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let problem = match refusal {
            Refusal::NotReadOnly(what) => Problem::new(
                "sql_not_read_only",
                format!("SQL is read-only here, so {what} is not allowed"),
                "send one SELECT",
            ),
            Refusal::OverLimit(message) => Problem::new("sql_limit", message, "narrow it"),
            Refusal::Invalid { cause, hint } => {
                Problem::new("sql_invalid", format!("The statement failed: {cause}"), hint)
            }
        };
        problem.into()
    }
}
