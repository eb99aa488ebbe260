//! Reversing an execution as a new change.
//!
//! Undo writes copies of rows, apart from [files](super::files). Values are therefore compared by what they say and not by
//! their ids, which is what lets several executions be undone in reverse order.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::{Draft, Origin, ServerDraft};
use crate::catalogue::{EntityType, PERSON, PROPERTY, is_plugin_mark};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Caller, Entity, Id, Right, Row};
use crate::query::Query;

/// What an execution did to one property of one entity, as the ids of its live rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Touch {
    pub entity: Id,
    pub property: String,
    pub before: Vec<Id>,
    pub after: Vec<Id>,
    /// It needed no right on the entity, as when that only lost references to deleted ones.
    pub cascade: bool,
}

pub type Footprint = Vec<Touch>;

impl ServerDraft {
    pub fn footprint(&self) -> Footprint {
        self.footprint_on(|_| true)
    }

    pub(super) fn footprint_on(&self, is_wanted: impl Fn(Id) -> bool) -> Footprint {
        let mut touched: BTreeMap<(Id, &str), bool> = BTreeMap::new();
        for entry in
            self.own_journal().iter().filter(|entry| entry.origin != Origin::Upkeep && is_wanted(entry.row.entity))
        {
            *touched.entry((entry.row.entity, &entry.row.property)).or_insert(true) &= entry.origin == Origin::Cascade;
        }
        let ids = |rows: Arc<Vec<Arc<Row>>>, property| {
            rows.iter().filter(|row| row.property == property && !self.is_role_row(row)).map(|row| row.id).collect()
        };
        let came_and_went = |entity| self.rows_at_start(entity).is_empty() && self.built(entity).is_none();
        let touches = touched.into_iter().map(|((entity, property), cascade)| Touch {
            entity,
            property: property.to_owned(),
            before: ids(self.rows_at_start(entity), property),
            after: ids(self.rows(entity), property),
            cascade,
        });
        touches.filter(|touch| touch.before != touch.after && !came_and_went(touch.entity)).collect()
    }
}

/// The rows of `live` that stand for `recorded`, and the others. Nothing if one of `recorded` has none.
fn match_up(recorded: &[&Row], mut live: Vec<Arc<Row>>) -> Option<[Vec<Arc<Row>>; 2]> {
    let mut matched = Vec::new();
    for row in recorded {
        let itself = live.iter().position(|other| other.id == row.id);
        let place = itself.or_else(|| live.iter().rposition(|other| other.value.says_the_same(&row.value)))?;
        matched.push(live.remove(place));
    }
    Some([matched, live])
}

struct Reversal<'a> {
    before: &'a Draft,
    next: Draft,
    recorded: HashMap<Id, Row>,
    /// The rows to write again, each under a property. A file must first have left the one that it was renamed to.
    restored: Vec<(Row, String, Origin)>,
}

/// What is left of the rows of an entity whose making is undone.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Remains {
    Kept,
    /// An import's entities are too many for their references to be dropped all at once, when their targets go.
    WithoutReferences,
}

/// The entities that a footprint has given this property for the first time.
pub(super) fn given(footprint: &Footprint, property: &str) -> Vec<Id> {
    footprint
        .iter()
        .filter(|touch| touch.property == property && touch.before.is_empty())
        .map(|touch| touch.entity)
        .collect()
}

impl Draft {
    /// Puts back the rows of the entities that `footprint` edited, and refuses if one that it made has changed. Rows that
    /// were written at the times in `passed_over` are no such change.
    pub(super) async fn rows_reversed(&self, footprint: &Footprint, passed_over: &HashSet<Timestamp>) -> Result<Self> {
        let mut by_entity: BTreeMap<Id, Vec<&Touch>> = BTreeMap::new();
        footprint.iter().for_each(|touch| by_entity.entry(touch.entity).or_default().push(touch));
        self.load_for_writing(&by_entity.keys().copied().collect::<Vec<_>>()).await?;
        let ids: Vec<Id> =
            footprint.iter().flat_map(|touch| touch.before.iter().chain(&touch.after)).copied().collect();
        let recorded = self.base.rows_by_id(&ids).await?.into_iter().map(|row| (row.id, row)).collect();

        let mut reversal = Reversal { before: self, next: self.fork(), recorded, restored: Vec::new() };
        for entity in given(footprint, "_created") {
            reversal.check_untouched(entity, &by_entity.remove(&entity).unwrap_or_default(), passed_over)?;
        }
        let deleted = given(footprint, "_deleted");
        for touch in by_entity.into_values().flatten() {
            if !touch.cascade && !deleted.contains(&touch.entity) {
                reversal.authorize(touch).await?;
            }
            reversal.reverse(touch)?;
        }
        let Reversal { mut next, restored, .. } = reversal;
        restored.iter().try_for_each(|(row, property, origin)| next.push_again(row, property, *origin))?;
        Ok(next)
    }

