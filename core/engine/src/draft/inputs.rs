//! Fetching, in a few queries, all that a batch of rebuilds reads.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::base::{Input, input};
use super::{Draft, batch_size};
use crate::catalogue::Catalogue;
use crate::derive::Surroundings;
use crate::error::Result;
use crate::formula::{Field, Link, Scalar};
use crate::model::{Entity, Id};

#[derive(Default)]
pub(super) struct Linked {
    /// For each link, what each entity's children or referrers give. An entity with too many is left out.
    inputs: HashMap<Link, HashMap<Id, Vec<Input>>>,
    /// For an entity that has many, and only counts them.
    counts: HashMap<Link, HashMap<Id, usize>>,
}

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
        Some(self.linked.inputs.get(link)?.get(&id)?.iter().flat_map(|(_, scalars)| scalars.iter()))
    }

    fn count(&self, id: Id, link: &Link) -> Option<usize> {
        self.linked.counts.get(link)?.get(&id).copied()
    }

    fn is_withdrawn(&self, row: Id) -> bool {
        self.draft.state.withdrawn.contains_key(&row)
    }
}

impl Draft {
    /// The formulas of the entities in `thorough` read their inputs however many there are.
    pub(super) async fn gather(&self, entities: &[Id], thorough: &[Id]) -> Result<Linked> {
        self.load_for_writing(entities).await?;
        self.load_roles(entities).await?;
        let mut linked = Linked::default();
        for (link, readers) in self.readers(entities) {
            let Some(backlink) = link.relation.backlink() else { continue };
            let (unbounded, bounded): (Vec<Id>, Vec<Id>) = readers.iter().partition(|id| thorough.contains(id));
            let counters: Vec<Id> = unbounded.into_iter().filter(|&id| self.only_counts(id, link)).collect();
            let mut crowded = self.base.crowded(&bounded, backlink, batch_size::linked()).await?;
            for reader in self.base.crowded(&counters, backlink, batch_size::linked()).await? {
                linked
                    .counts
                    .entry(link.clone())
                    .or_default()
                    .insert(reader, self.count(reader, link, backlink).await?);
                crowded.push(reader);
            }
            let readers: Vec<Id> = readers.into_iter().filter(|id| !crowded.contains(id)).collect();
            self.base.load_linked(&readers, link).await?;
            linked.inputs.insert(link.clone(), self.overlay(&readers, link, backlink));
        }
        Ok(linked)
    }

    /// Reads at once what `gather` would read for each of the entities, unless that is much.
    pub(crate) async fn gather_ahead(&self, entities: &[Id]) -> Result<()> {
        for (link, readers) in self.readers(entities) {
            let (Some(backlink), readers) = (link.relation.backlink(), Vec::from_iter(readers)) else { continue };
            if self.base.learn_if_uncrowded(&readers, backlink, batch_size::linked()).await? {
                self.base.load_linked(&readers, link).await?;
            }
        }
        Ok(())
    }

    /// For each link, those of the entities whose formulas have it.
    fn readers(&self, entities: &[Id]) -> BTreeMap<&Link, BTreeSet<Id>> {
        let mut readers: BTreeMap<&Link, BTreeSet<Id>> = BTreeMap::new();
        for &id in entities {
            let formulas = self.type_by_rows(id).into_iter().flat_map(|t| t.formulas());
            for link in formulas.flat_map(|(_, formula)| formula.fields()).filter_map(Field::link) {
                readers.entry(link).or_default().insert(id);
            }
        }
        readers
    }

    fn only_counts(&self, reader: Id, link: &Link) -> bool {
        let mut formulas = self.type_by_rows(reader).into_iter().flat_map(|t| t.formulas());
        formulas
            .all(|(_, formula)| formula.counted().is_some() || formula.fields().all(|field| field.link() != Some(link)))
    }

    /// The snapshot's count, with pending entities in place of their stored selves.
    async fn count(&self, reader: Id, link: &Link, backlink: &str) -> Result<usize> {
        let is_linked = |entity: &Arc<Entity>| {
            link.accepts(entity.type_name()) && entity.references(backlink).any(|id| id == reader)
        };
        let stored = self.state.entities.keys().filter_map(|&id| self.base.entity(id)).filter(is_linked).count();
        let pending = self.state.entities.values().flatten().filter(|entity| is_linked(entity)).count();
        Ok((self.base.count_linked(reader, link).await? + pending).saturating_sub(stored))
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
