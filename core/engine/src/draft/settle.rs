//! Rebuilding edited entities, and then, wave by wave, those that depend on them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::inputs::{Around, Linked};
use super::{Draft, Stage, batch_size, dependents};
use crate::catalogue::{Catalogue, Replacement};
use crate::derive::{Built, build};
use crate::error::{Error, Result};
use crate::model::{Entity, Id};
use crate::snapshot::{Job, Scope};

/// Keeps a transaction short, and its undo record within one document.
const MAX_WRITES: usize = 50_000;
/// An entity that its own change has come back to this often is on a cycle.
const MAX_LAPS: usize = 16;

/// A place in `Waves::causes`: the change that made a rebuild necessary.
type Cause = Option<usize>;

#[derive(Default)]
struct Waves {
    /// Each change, with the one that led to it.
    causes: Vec<(Id, Cause)>,
    changes: HashMap<Id, usize>,
    /// The formulas that were found on a cycle, and so give no result.
    silenced: HashMap<Id, BTreeSet<String>>,
    reached: BTreeMap<(Id, Scope), Cause>,
    /// What this wave has changed of the catalogue's entities.
    replacements: Vec<Replacement>,
}

impl Waves {
    fn laps(&self, id: Id, cause: Cause) -> usize {
        if self.changes.get(&id).is_none_or(|&changes| changes < MAX_LAPS) {
            return 0;
        }
        let chain = std::iter::successors(cause, |&place| self.causes[place].1);
        chain.filter(|&place| self.causes[place].0 == id).count()
    }
}

impl Draft {
    pub(super) fn refuse_too_many_writes(&self) -> Result<()> {
        if self.own_journal().len() > MAX_WRITES {
            return Err(Error::invalid(format!("One request adds and removes at most {MAX_WRITES} values; split it")));
        }
        Ok(())
    }

    pub(crate) async fn settled(mut self, edited: Vec<Id>) -> Result<Self> {
        self.refuse_too_many_writes()?;
        self.settle(edited, &[]).await?;
        Ok(self)
    }

    /// The entities in `thorough` are rebuilt whatever it costs, and stored even if nothing about them changed.
    pub(crate) async fn settle(&mut self, seeds: Vec<Id>, thorough: &[Id]) -> Result<()> {
        self.rebuild_all(seeds, thorough).await?;
        // What is written before a part is not committed with it.
        if self.state.stays_current && !matches!(self.state.stage, Stage::BeforePart(_)) {
            Box::pin(self.catch_up()).await?;
        }
        Ok(())
    }

    pub(super) async fn rebuild_all(&mut self, seeds: Vec<Id>, thorough: &[Id]) -> Result<()> {
        let mut waves = Waves::default();
        let mut wave: BTreeMap<Id, Cause> = seeds.iter().map(|&id| (id, None)).collect();
        let seeds: HashSet<Id> = seeds.into_iter().collect();
        while !wave.is_empty() {
            let linked = self.gather(&wave.keys().copied().collect::<Vec<_>>(), thorough).await?;
            for (id, cause) in wave {
                self.rebuild(id, cause, thorough.contains(&id), &linked, &mut waves);
            }
            if !waves.replacements.is_empty() {
                let revised = self.state.catalogue.revised(&std::mem::take(&mut waves.replacements));
                self.replace_catalogue(revised, &mut waves);
            }
            wave = self.next_wave(std::mem::take(&mut waves.reached), &seeds).await?;
        }
        Ok(())
    }

