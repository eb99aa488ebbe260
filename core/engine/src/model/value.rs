use std::borrow::Cow;
use std::fmt;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value as Json};

use super::{Id, ROLE_HOLDER, ROLE_MARK};
use crate::error::{Problem, excerpt};

/// One value of a property. Make one with `Value::from`.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Value {
    /// Absent on a formula's result, and on a value that is not stored yet.
    pub id: Option<Id>,
    /// On a reference, the target's name.
    pub string: Option<String>,
    pub number: Option<f64>,
    pub boolean: Option<bool>,
    pub reference: Option<Id>,
    /// A day. Entu may have stored a time with it, which [`Value::day`] leaves out.
    pub date: Option<Timestamp>,
    pub datetime: Option<Timestamp>,
    pub language: Option<String>,
    /// On a reference, the property that it was stored under.
    pub property_type: Option<String>,
    /// On a reference, the name of the target's type.
    pub entity_type: Option<String>,
    /// On a right, whether it comes from a parent.
    pub inherited: bool,
    /// Fields that Abiline does not know, as extended JSON.
    #[doc(hidden)]
    pub extra: Option<Box<Map<String, Json>>>,
}

impl Value {
    /// What two values have alike if they are the same, whatever their language and their target's name.
    pub fn identity(&self) -> String {
        self.reference.map_or_else(|| self.to_string(), |target| target.to_string())
    }

    pub fn in_language(mut self, language: impl Into<String>) -> Self {
        self.language = Some(language.into());
        self
    }

    pub fn day(&self) -> Option<Date> {
        self.date.map(day_of)
    }

    /// The field that carries the value: `string`, `number`, `boolean`, `reference`, `date` or `datetime`.
    pub fn field(&self) -> Option<&'static str> {
        self.fields().next()
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = &'static str> {
        [
            ("reference", self.reference.is_some()),
            ("string", self.string.is_some()),
            ("number", self.number.is_some()),
            ("boolean", self.boolean.is_some()),
            ("date", self.date.is_some()),
            ("datetime", self.datetime.is_some()),
        ]
        .into_iter()
        .filter_map(|(name, present)| present.then_some(name))
    }

    /// Whether it is there only to carry the roles on a type to its entity, so that nobody would think of it as data.
    #[doc(hidden)]
    pub fn carries_roles(&self) -> bool {
        self.role_mark().is_some() || self.entity_type.as_deref() == Some(ROLE_HOLDER)
    }

    pub(crate) fn is_file(&self) -> bool {
        self.extra.as_ref().is_some_and(|extra| extra.contains_key("filename"))
    }

    pub(crate) fn role_mark(&self) -> Option<&Json> {
        self.extra.as_ref()?.get(ROLE_MARK)
    }

    /// The value without its id and without what a reference caches.
    pub(crate) fn content(&self) -> Self {
        Self {
            id: None,
            string: self.string.clone().filter(|_| self.reference.is_none()),
            property_type: None,
            entity_type: None,
            inherited: false,
            ..self.clone()
        }
    }

    /// Only the named fields of the value's JSON form.
    pub(super) fn only(&self, fields: &[&str]) -> Self {
        let Ok(Json::Object(mut kept)) = serde_json::to_value(self) else { return Self::default() };
        kept.retain(|key, _| fields.contains(&key.as_str()));
        Self { extra: Some(Box::new(kept)), ..Self::default() }
    }

    pub(crate) fn says_the_same(&self, other: &Self) -> bool {
        self.content() == other.content()
    }
}

pub(crate) fn day_of(instant: Timestamp) -> Date {
    if instant == Timestamp::MAX { Date::MAX } else { Offset::UTC.to_datetime(instant).date() }
}

pub(crate) fn instant_text(instant: Timestamp) -> String {
    if instant == Timestamp::MAX { format!("{}T00:00:00.000Z", Date::MAX) } else { format!("{instant:.3}") }
}

/// A number as JavaScript writes it, because Entu's stored formula results and search terms do.
pub fn number_text(number: f64) -> String {
    ryu_js::Buffer::new().format(number).to_owned()
}

