//! Giving and taking a role on a type. The roles are the rights on its role holder, which [`super::coverage`] carries to
//! the entities.

use super::{Draft, Origin};
use crate::catalogue::{ENTITY, EntityType, MANAGED_TYPE, PERSON, SHARED_BY};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Caller, Id, ROLE_HOLDER, Right, Value};
use crate::query::Query;

impl Draft {
    /// A person's role on a type. An administrator has one on every managed type.
    #[doc(hidden)]
    pub fn role(&self, entity_type: &EntityType, person: Id) -> Option<Right> {
        entity_type.role_holder.as_ref()?.right_of(Caller::Person(person))
    }

    /// A type on which the caller may give roles: they have the owner role or, until it is managed, own the type.
    pub fn require_role_giver(&self, type_name: &str) -> Result<&EntityType> {
        let entity_type = self.entity_type(type_name)?;
        self.refuse_system(entity_type.id)?;
        if entity_type.role_holder.as_ref().unwrap_or(&entity_type.source).right_of(self.caller) < Some(Right::Owner) {
            return Err(Error::forbidden(format!(
                "You need to be an owner of the type {type_name} to give roles on it"
            )));
        }
        Ok(entity_type)
    }

    /// How many entities of the type the caller sees that its roles do not cover: all, or those of one owner.
    pub async fn count_uncovered(&self, entity_type: &EntityType, owner: Option<Id>) -> Result<usize> {
        let holder = entity_type.role_holder.as_ref().map(|holder| holder.id);
        let mut query = Query::of_type(&entity_type.name).limit(0);
        for (filter, id) in [("_parent.reference.ne", holder), ("_owner.reference", owner)] {
            query = id.into_iter().try_fold(query, |query, id| query.filter(filter, &id.to_string()))?;
        }
        Ok(self.find(&query).await?.count)
    }

    /// Replaces the person's role, and makes the type a managed one. Giving a role puts the caller's own entities of the
    /// type under the roles.
    pub async fn set_role(&mut self, type_name: &str, person: Id, role: Option<Right>) -> Result<()> {
        let entity_type = self.require_role_giver(type_name)?;
        if self.role(entity_type, person).is_none() {
            let view =
                self.entity(person).await.map_err(|error| error.recast(ErrorKind::NotFound, ErrorKind::Invalid))?;
            if view.type_name() != PERSON {
                return Err(Error::invalid(format!("\"{}\" is not a person", view.name())));
            }
        }
        let mut next = self.fork();
        let holder = match &entity_type.role_holder {
            Some(holder) => holder.id,
            None => next.add_role_holder(entity_type).await?,
        };
        next.load_for_writing(&[holder]).await?;
        next.replace_right(holder, person, role.map(Right::property), Origin::Implied);
        if let Some(caller) = self.caller().filter(|_| role.is_some())
            && self.count_uncovered(entity_type, Some(caller)).await? > 0
        {
            // As text and not as a reference, so that deleting that person takes nothing from the others.
            next.push(
                holder,
                SHARED_BY,
                Value { datetime: Some(self.now), ..caller.to_string().into() },
                Origin::Generated,
            );
        }
        let whole_type = self.whole_catalogue().get(entity_type.id).unwrap_or(entity_type);
        let schema = next.lower_to_role(whole_type, person, role).await?;
        let mut next = next.settled([holder].into_iter().chain(schema.clone()).collect()).await?;

        let roles = next.built(holder).map(|holder| holder.holders()).unwrap_or_default();
        if roles.get(&person).copied() > role {
            return Err(Error::invalid(format!(
                "\"{}\" has more than that through their right on the database, as administrators do; change that first",
                self.name_of(person).await?
            )));
        }
        if !roles.values().any(|&role| role == Right::Owner) {
            return Err(Error::invalid("The type would be left with no owner; give someone the owner role first"));
        }
        next.remove_lapsed_default_parents(entity_type.id).await?;
        // A definition that does not inherit may have had no other owner.
        let heir = self.caller().filter(|&caller| roles.get(&caller) == Some(&Right::Owner));
        if let Some(heir) = heir.or_else(|| Some(*roles.iter().find(|(_, role)| **role == Right::Owner)?.0)) {
            let orphans = next.orphans(schema).await?;
            next.hand_over(orphans, heir, Origin::Cascade).await?;
        }
        *self = next;
        Ok(())
    }

    /// It inherits from the database's own entity, which is how the administrators get their roles.
    async fn add_role_holder(&mut self, entity_type: &EntityType) -> Result<Id> {
        let holder_type = self.role_holder_type().await?;
        let holder = self.new_id();
        // A preview and its execution may each make that type, with another id.
        self.push(holder, "_type", holder_type.into(), Origin::Generated);
        self.mark_as_made(holder);
        let database = self.state.catalogue.database().map(|database| ("_parent", database.id.into()));
        let name = format!("Roles on {}", entity_type.name);
        let own = [("_inheritrights", true.into()), ("name", name.into()), (MANAGED_TYPE, entity_type.id.into())];
        for (property, value) in database.into_iter().chain(own) {
            self.push(holder, property, value, Origin::Implied);
        }
        Ok(holder)
    }

    /// It is made when it is first needed, and stays.
    async fn role_holder_type(&mut self) -> Result<Id> {
        if let Some(existing) = self.state.catalogue.named(ROLE_HOLDER) {
            return Ok(existing.id);
        }
        let lacking = || Error::invalid("The database lacks its base types; see `abiline init`");
        let (id, type_of_types) = (self.new_id(), self.state.catalogue.named(ENTITY).ok_or_else(lacking)?.id);
        let values: [(&str, Value); 5] = [
            ("_type", type_of_types.into()),
            ("_created", self.now.into()),
            ("name", ROLE_HOLDER.into()),
            ("label", "Roles on a type".into()),
            ("system", true.into()),
        ];
        for (property, value) in values {
            self.push(id, property, value, Origin::Upkeep);
        }
        self.settle(vec![id], &[]).await?;
        Ok(id)
    }
}
