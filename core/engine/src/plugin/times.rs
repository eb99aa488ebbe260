//! Days and times of day as parameters, results and settings.

use std::borrow::Cow;
use std::fmt;

use jiff::civil::{Date, Time};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::params::inline_schema;
use super::{MARK, Mark};
use crate::model::Value;
use crate::reading::{DateError, Moment, parse_date};

/// A day, such as `2027-03-15`. In chat, a person may say "tomorrow" or "next Friday".
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Day(pub Date);

/// A time on the clock, such as `14:30`. As a value it is that text, which sorts as times do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TimeOfDay(pub Time);

impl TryFrom<String> for Day {
    type Error = DateError;

    fn try_from(text: String) -> Result<Self, DateError> {
        parse_date(&text).map(Self)
    }
}

impl TryFrom<String> for TimeOfDay {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let moment = Moment::read(&format!("2000-01-01 {}", text.trim()), None).ok();
        let moment = moment.filter(|own| text.contains(':') && own.offset.is_none() && own.clock.second() == 0);
        moment
            .map(|own| Self(own.clock.time()))
            .ok_or_else(|| format!("`{text:.40}` is no time of day; write it as 14:30"))
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.strftime("%H:%M").fmt(f)
    }
}

impl From<Day> for Value {
    fn from(day: Day) -> Self {
        day.0.into()
    }
}

impl From<TimeOfDay> for Value {
    fn from(time: TimeOfDay) -> Self {
        time.to_string().into()
    }
}

macro_rules! as_text {
    ($($name:ident: $schema:tt),*) => {$(
        impl From<$name> for String {
            fn from(own: $name) -> Self {
                own.to_string()
            }
        }

        inline_schema!($name, $schema);
    )*};
}

as_text! {
    Day: {"type": "string", "format": "date", MARK: Mark::Day},
    TimeOfDay: {"type": "string", "description": "Such as 14:30.", MARK: Mark::TimeOfDay}
}
