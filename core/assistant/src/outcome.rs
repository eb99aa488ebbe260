//! Telling a refusal, which can be corrected, from a failure of the database.

use abiline_engine::Error;

use crate::error::Result;

/// A tool's answer. A refusal is something that the model or the person can correct.
pub(crate) type Outcome<T> = std::result::Result<T, Error>;

/// Tells a refusal from a failure of the database, which ends the turn.
pub(crate) fn outcome<T>(result: abiline_engine::Result<T>) -> Result<Outcome<T>> {
    match result {
        Err(error) if error.is_storage() => Err(error.into()),
        other => Ok(other),
    }
}
