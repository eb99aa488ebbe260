//! The snapshot, with a memory: nothing is asked of the database twice, and what is asked goes in batches.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;

use crate::derive::scalars;
use crate::error::Result;
use crate::formula::{Link, Scalar};
use crate::model::{Entity, Id, Row, Value};
use crate::snapshot::{Referrers, Snapshot};

/// It grows while the engine works through many entities, which is no plugin's hanging.
pub(crate) type Pulse = Arc<AtomicUsize>;

pub(super) struct Base {
    pub snapshot: Arc<dyn Snapshot>,
    pub pulse: Pulse,
    cache: Mutex<Cache>,
}

/// A child or a referrer, with what it gives a formula.
pub(super) type Input = (Id, Arc<[Scalar]>);

pub(super) fn input(entity: &Entity, link: &Link) -> Input {
    (entity.id, scalars(entity.id, &entity.private, &link.property).into())
}

/// In `referrers`, `None` stands for too many to read.
#[derive(Default)]
struct Cache {
    entities: HashMap<Id, Option<Arc<Entity>>>,
    rows: HashMap<Id, Arc<Vec<Arc<Row>>>>,
    rows_by_id: HashMap<Id, Option<Row>>,
    crowded: HashMap<(Id, &'static str), bool>,
    linked: HashMap<(Id, Link), Vec<Input>>,
    counts: HashMap<(Id, Link), usize>,
    referrers: HashMap<(Id, Option<String>), Option<Vec<Id>>>,
    highest: HashMap<(String, Vec<Id>), Option<Value>>,
    /// Made by this draft, so the snapshot has nothing about them.
    unborn: HashSet<Id>,
}

/// The order of a property's values. Ids alone would not do: those of two servers do not ascend together.
pub(crate) fn order(row: &Row) -> (Option<Timestamp>, Id) {
    (row.created.at, row.id)
}

impl Base {
    pub fn new(snapshot: Arc<dyn Snapshot>) -> Self {
        Self { snapshot, pulse: Arc::default(), cache: Mutex::default() }
    }

