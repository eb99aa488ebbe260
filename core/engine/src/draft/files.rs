//! Writing a value again, as a rename or an undo does.
//!
//! That is usually a new row. But Entu stores a file's bytes under its row's id, so a file keeps that id, and it is the
//! row's past that gets a new one.

use std::sync::Arc;

use super::{Draft, Origin};
use crate::error::{Error, Result};
use crate::model::{Id, Row};

impl Draft {
    /// Gives the row's entity the same value under `property`. The row must have been withdrawn.
    pub(super) fn push_again(&mut self, old: &Row, property: &str, origin: Origin) -> Result<()> {
        if !old.value.is_file() {
            self.push(old.entity, property, old.value.clone(), origin);
            return Ok(());
        }
        let pending = self.state.journal.iter().rfind(|entry| entry.row.id == old.id);
        let last = pending.map_or(old, |entry| &entry.row).clone();
        let Some(deleted) = self.state.withdrawn.remove(&old.id).or(last.deleted) else {
            return Err(Error::conflict(format!("A file of `{property}` has been moved since")));
        };
        let again = Row { property: property.to_owned(), created: self.stamp(), deleted: None, ..last.clone() };
        self.add_row(again, origin, Some(Arc::new(Row { id: Id::generate(), deleted: Some(deleted), ..last })));
        Ok(())
    }
}
