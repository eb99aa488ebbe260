//! One entry of a diff, and when two are the same change.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::digest::digest;
use crate::model::{Value, json_number};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Delete,
}

/// All the values of one property of one entity, before and after.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    /// The entity's id, or a tempId if it is new.
    pub entity: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What happens to the entity as a whole.
    pub action: Action,
    pub property: String,
    pub before: Vec<Shown>,
    pub after: Vec<Shown>,
}

/// A value in a diff. A reference has its target's name in `string`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Shown {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub string: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "plain_number")]
    pub number: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boolean: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub datetime: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// A counter or a date default, which may come out differently when it is applied.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub generated: bool,
}

fn plain_number<S: serde::Serializer>(number: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    number.map_or(Json::Null, json_number).serialize(serializer)
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = self.number.map(Value::from).or(self.boolean.map(Value::from)).map(|value| value.to_string());
        let text = [&self.string, &self.reference, &self.date, &self.datetime, &plain].into_iter().flatten().next();
        f.write_str(text.map_or("", String::as_str))
    }
}

/// The whole of a change of which only a sample is shown.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Bulk {
    /// How many entities change.
    pub count: usize,
    pub digest: String,
}

/// The values that go and those that come. The rest of a list, a target's name and a generated value may differ
/// without the change being another one.
#[derive(PartialEq, Serialize)]
pub(super) struct Essence(Action, Vec<String>, Vec<String>);

impl Essence {
    pub fn of(change: &Change) -> Self {
        let contents = |values: &[Shown]| -> Vec<String> {
            let content = |shown: &Shown| match shown {
                Shown { generated: true, .. } => String::new(),
                Shown { reference: Some(target), language, .. } => format!("{target} {language:?}"),
                _ => serde_json::to_string(shown).unwrap_or_default(),
            };
            let mut contents: Vec<String> = values.iter().map(content).collect();
            contents.sort();
            contents
        };
        let (mut gone, mut come) = (Vec::new(), contents(&change.after));
        for content in contents(&change.before) {
            match come.binary_search(&content) {
                Ok(place) => _ = come.remove(place),
                Err(_) => gone.push(content),
            }
        }
        Self(change.action, gone, come)
    }
}

pub(super) fn by_place(changes: &[Change]) -> BTreeMap<(&str, &str), &Change> {
    changes.iter().map(|change| ((change.entity.as_str(), change.property.as_str()), change)).collect()
}

pub(super) fn digest_of_changes(changes: &[Change]) -> String {
    digest(&by_place(changes).into_iter().map(|(place, change)| (place, Essence::of(change))).collect::<Vec<_>>())
}
