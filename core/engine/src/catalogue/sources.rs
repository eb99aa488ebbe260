//! The entities that a catalogue is made of, kept so that a change to one of them touches only its own type.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::model::{Entity, Id, ROLE_HOLDER};

/// The names of the types of types, of definitions and of the database's own entity.
pub(crate) const ENTITY: &str = "entity";
pub(crate) const PROPERTY: &str = "property";
pub(crate) const DATABASE: &str = "database";
pub(crate) const PERSON: &str = "person";
/// A role holder's properties: the type that it is for, and each occasion on which somebody put their own entities under
/// it. With the underscore, neither a plugin nor a client of Entu can write them.
pub(crate) const MANAGED_TYPE: &str = "_managed_type";
pub(crate) const SHARED_BY: &str = "_shared_by";

/// An entity before and after a change. `None` is one that does not exist.
pub struct Replacement {
    pub old: Option<Arc<Entity>>,
    pub new: Option<Arc<Entity>>,
}

/// A definition is filed under each of its parents, a role holder under its type and itself, and any other under itself.
#[derive(Debug, Clone, Default)]
pub(super) struct Sources(BTreeMap<Id, Arc<BTreeMap<Id, Arc<Entity>>>>);

fn places(entity: &Arc<Entity>) -> impl Iterator<Item = (Id, &Arc<Entity>)> {
    let ids = match entity.type_name() {
        Some(PROPERTY) => entity.references("_parent").collect(),
        Some(ROLE_HOLDER) => entity.references(MANAGED_TYPE).take(1).chain([entity.id]).collect(),
        Some(ENTITY | DATABASE) => vec![entity.id],
        _ => Vec::new(),
    };
    ids.into_iter().map(move |id| (id, entity))
}

impl Sources {
    /// Returns the places where something has changed.
    pub fn revise(&mut self, replacements: &[Replacement]) -> BTreeSet<Id> {
        let mut touched = BTreeSet::new();
        for Replacement { old, new } in replacements {
            for (place, old) in old.iter().flat_map(places) {
                Arc::make_mut(self.0.entry(place).or_default()).remove(&old.id);
                touched.insert(place);
            }
            for (place, new) in new.iter().flat_map(places) {
                Arc::make_mut(self.0.entry(place).or_default()).insert(new.id, Arc::clone(new));
                touched.insert(place);
            }
        }
        self.0.retain(|_, filed| !filed.is_empty());
        touched
    }

    /// Those of one type that are filed under `place`, by id.
    pub fn under<'a>(&'a self, place: Id, type_name: &'a str) -> impl Iterator<Item = &'a Arc<Entity>> {
        let filed = self.0.get(&place).into_iter().flat_map(|filed| filed.values());
        filed.filter(move |entity| entity.type_name() == Some(type_name))
    }

    /// One that is filed twice comes twice.
    pub fn all(&self) -> impl Iterator<Item = &Arc<Entity>> {
        self.0.values().flat_map(|filed| filed.values())
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::catalogue::{Catalogue, EntityType};
    use crate::model::{Caller, NO_ACCESS, Properties, Sharing, Value};

    fn any_id(rng: &mut Rng) -> Id {
        Id::from_bytes([rng.u8(..12); 12])
    }

    fn any_entity(id: Id, rng: &mut Rng) -> Arc<Entity> {
        let mut some = |most: usize| (0..rng.usize(..=most)).map(|_| any_id(rng)).collect::<Vec<_>>();
        let references = [("_parent", some(3)), (MANAGED_TYPE, some(1)), (NO_ACCESS, some(1))];
        let access = some(8);
        let mut private: Properties =
            references.map(|(name, ids)| (name.to_owned(), ids.into_iter().map(Value::from).collect())).into();
        let type_name = rng.choice([ENTITY, ENTITY, PROPERTY, PROPERTY, PROPERTY, ROLE_HOLDER, DATABASE, "book"]);
        for (name, text) in [("_type", type_name.unwrap()), ("name", &format!("n{}", rng.u32(..))), ("type", "string")]
        {
            private.insert(name.to_owned(), vec![text.into()]);
        }
        let (private, sharing) = (Arc::new(private), rng.bool().then_some(Sharing::Domain));
        let (shared, search, hash, is_mirror, foreign) = Default::default();
        Arc::new(Entity { id, private, shared, sharing, access, search, hash, is_mirror, foreign })
    }

    #[test]
    fn a_revised_catalogue_is_the_one_that_its_entities_make_and_shows_each_reader_their_part() {
        let (mut rng, mut entities, mut catalogue) = (Rng::with_seed(1), BTreeMap::new(), Catalogue::default());
        for _ in 0..500 {
            let mut revise = |_| {
                let id = any_id(&mut rng);
                let (old, new) = (entities.remove(&id), (rng.u8(..5) > 0).then(|| any_entity(id, &mut rng)));
                entities.extend(new.clone().map(|new| (id, new)));
                Replacement { old, new }
            };
            catalogue = catalogue.revised(&[0, 1].map(&mut revise));
            let all: Vec<Replacement> =
                entities.values().map(|entity| Replacement { old: None, new: Some(Arc::clone(entity)) }).collect();
            assert_eq!(format!("{catalogue:?}"), format!("{:?}", Catalogue::default().revised(&all)));

            let caller = Caller::Person(any_id(&mut rng));
            let outline = |own: &EntityType, reader| {
                let readable = own.definitions.iter().filter(|definition| definition.is_readable_by(reader));
                (own.id, readable.map(|definition| definition.id()).collect::<Vec<_>>())
            };
            let readable = catalogue.types().filter(|own| own.source.is_readable_by(caller));
            let seen = catalogue.seen_by(caller, &[]);
            assert!(
                seen.types().map(|own| outline(own, Caller::Operator)).eq(readable.map(|own| outline(own, caller)))
            );
        }
    }
}
