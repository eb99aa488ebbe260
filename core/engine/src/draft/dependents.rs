//! Which other entities a change reaches.

use std::collections::BTreeSet;

use crate::catalogue::{Catalogue, EntityType, SHARED_BY};
use crate::formula::Relation;
use crate::model::{Entity, Id, Right, Sharing};
use crate::snapshot::Scope;

/// What must be rebuilt after an entity went from `old` to `new`.
pub(super) fn of_entity(catalogue: &Catalogue, old: Option<&Entity>, new: Option<&Entity>) -> BTreeSet<(Id, Scope)> {
    let mut reached = BTreeSet::new();
    let versions = || old.into_iter().chain(new);
    let Some(id) = versions().next().map(|entity| entity.id) else { return reached };
    let changed =
        |property: &str| old.map(|entity| entity.values(property)) != new.map(|entity| entity.values(property));
    let through = |property: &str| (id, Scope::Referrers(Some(property.to_owned())));

    // Whoever refers to an entity caches its name and its type's name.
    let is_renamed = old.map(|e| (e.name(), e.type_name())) != new.map(|e| (e.name(), e.type_name()));
    if is_renamed {
        reached.insert((id, Scope::Referrers(None)));
    } else if Right::DESCENDING.iter().any(|right| changed(right.property())) || changed("default_parent") {
        reached.insert(through("_parent"));
    }

    let is_retyped = old.map(Entity::type_name) != new.map(Entity::type_name);
    for (owner, link) in catalogue.links().filter(|(_, link)| versions().any(|entity| link.accepts(entity.type_name())))
    {
        let input_changed = is_retyped || changed(&link.property);
        match (&link.relation, link.relation.backlink()) {
            (Relation::Through(property), _) if input_changed && !is_renamed => _ = reached.insert(through(property)),
            (_, Some(backlink)) => {
                let readers = |version: Option<&Entity>| -> BTreeSet<Id> {
                    let references = version.into_iter().flat_map(|entity| entity.values(backlink));
                    let has_formula = references.filter(|value| value.entity_type.as_ref() == Some(&owner.name));
                    has_formula.filter_map(|value| value.reference).collect()
                };
                let (before, after) = (readers(old), readers(new));
                let affected = if input_changed { &before | &after } else { &before ^ &after };
                reached.extend(affected.into_iter().map(|reader| (reader, Scope::Itself)));
            }
            _ => {}
        }
    }
    reached
}

/// Who has lost a right, or part of one.
pub(super) fn losers(old: Option<&Entity>, new: Option<&Entity>) -> Vec<Id> {
    let Some(old) = old else { return Vec::new() };
    let now = new.map(Entity::holders).unwrap_or_default();
    let lowered = old.holders().into_iter().filter(|(person, right)| now.get(person) < Some(right));
    lowered.map(|(person, _)| person).collect()
}

/// The types whose entities are derived differently under `new`, each with whether it now exposes less.
pub(super) fn of_catalogue<'a>(old: &'a Catalogue, new: &'a Catalogue) -> impl Iterator<Item = (Id, bool)> {
    new.changed_since(old).filter_map(|entity_type| {
        let before = old.get(entity_type.id).map(|old| old.derivation()).unwrap_or_default();
        let after = entity_type.derivation();
        let exposure =
            |name| after.iter().filter(|part| part.0 == name).map(|part| part.1).max().unwrap_or(Sharing::Private);
        (before != after).then(|| (entity_type.id, before.iter().any(|part| exposure(part.0) < part.1)))
    })
}

/// What must be rebuilt because the roles on a type differ under `new`, and for whom they now cover less. A change of
/// rights alone reaches the covered entities as the role holder's children.
pub(super) fn of_roles(old: &Catalogue, new: &Catalogue) -> (Vec<(Id, Scope)>, Vec<Id>) {
    let (mut reached, mut losers) = (Vec::new(), Vec::new());
    for EntityType { id, role_holder, .. } in new.changed_since(old) {
        let versions = [old.get(*id).and_then(|old| old.role_holder.as_ref()), role_holder.as_ref()];
        let [rights_before, rights] = versions.map(|holder| holder.map(|holder| holder.holders()));
        let [shared_before, shared] = versions.map(|holder| {
            holder.iter().flat_map(|holder| holder.values(SHARED_BY)).map(|share| share.id).collect::<BTreeSet<_>>()
        });
        if rights_before != rights {
            reached.push((*id, Scope::Itself));
        }
        if shared_before != shared {
            reached.push((*id, Scope::Referrers(Some("_type".to_owned()))));
            if !shared_before.is_subset(&shared) {
                losers.extend(rights_before.iter().flat_map(|rights| rights.keys()));
            }
        }
    }
    (reached, losers)
}
