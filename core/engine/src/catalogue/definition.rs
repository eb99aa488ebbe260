use std::fmt;
use std::sync::Arc;

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::marks::{GUARDED_BY, marks};
use crate::error::{Error, Result};
use crate::formula::Formula;
use crate::model::{Caller, Entity, Id, Sharing, Value};
use crate::query::Query;
use crate::reading::{parse_boolean, parse_date, parse_datetime, parse_number};

/// What a property holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(extend("x-abiline" = "kind"))]
#[non_exhaustive]
pub enum Kind {
    String,
    Text,
    Number,
    Boolean,
    Reference,
    Date,
    Datetime,
    File,
    Counter,
    Formula,
}

impl Kind {
    pub const WORDS: &[&str] =
        &["string", "text", "number", "boolean", "reference", "date", "datetime", "file", "counter", "formula"];

    pub fn word(self) -> &'static str {
        Self::WORDS[self as usize]
    }

    pub fn from_word(word: &str) -> Option<Self> {
        serde_json::from_value(word.into()).ok()
    }

    /// The [`Value::field`] in which a caller gives this kind. The server fills in the kinds that have none.
    pub fn field(self) -> Option<&'static str> {
        match self {
            Self::Text => Some("string"),
            Self::File | Self::Counter | Self::Formula => None,
            other => Some(other.word()),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word())
    }
}

/// A label in one language.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Translation {
    pub string: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
}

pub(super) fn translations(entity: &Entity, property: &str) -> Vec<Translation> {
    let translation =
        |value: &Value| Some(Translation { string: value.string.clone()?, language: value.language.clone() });
    entity.values(property).iter().filter_map(translation).collect()
}

/// A property of a type.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Definition {
    pub name: String,
    pub kind: Kind,
    #[doc(hidden)]
    pub labels: Vec<Translation>,
    pub mandatory: bool,
    pub multilingual: bool,
    pub list: bool,
    pub readonly: bool,
    pub search: bool,
    /// No two entities of the type have the same value.
    pub unique: bool,
    pub formula: Option<String>,
    pub default: Option<String>,
    pub reference_query: Option<String>,
    /// The allowed values. Empty means any.
    pub set: Vec<String>,
    pub sharing: Sharing,
    /// The only operations that may write it. Empty means any.
    pub guarded_by: Vec<String>,
    pub(super) ordinal: Option<f64>,
    /// Absent when `formula` is not understood.
    pub(crate) parsed: Option<Arc<Formula>>,
    /// Absent for the built-in properties of types and definitions.
    pub(super) source: Option<Arc<Entity>>,
}

impl Definition {
    pub(super) fn built_in(name: &str, kind: Kind) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            labels: Vec::new(),
            mandatory: false,
            multilingual: false,
            list: false,
            readonly: false,
            search: false,
            unique: false,
            formula: None,
            default: None,
            reference_query: None,
            set: Vec::new(),
            sharing: Sharing::Private,
            guarded_by: Vec::new(),
            ordinal: None,
            parsed: None,
            source: None,
        }
    }

    pub(super) fn read(entity: &Arc<Entity>) -> Option<Self> {
        let text = |property| entity.string(property).filter(|text| !text.is_empty()).map(str::to_owned);
        let formula = text("formula");
        Some(Self {
            name: text("name")?,
            kind: entity.string("type").and_then(Kind::from_word).unwrap_or(Kind::String),
            labels: translations(entity, "label"),
            mandatory: entity.flag("mandatory"),
            multilingual: entity.flag("multilingual"),
            list: entity.flag("list"),
            readonly: entity.flag("readonly"),
            search: entity.flag("search"),
            unique: entity.flag("unique"),
            parsed: formula.as_deref().and_then(|source| Formula::parse(source).ok()).map(Arc::new),
            formula,
            default: text("default"),
            reference_query: text("reference_query"),
            set: entity.values("set").iter().map(Value::to_string).collect(),
            sharing: Sharing::of(&entity.private).unwrap_or_default(),
            guarded_by: marks(entity, GUARDED_BY),
            ordinal: entity.values("ordinal").first().and_then(|value| value.number),
            source: Some(Arc::clone(entity)),
        })
    }

    /// As much of it as its values show.
    pub(super) fn outline(&self) -> Self {
        let Self { multilingual, list, .. } = *self;
        let reference_query = self.target_type().map(|name| format!("_type.string={name}"));
        let formula = self.formula.as_ref().map(|_| String::new());
        Self { multilingual, list, formula, reference_query, ..Self::built_in(&self.name, self.kind) }
    }

    /// The entity that holds this definition.
    pub fn id(&self) -> Option<Id> {
        self.source.as_ref().map(|entity| entity.id)
    }

    /// How many decimals its numbers are shown with.
    pub fn decimals(&self) -> Option<f64> {
        self.source.as_ref()?.values("decimals").first()?.number
    }

    /// Whether a caller can give this property a value.
    pub fn is_writable(&self) -> bool {
        !self.readonly && self.formula.is_none() && self.kind.field().is_some()
    }

    /// The name of the type that a reference is limited to, if it is.
    pub fn target_type(&self) -> Option<String> {
        Query::parse(self.reference_query.as_deref()?).ok()?.type_name().map(str::to_owned)
    }

    pub(crate) fn is_readable_by(&self, caller: Caller) -> bool {
        self.source.as_ref().is_none_or(|entity| entity.is_readable_by(caller))
    }

    /// The value that `default` gives an entity made at `now`.
    pub fn default_value(&self, now: Timestamp) -> Result<Option<Value>> {
        let Some(text) = self.default.as_deref() else { return Ok(None) };
        let moved = || offset(text.trim()).and_then(|span| now.to_zoned_datetime(TimeZone::UTC).checked_add(span).ok());
        Ok(Some(match self.kind {
            Kind::String | Kind::Text => text.into(),
            Kind::Number => parse_number(text)?.into(),
            Kind::Boolean => parse_boolean(text)?.into(),
            Kind::Reference => text.trim().parse::<Id>()?.into(),
            Kind::Date => moved().map_or_else(|| parse_date(text), |moved| Ok(moved.date()))?.into(),
            Kind::Datetime => {
                moved().map_or_else(|| parse_datetime(text, &TimeZone::UTC), |moved| Ok(moved.timestamp()))?.into()
            }
            Kind::Counter => {
                let digits = text.rsplit(|c: char| !c.is_ascii_digit()).find(|run| !run.is_empty());
                let number = digits
                    .and_then(|own| own.parse().ok())
                    .ok_or_else(|| Error::invalid("A counter's first value needs a number, as in INV-1001"))?;
                Value { number: Some(number), ..text.into() }
            }
            kind => return Err(Error::invalid(format!("A {kind} takes no default"))),
        }))
    }
}

/// Reads an offset from now, such as `+14d`.
fn offset(text: &str) -> Option<Span> {
    let unit = text.chars().last().filter(|_| text.starts_with(['+', '-']))?;
    let amount: i64 = text.strip_suffix(unit)?.parse().ok()?;
    let span = Span::new();
    match unit.to_ascii_lowercase() {
        'h' => span.try_hours(amount).ok(),
        'd' => span.try_days(amount).ok(),
        'w' => span.try_weeks(amount).ok(),
        'm' => span.try_months(amount).ok(),
        'y' => span.try_years(amount).ok(),
        _ => None,
    }
}