    /// This draft with `footprint` reversed, under the caller's present rights.
    pub(crate) async fn reversed(&self, footprint: &Footprint, remains: Remains) -> Result<Self> {
        let (created, deleted) = (given(footprint, "_created"), given(footprint, "_deleted"));
        let mut entities: Vec<Id> = footprint.iter().map(|touch| touch.entity).collect();
        entities.dedup();
        let edits: Vec<&Touch> = footprint.iter().filter(|touch| !created.contains(&touch.entity)).collect();
        let mut next = self.rows_reversed(footprint, &HashSet::new()).await?;
        if !created.is_empty() {
            // The entities under a role holder may be any number, and let go of it as they are rebuilt.
            let others = created.iter().copied().filter(|&id| !self.whole_catalogue().is_role_holder(id));
            let mut references = next.references_to(&others.collect::<Vec<_>>(), None).await?;
            references.retain(|row| !created.contains(&row.entity));
            if let Some(later) = references.iter().find(|row| next.built(row.entity).is_some()) {
                return Err(self.has_come_to_refer(later));
            }
            if remains == Remains::WithoutReferences {
                let rows = created.iter().flat_map(|&entity| self.rows(entity).to_vec());
                let may_lead_to_own = |row: &Arc<Row>| row.property == "_type" || !row.property.starts_with('_');
                references.extend(rows.filter(|row| row.value.reference.is_some() && may_lead_to_own(row)));
            }
            entities.extend(next.bury(&created, &references));
        }
        let next = next.settled(entities).await?;

        for &entity in &deleted {
            let refusal = |_| Error::forbidden("You need the owner right on a deleted entity to bring it back");
            next.view_with(entity, Right::Owner).map_err(refusal)?;
        }
        if deleted.iter().any(|&id| next.built(id).is_some_and(|own| own.type_name() == Some(PERSON))) {
            self.require_control_of_rights(&edits)?;
        }
        next.check_structure(self, &edits, &deleted)
            .await
            .map_err(|e| e.recast(ErrorKind::Invalid, ErrorKind::Conflict))?;
        for &entity in &created {
            next.refuse_orphaned_values(self, entity, |_, _| 0).await?;
        }
        Ok(next)
    }

    /// This draft with a part of a long change taken back. Nobody has seen the part or has written since, so nothing is checked.
    pub(crate) async fn rolled_back(&self, footprint: &Footprint) -> Result<Self> {
        let entities: Vec<Id> = footprint.iter().map(|touch| touch.entity).collect();
        self.load_for_writing(&entities).await?;
        let mut next = self.fork();
        self.base.rows_by_id(&footprint.iter().flat_map(|touch| touch.before.clone()).collect::<Vec<_>>()).await?;
        for Touch { entity, property, before, .. } in footprint {
            let live = self.rows_of(*entity, property);
            live.iter().filter(|row| !before.contains(&row.id)).for_each(|row| next.withdraw(row, Origin::Implied));
        }
        for Touch { entity, property, before, .. } in footprint {
            let live = self.rows_of(*entity, property);
            for row in self.base.rows_by_id(before).await?.iter().filter(|row| live.iter().all(|own| own.id != row.id))
            {
                next.push_again(row, property, Origin::Implied)?;
            }
        }
        next.settled(entities).await
    }

