//! What another program has derived in a way that Abiline does not know. A rebuild leaves it as it is.

use crate::catalogue::EntityType;
use crate::model::{Entity, Right, Value};

/// The values of a property that were derived, and not copied from a row.
pub(super) fn without_rows(entity: &Entity, property: &str) -> Vec<Value> {
    entity.values(property).iter().filter(|value| value.id.is_none()).cloned().collect()
}

/// Those with a formula that cannot be evaluated, and the unknown system properties of the stored entity.
pub(super) fn properties(stored: Option<&Entity>, entity_type: Option<&EntityType>) -> Vec<String> {
    let is_known = |name: &str| {
        ["_type", "_parent", "_reference", "_sharing", "_inheritrights", "_created"].contains(&name)
            || Right::is_stored_in(name.strip_prefix("_parent").unwrap_or(name))
    };
    let is_unknown = |(name, values): &(&String, &Vec<Value>)| {
        name.starts_with('_') && !is_known(name) && values.iter().all(|value| value.id.is_none())
    };
    let system =
        stored.into_iter().flat_map(|entity| entity.private.iter()).filter(is_unknown).map(|(name, _)| name.as_str());
    entity_type.into_iter().flat_map(EntityType::foreign_formulas).chain(system).map(str::to_owned).collect()
}
