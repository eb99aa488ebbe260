//! What was approved is what is applied.

use std::collections::BTreeMap;

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::check::Step;
use super::diff::{Action, Bulk, Change, Diff, Shown};
use crate::draft::Draft;
use crate::error::{Error, ErrorKind, Result, excerpt};

/// A digest of JSON that does not depend on the order of keys, or on whether 1 is written 1.0.
pub fn digest(content: &impl Serialize) -> String {
    fn settle_numbers(json: &mut serde_json::Value) {
        match json {
            serde_json::Value::Number(number) => *json = number.as_f64().into(),
            serde_json::Value::Array(items) => items.iter_mut().for_each(settle_numbers),
            serde_json::Value::Object(fields) => fields.values_mut().for_each(settle_numbers),
            _ => {}
        }
    }
    let mut json = serde_json::to_value(content).unwrap_or_default();
    json.sort_all_objects();
    settle_numbers(&mut json);
    hex::encode(Sha256::digest(json.to_string()))
}

/// The values that go and those that come. The rest of a list, a target's name and a generated value may differ
/// without the change being another one.
#[derive(PartialEq, Serialize)]
struct Essence(Action, Vec<String>, Vec<String>);

impl Essence {
    fn of(change: &Change) -> Self {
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

fn by_place(changes: &[Change]) -> BTreeMap<(&str, &str), &Change> {
    changes.iter().map(|change| ((change.entity.as_str(), change.property.as_str()), change)).collect()
}

pub(super) fn digest_of_changes(changes: &[Change]) -> String {
    digest(&by_place(changes).into_iter().map(|(place, change)| (place, Essence::of(change))).collect::<Vec<_>>())
}

/// Fails if the operation has now done something else than the `changes` and `bulk` that it came with.
pub(super) fn check(approved: &[Change], bulk: &Option<Bulk>, diff: &Diff, draft: &Draft) -> Result<()> {
    let moved = |what: String| Err(Error::conflict(format!("This is no longer what was approved: {what}")));
    let count = |bulk: &Option<Bulk>| bulk.as_ref().map(|bulk| bulk.count);
    if let (Some(then), Some(now)) = (count(bulk), count(&diff.bulk))
        && then != now
    {
        return moved(format!("it would change {now} entities and not {then}"));
    }
    let (approved, actual) = (by_place(approved), by_place(&diff.changes));
    for (place, now) in &actual {
        let Some(then) = approved.get(place) else {
            return moved(format!("it would also change {}, {}", subject(now), course(now)));
        };
        // Where there is room for one value, one that has come since is in the way, even if it would not be removed.
        let is_in_the_way = holds_one(now, draft) && now.before.len() > then.before.len();
        if Essence::of(then) != Essence::of(now) || is_in_the_way {
            return moved(format!("{} was to go {}, and would now go {}", subject(now), course(then), course(now)));
        }
    }
    if let Some((_, then)) = approved.iter().find(|(place, _)| !actual.contains_key(place)) {
        return moved(format!("it would no longer change {}", subject(then)));
    }
    if *bulk != diff.bulk {
        return moved("entities or values outside the sample have changed".into());
    }
    Ok(())
}

fn holds_one(change: &Change, draft: &Draft) -> bool {
    let entity = change.entity.parse().ok().and_then(|id| draft.built(id));
    let definition = entity.and_then(|entity| draft.whole_catalogue().type_of(&entity)?.definition(&change.property));
    definition.is_some_and(|definition| !definition.list && !definition.multilingual)
}

/// Something that an approved operation names has gone since, which is a conflict and not a mistake.
pub(super) fn explain(error: Error, step: &Step) -> Error {
    if step.request.changes.is_some() && error.kind() == ErrorKind::NotFound {
        return Error::conflict(format!("This is no longer what was approved: {error}"));
    }
    error
}

fn subject(change: &Change) -> String {
    format!("`{}` of \"{}\"", excerpt(&change.property), excerpt(change.name.as_ref().unwrap_or(&change.entity)))
}

fn course(change: &Change) -> String {
    let list = |values: &[Shown]| match values {
        [] => "nothing".to_owned(),
        values => excerpt(&values.iter().map(Shown::to_string).collect::<Vec<_>>().join(", ")),
    };
    format!("from {} to {}", list(&change.before), list(&change.after))
}
