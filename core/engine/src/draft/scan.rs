//! Reading for questions, which span more entities than a page holds.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryStreamExt;
use futures_util::future::try_join_all;
use jiff::Timestamp;

use super::{Base, Draft, ServerDraft};
use crate::catalogue::EntityType;
use crate::error::Result;
use crate::model::{Caller, Id, View};
use crate::query::Query;
use crate::snapshot::Batches;

pub struct Scan {
    batches: Batches,
    caller: Caller,
    /// What the queries find among the draft's own entities. It is the first batch.
    pending: Vec<View>,
    /// The stored entities that the draft has changed or deleted.
    outdated: HashSet<Id>,
}

impl Scan {
    pub async fn next(&mut self) -> Result<Option<Vec<View>>> {
        if !self.pending.is_empty() {
            return Ok(Some(std::mem::take(&mut self.pending)));
        }
        let Some(batch) = self.batches.try_next().await? else { return Ok(None) };
        let current = batch.iter().filter(|entity| !self.outdated.contains(&entity.id));
        Ok(Some(current.filter_map(|entity| entity.view(self.caller)).collect()))
    }
}

/// How many hidden definitions are looked into.
const MAX_HIDDEN: usize = 64;

impl ServerDraft {
    /// A private definition is hidden, yet whoever has a right on an entity sees its values. This adds the name and the
    /// kind of each such property to the caller's catalogue, so that they can ask about what they see.
    pub async fn with_evident_properties(mut self) -> Result<Self> {
        let (whole, caller) = (self.whole_catalogue(), self.caller);
        let readable = whole.types().filter(|each| self.catalogue().get(each.id).is_some());
        let all = readable.flat_map(|each| each.definitions.iter().map(move |definition| (each, definition)));
        let hidden =
            all.filter(|(each, definition)| !EntityType::is_reserved(&each.name) && !definition.is_readable_by(caller));
        let probes = hidden.take(MAX_HIDDEN).map(async |(each, definition)| {
            let part = definition.formula.as_ref().map_or("_id", |_| definition.kind.field().unwrap_or("string"));
            let Ok(mut query) =
                Query::of_type(&each.name).limit(1).filter(&format!("{}.{part}.exists", definition.name), "true")
            else {
                return Ok(None);
            };
            query.sample = true;
            match self.find(&query).await {
                Err(error) if error.is_storage() => Err(error),
                found => Ok(found.is_ok_and(|page| page.count > 0).then(|| (each.id, definition.id()))),
            }
        });
        let probes: Vec<_> = probes.collect();
        let evident: Vec<_> = try_join_all(probes).await?.into_iter().flatten().collect();
        if !evident.is_empty() {
            self.0.state.readable_catalogue = Arc::new(whole.seen_by(caller, &evident).into());
        }
        Ok(self)
    }

    /// The lower-cased names of the types and properties that are missing from the caller's catalogue.
    pub fn hidden_names(&self) -> HashSet<String> {
        let mut names = HashSet::new();
        for whole in self.whole_catalogue().types() {
            let seen = self.catalogue().get(whole.id);
            names.extend(seen.is_none().then(|| whole.name.to_lowercase()));
            let hidden =
                whole.definitions.iter().filter(|each| seen.is_some_and(|seen| seen.definition(&each.name).is_none()));
            names.extend(hidden.map(|each| each.name.to_lowercase()));
        }
        names
    }

    pub fn database_name(&self) -> &str {
        self.base.snapshot.database_name()
    }

    /// The same reader, on data that does not change between one read and the next.
    pub async fn frozen(&self) -> Result<Self> {
        Ok(Self(Draft { base: Arc::new(Base::new(self.base.snapshot.frozen().await?)), ..self.fork() }))
    }

    /// The same draft, whose further changes this one does not see.
    pub fn branch(&self) -> Self {
        Self(self.fork())
    }

    /// Those of the entities that the caller can see, each once.
    pub async fn entities(&self, ids: &[Id]) -> Result<Vec<View>> {
        let ids: BTreeSet<Id> = ids.iter().copied().collect();
        self.load(ids.clone()).await?;
        Ok(ids.into_iter().filter_map(|id| self.view(id).ok()).collect())
    }

    /// When a value of each was last added or removed. Like its history, that needs a right on the entity.
    pub async fn last_edits(&self, entities: &[View]) -> Result<HashMap<Id, Timestamp>> {
        let ids: Vec<Id> = entities.iter().filter(|entity| entity.right().is_some()).map(View::id).collect();
        self.base.snapshot.last_edits(&ids).await
    }

    /// Every entity that one of the queries finds. Only `paths`, such as `price.number`, need be in its view.
    /// Limits count only if every query is a sample.
    pub fn scan(&self, queries: &[Query], paths: &[String], time_limit: Duration) -> Scan {
        let (caller, own) = (self.caller, &self.state.entities);
        let pending =
            own.values().flatten().filter_map(|own| queries.iter().find_map(|query| query.select(own, caller)));
        Scan {
            batches: self.base.snapshot.scan(queries, caller, paths, time_limit),
            caller,
            pending: pending.collect(),
            outdated: own.keys().copied().collect(),
        }
    }
}
