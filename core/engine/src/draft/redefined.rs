//! The definitions that have changed since an execution. What its undo puts back has never been held to those.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::Timestamp;

use super::{Draft, Footprint};
use crate::error::Result;
use crate::model::{Id, Row};

/// Each is a type with the name of a property. One that has been renamed is there under both names.
pub(crate) type Redefined = HashSet<(Id, String)>;

impl Draft {
    /// `self` has the footprint reversed.
    pub(crate) async fn redefined_since(&self, footprint: &Footprint, at: Timestamp) -> Result<Redefined> {
        let types: BTreeSet<Id> = footprint.iter().filter_map(|touch| self.built(touch.entity)?.type_id()).collect();
        let types = types.into_iter().filter_map(|id| self.whole_catalogue().get(id));
        let definitions: HashMap<Id, (Id, &str)> = types
            .flat_map(|own| own.definitions.iter().filter_map(|each| Some((each.id()?, (own.id, each.name.as_str())))))
            .collect();
        let is_later = |row: &&Row| !row.property.starts_with('_') && row.deleted.unwrap_or(row.created).at > Some(at);
        let mut redefined = Redefined::new();
        let rows = self.base.snapshot.rows_of(&definitions.keys().copied().collect::<Vec<_>>(), true).await?;
        for row in rows.iter().filter(is_later) {
            let Some(&(entity_type, name)) = definitions.get(&row.entity) else { continue };
            let earlier_name = row.value.string.as_deref().filter(|_| row.property == "name");
            redefined.extend([name].into_iter().chain(earlier_name).map(|name| (entity_type, name.to_owned())));
        }
        Ok(redefined)
    }
}
