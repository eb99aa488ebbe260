use abiline_engine::Error;

use crate::error::Failure;

/// Why work on a request ends early.
pub(crate) enum Stop {
    /// With something to tell or to ask the person.
    Say(String),
    /// With a statement that nothing in the message calls for. Beside others it is left out without a word.
    Unfounded(String),
    /// With no idea what is meant.
    Lost,
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        if error.is_storage() { Self::Failed(error.into()) } else { Self::Say(format!("{error}.")) }
    }
}

pub(crate) type Step<T> = std::result::Result<T, Stop>;
