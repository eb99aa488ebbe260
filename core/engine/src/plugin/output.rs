//! What an operation gives back.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

use super::schema::result_schema;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Id;

/// It is stored with the execution, so that a repeated request gets it too.
const MAX_RESULT_BYTES: usize = 64 << 10;

/// The entity that an operation has affected, and a result for its caller. With no such entity, it is `Returns<T, ()>`.
///
/// A preview has the result too, but the id of a new entity in it is not the one that the execution gives.
pub struct Returns<T, E = Id>(pub E, pub T);

pub trait Output: Send {
    const IS_ENTITY: bool;

    fn schema() -> Option<Json> {
        None
    }

    /// The entity, and the result as JSON text.
    fn into_parts(self) -> Result<(Option<Id>, Option<String>)>;
}

impl Output for Id {
    const IS_ENTITY: bool = true;

    fn into_parts(self) -> Result<(Option<Id>, Option<String>)> {
        Ok((Some(self), None))
    }
}

impl Output for () {
    const IS_ENTITY: bool = false;

    fn into_parts(self) -> Result<(Option<Id>, Option<String>)> {
        Ok((None, None))
    }
}

impl<T: Serialize + JsonSchema + Send, E: Output> Output for Returns<T, E> {
    const IS_ENTITY: bool = E::IS_ENTITY;

    fn schema() -> Option<Json> {
        Some(result_schema::<T>())
    }

    fn into_parts(self) -> Result<(Option<Id>, Option<String>)> {
        let text = Some(plain_json(&self.1)?.to_string()).filter(|text| text.len() <= MAX_RESULT_BYTES);
        let text = text.ok_or_else(|| Error::new(ErrorKind::Fault, "The operation's result has over 64 KiB"))?;
        Ok((self.0.into_parts()?.0, Some(text)))
    }
}

/// With whole numbers as everywhere else in the API, which is without `.0`.
pub(crate) fn plain_json(value: &impl Serialize) -> Result<Json> {
    fn tidy(value: &mut Json) {
        match value {
            Json::Number(number) if number.is_f64() => {
                *value = crate::model::json_number(number.as_f64().unwrap_or_default())
            }
            Json::Array(items) => items.iter_mut().for_each(tidy),
            Json::Object(fields) => fields.values_mut().for_each(tidy),
            _ => {}
        }
    }
    let mut json = serde_json::to_value(value).map_err(|error| Error::new(ErrorKind::Fault, error.to_string()))?;
    tidy(&mut json);
    Ok(json)
}