    pub fn note_progress(&self) {
        self.pulse.fetch_add(1, Ordering::Relaxed);
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn missing(&self, ids: &[Id], is_known: impl Fn(&Cache, Id) -> bool) -> Vec<Id> {
        let cache = self.cache();
        let unknown = ids.iter().copied().filter(|id| !cache.unborn.contains(id) && !is_known(&cache, *id));
        unknown.collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn new_id(&self) -> Id {
        let id = Id::generate();
        self.expect_new(id);
        id
    }

    pub fn expect_new(&self, id: Id) {
        self.cache().unborn.insert(id);
    }

    pub fn remember(&self, entities: impl IntoIterator<Item = impl Into<Arc<Entity>>>) -> Vec<Arc<Entity>> {
        let mut cache = self.cache();
        let remember = |entity: Arc<Entity>| cache.entities.entry(entity.id).or_insert(Some(entity)).clone();
        entities.into_iter().map(Into::into).filter_map(remember).collect()
    }

    pub fn entity(&self, id: Id) -> Option<Arc<Entity>> {
        self.cache().entities.get(&id).cloned().flatten()
    }

    pub async fn load_entities(&self, ids: Vec<Id>) -> Result<()> {
        let missing = self.missing(&ids, |cache, id| cache.entities.contains_key(&id));
        if !missing.is_empty() {
            self.remember(self.snapshot.entities(&missing).await?);
            let mut cache = self.cache();
            for id in missing {
                cache.entities.entry(id).or_default();
            }
        }
        Ok(())
    }

    pub fn rows(&self, entity: Id) -> Arc<Vec<Arc<Row>>> {
        self.cache().rows.get(&entity).cloned().unwrap_or_default()
    }

    pub async fn load_rows(&self, entities: &[Id]) -> Result<()> {
        let missing = self.missing(entities, |cache, id| cache.rows.contains_key(&id));
        if !missing.is_empty() {
            let mut rows = self.snapshot.rows_of(&missing, false).await?;
            rows.sort_by_key(order);
            let mut grouped: HashMap<Id, Vec<Arc<Row>>> = missing.into_iter().map(|id| (id, Vec::new())).collect();
            for row in rows {
                grouped.entry(row.entity).or_default().push(Arc::new(row));
            }
            self.cache().rows.extend(grouped.into_iter().map(|(id, rows)| (id, Arc::new(rows))));
        }
        Ok(())
    }

    /// Rows by their own ids, live or deleted.
    pub async fn rows_by_id(&self, ids: &[Id]) -> Result<Vec<Row>> {
        let missing = self.missing(ids, |cache, id| cache.rows_by_id.contains_key(&id));
        if !missing.is_empty() {
            let found = self.snapshot.rows(&missing).await?;
            let mut cache = self.cache();
            cache.rows_by_id.extend(missing.into_iter().map(|id| (id, None)));
            cache.rows_by_id.extend(found.into_iter().map(|row| (row.id, Some(row))));
        }
        let cache = self.cache();
        Ok(ids.iter().filter_map(|id| cache.rows_by_id.get(id)?.clone()).collect())
    }

    /// The targets whose children or referrers are too many to read: over `limit` and one for each target, in all.
    pub async fn crowded(&self, targets: &[Id], backlink: &'static str, limit: usize) -> Result<Vec<Id>> {
        let missing = self.missing(targets, |cache, id| cache.crowded.contains_key(&(id, backlink)));
        if !missing.is_empty() {
            let is_crowded = self.snapshot.is_crowded(&missing, backlink, limit + missing.len()).await?;
            self.cache().crowded.extend(missing.into_iter().map(|id| ((id, backlink), is_crowded)));
        }
        let cache = self.cache();
        Ok(targets.iter().copied().filter(|&id| cache.crowded.get(&(id, backlink)) == Some(&true)).collect())
    }

    /// Says whether the targets have at most `limit` children or referrers in all. If so, none is crowded.
    pub async fn learn_if_uncrowded(&self, targets: &[Id], backlink: &'static str, limit: usize) -> Result<bool> {
        let is_uncrowded = !self.snapshot.is_crowded(targets, backlink, limit).await?;
        self.cache().crowded.extend(targets.iter().filter(|_| is_uncrowded).map(|&id| ((id, backlink), false)));
        Ok(is_uncrowded)
    }

    pub async fn count_linked(&self, target: Id, link: &Link) -> Result<usize> {
        if let Some(&known) = self.cache().counts.get(&(target, link.clone())) {
            return Ok(known);
        }
        let count = self.snapshot.count_linked(target, link).await?;
        self.cache().counts.insert((target, link.clone()), count);
        Ok(count)
    }

    pub fn linked(&self, target: Id, link: &Link) -> Vec<Input> {
        self.cache().linked.get(&(target, link.clone())).cloned().unwrap_or_default()
    }

    /// Loads the children or referrers of the targets.
    pub async fn load_linked(&self, targets: &[Id], link: &Link) -> Result<()> {
        let missing = self.missing(targets, |cache, id| cache.linked.contains_key(&(id, link.clone())));
        let Some(backlink) = link.relation.backlink().filter(|_| !missing.is_empty()) else { return Ok(()) };
        let found = self.snapshot.linked(&missing, link).await?;
        let mut grouped: HashMap<Id, Vec<Input>> = missing.into_iter().map(|id| (id, Vec::new())).collect();
        for entity in &found {
            for target in entity.references(backlink) {
                grouped.entry(target).and_modify(|group| group.push(input(entity, link)));
            }
        }
        self.cache().linked.extend(grouped.into_iter().map(|(id, group)| ((id, link.clone()), group)));
        Ok(())
    }

    /// For each target, the entities that refer to it, unless there are more than `limit` in all.
    pub async fn referrers(&self, targets: &[Id], via: &Option<String>, limit: usize) -> Result<Vec<Option<Vec<Id>>>> {
        let missing = self.missing(targets, |cache, id| cache.referrers.contains_key(&(id, via.clone())));
        if !missing.is_empty() {
            let wanted = Referrers { targets: &missing, via: via.as_deref(), after: None, limit: limit + 1 };
            let rows = self.snapshot.referrers(wanted).await?;
            let of = |target| rows.iter().filter(|row| row.value.reference == Some(target)).map(|r| r.entity).collect();
            let groups = missing.into_iter().map(|id| ((id, via.clone()), (rows.len() <= limit).then(|| of(id))));
            self.cache().referrers.extend(groups);
        }
        let cache = self.cache();
        Ok(targets
            .iter()
            .map(|&id| cache.referrers.get(&(id, via.clone())).cloned().unwrap_or(Some(Vec::new())))
            .collect())
    }

    pub async fn highest_count(&self, property: &str, types: &[Id]) -> Result<Option<Value>> {
        let key = (property.to_owned(), types.to_vec());
        if let Some(known) = self.cache().highest.get(&key) {
            return Ok(known.clone());
        }
        let highest = self.snapshot.highest_count(property, types).await?;
        self.cache().highest.insert(key, highest.clone());
        Ok(highest)
    }
}
