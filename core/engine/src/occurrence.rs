//! What a listener is told of a change, in the form in which it waits.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::draft::Draft;
use crate::model::{Entity, EventKind, Id, Value, View, is_protected};
use crate::plugin::Event;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Kept {
    String(String),
    Number(f64),
    /// It has its number and its text.
    Counter(f64, String),
    Boolean(bool),
    /// With its target's name.
    Reference(Id, Option<String>),
    Date(Timestamp),
    Datetime(Timestamp),
}

/// Each value with its language.
type Side = BTreeMap<String, Vec<(Kept, Option<String>)>>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Occurrence {
    operations: Vec<String>,
    is_undo: bool,
    before: Option<Side>,
    after: Option<Side>,
}

fn kept(value: &Value) -> (Kept, Option<String>) {
    let own = match value.clone() {
        Value { reference: Some(target), string, .. } => Kept::Reference(target, string),
        Value { number: Some(number), string: Some(text), .. } => Kept::Counter(number, text),
        Value { number: Some(number), .. } if number.is_finite() => Kept::Number(number),
        Value { boolean: Some(truth), .. } => Kept::Boolean(truth),
        Value { date: Some(day), .. } => Kept::Date(day),
        Value { datetime: Some(at), .. } => Kept::Datetime(at),
        _ => Kept::String(value.to_string()),
    };
    (own, value.language.clone())
}

fn revived((own, language): (Kept, Option<String>)) -> Value {
    let value = match own {
        Kept::String(text) => text.into(),
        Kept::Number(number) => number.into(),
        Kept::Counter(number, text) => Value { number: Some(number), ..text.into() },
        Kept::Boolean(truth) => truth.into(),
        Kept::Reference(target, string) => Value { string, ..target.into() },
        Kept::Date(day) => Value { date: Some(day), ..Value::default() },
        Kept::Datetime(at) => at.into(),
    };
    Value { language, ..value }
}

impl Occurrence {
    /// Without rights and credentials.
    pub(crate) fn of(draft: &Draft, entity: Id, operations: Vec<String>) -> Self {
        let side = |entity: Option<Arc<Entity>>| {
            let view = entity?.view(draft.reader())?;
            let own = view.properties().filter(|(name, _)| !is_protected(name) || ["_type", "_parent"].contains(name));
            let values = |all: &[Value]| all.iter().filter(|value| !value.carries_roles()).map(kept).collect();
            Some(own.map(|(name, all)| (name.to_owned(), values(all))).collect())
        };
        Self {
            operations,
            is_undo: draft.is_undo(),
            before: side(draft.entity_at_start(entity)),
            after: side(draft.built(entity)),
        }
    }

    /// `id` is that of the event.
    pub fn into_event(self, id: Id, kind: EventKind, entity: Id, database: &str, at: Timestamp) -> Event {
        let view = |side: Side| {
            View::of(
                entity,
                side.into_iter().map(|(name, all)| (name, all.into_iter().map(revived).collect())).collect(),
            )
        };
        let Self { operations, is_undo, before, after } = self;
        Event {
            id,
            kind,
            entity,
            database: database.to_owned(),
            at,
            operations,
            is_undo,
            before: before.map(view),
            after: after.map(view),
        }
    }
}
