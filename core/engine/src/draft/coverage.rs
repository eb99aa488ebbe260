//! Carrying the roles on a managed type to that type, its definitions and its entities, with Entu's own means.
//!
//! A covered entity has the role holder as one more parent, and inherits from it. Entu inherits from all parents or from
//! none, so an entity that must not inherit from its other parents gets copies of the roles as direct rights.
//!
//! Those rows are marked, and every rebuild brings them in line with the role holder. So giving a role, taking it and
//! undoing either all write to the role holder alone, and jobs reach any number of entities.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Map, Value as Json};

use super::{Draft, Origin};
use crate::catalogue::{ENTITY, EntityType, PROPERTY, SHARED_BY};
use crate::error::Result;
use crate::model::{Entity, Id, ROLE_MARK, Right, Row, Value};

/// A property, with a value that it must have.
type Wanted = (&'static str, Value);

/// On the link to the role holder, the mark is the id of the share that took the entity in. Otherwise it is `true`.
fn marked(value: impl Into<Value>, mark: impl Into<Json>) -> Value {
    Value { extra: Some(Box::new(Map::from_iter([(ROLE_MARK.to_owned(), mark.into())]))), ..value.into() }
}

impl Draft {
    /// Entu links a new entity to the role holder too, as to any default parent, and leaves no mark.
    pub(super) fn is_role_row(&self, row: &Row) -> bool {
        let is_link = |target| row.property == "_parent" && self.state.catalogue.is_role_holder(target);
        row.value.role_mark().is_some() || row.value.reference.is_some_and(is_link)
    }

    /// Whoever makes an entity of a managed type shares it by that.
    pub(super) fn cover_new(&mut self, id: Id, entity_type: &EntityType) {
        if let Some(holder) = &entity_type.role_holder {
            self.push(id, "_parent", marked(holder.id, true), Origin::Upkeep);
        }
    }

    /// Brings the entity's marked rows in line with the roles, and says whether any changed. One that is not covered yet
    /// is taken in only if `built` shows that somebody has shared it.
    pub(super) fn follow_roles(&mut self, id: Id, built: Option<&Entity>) -> bool {
        let Some(mut missing) = self.wanted(id, built) else { return false };
        let mut stale: Vec<Arc<Row>> = self.rows(id).iter().filter(|row| self.is_role_row(row)).cloned().collect();
        stale.retain(|row| {
            let place = missing.iter().position(|(property, value)| row.property == *property && row.value == *value);
            place.map(|place| missing.remove(place)).is_none()
        });
        let has_changed = !stale.is_empty() || !missing.is_empty();
        stale.iter().for_each(|row| self.withdraw(row, Origin::Upkeep));
        for (property, value) in missing {
            self.push(id, property, value, Origin::Upkeep);
        }
        has_changed
    }

    /// Nothing if that cannot be told now. While documents are rebuilt from the rows, a type or a role holder may have none
    /// yet, and a link that was dropped then could not be brought back.
    fn wanted(&self, id: Id, built: Option<&Entity>) -> Option<Vec<Wanted>> {
        let own = self.type_by_rows(id).filter(|_| !self.is_deleted(id))?;
        let wanted = match own.name.as_str() {
            PROPERTY => return self.wanted_on_definition(id),
            ENTITY => self.role_holder_of(id).map(|holder| self.wanted_on_type(id, holder)),
            _ => own.role_holder.as_ref().map(|holder| self.wanted_on_entity(id, holder, built).unwrap_or_default()),
        };
        wanted.or_else(|| self.linked_holders(id).into_iter().all(|holder| self.is_deleted(holder)).then(Vec::new))
    }

    fn is_deleted(&self, id: Id) -> bool {
        self.rows(id).iter().any(|row| row.property == "_deleted")
    }

    fn linked_holders(&self, id: Id) -> Vec<Id> {
        let rows = self.rows(id);
        let links = rows.iter().filter(|row| row.value.role_mark().is_some() && !Right::is_stored_in(&row.property));
        links.filter_map(|row| row.value.reference).collect()
    }

    /// Loads what `follow_roles` reads: the rows of a role holder that has no document, and the people who have a role.
    pub(super) async fn load_roles(&self, entities: &[Id]) -> Result<()> {
        let linked = entities.iter().flat_map(|&id| self.linked_holders(id));
        self.base.load_rows(&linked.filter(|&holder| self.built(holder).is_none()).collect::<Vec<_>>()).await?;
        let types = entities.iter().flat_map(|&id| [Some(id), self.type_by_rows(id).map(|own| own.id)]).flatten();
        let holders = types.collect::<BTreeSet<Id>>().into_iter().filter_map(|id| self.role_holder_of(id));
        self.load(holders.flat_map(|holder| holder.access.clone()).collect::<Vec<_>>()).await
    }

    /// Only the owner role may change the schema. The default parent is for what Entu creates.
    fn wanted_on_type(&self, id: Id, holder: &Entity) -> Vec<Wanted> {
        let mut wanted = self.copies(id, holder, |role| if role == Right::Owner { role } else { Right::Viewer });
        wanted.push(("default_parent", marked(holder.id, true)));
        wanted
    }

    fn wanted_on_definition(&self, id: Id) -> Option<Vec<Wanted>> {
        let parents = self.rows_of(id, "_parent");
        let types: Vec<Arc<Entity>> =
            parents.iter().map(|row| self.built(row.value.reference?)).collect::<Option<_>>()?;
        let is_covered = types.iter().flat_map(|own| own.values("default_parent")).any(Value::carries_roles);
        let is_undecided = self.rows_of(id, "_inheritrights").is_empty();
        Some(Vec::from_iter((is_covered && is_undecided).then(|| ("_inheritrights", marked(true, true)))))
    }

    /// Nothing for an entity that the roles do not cover.
    fn wanted_on_entity(&self, id: Id, holder: &Entity, built: Option<&Entity>) -> Option<Vec<Wanted>> {
        let shares = holder.values(SHARED_BY);
        let is_current = |link: &&Value| {
            let share = link.role_mark().and_then(Json::as_str).and_then(|id| id.parse::<Id>().ok());
            link.reference == Some(holder.id) && (share.is_none() || shares.iter().any(|other| other.id == share))
        };
        let rows = self.rows(id);
        let link = rows.iter().filter(|row| row.property == "_parent").map(|row| &row.value).find(is_current).cloned();
        let takes_in = |share: &&Value| built.is_some_and(|built| self.is_in_share(built, share).unwrap_or(false));
        let link = link.or_else(|| Some(marked(holder.id, shares.iter().find(takes_in)?.id?.to_string())))?;

        let mut wanted = vec![("_parent", link)];
        match self.rows_of(id, "_inheritrights").first().map(|own| own.value.boolean == Some(true)) {
            Some(true) => {}
            None if self.rows_of(id, "_parent").is_empty() => wanted.push(("_inheritrights", marked(true, true))),
            _ => wanted.extend(self.copies(id, holder, |role| role)),
        }
        Some(wanted)
    }

    /// Whether the sharer owns the entity, and did so when they shared. Nobody has agreed to share one that they got later.
    fn is_in_share(&self, entity: &Entity, share: &Value) -> Option<bool> {
        let (sharer, second) = (share.string.as_ref()?.parse().ok(), share.id?.second());
        let is_older = |right: &Value| right.reference == sharer && right.id.is_none_or(|row| row.second() <= second);
        let is_later_way_in = |row: &Arc<Row>| {
            let is_way_in = matches!(row.property.as_str(), "_parent" | "_inheritrights")
                || row.property == "_owner" && row.value.reference == sharer;
            is_way_in && row.created.at > share.datetime && !self.is_role_row(row)
        };
        Some(entity.values("_owner").iter().any(is_older) && !self.rows(entity.id).iter().any(is_later_way_in))
    }

    /// The roles as direct rights, for those who do not have as much on the entity already.
    fn copies(&self, id: Id, holder: &Entity, right_for: impl Fn(Right) -> Right) -> Vec<Wanted> {
        let mut lacking: BTreeMap<Id, Right> = holder.holders();
        lacking.values_mut().for_each(|role| *role = right_for(*role));
        for right in Right::DESCENDING {
            for person in self.rows_of(id, right.property()).iter().filter_map(|row| row.value.reference) {
                if lacking.get(&person).is_some_and(|&wanted| wanted <= right) {
                    lacking.remove(&person);
                }
            }
        }
        lacking.into_iter().map(|(person, right)| (right.property(), marked(person, true))).collect()
    }

    /// Whoever has undone the first role on the entity's type, if the entity has still to let go of that role holder.
    pub(super) fn undoer_of_roles(&self, id: Id) -> Option<Id> {
        self.rows_of(*self.linked_holders(id).first()?, "_deleted").first()?.value.reference
    }

    fn role_holder_of(&self, entity_type: Id) -> Option<&Arc<Entity>> {
        self.state.catalogue.get(entity_type)?.role_holder.as_ref()
    }
}
