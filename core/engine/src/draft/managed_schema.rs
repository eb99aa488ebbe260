//! On a managed type, only the present roles count for the schema. Whoever made the type or a definition owns that
//! entity, and must not keep any power by it once their role is gone.

use std::sync::Arc;

use super::{Draft, Origin};
use crate::catalogue::{ENTITY, EntityType, PROPERTY};
use crate::error::{Error, Result};
use crate::model::{Caller, Id, NO_ACCESS, Right, Row, Value};

impl EntityType {
    /// Whether the roles, if it has any, let the caller change it.
    pub(super) fn admits_designer(&self, caller: Caller) -> bool {
        self.role_holder.as_ref().is_none_or(|holder| holder.right_of(caller) == Some(Right::Owner))
    }
}

impl Draft {
    /// The managed types that this entity is, or is a definition of.
    fn managed_types_of(&self, id: Id) -> Vec<&EntityType> {
        let types = match self.built(id) {
            Some(entity) if entity.type_name() == Some(ENTITY) => vec![id],
            Some(entity) if entity.type_name() == Some(PROPERTY) => entity.references("_parent").collect(),
            _ => Vec::new(),
        };
        types.into_iter().filter_map(|id| self.state.catalogue.get(id)).filter(|own| own.is_managed()).collect()
    }

    pub(super) fn refuse_without_owner_role(&self, id: Id) -> Result<()> {
        match self.managed_types_of(id).into_iter().find(|own| !own.admits_designer(self.caller)) {
            Some(own) => {
                Err(Error::forbidden(format!("You need the owner role on the type {} to change it", own.name)))
            }
            None => Ok(()),
        }
    }

    /// Refuses a direct right that would count for nothing, and a denial that would hide the schema from its roles.
    pub(super) fn refuse_beside_roles(&self, id: Id, person: Id, property: &str) -> Result<()> {
        let clashes = |own: &&EntityType| match property {
            NO_ACCESS => self.role(own, person).is_some(),
            _ => property != Right::Viewer.property() && !own.admits_designer(Caller::Person(person)),
        };
        match self.managed_types_of(id).into_iter().find(clashes) {
            Some(own) => Err(Error::invalid(format!("The type {} has roles; use set_type_access", own.name))),
            None => Ok(()),
        }
    }

    /// Takes away the direct rights on the schema that the person's new role does not give, since Entu knows only rights.
    /// Returns the entities that must be rebuilt.
    pub(super) async fn lower_to_role(&mut self, own: &EntityType, person: Id, role: Option<Right>) -> Result<Vec<Id>> {
        let mut schema: Vec<Id> = own.definitions.iter().filter_map(|definition| definition.id()).collect();
        schema.push(own.id);
        self.load_for_writing(&schema).await?;
        let is_too_much = |property: &str| {
            property != NO_ACCESS
                && role != Some(Right::Owner)
                && (role.is_none() || property != Right::Viewer.property())
        };
        schema.retain(|&id| self.direct_rights(id, person).iter().any(|row| is_too_much(&row.property)));
        for &id in &schema {
            self.replace_right(id, person, None, Origin::Cascade);
        }
        Ok(schema)
    }

    /// The `default_parent` rows of a managed type whose choosers lack the owner role. Through such a parent, they would
    /// reach what others add.
    async fn lapsed_default_parents(&self, entity_type: &EntityType) -> Result<Vec<Arc<Row>>> {
        self.load_for_writing(&[entity_type.id]).await?;
        let mut rows = self.rows_of(entity_type.id, "default_parent");
        self.load(rows.iter().filter_map(|row| row.created.by).collect::<Vec<_>>()).await?;
        let has_lapsed =
            |chooser| self.built(chooser).is_some() && !entity_type.admits_designer(Caller::Person(chooser));
        rows.retain(|row| row.created.by.is_some_and(has_lapsed));
        Ok(rows)
    }

    /// After a change of roles, so that its diff shows them and Entu stops using them too.
    pub(super) async fn remove_lapsed_default_parents(&mut self, type_id: Id) -> Result<()> {
        let Some(entity_type) = self.state.catalogue.get(type_id) else { return Ok(()) };
        let lapsed = self.lapsed_default_parents(entity_type).await?;
        lapsed.iter().for_each(|row| self.withdraw(row, Origin::Implied));
        self.settle(lapsed.iter().map(|row| row.entity).collect(), &[]).await
    }

    /// The parents that a new entity gets from its type. One may have lapsed with no change of roles, as when an
    /// administrator is demoted.
    pub(super) async fn default_parents(&self, entity_type: &EntityType) -> Result<Vec<Id>> {
        let defaults = entity_type.source.values("default_parent").iter().filter(|default| !default.carries_roles());
        let mut defaults: Vec<&Value> = defaults.collect();
        if entity_type.is_managed() && !defaults.is_empty() {
            let lapsed = self.lapsed_default_parents(entity_type).await?;
            defaults.retain(|default| lapsed.iter().all(|row| Some(row.id) != default.id));
        }
        Ok(defaults.into_iter().filter_map(|default| default.reference).collect())
    }
}