    /// A person who comes back gets their rights again, which whoever deleted or merged them may no longer be able to give.
    fn require_control_of_rights(&self, edits: &[&Touch]) -> Result<()> {
        let changed = edits.iter().filter(|touch| Right::is_stored_in(&touch.property));
        let is_owned = |entity: Arc<Entity>| entity.right_of(self.caller) == Some(Right::Owner);
        if self.is_administrator() || changed.filter_map(|touch| self.built(touch.entity)).all(is_owned) {
            return Ok(());
        }
        Err(Error::forbidden("Only an administrator brings back a person who has rights on what others own"))
    }

    pub(super) fn has_come_to_refer(&self, row: &Row) -> Error {
        let (holder, target) = (self.called(row.entity), self.called(row.value.reference.unwrap_or(row.entity)));
        Error::conflict(format!("{holder} has come to refer to {target}"))
    }

    /// An entity's name for a refusal.
    fn called(&self, id: Id) -> String {
        self.view(id).map_or_else(|_| "Another entity".to_owned(), |view| format!("\"{}\"", view.name()))
    }

    pub(super) fn refuse_lost_targets(&self, before: &Self) -> Result<()> {
        for entry in self.journal_since(before).filter(|entry| entry.added && self.built(entry.row.entity).is_some()) {
            if entry.row.value.reference.is_some_and(|target| self.built(target).is_none()) {
                let property = &entry.row.property;
                return Err(Error::conflict(format!("`{property}` referred to an entity that has been deleted since")));
            }
        }
        Ok(())
    }

    async fn check_structure(&self, before: &Self, edits: &[&Touch], revived: &[Id]) -> Result<()> {
        self.refuse_lost_targets(before)?;
        for touch in edits {
            let is_own_doing = !touch.cascade && !revived.contains(&touch.entity);
            match touch.property.as_str() {
                "_parent" if is_own_doing => self.check_move(before, touch.entity).await?,
                "_parent" => self.refuse_ring(touch.entity).await?,
                "_deleted" if self.rows_of(touch.entity, "_type").is_empty() => {
                    return Err(Error::conflict("The entity's type has been deleted since"));
                }
                _ => self.refuse_ownerless(before, touch.entity)?,
            }
        }
        Ok(())
    }

    /// Refuses to take back a definition that more entities than `allowed` have been given values for.
    pub(super) async fn refuse_orphaned_values(
        &self,
        before: &Self,
        id: Id,
        allowed: impl Fn(&EntityType, &str) -> usize,
    ) -> Result<()> {
        let Some(definition) = before.built(id).filter(|entity| entity.type_name() == Some(PROPERTY)) else {
            return Ok(());
        };
        let name = definition.name().unwrap_or_default();
        for entity_type in definition.references("_parent").filter_map(|id| self.whole_catalogue().get(id)) {
            let with_value = Query::of_type(&entity_type.name).filter(&format!("{name}._id.exists"), "true")?.limit(0);
            if self.find_as(Caller::Operator, &with_value).await?.count > allowed(entity_type, name) {
                return Err(Error::conflict(format!("Entities of type {} have values for `{name}`", entity_type.name)));
            }
        }
        Ok(())
    }
}

