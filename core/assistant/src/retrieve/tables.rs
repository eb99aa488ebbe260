//! The tables that a prompt begins with, and those that are added when a statement needs them.

use abiline_engine::Result;
use abiline_query::{Entry, TableInfo};
use abiline_sql::{Schema, is_variant};

use super::data::Data;

/// Beyond this a small model loses its way, however much it can read.
const MAX_COLUMNS: usize = 300;
pub(crate) const MAX_NAMES: usize = 300;
/// How many tables are added for one name.
const MAX_ADDED: usize = 3;

pub(crate) enum Tables {
    All(Schema),
    /// Too many to show.
    Named(Vec<String>),
}

impl Tables {
    /// All of them if they have no more columns than there is `room` for.
    pub async fn load(data: &Data<'_>, vocabulary: &[Entry], room: usize) -> Result<Self> {
        let (tables, terms) = (data.tables(), vocabulary.iter().filter_map(Entry::entity_type).count());
        let columns = tables.iter().map(|each| each.columns.len() + 2).sum::<usize>() + terms;
        Ok(match columns <= MAX_COLUMNS.min(room) {
            true => Self::All(data.schema(&Vec::from_iter(tables.iter()), vocabulary).await?),
            false => Self::Named(tables.iter().take(MAX_NAMES).map(|each| data.name_of(each)).collect()),
        })
    }
}

/// Adds the tables that have one of these names, or a column of that name.
pub(crate) async fn widen(schema: &mut Schema, names: &[String], data: &Data<'_>, vocabulary: &[Entry]) -> Result<()> {
    let all = data.tables();
    let (mut wanted, others): (Vec<&TableInfo>, Vec<&TableInfo>) =
        all.iter().partition(|table| schema.named(&table.name).is_some());
    let count = wanted.len();
    for name in names {
        let is_called = |table: &&&TableInfo| {
            table.path.last().is_some_and(|own| is_variant(own, name)) || data.name_of(table) == *name
        };
        let has_column = |table: &&&TableInfo| {
            table
                .columns
                .iter()
                .any(|column| is_variant(&column.name, name.trim_end_matches("_id")) || is_variant(&column.name, name))
        };
        for table in others.iter().filter(is_called).chain(others.iter().filter(has_column)).take(MAX_ADDED) {
            wanted.extend(wanted.iter().all(|own| own.name != table.name).then_some(table));
        }
    }
    if wanted.len() > count {
        *schema = data.schema(&wanted, vocabulary).await?;
    }
    Ok(())
}
