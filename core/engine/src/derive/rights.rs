//! The lists of right holders, in the order and with the marks that Entu gives them.

use std::collections::BTreeSet;

use super::Surroundings;
use crate::model::{Id, NO_ACCESS, Properties, Right, Value, values};

/// A value that names a holder, and whether it is inherited.
type Entry<'a> = (&'a Value, bool);

/// Replaces each level's direct holders by all of its holders, and returns everyone who has a right.
pub(super) fn resolve(private: &mut Properties, may_inherit: bool, around: &impl Surroundings) -> Vec<Id> {
    let referenced = |name| values(private, name).iter().filter_map(|value| value.reference).collect::<BTreeSet<Id>>();
    let inherits = values(private, "_inheritrights").first().is_some_and(|value| value.boolean == Some(true));
    let parents: Vec<_> = referenced("_parent")
        .into_iter()
        .filter(|_| inherits && may_inherit)
        .filter_map(|id| around.entity(id))
        .collect();
    let denied = referenced(NO_ACCESS);
    let levels = Right::DESCENDING.map(|right| (right.property(), private.remove(right.property())));

    let mut above: Vec<Entry> = Vec::new();
    for (level, direct) in &levels {
        let from_parents = parents.iter().flat_map(|parent| parent.values(level));
        // Entu allows parents in a ring, where a withdrawn right would otherwise come back as inherited.
        let from_parents = from_parents.filter(|value| value.id.is_none_or(|row| !around.is_withdrawn(row)));
        let inherited = distinct(from_parents.map(|value| (value, true)));

        let direct = direct.iter().flatten().map(|value| (value, value.inherited));
        above = distinct(inherited.iter().copied().chain(direct).chain(above));
        above.retain(|(value, _)| value.reference.is_some_and(|person| !denied.contains(&person)));

        let held_directly: BTreeSet<_> =
            above.iter().filter(|(_, inherited)| !inherited).map(|(value, _)| value.reference).collect();
        let holders = above.iter().filter(|(value, inherited)| !inherited || !held_directly.contains(&value.reference));
        for (name, list) in [(level.to_string(), holders.copied().collect()), (format!("_parent{level}"), inherited)] {
            if !Vec::is_empty(&list) {
                let marked = list.into_iter().map(|(value, inherited)| Value { inherited, ..value.clone() });
                private.insert(name, marked.collect());
            }
        }
    }
    let mut seen = BTreeSet::new();
    above.iter().filter_map(|(value, _)| value.reference).filter(|person| seen.insert(*person)).collect()
}

/// The first direct and the first inherited entry of each person.
fn distinct<'a>(entries: impl Iterator<Item = Entry<'a>>) -> Vec<Entry<'a>> {
    let mut seen = BTreeSet::new();
    entries.filter(|(value, inherited)| seen.insert((value.reference, *inherited))).collect()
}