impl Reversal<'_> {
    fn recorded(&self, ids: &[Id]) -> Vec<&Row> {
        ids.iter().filter_map(|id| self.recorded.get(id)).collect()
    }

    fn changed_since(&self, entity: Id, property: &str) -> Error {
        if self.before.view(entity).is_ok_and(|view| view.right().is_some()) {
            return Error::conflict(format!("`{property}` of {} has been changed since", self.before.called(entity)));
        }
        Error::conflict("An entity that this changed has been changed again since")
    }

    fn require(&self, entity: Id, right: Right) -> Result<()> {
        let gone = "An entity that this changed has been deleted, or hidden from you, since";
        self.before.view(entity).map_err(|_| Error::conflict(gone))?;
        self.before.view_with(entity, right)?;
        if self.before.whole_catalogue().is_role_holder(entity) { Ok(()) } else { self.before.refuse_system(entity) }
    }

    /// An entity that the execution made may go only if it is still as it was made.
    fn check_untouched(&self, entity: Id, touches: &[&Touch], passed_over: &HashSet<Timestamp>) -> Result<()> {
        self.require(entity, Right::Owner)?;
        let is_later = |row: &Arc<Row>| row.created.at.is_none_or(|at| !passed_over.contains(&at));
        let live = self.before.rows(entity);
        let properties: BTreeSet<&String> =
            live.iter().map(|r| &r.property).chain(touches.iter().map(|t| &t.property)).collect();
        // What a disabled person has made has gone to their heir, which must not keep an administrator from undoing it.
        let is_overseen = self.before.state.author.is_some();
        for property in properties.into_iter().filter(|own| !is_overseen || *own != Right::Owner.property()) {
            let made =
                touches.iter().find(|touch| touch.property == *property).map(|touch| self.recorded(&touch.after));
            let matched = match_up(&made.unwrap_or_default(), self.before.rows_of(entity, property));
            if matched.is_none_or(|[_, others]| others.iter().any(is_later)) {
                return Err(self.changed_since(entity, property));
            }
        }
        Ok(())
    }

    async fn authorize(&self, touch: &Touch) -> Result<()> {
        let is_access =
            touch.property.starts_with('_') && touch.property != "_parent" && !is_plugin_mark(&touch.property)
                || self.before.is_support_access(touch.entity, &touch.property);
        self.require(touch.entity, if is_access { Right::Owner } else { Right::Editor })?;
        if touch.property == "_parent" {
            let parents: Vec<Id> = self.recorded(&touch.before).iter().filter_map(|row| row.value.reference).collect();
            self.before.load(parents.clone()).await?;
            // A parent that is gone either comes back with this undo or makes it a conflict.
            for parent in parents.into_iter().filter(|&parent| self.before.built(parent).is_some()) {
                let allowed = self.before.refuse_as_parent(parent, touch.entity).await;
                allowed.map_err(|error| error.recast(ErrorKind::Invalid, ErrorKind::Conflict))?;
            }
        }
        Ok(())
    }

    fn reverse(&mut self, touch: &Touch) -> Result<()> {
        let Touch { entity, property, before, after, cascade } = touch;
        let (kept, added): (Vec<Id>, Vec<Id>) = after.iter().partition(|id| before.contains(id));
        let removed: Vec<Id> = before.iter().copied().filter(|id| !kept.contains(id)).collect();
        let [added, others] = match_up(&self.recorded(&added), self.before.rows_of(*entity, property))
            .ok_or_else(|| self.changed_since(*entity, property))?;
        let kept = self.recorded(&kept);
        let later: Vec<_> =
            others.iter().filter(|row| !kept.iter().any(|k| k.value.says_the_same(&row.value))).collect();

        let entity_type = self.before.built(*entity).and_then(|e| self.before.whole_catalogue().type_of(&e).cloned());
        let is_list = Right::is_stored_in(property)
            || entity_type.is_some_and(|t| t.definition(property).is_some_and(|d| d.list));
        let mut restored = Vec::new();
        for row in self.recorded(&removed) {
            if later.iter().any(|later| later.value.says_the_same(&row.value)) {
                continue;
            }
            if !is_list && later.iter().any(|later| later.value.language == row.value.language) {
                return Err(self.changed_since(*entity, property));
            }
            restored.push(row.clone());
        }

        let origin = if *cascade { Origin::Cascade } else { Origin::Implied };
        added.iter().for_each(|row| self.next.withdraw(row, origin));
        for old in restored {
            // A person holds one direct right, and a later one is later work.
            let is_later_right = |row: &Arc<Row>| {
                Right::is_stored_in(&row.property)
                    && row.value.reference == old.value.reference
                    && !self.before.is_role_row(row)
                    && !self.stands_for_recorded(row)
            };
            if Right::is_stored_in(property) && self.before.rows(*entity).iter().any(is_later_right) {
                return Err(self.changed_since(*entity, property));
            }
            self.restored.push((old, property.clone(), origin));
        }
        Ok(())
    }

    fn stands_for_recorded(&self, row: &Row) -> bool {
        let is_same = |other: &Row| {
            other.entity == row.entity && other.property == row.property && other.value.says_the_same(&row.value)
        };
        self.recorded.values().any(is_same)
    }
}
