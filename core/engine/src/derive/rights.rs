//! The lists of right holders, in the order and with the marks that Entu gives them.

use std::collections::{BTreeSet, HashSet};

use super::Surroundings;
use crate::model::{Id, NO_ACCESS, Properties, Right, Value, values};

/// Replaces each level's direct holders by all of its holders, and returns everyone who has a right.
pub(super) fn resolve(private: &mut Properties, around: &impl Surroundings) -> Vec<Id> {
    let referenced = |name| values(private, name).iter().filter_map(|value| value.reference).collect::<BTreeSet<Id>>();
    let inherits = values(private, "_inheritrights").first().is_some_and(|value| value.boolean == Some(true));
    let parents: Vec<_> =
        referenced("_parent").into_iter().filter(|_| inherits).filter_map(|id| around.entity(id)).collect();
    let denied = referenced(NO_ACCESS);

    let mut above: Vec<Value> = Vec::new();
    for right in Right::DESCENDING {
        let level = right.property();
        let from_parents = parents.iter().flat_map(|parent| parent.values(level));
        // Entu allows parents in a ring, where a withdrawn right would otherwise come back as inherited.
        let from_parents = from_parents.filter(|value| value.id.is_none_or(|row| !around.is_withdrawn(row)));
        let inherited = distinct(from_parents.map(|value| Value { inherited: true, ..value.clone() }));

        let direct = private.remove(level).unwrap_or_default();
        above = distinct(inherited.iter().cloned().chain(direct).chain(above));
        above.retain(|value| value.reference.is_some_and(|person| !denied.contains(&person)));

        let held_directly: HashSet<_> = above.iter().filter(|value| !value.inherited).map(|v| v.reference).collect();
        let holders = above.iter().filter(|value| !value.inherited || !held_directly.contains(&value.reference));
        for (name, list) in [(level.to_owned(), holders.cloned().collect()), (format!("_parent{level}"), inherited)] {
            if !Vec::is_empty(&list) {
                private.insert(name, list);
            }
        }
    }
    let mut seen = HashSet::new();
    above.iter().filter_map(|value| value.reference).filter(|person| seen.insert(*person)).collect()
}

/// The first direct and the first inherited entry of each person.
fn distinct(entries: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut seen = HashSet::new();
    entries.filter(|value| seen.insert((value.reference, value.inherited))).collect()
}
