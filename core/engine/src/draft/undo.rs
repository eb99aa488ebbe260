//! Reversing an execution as a new change.
//!
//! Rows are never revived, so undo writes copies. Values are therefore compared by what they say and not by
//! their ids, which is what lets several executions be undone in reverse order.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::{Draft, Origin, ServerDraft};
use crate::catalogue::PROPERTY;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Caller, Id, Right, Row};
use crate::query::Query;

/// What an execution did to one property of one entity, as the ids of its live rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Touch {
    pub entity: Id,
    pub property: String,
    pub before: Vec<Id>,
    pub after: Vec<Id>,
    /// It only lost references to entities that the execution deleted.
    pub cascade: bool,
}

pub type Footprint = Vec<Touch>;

impl ServerDraft {
    pub fn footprint(&self) -> Footprint {
        let mut touched: BTreeMap<(Id, &str), bool> = BTreeMap::new();
        for entry in self.state.journal.iter().filter(|entry| entry.origin != Origin::Upkeep) {
            *touched.entry((entry.row.entity, &entry.row.property)).or_insert(true) &= entry.origin == Origin::Cascade;
        }
        let ids = |rows: Arc<Vec<Arc<Row>>>, property| {
            rows.iter().filter(|row| row.property == property && !self.is_role_row(row)).map(|row| row.id).collect()
        };
        let came_and_went = |entity| self.base.rows(entity).is_empty() && self.built(entity).is_none();
        let touches = touched.into_iter().map(|((entity, property), cascade)| Touch {
            entity,
            property: property.to_owned(),
            before: ids(self.base.rows(entity), property),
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
}

impl Draft {
    /// This draft with `footprint` reversed, under the caller's present rights.
    pub(crate) async fn reversed(&self, footprint: &Footprint) -> Result<Self> {
        let having = |property| footprint.iter().filter(move |t| t.property == property && t.before.is_empty());
        let created: Vec<Id> = having("_created").map(|touch| touch.entity).collect();
        let deleted: Vec<Id> = having("_deleted").map(|touch| touch.entity).collect();
        let mut entities: Vec<Id> = footprint.iter().map(|touch| touch.entity).collect();
        entities.dedup();
        self.load_for_writing(&entities).await?;
        let ids: Vec<Id> =
            footprint.iter().flat_map(|touch| touch.before.iter().chain(&touch.after)).copied().collect();
        let recorded = self.base.rows_by_id(&ids).await?.into_iter().map(|row| (row.id, row)).collect();

        let mut reversal = Reversal { before: self, next: self.fork(), recorded };
        for &entity in &created {
            reversal.check_untouched(entity, footprint)?;
        }
        let edits: Vec<&Touch> = footprint.iter().filter(|touch| !created.contains(&touch.entity)).collect();
        for &touch in &edits {
            if !touch.cascade && !deleted.contains(&touch.entity) {
                reversal.authorize(touch).await?;
            }
            reversal.reverse(touch)?;
        }
        let mut next = reversal.next;
        if !created.is_empty() {
            // The entities under a role holder may be any number, and let go of it as they are rebuilt.
            let others = created.iter().copied().filter(|&id| !self.whole_catalogue().is_role_holder(id));
            let mut references = next.references_to(&others.collect::<Vec<_>>()).await?;
            references.retain(|row| !created.contains(&row.entity));
            if let Some(later) = references.iter().find(|row| next.built(row.entity).is_some()) {
                let (holder, target) =
                    (self.called(later.entity), self.called(later.value.reference.unwrap_or(later.entity)));
                return Err(Error::conflict(format!("{holder} has come to refer to {target}")));
            }
            entities.extend(next.bury(&created, &references));
        }
        let next = next.settled(entities).await?;

        for &entity in &deleted {
            let refusal = |_| Error::forbidden("You need the owner right on a deleted entity to bring it back");
            next.view_with(entity, Right::Owner).map_err(refusal)?;
        }
        next.check_structure(self, &edits, &deleted)
            .await
            .map_err(|e| e.recast(ErrorKind::Invalid, ErrorKind::Conflict))?;
        for &entity in &created {
            next.refuse_orphaned_values(self, entity).await?;
        }
        Ok(next)
    }

    /// An entity's name for a refusal.
    fn called(&self, id: Id) -> String {
        self.view(id).map_or_else(|_| "Another entity".to_owned(), |view| format!("\"{}\"", view.name()))
    }

    async fn check_structure(&self, before: &Self, edits: &[&Touch], revived: &[Id]) -> Result<()> {
        for entry in self.journal_since(before).filter(|entry| entry.added && self.built(entry.row.entity).is_some()) {
            if entry.row.value.reference.is_some_and(|target| self.built(target).is_none()) {
                let property = &entry.row.property;
                return Err(Error::conflict(format!("`{property}` referred to an entity that has been deleted since")));
            }
        }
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

    /// Refuses to take back a definition that entities have been given values for.
    async fn refuse_orphaned_values(&self, before: &Self, id: Id) -> Result<()> {
        let Some(definition) = before.built(id).filter(|entity| entity.type_name() == Some(PROPERTY)) else {
            return Ok(());
        };
        let name = definition.name().unwrap_or_default();
        for entity_type in definition.references("_parent").filter_map(|id| self.whole_catalogue().get(id)) {
            let with_value = Query::of_type(&entity_type.name).filter(&format!("{name}._id.exists"), "true")?.limit(0);
            if self.find_as(Caller::Operator, &with_value).await?.count > 0 {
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
    fn check_untouched(&self, entity: Id, footprint: &Footprint) -> Result<()> {
        self.require(entity, Right::Owner)?;
        let touches: Vec<&Touch> = footprint.iter().filter(|touch| touch.entity == entity).collect();
        let live = self.before.rows(entity);
        let properties: BTreeSet<&String> =
            live.iter().map(|r| &r.property).chain(touches.iter().map(|t| &t.property)).collect();
        for property in properties {
            let made =
                touches.iter().find(|touch| touch.property == *property).map(|touch| self.recorded(&touch.after));
            let matched = match_up(&made.unwrap_or_default(), self.before.rows_of(entity, property));
            if matched.is_none_or(|[_, others]| !others.is_empty()) {
                return Err(self.changed_since(entity, property));
            }
        }
        Ok(())
    }

    async fn authorize(&self, touch: &Touch) -> Result<()> {
        let is_access = touch.property.starts_with('_') && touch.property != "_parent";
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
            restored.push(row.value.clone());
        }

        let origin = if *cascade { Origin::Cascade } else { Origin::Implied };
        added.iter().for_each(|row| self.next.withdraw(row, origin));
        for value in restored {
            // A person holds one direct right, and a later one is later work.
            let is_later_right = |row: &Arc<Row>| {
                Right::is_stored_in(&row.property)
                    && row.value.reference == value.reference
                    && !self.before.is_role_row(row)
                    && !self.stands_for_recorded(row)
            };
            if Right::is_stored_in(property) && self.before.rows(*entity).iter().any(is_later_right) {
                return Err(self.changed_since(*entity, property));
            }
            self.next.push(*entity, property, value, origin);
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
