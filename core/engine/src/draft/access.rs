//! Changing who reaches an entity: its rights, its sharing and its parent.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Draft, Origin};
use crate::catalogue::PROPERTY;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Entity, Id, NO_ACCESS, Right, Row, Sharing, Value};

/// Changes to who may see and change one entity.
#[derive(Debug, Clone)]
#[must_use = "access changes only when this is given to the draft"]
pub struct Access {
    entity: Id,
    /// The property that holds each person's one direct right, if they are to have one.
    people: Vec<(Id, Option<&'static str>)>,
    settings: Vec<(&'static str, Value)>,
}

impl Access {
    pub fn new(entity: Id) -> Self {
        Self { entity, people: Vec::new(), settings: Vec::new() }
    }

    /// Replaces the person's direct right.
    pub fn grant(mut self, person: Id, right: Right) -> Self {
        self.people.push((person, Some(right.property())));
        self
    }

    /// Takes away the person's direct right or denial. What they inherit stays.
    pub fn revoke(mut self, person: Id) -> Self {
        self.people.push((person, None));
        self
    }

    /// Hides the entity from the person, whatever they inherit and however it is shared.
    pub fn deny(mut self, person: Id) -> Self {
        self.people.push((person, Some(NO_ACCESS)));
        self
    }

    pub fn share(mut self, sharing: Sharing) -> Self {
        self.settings.push(("_sharing", sharing.word().into()));
        self
    }

    pub fn inherit(mut self, inherit: bool) -> Self {
        self.settings.push(("_inheritrights", inherit.into()));
        self
    }
}

impl Draft {
    /// Needs the owner right.
    pub async fn set_access(&mut self, Access { entity, people, settings }: Access) -> Result<()> {
        self.load_for_writing(&[entity]).await?;
        self.view_with(entity, Right::Owner)?;
        self.refuse_unwritable(entity)?;
        self.load(people.iter().map(|(person, _)| *person).collect::<Vec<_>>()).await?;

        let mut next = self.fork();
        for (person, property) in people {
            property.map_or(Ok(()), |property| self.refuse_beside_roles(entity, person, property))?;
            if property.is_some() && next.direct_rights(entity, person).is_empty() {
                self.view(person).map_err(|error| error.recast(ErrorKind::NotFound, ErrorKind::Invalid))?;
            }
            next.replace_right(entity, person, property, Origin::Implied);
        }
        for (property, value) in settings {
            next.replace(entity, property, Some(value));
        }
        let next = next.settled(vec![entity]).await?;
        next.refuse_ownerless(self, entity)?;
        *self = next;
        Ok(())
    }

    /// Makes `parent` the entity's only parent. Needs the editor right, and the expander right on the parent.
    /// A move that changes anyone's inherited rights needs the owner right.
    pub async fn move_to(&mut self, entity: Id, parent: Option<Id>) -> Result<()> {
        self.load_for_writing(&[entity]).await?;
        self.view_with(entity, Right::Editor)?;
        self.refuse_unwritable(entity)?;
        if let Some(parent) = parent {
            self.refuse_as_parent(parent, entity).await?;
        }
        let mut next = self.fork();
        next.replace(entity, "_parent", parent.map(Value::from));
        let next = next.settled(vec![entity]).await?;
        next.check_move(self, entity).await?;
        *self = next;
        Ok(())
    }

    pub(super) async fn refuse_as_parent(&self, parent: Id, child: Id) -> Result<()> {
        self.require_parent(parent).await?;
        let is_definition = self.built(child).is_some_and(|child| child.type_name() == Some(PROPERTY));
        if is_definition { self.refuse_system(parent) } else { Ok(()) }
    }

    /// Checks the entity's new place against `before`, the draft in which it had its old one.
    pub(super) async fn check_move(&self, before: &Self, entity: Id) -> Result<()> {
        self.refuse_ring(entity).await?;
        if before.built(entity).as_deref().map(Entity::holders) != self.built(entity).as_deref().map(Entity::holders) {
            let message = "This move changes who has rights on the entity, so it needs the owner right";
            before.view_with(entity, Right::Owner).map_err(|_| Error::forbidden(message))?;
        }
        self.refuse_ownerless(before, entity)
    }

    pub(super) async fn refuse_ring(&self, entity: Id) -> Result<()> {
        let mut seen = HashSet::new();
        let mut level = vec![entity];
        while !level.is_empty() {
            self.load(level.clone()).await?;
            let entities: Vec<_> = level.iter().filter_map(|&id| self.built(id)).collect();
            level =
                entities.iter().flat_map(|entity| entity.references("_parent")).filter(|&id| seen.insert(id)).collect();
        }
        if seen.contains(&entity) { Err(Error::invalid("An entity cannot be put under itself")) } else { Ok(()) }
    }

    pub(super) fn refuse_ownerless(&self, before: &Self, entity: Id) -> Result<()> {
        let is_owned = |draft: &Self| draft.built(entity).is_some_and(|entity| !entity.values("_owner").is_empty());
        if is_owned(before) && !is_owned(self) {
            return Err(Error::invalid("The entity would be left with no owner; give someone the owner right first"));
        }
        Ok(())
    }

    pub(super) fn direct_rights(&self, entity: Id, person: Id) -> Vec<Arc<Row>> {
        let is_theirs = |row: &&Arc<Row>| Right::is_stored_in(&row.property) && row.value.reference == Some(person);
        self.rows(entity).iter().filter(is_theirs).filter(|row| !self.is_role_row(row)).cloned().collect()
    }

    /// Makes `property` the only one that gives or denies the person a direct right.
    pub(crate) fn replace_right(&mut self, entity: Id, person: Id, property: Option<&str>, origin: Origin) {
        let held = self.direct_rights(entity, person);
        if !held.iter().map(|row| row.property.as_str()).eq(property) {
            held.iter().for_each(|row| self.withdraw(row, origin));
            property.map(|property| self.push(entity, property, person.into(), origin));
        }
    }

    /// Gives each of these system properties exactly these values.
    pub(crate) async fn set_marks(&mut self, entity: Id, marks: Vec<(String, Vec<Value>)>) -> Result<()> {
        self.load_for_writing(&[entity]).await?;
        for (property, values) in marks {
            let live = self.rows_of(entity, &property);
            if !live.iter().map(|row| &row.value).eq(&values) {
                live.iter().for_each(|row| self.withdraw(row, Origin::Implied));
                values.into_iter().for_each(|value| _ = self.push(entity, &property, value, Origin::Implied));
            }
        }
        self.settle(vec![entity], &[]).await
    }

    /// Makes `value` the only value of a system property.
    pub(crate) fn replace(&mut self, entity: Id, property: &str, value: Option<Value>) {
        let live = self.rows_of(entity, property);
        if !live.iter().map(|row| &row.value).eq(&value) {
            live.iter().for_each(|row| self.withdraw(row, Origin::Implied));
            value.map(|value| self.push(entity, property, value, Origin::Implied));
        }
    }
}