    fn rebuild(&mut self, id: Id, cause: Cause, store_anyway: bool, linked: &Linked, waves: &mut Waves) {
        let old = self.built(id);
        if self.is_foreign(id) {
            return;
        }
        let laps = waves.laps(id, cause);
        let silenced = waves.silenced.entry(id).or_default();
        let undoer = self.undoer_of_roles(id);
        self.follow_roles(id, None);
        let mut built = build(id, &self.rows(id), silenced, &Around { draft: self, linked });
        // Its owners are known only now. They decide whether it comes under the roles, and whether it needs another.
        if let Some(Built { entity, .. }) = &built
            && (self.follow_roles(id, Some(entity)) || undoer.is_some_and(|undoer| self.keep_owned(entity, undoer)))
        {
            built = build(id, &self.rows(id), silenced, &Around { draft: self, linked });
        }
        if let (Some(old), Some(new), MAX_LAPS..) = (&old, &built, laps) {
            let restless = new.entity.private.iter().filter(|(name, values)| old.values(name) != *values);
            silenced.extend(restless.map(|(name, _)| name.clone()));
            built = build(id, &self.rows(id), silenced, &Around { draft: self, linked });
        }
        if built.as_ref().is_some_and(|built| !built.complete) {
            self.defer(id, Scope::Itself, false);
        }
        let new = built.map(|built| Arc::new(built.entity));
        let has_same_values = old.as_ref().map(|entity| &entity.private) == new.as_ref().map(|entity| &entity.private);
        if !has_same_values || store_anyway || old.as_deref().map(Entity::hash) != new.as_deref().map(Entity::hash) {
            self.state.entities.insert(id, new.clone());
        }
        if has_same_values {
            return;
        }
        if old.iter().chain(&new).any(|entity| Catalogue::includes(entity)) {
            waves.replacements.push(Replacement { old: old.clone(), new: new.clone() });
        }
        let (old, new) = (old.as_deref(), new.as_deref());
        self.state.hiding.people.extend(dependents::losers(old, new));
        // Silencing ends a cycle of formulas. This ends any other, such as rights in a ring of parents.
        if laps < 2 * MAX_LAPS {
            *waves.changes.entry(id).or_default() += 1;
            waves.causes.push((id, cause));
            let this = Some(waves.causes.len() - 1);
            waves
                .reached
                .extend(dependents::of_entity(&self.state.catalogue, old, new).into_iter().map(|to| (to, this)));
        }
    }

    fn replace_catalogue(&mut self, catalogue: Catalogue, waves: &mut Waves) {
        for (type_id, exposes_less) in dependents::of_catalogue(&self.state.catalogue, &catalogue) {
            self.state.hiding.from_everybody |= exposes_less;
            waves.reached.entry((type_id, Scope::Referrers(Some("_type".to_owned())))).or_default();
        }
        let (reached, losers) = dependents::of_roles(&self.state.catalogue, &catalogue);
        self.state.hiding.people.extend(losers);
        let (old, mut changed) = (&self.state.catalogue, catalogue.changed_since(&self.state.catalogue));
        self.state.renames_type |= changed.any(|own| old.get(own.id).is_some_and(|old| old.name != own.name));
        drop(changed);
        self.state.redefines = true;
        reached.into_iter().for_each(|reached| _ = waves.reached.entry(reached).or_default());
        self.state.catalogue = Arc::new(catalogue);
        self.state.readable_catalogue = Arc::default();
    }

    /// Turns what was reached into entities, and leaves to jobs what does not fit this transaction.
    async fn next_wave(
        &mut self,
        reached: BTreeMap<(Id, Scope), Cause>,
        seeds: &HashSet<Id>,
    ) -> Result<BTreeMap<Id, Cause>> {
        let (mut wanted, is_urgent) = (Vec::<(Id, Cause)>::new(), !self.state.hiding.is_empty());
        let mut by_property: BTreeMap<Option<String>, BTreeMap<Id, Cause>> = BTreeMap::new();
        for ((target, scope), cause) in reached {
            match scope {
                Scope::Itself => wanted.push((target, cause)),
                Scope::Referrers(via) => _ = by_property.entry(via).or_default().insert(target, cause),
            }
        }
        for (via, targets) in by_property {
            let pending = self.pending_references(&via);
            wanted.extend(pending.filter_map(|row| Some((row.entity, *targets.get(&row.value.reference?)?))));

            let stored = self
                .base
                .referrers(&targets.keys().copied().collect::<Vec<_>>(), &via, batch_size::followers())
                .await?;
            for ((target, cause), referrers) in targets.into_iter().zip(stored) {
                match referrers {
                    Some(referrers) => wanted.extend(referrers.into_iter().map(|id| (id, cause))),
                    None => self.defer(target, Scope::Referrers(via.clone()), is_urgent),
                }
            }
        }
        let mut wave = BTreeMap::new();
        for (id, cause) in wanted {
            let is_at_hand =
                seeds.contains(&id) || self.state.rows.contains_key(&id) || self.state.followers.contains(&id);
            let has_room = !self.state.defers_followers && self.state.followers.len() < batch_size::followers();
            if is_at_hand || (has_room && self.state.followers.insert(id)) {
                wave.insert(id, cause);
            } else {
                self.defer(id, Scope::Itself, is_urgent);
            }
        }
        Ok(wave)
    }

    fn defer(&mut self, target: Id, scope: Scope, urgent: bool) {
        let key = (target, scope.clone());
        let urgent = urgent || self.state.jobs.get(&key).is_some_and(|job| job.urgent);
        self.state.jobs.insert(key, Job { target, scope, after: None, urgent, generation: 0 });
    }
}
