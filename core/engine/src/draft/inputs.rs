//! Fetching, in a few queries, all that a batch of rebuilds reads.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::Draft;
use super::base::{Input, input};
use crate::catalogue::Catalogue;
use crate::derive::Surroundings;
use crate::error::Result;
use crate::formula::{Field, Link, Scalar};
use crate::model::{Entity, Id};

/// How many children or referrers are looked through while a request waits. Past that, a formula is left to a job.
const MAX_LINKED: usize = 250;

/// For each link, what each entity's children or referrers give. An entity with too many is left out.
pub(super) type Linked = HashMap<Link, HashMap<Id, Vec<Input>>>;

pub(super) struct Around<'a> {
    pub draft: &'a Draft,
    pub linked: &'a Linked,
}

impl Surroundings for Around<'_> {
    fn catalogue(&self) -> &Catalogue {
        &self.draft.state.catalogue
    }

    fn entity(&self, id: Id) -> Option<Arc<Entity>> {
        self.draft.built(id)
    }

    fn linked(&self, id: Id, link: &Link) -> Option<impl Iterator<Item = &Scalar>> {
        Some(self.linked.get(link)?.get(&id)?.iter().flat_map(|(_, scalars)| scalars.iter()))
    }

    fn is_withdrawn(&self, row: Id) -> bool {
        self.draft.state.withdrawn.contains(&row)
    }
}

impl Draft {
    /// The formulas of the entities in `thorough` read their inputs however many there are.
    pub(super) async fn gather(&self, entities: &[Id], thorough: &[Id]) -> Result<Linked> {
        self.load_for_writing(entities).await?;
        self.load_roles(entities).await?;
        let mut readers: BTreeMap<&Link, BTreeSet<Id>> = BTreeMap::new();
        for &id in entities {
            let formulas = self.type_by_rows(id).into_iter().flat_map(|t| t.formulas());
            for link in formulas.flat_map(|(_, formula)| formula.fields()).filter_map(Field::link) {
                readers.entry(link).or_default().insert(id);
            }
        }
        let mut linked = Linked::new();
        for (link, readers) in readers {
            let Some(backlink) = link.relation.backlink() else { continue };
            let bounded: Vec<Id> = readers.iter().copied().filter(|id| !thorough.contains(id)).collect();
            let crowded = self.base.crowded(&bounded, backlink, MAX_LINKED).await?;
            let readers: Vec<Id> = readers.into_iter().filter(|id| !crowded.contains(id)).collect();
            self.base.load_linked(&readers, link).await?;
            linked.insert(link.clone(), self.overlay(&readers, link, backlink));
        }
        Ok(linked)
    }

    /// The snapshot's children or referrers, with pending entities in place of their stored selves.
    fn overlay(&self, readers: &[Id], link: &Link, backlink: &str) -> HashMap<Id, Vec<Input>> {
        let mut groups: HashMap<Id, Vec<Input>> = readers.iter().map(|&id| (id, self.base.linked(id, link))).collect();
        groups.values_mut().for_each(|group| group.retain(|(id, _)| !self.state.entities.contains_key(id)));
        for entity in self.state.entities.values().flatten().filter(|entity| link.accepts(entity.type_name())) {
            for reader in entity.references(backlink) {
                groups.entry(reader).and_modify(|group| group.push(input(entity, link)));
            }
        }
        for group in groups.values_mut() {
            group.sort_by_key(|(id, _)| *id);
            group.dedup_by_key(|(id, _)| *id);
        }
        groups
    }
}
