//! Reading for questions, which span more entities than a page holds.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryStreamExt;
use futures_util::future::try_join_all;
use jiff::Timestamp;

use super::{Base, Draft, ServerDraft};
use crate::catalogue::EntityType;
use crate::error::{Result, unless_refused};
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

/// How many hidden types, and how many hidden definitions, are looked into.
const MAX_HIDDEN: usize = 64;

impl ServerDraft {
    /// A private type or definition is hidden, yet whoever has a right on an entity sees its type's name and its values. This
    /// adds the name and the kind of each such thing to the caller's catalogue, so that they can ask about what they see.
    pub async fn with_evident_properties(mut self) -> Result<Self> {
        let (whole, caller) = (self.whole_catalogue(), self.caller);
        let own = || whole.types().filter(|each| !EntityType::is_reserved(&each.name));
        let is_readable = |each: &EntityType| self.catalogue().get(each.id).is_some();
        let hidden = own().filter(|each| !is_readable(each)).take(MAX_HIDDEN);
        let mut evident =
            self.in_use(hidden.map(|each| (each, None, "_viewer.reference".to_owned())).collect()).await?;

        let seen = own().filter(|each| is_readable(each) || evident.contains(&(each.id, None)));
        let all = seen.flat_map(|each| each.definitions.iter().map(move |definition| (each, definition)));
        let hidden = all.filter(|(_, definition)| !definition.is_readable_by(caller)).take(MAX_HIDDEN);
        let probes = hidden.map(|(each, definition)| {
            let part = definition.formula.as_ref().map_or("_id", |_| definition.kind.field().unwrap_or("string"));
            (each, definition.id(), format!("{}.{part}", definition.name))
        });
        let probes = probes.collect();
        evident.extend(self.in_use(probes).await?);
        if !evident.is_empty() {
            self.0.state.readable_catalogue = Arc::new(whole.seen_by(caller, &evident).into());
        }
        Ok(self)
    }

    /// Those of the types and definitions whose path the caller sees on some entity.
    async fn in_use(&self, probes: Vec<(&EntityType, Option<Id>, String)>) -> Result<Vec<(Id, Option<Id>)>> {
        let mut answers = Vec::new();
        for (each, definition, path) in probes {
            let Ok(query) = Query::of_type(&each.name).limit(1).filter(&format!("{path}.exists"), "true") else {
                continue;
            };
            answers.push(async move {
                let page = unless_refused(self.find(&Query { sample: true, ..query }).await)?;
                Result::<_>::Ok(page.filter(|page| page.count > 0).map(|_| (each.id, definition)))
            });
        }
        Ok(try_join_all(answers).await?.into_iter().flatten().collect())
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
        let snapshot = self.base.snapshot.frozen().await?;
        let backlog = snapshot.backlog().await?;
        backlog.admit(self.caller)?;
        let mut frozen = Draft { base: Arc::new(Base::new(snapshot)), ..self.fork() };
        // One with pending changes is on a snapshot already, and may have done that one's jobs.
        if self.state.entities.is_empty() {
            frozen.state.has_stored_jobs = backlog.has_jobs;
        }
        Ok(Self(frozen))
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
        self.scan_as(self.caller, queries, paths, time_limit)
    }
}

impl Draft {
    pub(super) fn scan_as(&self, caller: Caller, queries: &[Query], paths: &[String], time_limit: Duration) -> Scan {
        let own = &self.state.entities;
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
