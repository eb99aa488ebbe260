//! Deleting an entity, and with it every reference to it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Draft, Origin};
use crate::catalogue::DATABASE;
use crate::error::{Error, Result};
use crate::model::{Id, Right, Row, Value};
use crate::snapshot::Referrers;

/// They are all dropped in one transaction, so that a deletion is whole and can be undone.
const MAX_REFERENCES: usize = 5_000;

impl Draft {
    /// Needs the owner right. References to the entity are dropped, whoever holds them. Its children stay.
    /// The caller becomes the owner of those that had theirs only through it.
    pub async fn delete(&mut self, id: Id) -> Result<()> {
        self.delete_all(&[id]).await
    }

    /// Deletes many entities with as few queries as one.
    pub async fn delete_all(&mut self, ids: &[Id]) -> Result<()> {
        let ids = Vec::from_iter(BTreeSet::from_iter(ids.iter().copied()));
        self.load_for_writing(&ids).await?;
        for &id in &ids {
            let view = self.view_with(id, Right::Owner)?;
            self.refuse_unwritable(id)?;
            if view.type_name() == DATABASE || self.caller() == Some(id) {
                return Err(Error::invalid("You cannot delete the database's own entity, or yourself"));
            }
            if self.administers(id) && !self.is_administrator() {
                return Err(Error::forbidden("Only an administrator can delete another"));
            }
        }
        let mut references = self.references_to(&ids, None).await?;
        // An entity keeps the time of its making, and the id of its maker, when that person is deleted.
        references.retain(|row| row.property != "_created");
        let in_use = references.iter().find(|row| row.property == "_type" && self.built(row.entity).is_some());
        if let Some(id) = in_use.and_then(|row| row.value.reference) {
            return Err(Error::invalid(format!(
                "Type {} still has entities; delete them first",
                self.view(id)?.name()
            )));
        }
        let mut next = self.fork();
        let touched = next.bury(&ids, &references);
        let mut next = next.settled(touched).await?;
        let had_owner_through_it =
            references.iter().filter(|row| matches!(row.property.as_str(), "_owner" | "_parent"));
        next.adopt_orphans(self, had_owner_through_it.map(|row| row.entity).collect()).await?;
        *self = next;
        Ok(())
    }

    /// The live rows of other entities that refer to the targets, with those entities loaded. Copies of a role are left
    /// out, since they go with the role. `via` narrows them to one property.
    pub(super) async fn references_to(&self, targets: &[Id], via: Option<&str>) -> Result<Vec<Arc<Row>>> {
        // A long change has moved them by the time that it gets here.
        if self.long_change().is_some() {
            return Ok(Vec::new());
        }
        let stored = Referrers { targets, via, after: None, limit: MAX_REFERENCES + 1 };
        let stored = self.base.snapshot.referrers(stored).await?;
        if stored.len() > MAX_REFERENCES {
            return Err(Error::invalid(format!(
                "One deletion cannot drop over {MAX_REFERENCES} references. If it is a person, disable them instead"
            )));
        }
        let refers = |row: &Row| {
            via.is_none_or(|via| row.property == via)
                && row.value.reference.is_some_and(|target| targets.contains(&target))
        };
        let pending = self.state.journal.iter().map(|entry| &*entry.row).filter(|row| refers(row));
        let holders: BTreeSet<Id> = stored.iter().chain(pending).map(|row| row.entity).collect();
        let holders: Vec<Id> = holders.into_iter().filter(|holder| !targets.contains(holder)).collect();
        self.load_for_writing(&holders).await?;
        // `_deleted` names who did it, and dropping that row would bring its entity back.
        let rows = holders.into_iter().flat_map(|holder| self.rows(holder).to_vec());
        Ok(rows.filter(|row| refers(row) && row.property != "_deleted" && !self.is_role_row(row)).collect())
    }

    /// Returns the entities that must be rebuilt.
    pub(super) fn bury(&mut self, entities: &[Id], references: &[Arc<Row>]) -> Vec<Id> {
        for &id in entities {
            self.push(id, "_deleted", Value { reference: self.author(), ..self.now.into() }, Origin::Generated);
        }
        references.iter().for_each(|row| self.withdraw(row, Origin::Cascade));
        references.iter().map(|row| row.entity).chain(entities.iter().copied()).collect()
    }
}
