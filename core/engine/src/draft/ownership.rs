//! Entities that nobody is left to own, and handing them to somebody.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Draft, Origin, ServerDraft};
use crate::catalogue::{DATABASE, EntityType};
use crate::error::{Error, Result};
use crate::model::{Entity, Id, Right};
use crate::snapshot::Referrers;

/// How many of a person's entities one transaction looks at.
const BATCH: usize = 500;

impl Draft {
    /// Those of the entities whose owners, if they have any, are all disabled or gone.
    pub(super) async fn orphans(&self, entities: impl IntoIterator<Item = Id>) -> Result<Vec<Id>> {
        let ids: BTreeSet<Id> = entities.into_iter().collect();
        self.load(ids.clone()).await?;
        let entities: Vec<_> = ids.into_iter().filter_map(|id| self.built(id)).collect();
        self.load(entities.iter().flat_map(|entity| entity.references("_owner")).collect::<Vec<_>>()).await?;
        let is_active = |person| self.built(person).is_some_and(|person| !person.is_disabled());
        Ok(entities
            .iter()
            .filter(|entity| !entity.references("_owner").any(is_active))
            .map(|entity| entity.id)
            .collect())
    }

    /// For an entity that has just lost its type's roles: gives it to the heir if it has no other owner, and says so.
    pub(super) fn keep_owned(&mut self, entity: &Entity, heir: Id) -> bool {
        let is_orphan = entity.references("_owner").all(|owner| self.built(owner).is_some_and(|own| own.is_disabled()));
        if is_orphan {
            self.replace_right(entity.id, heir, Some(Right::Owner.property()), Origin::Upkeep);
        }
        is_orphan
    }

    pub(super) async fn hand_over(&mut self, entities: Vec<Id>, heir: Id, origin: Origin) -> Result<()> {
        self.load_for_writing(&entities).await?;
        for &entity in &entities {
            self.replace_right(entity, heir, Some(Right::Owner.property()), origin);
        }
        self.settle(entities, &[]).await
    }

    /// Makes the caller the owner of those of the entities that have lost their last one since `before`.
    pub(super) async fn adopt_orphans(&mut self, before: &Self, entities: Vec<Id>) -> Result<()> {
        let Some(caller) = self.caller() else { return Ok(()) };
        let mut orphans = self.orphans(entities).await?;
        let owners = |draft: &Self, id| draft.built(id).map(|entity| entity.values("_owner").len());
        orphans.retain(|&id| owners(before, id) > owners(self, id));
        // Anybody can make a person and so own them, which must be no way to what that person owns.
        let may_take = |orphan: Arc<Entity>| {
            !orphan.denies(self.caller)
                && (before.is_administrator() || orphan.right_of(self.caller) == Some(Right::Owner))
        };
        if !orphans.iter().filter_map(|&id| before.built(id)).all(may_take) {
            return Err(Error::forbidden(
                "That would leave an entity with no owner, and you may not take it over; ask an administrator",
            ));
        }
        self.hand_over(orphans, caller, Origin::Cascade).await
    }
}

/// Entu sets up a database's own entity, its base types, menus and plugins with no creator and no owner.
fn needs_owner(entity: &Entity) -> bool {
    let has_no_creator = entity.values("_created").iter().any(|made| made.reference.is_none());
    let is_set_up = |name| name == DATABASE || EntityType::is_reserved(name) && has_no_creator;
    !entity.type_name().is_some_and(is_set_up)
}

impl ServerDraft {
    /// Those of the entities that should have an owner, and have none who can sign in.
    pub async fn find_orphans(&self, entities: &[Id]) -> Result<Vec<Id>> {
        let mut orphans = self.orphans(entities.to_vec()).await?;
        self.base.load_rows(&orphans).await?;
        orphans.retain(|&id| !self.is_foreign(id) && self.built(id).is_some_and(|entity| needs_owner(&entity)));
        Ok(orphans)
    }

    /// Gives the first administrator those of the entities that are still orphans.
    pub async fn mend_orphans(&mut self, entities: &[Id]) -> Result<()> {
        let nobody = || Error::invalid("The database has no administrator to give its ownerless entities to");
        let (orphans, heir) =
            (self.find_orphans(entities).await?, self.first_administrator().await?.ok_or_else(nobody)?);
        self.hand_over(orphans, heir, Origin::Implied).await
    }

    /// Gives the heir the next batch of what only a disabled person owns. Returns how many entities that was and, unless it
    /// was the last batch, the entity after which to go on.
    pub async fn bequeath(&mut self, person: Id, heir: Id, after: Option<Id>) -> Result<(usize, Option<Id>)> {
        self.require_administrator()?;
        let owner = Right::Owner.property();
        let after = after.map(|entity| (owner.to_owned(), entity));
        let wanted = Referrers { targets: &[person], via: Some(owner), after: after.as_ref(), limit: BATCH };
        let rows = self.base.snapshot.referrers(wanted).await?;
        // The database's own entity goes to an administrator whoever the heir is, since its owner is one.
        let database = self.database_id()?;
        if rows.iter().any(|row| row.entity == database)
            && let Some(administrator) = self.caller().or(self.first_administrator().await?)
        {
            let orphans = self.orphans([database]).await?;
            let taker = if self.administers(heir) { heir } else { administrator };
            self.hand_over(orphans, taker, Origin::Implied).await?;
        }
        let own = rows.iter().filter(|row| !self.is_role_row(row)).map(|row| row.entity);
        let orphans = self.orphans(own.collect::<Vec<_>>()).await?;
        let count = orphans.len();
        self.hand_over(orphans, heir, Origin::Implied).await?;
        Ok((count, rows.get(BATCH - 1).map(|last| last.entity)))
    }
}
