//! A database in two maps.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;

use crate::catalogue::{Catalogue, Replacement};
use crate::draft::ServerDraft;
use crate::error::Result;
use crate::formula::Link;
use crate::model::{Caller, Entity, Id, Row, Value};
use crate::query::Query;
use crate::snapshot::{Batches, Commit, Found, Job, Referrers, Snapshot};

#[derive(Clone, Default)]
pub struct Memory {
    pub rows: Arc<BTreeMap<Id, Row>>,
    pub entities: Arc<BTreeMap<Id, Entity>>,
}

impl Memory {
    /// Stores a commit and does its jobs at once.
    pub async fn commit(&mut self, commit: Commit) {
        let mut jobs = self.store(commit);
        while !jobs.is_empty() {
            let mut draft =
                ServerDraft::open(Arc::new(self.clone()), Caller::Operator).await.expect("memory does not fail");
            let finished = draft.refresh(&jobs, &[]).await.expect("memory does not fail");
            let follow_ups = self.store(draft.to_commit());
            let is_same = |a: &Job, b: &Job| (a.target, &a.scope) == (b.target, &b.scope);
            jobs.retain(|job| !finished.iter().chain(&follow_ups).any(|other| is_same(job, other)));
            jobs.extend(follow_ups);
        }
    }

    fn store(&mut self, commit: Commit) -> Vec<Job> {
        let (rows, entities) = (Arc::make_mut(&mut self.rows), Arc::make_mut(&mut self.entities));
        for (id, stamp) in commit.deleted_rows {
            rows.entry(id).and_modify(|row| row.deleted = Some(stamp));
        }
        rows.extend(commit.new_rows.into_iter().map(|row| (row.id, row)));
        entities.retain(|id, _| !commit.deleted_entities.contains(id));
        entities.extend(commit.new_entities.iter().chain(&commit.changed_entities).map(|e| (e.id, Entity::clone(e))));
        commit.jobs
    }

    fn around(&self, targets: &[Id], backlink: &str) -> impl Iterator<Item = &Entity> {
        self.entities.values().filter(move |entity| entity.references(backlink).any(|id| targets.contains(&id)))
    }

    fn live_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.values().filter(|row| row.deleted.is_none())
    }
}

#[async_trait]
impl Snapshot for Memory {
    fn database_name(&self) -> &str {
        "memory"
    }

    async fn frozen(&self) -> Result<Arc<dyn Snapshot>> {
        Ok(Arc::new(self.clone()))
    }

    async fn catalogue(&self) -> Result<Arc<Catalogue>> {
        let sources = self.entities.values().filter(|entity| Catalogue::includes(entity));
        let added: Vec<_> =
            sources.map(|entity| Replacement { old: None, new: Some(Arc::new(entity.clone())) }).collect();
        Ok(Arc::new(Catalogue::default().revised(&added)))
    }

    async fn entities(&self, ids: &[Id]) -> Result<Vec<Entity>> {
        Ok(ids.iter().filter_map(|id| self.entities.get(id)).cloned().collect())
    }

    async fn rows_of(&self, entities: &[Id], with_deleted: bool) -> Result<Vec<Row>> {
        let wanted = |row: &&Row| entities.contains(&row.entity) && (with_deleted || row.deleted.is_none());
        Ok(self.rows.values().filter(wanted).cloned().collect())
    }

    async fn rows(&self, ids: &[Id]) -> Result<Vec<Row>> {
        Ok(ids.iter().filter_map(|id| self.rows.get(id)).cloned().collect())
    }

    async fn referrers(&self, Referrers { targets, via, after, limit }: Referrers<'_>) -> Result<Vec<Row>> {
        let mut rows: Vec<&Row> = (self.live_rows())
            .filter(|row| row.value.reference.is_some_and(|target| targets.contains(&target)))
            .filter(|row| via.is_none_or(|via| via == row.property))
            .filter(|row| after.is_none_or(|(property, entity)| (&row.property, &row.entity) > (property, entity)))
            .collect();
        rows.sort_by_key(|row| (row.value.reference, &row.property, row.entity));
        Ok(rows.into_iter().take(limit).cloned().collect())
    }

    async fn is_crowded(&self, targets: &[Id], backlink: &str, limit: usize) -> Result<bool> {
        Ok(self.around(targets, backlink).count() > limit)
    }

    async fn linked(&self, targets: &[Id], link: &Link) -> Result<Vec<Entity>> {
        let linked = self.around(targets, link.relation.backlink().unwrap_or_default());
        Ok(linked.filter(|entity| link.accepts(entity.type_name())).cloned().collect())
    }

    async fn last_edits(&self, entities: &[Id]) -> Result<HashMap<Id, Timestamp>> {
        let rows = self.rows.values().filter(|row| entities.contains(&row.entity) && row.value.role_mark().is_none());
        let mut times: Vec<_> =
            rows.filter_map(|row| Some((row.entity, row.deleted.unwrap_or(row.created).at?))).collect();
        times.sort();
        Ok(times.into_iter().collect())
    }

    async fn find(&self, query: &Query, caller: Caller, except: &[Id]) -> Result<Found> {
        let candidates = self.entities.values().filter(|entity| !except.contains(&entity.id));
        let views: Vec<_> = candidates.filter_map(|entity| query.select(entity, caller)).collect();
        let count = views.len();
        Ok(Found { entities: query.page(views).iter().map(|view| self.entities[&view.id()].clone()).collect(), count })
    }

    fn scan(&self, queries: &[Query], caller: Caller, _: &[String], _: Duration) -> Batches {
        let is_found = |entity: &&Entity| queries.iter().any(|query| query.select(entity, caller).is_some());
        Box::pin(futures_util::stream::iter([Ok(self.entities.values().filter(is_found).cloned().collect())]))
    }

    async fn highest_count(&self, property: &str, types: &[Id]) -> Result<Option<Value>> {
        let typed = self.rows.values().filter(|row| row.property == "_type");
        let typed = typed.filter(|row| row.value.reference.is_some_and(|id| types.contains(&id)));
        let entities: Vec<Id> = typed.map(|row| row.entity).collect();
        let counts = self.live_rows().filter(|row| row.property == property && row.value.string.is_some());
        let numbered =
            counts.filter(|row| entities.contains(&row.entity)).filter_map(|row| Some((row.value.number?, row)));
        Ok(numbered.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, row)| row.value.clone()))
    }
}
