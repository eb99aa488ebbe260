//! Types for an operation's parameters. Each marks its schema with what it names, for the planner and the
//! assistant to act on.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use jiff::tz::TimeZone;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::patterns::{ID, ID_OR_TEMP_ID, LANGUAGE, NAME, NAME_OR_TEMP_ID};
use super::{MARK, Mark, Words};
use crate::draft::Draft;
use crate::error::{Problem, Result, excerpt};
use crate::language::Language;
use crate::model::{Id, Value};
use crate::reading::{DateError, parse_date, parse_datetime};

macro_rules! inline_schema {
    ($name:ident, $schema:tt) => {
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

pub(super) use inline_schema;

macro_rules! text_parameter {
    ($(#[$doc:meta])* $name:ident, $schema:tt) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Deserialize)]
        pub struct $name(String);

        inline_schema!($name, $schema);

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

inline_schema!(Id, {"type": "string", "pattern": ID_OR_TEMP_ID, MARK: Mark::Entity});

/// The id of a stored value.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct ValueId(pub Id);

inline_schema!(ValueId, {"type": "string", "pattern": ID, MARK: Mark::Value});

text_parameter! {
    /// The name of a type. A request may give the tempId of a new type in its place.
    TypeName, {"type": "string", "pattern": NAME_OR_TEMP_ID, "maxLength": 100, MARK: Mark::Type}
}

text_parameter! {
    /// Lower-case letters, digits and `_`, starting with a letter.
    Name, {"type": "string", "pattern": NAME, "maxLength": 100}
}

text_parameter! {
    /// The name of a type that the operation defines.
    NewTypeName, {"type": "string", "pattern": NAME, "maxLength": 100, MARK: Mark::NewType}
}

text_parameter! {
    /// The name of a property that the operation defines.
    NewPropertyName, {"type": "string", "pattern": NAME, "maxLength": 100, MARK: Mark::NewProperty}
}

text_parameter! {
    /// The name of a property that is defined already.
    PropertyName, {"type": "string", "pattern": NAME, "maxLength": 100, MARK: Mark::Property}
}

text_parameter! {
    /// The source of a formula.
    FormulaText, {"type": "string", "minLength": 1, "maxLength": 5000, MARK: Mark::Formula}
}

impl Name {
    /// For a name that did not come through a schema.
    pub fn check(name: &str) -> Result<(), Problem> {
        let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
        if name.starts_with(|first: char| first.is_ascii_lowercase())
            && name.len() <= 100
            && name.bytes().all(is_allowed)
        {
            return Ok(());
        }
        let hint = "use up to 100 of lower-case a-z, digits and _, starting with a letter";
        Err(Problem::new("malformed", format!("`{}` is not a name", excerpt(name)), hint).on("name"))
    }
}

/// A string, or one for each language. `MAX` is the length of each.
#[derive(Debug, Clone, Deserialize)]
pub struct Text<const MAX: usize = 1000>(Translations);

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged)]
enum Translations {
    One(String),
    Each(Vec<Translated>),
}

#[derive(Debug, Clone, Deserialize)]
struct Translated {
    string: String,
    language: Option<String>,
}

impl<const MAX: usize> Text<MAX> {
    pub fn values(&self) -> Vec<Value> {
        match &self.0 {
            Translations::One(string) => vec![string.as_str().into()],
            Translations::Each(each) => {
                each.iter().map(|one| Value { language: one.language.clone(), ..one.string.as_str().into() }).collect()
            }
        }
    }
}

impl<const MAX: usize> JsonSchema for Text<MAX> {
    fn schema_name() -> Cow<'static, str> {
        format!("Text{MAX}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let string = json_schema!({"type": "string", "minLength": 1, "maxLength": MAX});
        json_schema!({MARK: Mark::Text, "anyOf": [string, {
            "type": "array", "minItems": 1, "maxItems": 10,
            "items": {
                "type": "object", "required": ["string"],
                "properties": {"string": string, "language": {"type": "string", "pattern": LANGUAGE}}
            }
        }]})
    }
}

/// A property's name as `type`, and exactly one of `string`, `number`, `boolean`, `reference`, `date` and `datetime`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-abiline" = Mark::PropertyValue, "oneOf" = [
    {"required": ["string"]}, {"required": ["number"]}, {"required": ["boolean"]},
    {"required": ["reference"]}, {"required": ["date"]}, {"required": ["datetime"]}
]))]
pub struct PropertyValue {
    #[serde(rename = "type")]
    property: Name,
    #[schemars(length(min = 1, max = 100_000))]
    string: Option<String>,
    number: Option<f64>,
    boolean: Option<bool>,
    reference: Option<Id>,
    /// YYYY-MM-DD
    #[schemars(length(max = 100))]
    date: Option<String>,
    /// ISO 8601. Without an offset it is UTC.
    #[schemars(length(max = 100))]
    datetime: Option<String>,
    #[schemars(regex(pattern = LANGUAGE))]
    language: Option<String>,
    /// The live value that this one replaces.
    value_id: Option<ValueId>,
}

impl PropertyValue {
    pub fn property(&self) -> &str {
        &self.property
    }

    pub fn replaces(&self) -> Option<Id> {
        self.value_id.map(|ValueId(id)| id)
    }

    /// Fails on a date that is not a real one, which a `Value` cannot hold.
    pub fn value(&self) -> Result<Value> {
        let refuse = |error: DateError| {
            let hint = if self.date.is_some() { "write it as YYYY-MM-DD" } else { "write it as YYYY-MM-DDThh:mm:ssZ" };
            Problem::new("invalid_date", format!("`{}`: {error}", self.property), hint).on(&self.property)
        };
        let value = match (&self.date, &self.datetime) {
            (Some(date), _) => parse_date(date).map_err(refuse)?.into(),
            (_, Some(datetime)) => parse_datetime(datetime, &TimeZone::UTC).map_err(refuse)?.into(),
            _ => Value::default(),
        };
        let Self { string, number, boolean, reference, language, .. } = self.clone();
        Ok(Value { string, number, boolean, reference, language, ..value })
    }

    /// `price 12.5, author "Ann Fern"`: the first few values, with references by name, for a description.
    pub async fn summary(values: &[Self], draft: &Draft) -> Result<String> {
        Ok(Self::labelled(values, "", draft).await?.get(Language::English).to_owned())
    }

    /// The same in each language, with the labels that this type gives the properties.
    pub async fn labelled(values: &[Self], entity_type: &str, draft: &Draft) -> Result<Words> {
        const LISTED: usize = 6;
        let mut texts = Vec::new();
        for given in values.iter().take(LISTED) {
            texts.push(match given.value()? {
                Value { reference: Some(target), .. } => format!("\"{}\"", excerpt(&draft.name_of(target).await?)),
                Value { string: Some(string), .. } => format!("\"{}\"", excerpt(&string)),
                value => value.to_string(),
            });
        }
        let entity_type = draft.catalogue().named(entity_type);
        Ok(Words::each(|language| {
            let label = |name: &str| entity_type.map_or_else(|| name.to_owned(), |own| own.label_of(name, language));
            let parts = values.iter().zip(&texts).map(|(given, text)| format!("{} {text}", label(&given.property)));
            parts.chain((values.len() > LISTED).then(|| "…".to_owned())).collect::<Vec<_>>().join(", ")
        }))
    }
}
