use abiline_engine::{Error, ErrorKind};

use crate::check::Finding;
use crate::error::Failure;

/// Why work on a request ends early.
pub(crate) enum Stop {
    /// With something to tell or to ask the person.
    Say(String),
    /// With a fault that the model may be able to correct.
    Found(Finding),
    /// With no idea what is meant.
    Lost,
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Finding> for Stop {
    fn from(finding: Finding) -> Self {
        Self::Found(finding)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        if error.is_storage() { Self::Failed(error.into()) } else { Self::Say(format!("{error}.")) }
    }
}

pub(crate) type Step<T> = std::result::Result<T, Stop>;

/// The model can correct a statement that SQLite refuses, but not one that is too costly.
pub(crate) fn refused(error: Error) -> Stop {
    let is_fault = error.kind() == ErrorKind::Invalid && error.problems().iter().all(|p| p.code != "sql_limit");
    if is_fault { Finding::Invalid(format!("{error}.")).into() } else { error.into() }
}
