//! Making an entity, with all that a new one is given: an owner, parents, sharing, defaults and counters.

use std::sync::Arc;

use super::edit::{entered, refuse_protected};
use super::{Draft, Origin};
use crate::catalogue::{DATABASE, Definition, ENTITY, EntityType, Kind, PERSON, PROPERTY};
use crate::error::{Error, Result};
use crate::model::{Entity, Id, ROLE_HOLDER, Right, Sharing, Value, is_protected};

#[derive(Debug, Clone)]
#[must_use = "an entity is made only when this is given to the draft"]
pub struct NewEntity {
    type_name: String,
    parent: Option<Id>,
    values: Vec<(String, Value)>,
}

impl NewEntity {
    pub fn new(type_name: &str) -> Self {
        Self { type_name: type_name.to_owned(), parent: None, values: Vec::new() }
    }

    pub fn under(mut self, parent: impl Into<Option<Id>>) -> Self {
        self.parent = parent.into();
        self
    }

    pub(crate) fn targets(&self) -> impl Iterator<Item = Id> {
        self.values.iter().filter_map(|(_, value)| value.reference).chain(self.parent)
    }

    pub fn with(self, property: &str, value: impl Into<Value>) -> Self {
        self.with_all(property, [value])
    }

    /// Gives the property each of the values, so an `Option` gives it one or none.
    pub fn with_all(mut self, property: &str, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        self.values.extend(values.into_iter().map(|value| (property.to_owned(), value.into())));
        self
    }
}

impl Draft {
    /// Needs a type that the caller can read, the editor role if that is managed, and the expander right on the parent.
    /// The caller becomes the owner.
    pub async fn create(&mut self, new: NewEntity) -> Result<Id> {
        let (id, state) = (self.new_id(), &self.state);
        let before = (state.journal.len(), state.written_bytes, state.written_terms);
        if let Err(error) = self.stage_new(id, &new).await {
            // Only the new entity has been written to, so no copy of the draft is needed to take that out.
            self.state.rows.remove(&id);
            self.state.journal.truncate(before.0);
            (self.state.written_bytes, self.state.written_terms) = (before.1, before.2);
            return Err(error);
        }
        self.settle(vec![id], &[]).await.map(|()| id)
    }

    /// Creates many entities with as few queries as one. Returns their ids in the same order.
    pub async fn create_all(&mut self, all: Vec<NewEntity>) -> Result<Vec<Id>> {
        let (mut next, ids): (_, Vec<Id>) = (self.fork(), all.iter().map(|_| self.new_id()).collect());
        let targets = all.iter().flat_map(|new| new.values.iter().filter_map(|(_, value)| value.reference));
        self.load(Vec::from_iter(targets.chain(all.iter().filter_map(|new| new.parent)))).await?;
        for (&id, new) in ids.iter().zip(&all) {
            next.stage_new(id, new).await?;
        }
        *self = next.settled(ids.clone()).await?;
        Ok(ids)
    }

