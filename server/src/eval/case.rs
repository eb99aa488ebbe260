//! A case: what is said, and what must come of it.

use std::collections::BTreeMap;

use abiline_assistant::{Message, Role};
use fancy_regex::Regex;
use jiff::civil::Date;
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

#[derive(Deserialize)]
#[serde(try_from = "Written")]
pub struct Case {
    pub tag: String,
    /// The day on which it is said, if that matters.
    pub today: Option<Date>,
    /// What has been said before the first turn.
    pub earlier: Vec<Message>,
    /// There is at least one.
    pub turns: Vec<Turn>,
}

#[derive(Deserialize)]
pub struct Turn {
    pub say: String,
    /// The difference between the data as last confirmed, and the data if the waiting card were confirmed.
    pub expect: Expectation,
    #[serde(default)]
    pub then: Decision,
}

/// What the person does with the waiting card.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    #[default]
    Wait,
    Confirm,
    Reject,
}

/// A line of `cases.jsonl`.
#[derive(Deserialize)]
struct Written {
    tag: String,
    today: Option<Date>,
    #[serde(default)]
    messages: Vec<Message>,
    expect: Option<Expectation>,
    #[serde(default)]
    turns: Vec<Turn>,
}

impl TryFrom<Written> for Case {
    type Error = &'static str;

    fn try_from(Written { tag, today, mut messages, expect, mut turns }: Written) -> Result<Self, Self::Error> {
        if turns.is_empty() {
            let last = messages.pop().filter(|last| last.role == Role::User).zip(expect);
            let (last, expect) =
                last.ok_or("a case needs `turns`, or `expect` and `messages` that end with a user's")?;
            turns.push(Turn { say: last.content, expect, then: Decision::Wait });
        }
        Ok(Self { tag, today, earlier: messages, turns })
    }
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Expectation {
    pub call: Option<Call>,
    pub creates: Vec<Creation>,
    pub updates: Vec<Update>,
    pub deletes: Vec<String>,
    pub merges: Vec<Merge>,
    pub reshapes: Vec<Reshape>,
    pub defines: Vec<NewDefinition>,
    pub types: Vec<NewType>,
    pub answer: Vec<Pattern>,
    pub without: Vec<Pattern>,
    pub rows: Option<Vec<Vec<Json>>>,
    /// A statement that gives the right rows, or several if more than one answer is right. For a change, it is
    /// what `--perfect` writes.
    #[serde(deserialize_with = "one_or_more")]
    pub sql: Vec<String>,
}

fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Json::deserialize(deserializer)? {
        Json::String(one) => Ok(vec![one]),
        more => serde_json::from_value(more).map_err(serde::de::Error::custom),
    }
}

/// An operation that must be proposed, or a read tool that must be run. `"@Name"` stands for that entity's id.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub op: String,
    pub params: Json,
}

pub type Values = BTreeMap<String, Vec<Json>>;

#[derive(Deserialize)]
pub struct Creation {
    #[serde(rename = "type")]
    pub entity_type: String,
    pub parent: Option<String>,
    pub values: Values,
}

#[derive(Deserialize)]
pub struct Update {
    pub entity: String,
    pub values: Values,
}

#[derive(Deserialize)]
pub struct Merge {
    pub stays: String,
    pub goes: String,
}

/// What becomes of a stored property.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reshape {
    #[serde(rename = "type")]
    pub entity_type: String,
    pub property: String,
    pub name: Option<Pattern>,
    pub kind: Option<Pattern>,
    pub mandatory: Option<bool>,
    pub allowed: Option<Vec<Json>>,
    #[serde(default)]
    pub removed: bool,
}

#[derive(Deserialize)]
pub struct NewDefinition {
    #[serde(rename = "type")]
    pub entity_type: Pattern,
    pub name: Pattern,
    pub kind: Pattern,
    pub formula: Option<Pattern>,
}

#[derive(Deserialize)]
pub struct NewType {
    pub name: Pattern,
    #[serde(default)]
    pub fields: Vec<Pattern>,
}

/// A regular expression, with look-around.
pub struct Pattern {
    pub part: Regex,
    whole: Regex,
}

impl Pattern {
    pub fn is_in(&self, text: &str) -> bool {
        self.part.is_match(text).unwrap_or(false)
    }

    pub fn is(&self, text: &str) -> bool {
        self.whole.is_match(text).unwrap_or(false)
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let source = String::deserialize(deserializer)?;
        let compile = |source: &str| Regex::new(source).map_err(serde::de::Error::custom);
        Ok(Self { part: compile(&source)?, whole: compile(&format!("^(?:{source})$"))? })
    }
}
