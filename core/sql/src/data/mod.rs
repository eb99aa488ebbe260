//! Reading a [`Schema`] from the caller's entities, or from an outside database.

mod changes;
mod external;
mod layout;
mod sample;

use std::borrow::Cow;

use crate::{Keys, Place, Schema, is_variant};
use abiline_engine::internal::ServerDraft;
use abiline_engine::{EntityType, Result};
use abiline_query::{Entry, Source, TableInfo, data_types};

use external::table_name;

pub use changes::add_changes;
pub use external::External;
pub(crate) use layout::as_stored;

/// How many tables are added for one name.
const MAX_ADDED: usize = 3;

pub enum Data<'a> {
    /// These are sampled through the engine, which also knows their translations and their parents.
    Entities(&'a ServerDraft),
    External(External<'a>),
}

fn types<'r>(reader: &'r ServerDraft, tables: &[&TableInfo]) -> Vec<&'r EntityType> {
    let all = data_types(reader.catalogue());
    tables.iter().filter_map(|table| all.iter().find(|each| each.name == table.name).copied()).collect()
}

impl Data<'_> {
    pub fn source(&self) -> &dyn Source {
        match self {
            Self::Entities(reader) => *reader,
            Self::External(external) => external.source,
        }
    }

    pub fn tables(&self) -> Cow<'_, [TableInfo]> {
        self.source().tables()
    }

    /// What a model that is shown a [`Schema`] calls the table.
    pub fn name_of(&self, table: &TableInfo) -> String {
        if let Self::Entities(_) = self { table.name.clone() } else { table_name(table, &self.tables()) }
    }

    /// In one line, with the names that a statement needs.
    pub fn describe(&self, table: &TableInfo) -> String {
        match self {
            Self::Entities(reader) => reader.entity_type(&table.name).map(abiline_query::describe).unwrap_or_default(),
            Self::External(external) => table.describe(external.source.dialect()),
        }
    }

    /// These tables and some that they refer to, with a sample of their values.
    pub async fn schema(&self, tables: &[&TableInfo], vocabulary: &[Entry], keys: Keys) -> Result<Schema> {
        let mut schema = match self {
            Self::Entities(reader) => layout::of_types(reader, &types(reader, tables), keys).await?,
            Self::External(external) => external.schema(tables).await?,
        };
        vocabulary.iter().for_each(|entry| layout::add_entry(&mut schema, entry));
        Ok(schema)
    }

    /// The same with the names and keys that `/ai/query` has, for a model that writes those.
    pub async fn schema_as_stored(&self, tables: &[&TableInfo]) -> Result<Schema> {
        let mut schema = self.schema(tables, &[], Keys::Ids).await?;
        let columns = schema.tables.iter_mut().flat_map(|table| &mut table.columns);
        columns.for_each(|column| column.name = column.property.to_lowercase());
        Ok(schema)
    }

    /// Looks past the samples for rows with these names, and for the entities that these words find.
    pub async fn look_up_names(&self, schema: &mut Schema, names: &[String], searches: &[String]) -> Result<()> {
        match self {
            Self::Entities(reader) => sample::look_up_names(schema, reader, names, searches).await,
            Self::External(external) => external.look_up_names(schema, names).await,
        }
    }

    /// Looks past the sample for a column's values that are this text or, failing that, contain it.
    pub async fn look_up_value(&self, schema: &mut Schema, place: Place, text: &str) -> Result<()> {
        match self {
            Self::Entities(reader) => sample::look_up_value(schema, reader, place, text).await,
            Self::External(external) => external.look_up_value(schema, place, text).await,
        }
    }
}

/// Adds the tables that have one of these names, or a column of that name.
pub async fn widen(schema: &mut Schema, names: &[String], data: &Data<'_>, vocabulary: &[Entry]) -> Result<()> {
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
        *schema = data.schema(&wanted, vocabulary, schema.keys).await?;
    }
    Ok(())
}