    /// Writes the rows of a new entity, which must then be settled.
    pub(crate) async fn stage_new(&mut self, id: Id, new: &NewEntity) -> Result<()> {
        let catalogue = Arc::clone(&self.state.catalogue);
        let entity_type = match new.type_name.as_str() {
            name @ (DATABASE | ROLE_HOLDER) => {
                return Err(Error::invalid(format!("An entity of type {name} cannot be created")));
            }
            // Any member may define types, whether or not these two are shared with them.
            name @ (ENTITY | PROPERTY) => catalogue.named(name),
            name => catalogue.get(self.entity_type(name)?.id),
        };
        let entity_type =
            entity_type.ok_or_else(|| Error::invalid("The database lacks its base types; see `abiline init`"))?;
        if entity_type.role_holder.as_ref().is_some_and(|holder| holder.right_of(self.caller) < Some(Right::Editor)) {
            return Err(Error::forbidden(format!(
                "You need the editor role on the type {} to add one",
                entity_type.name
            )));
        }
        // A person under the database's own entity is one of its members, as all are in a database that `init` has made.
        let is_database = |parent| catalogue.database().is_some_and(|database| database.id == parent);
        let is_member = entity_type.name == PERSON && entity_type.source.references("default_parent").any(is_database);
        if is_member && !entity_type.is_managed() && !self.is_administrator() {
            return Err(Error::forbidden("Only an administrator adds people"));
        }
        if let Some(parent) = new.parent {
            if entity_type.name == PROPERTY && self.entity(parent).await.is_ok() {
                self.refuse_system(parent)?;
            }
            self.require_parent(parent).await?;
        }

        let written = self.state.journal.len();
        self.base.expect_new(id);
        self.push(id, "_type", entity_type.id.into(), Origin::Implied);
        self.mark_as_made(id);
        for (property, value) in &new.values {
            refuse_protected(property)?;
            self.push(id, property, entered(property, value)?, Origin::Entered);
        }
        self.place(id, new.parent, entity_type).await?;
        for definition in entity_type.definitions.iter().filter(|d| d.formula.is_none() && !is_protected(&d.name)) {
            if self.rows_of(id, &definition.name).is_empty() {
                self.fill_in(id, entity_type, definition).await?;
            }
        }
        self.refuse_oversize(id)?;
        self.require_room(0)?;
        self.count_terms(id, written)?;
        self.refuse_too_many_writes()
    }

    pub(crate) fn new_id(&self) -> Id {
        self.base.new_id()
    }

    /// Gives a new entity its owner and the time of its making.
    pub(super) fn mark_as_made(&mut self, id: Id) {
        if let Some(person) = self.caller() {
            self.push(id, "_owner", person.into(), Origin::Implied);
        }
        self.push(id, "_created", Value { reference: self.caller(), ..self.now.into() }, Origin::Generated);
    }

    async fn place(&mut self, id: Id, parent: Option<Id>, entity_type: &EntityType) -> Result<()> {
        let defaults = self.default_parents(entity_type).await?.into_iter().filter(|&default| Some(default) != parent);
        let wanted: Vec<Id> = parent.into_iter().chain(defaults).collect();
        self.load(wanted.clone()).await?;
        let parents: Vec<_> = wanted.into_iter().filter_map(|parent| self.built(parent)).collect();
        for parent in &parents {
            self.push(id, "_parent", parent.id.into(), Origin::Implied);
        }
        if let Some(widest) = parents.iter().filter_map(|parent| parent.sharing).max().filter(|&s| s > Sharing::Private)
        {
            self.push(id, "_sharing", widest.word().into(), Origin::Implied);
        }
        // A parent that inherits only for the sake of its type's roles does not pass those on to another type.
        let inherits = |parent: &Arc<Entity>| {
            parent.values("_inheritrights").first().is_some_and(|own| own.boolean == Some(true) && !own.carries_roles())
        };
        if parents.iter().any(inherits) {
            self.push(id, "_inheritrights", true.into(), Origin::Implied);
        }
        self.cover_new(id, entity_type);
        Ok(())
    }

    async fn fill_in(&mut self, id: Id, entity_type: &EntityType, definition: &Definition) -> Result<()> {
        if definition.kind == Kind::Counter {
            let next = self.next_count(entity_type, definition).await?;
            self.push(id, &definition.name, next, Origin::Generated);
        // A default that Entu stored may be unreadable or dangling. It is left out rather than block every creation.
        } else if let Ok(Some(value)) = definition.default_value(self.now) {
            self.load(value.reference).await?;
            if value.reference.is_none_or(|target| self.built(target).is_some()) {
                let varies = matches!(definition.kind, Kind::Date | Kind::Datetime);
                self.push(id, &definition.name, value, if varies { Origin::Generated } else { Origin::Implied });
            }
        }
        Ok(())
    }
}
