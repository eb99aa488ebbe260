//! The tables that a prompt begins with.

use abiline_engine::Result;
use abiline_query::Entry;
use abiline_sql::{Data, Keys, Schema};

/// Beyond this a small model loses its way, however much it can read.
const MAX_COLUMNS: usize = 300;
pub(crate) const MAX_NAMES: usize = 300;

pub(crate) enum Tables {
    All(Schema),
    /// Too many to show.
    Named(Vec<String>),
}

impl Tables {
    /// All of them if they have no more columns than there is `room` for.
    pub async fn load(data: &Data<'_>, vocabulary: &[Entry], room: usize, keys: Keys) -> Result<Self> {
        let (tables, terms) = (data.tables(), vocabulary.iter().filter_map(Entry::entity_type).count());
        let columns = tables.iter().map(|each| each.columns.len() + 2).sum::<usize>() + terms;
        Ok(match columns <= MAX_COLUMNS.min(room) {
            true => Self::All(data.schema(&Vec::from_iter(tables.iter()), vocabulary, keys).await?),
            false => Self::Named(tables.iter().take(MAX_NAMES).map(|each| data.name_of(each)).collect()),
        })
    }
}
