//! Passing the rights and roles of duplicates on to the person who stays.

use std::sync::Arc;

use super::{Draft, Origin};
use crate::error::{Error, Result};
use crate::model::{Caller, Id, NO_ACCESS, Right, Row};

impl Draft {
    async fn rights_held_by(&self, people: &[Id]) -> Result<Vec<Arc<Row>>> {
        let mut rows = Vec::new();
        // By property, since there may be any number of other references. Denials come first, to outrank the rights.
        for property in [NO_ACCESS].into_iter().chain(Right::DESCENDING.map(Right::property)) {
            rows.extend(self.references_to(people, Some(property)).await?);
        }
        rows.retain(|row| self.built(row.entity).is_some());
        // Anybody who owns a person could otherwise take over what that person has.
        if !rows.is_empty() && !self.is_administrator() {
            return Err(Error::forbidden("Only an administrator merges a person who has rights or roles"));
        }
        Ok(rows)
    }

    /// Whether any of them has a right, a role or a denial to pass on.
    pub async fn hold_rights(&self, people: &[Id]) -> Result<bool> {
        Ok(!self.rights_held_by(people).await?.is_empty())
    }

    /// On each entity, `to` gets the higher of the two rights. Their own denial stays, and that of a duplicate passes on
    /// only where they have no right.
    pub async fn pass_on_rights(&mut self, from: &[Id], to: Id) -> Result<()> {
        let level = |property: &str| Right::DESCENDING.into_iter().find(|right| right.property() == property);
        let (mut next, mut changed) = (self.fork(), Vec::new());
        for row in self.rights_held_by(from).await? {
            let own = next.direct_rights(row.entity, to);
            let has_right = next.built(row.entity).is_some_and(|entity| entity.right_of(Caller::Person(to)).is_some());
            if row.property == NO_ACCESS && has_right {
                continue;
            }
            if own.iter().all(|own| own.property != NO_ACCESS && level(&own.property) < level(&row.property)) {
                next.replace_right(row.entity, to, Some(&row.property), Origin::Cascade);
                changed.push(row.entity);
            }
        }
        *self = next.settled(changed).await?;
        Ok(())
    }
}