/// Refuses a whole number that would come out as another, such as 9007199254740993. Any other text passes.
pub fn refuse_inexact(text: &str) -> Result<(), Problem> {
    let whole = text.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|byte| byte == b'0'));
    let digits = whole.map_or(text, |(whole, _)| whole).trim_start_matches(['-', '+', '0']);
    let is_long = digits.len() > 15 && digits.bytes().all(|byte| byte.is_ascii_digit());
    let Some(number) = digits.parse::<f64>().ok().filter(|_| is_long) else { return Ok(()) };
    // The first is how JavaScript clients write the number, and the second is its exact value.
    if [format!("{number}"), format!("{number:.0}")].iter().any(|kept| kept == digits) {
        return Ok(());
    }
    let message = format!("{} has more digits than a number keeps", excerpt(text));
    Err(Problem::new("inexact_number", message, "round it to 15 digits, or store it as a string"))
}

/// A whole number is written without `.0`.
pub fn json_number(number: f64) -> Json {
    if number.fract() == 0.0 && number.abs() < 9e15 { Json::from(number as i64) } else { Json::from(number) }
}

/// The value as a person reads it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { string: Some(string), .. } => f.pad(string),
            Self { reference: Some(id), .. } => id.fmt(f),
            Self { number: Some(number), .. } => f.write_str(&number_text(*number)),
            Self { boolean: Some(boolean), .. } => boolean.fmt(f),
            Self { date: Some(date), .. } => day_of(*date).fmt(f),
            Self { datetime: Some(instant), .. } => f.write_str(&instant_text(*instant)),
            Self { extra, .. } => f.write_str(extra.as_ref().and_then(|x| x.get("filename")?.as_str()).unwrap_or("")),
        }
    }
}

/// The shape that Entu's API gives a value.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        macro_rules! present {
            ($($key:literal => $value:expr),*) => { $(if let Some(value) = $value { map.serialize_entry($key, &value)?; })* };
        }
        present!(
            "_id" => self.id, "string" => &self.string, "number" => self.number.map(json_number),
            "boolean" => self.boolean, "reference" => self.reference, "date" => self.date.map(instant_text),
            "datetime" => self.datetime.map(instant_text), "language" => &self.language,
            "property_type" => &self.property_type, "entity_type" => &self.entity_type,
            "inherited" => self.inherited.then_some(true)
        );
        for (key, value) in self.extra.iter().flat_map(|extra| extra.iter()) {
            map.serialize_entry(key, value.get("$oid").or_else(|| value.get("$date")).unwrap_or(value))?;
        }
        map.end()
    }
}

impl JsonSchema for Value {
    fn schema_name() -> Cow<'static, str> {
        "Value".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let description = "_id, language, and one of string, number, boolean, reference, date and datetime. \
                           A reference has its target's name in string.";
        json_schema!({"type": "object", "description": description})
    }
}

macro_rules! value_from {
    ($($source:ty => $field:ident: $convert:expr;)*) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                Self { $field: Some($convert(source)), ..Self::default() }
            }
        }
    )*};
}

value_from! {
    &str => string: String::from;
    String => string: String::from;
    f64 => number: f64::from;
    i32 => number: f64::from;
    bool => boolean: bool::from;
    Id => reference: Id::from;
    Timestamp => datetime: whole_milliseconds;
    Date => date: midnight;
}

/// MongoDB keeps no finer time, and a preview must equal what is stored.
fn whole_milliseconds(instant: Timestamp) -> Timestamp {
    Timestamp::from_millisecond(instant.as_millisecond()).unwrap_or(instant)
}

/// 9999-12-31 starts after the last instant that a `Timestamp` holds, so that instant stands for it. No other value has
/// it, since it is finer than a millisecond.
fn midnight(day: Date) -> Timestamp {
    Offset::UTC.to_timestamp(day.at(0, 0, 0, 0)).unwrap_or(if day.year() < 0 { Timestamp::MIN } else { Timestamp::MAX })
}
