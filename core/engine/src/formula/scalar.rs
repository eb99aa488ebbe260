use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use jiff::Timestamp;

use crate::model::{Value, day_of, instant_text, number_text};

/// A value as formulas and search see it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Scalar {
    String(String),
    Number(f64),
    Boolean(bool),
    /// Only `DATE` and `DATETIME` give these two. A stored one is read as text.
    Date(Timestamp),
    Datetime(Timestamp),
}

// `Scalar::of` and `Formula::parse` let no NaN in.
impl Eq for Scalar {}

impl Hash for Scalar {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::String(text) => text.hash(state),
            // Adding zero makes -0 into 0, which it equals.
            Self::Number(number) => (number + 0.0).to_bits().hash(state),
            Self::Boolean(boolean) => boolean.hash(state),
            Self::Date(instant) | Self::Datetime(instant) => instant.hash(state),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::String(text) => f.write_str(text),
            Self::Number(number) => f.write_str(&number_text(*number)),
            Self::Boolean(boolean) => boolean.fmt(f),
            Self::Date(instant) => day_of(*instant).fmt(f),
            Self::Datetime(instant) => f.write_str(&instant_text(*instant)),
        }
    }
}

impl Scalar {
    pub(crate) fn of(value: &Value) -> Option<Self> {
        Some(match value {
            Value { boolean: Some(boolean), .. } => Self::Boolean(*boolean),
            Value { number: Some(number), .. } => Self::Number(Some(*number).filter(|number| !number.is_nan())?),
            Value { datetime: Some(instant), .. } => Self::String(instant_text(*instant)),
            Value { date: Some(date), .. } => Self::String(day_of(*date).to_string()),
            Value { string: Some(text), .. } => Self::String(text.clone()),
            _ => Self::String(value.reference.or(value.id)?.to_string()),
        })
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub(super) fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// Numbers compare with numbers and strings with strings.
    pub(super) fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.partial_cmp(b),
            (Self::String(a), Self::String(b)) => Some(a.cmp(b)),
            _ => None,
        }
    }

    pub(super) fn size(&self) -> usize {
        32 + if let Self::String(text) = self { text.len() } else { 0 }
    }
}
