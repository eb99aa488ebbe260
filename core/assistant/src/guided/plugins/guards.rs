//! The operations that alone may do what a model has written in SQL.

use abiline_engine::Draft;
use abiline_sql::{Change, Schema, quote_keywords};

use super::Callable;
use crate::tools::Toolbox;

/// Those that are offered, for the first of the statements that touches something guarded.
pub(crate) fn guards_of(statements: &[&str], schema: &Schema, reader: &Draft, toolbox: &Toolbox<'_>) -> Vec<Callable> {
    let of_statement = |text: &&str| {
        let change = Change::parse(&quote_keywords(text, schema)).ok()??;
        let entity_type = reader.catalogue().named(&change.table().to_lowercase())?;
        let definitions = change.assignments().into_iter().filter_map(|each| entity_type.definition(&each.column));
        let mut names: Vec<String> = definitions.flat_map(|own| own.guarded_by.clone()).collect();
        if matches!(change, Change::Insert { .. } | Change::InsertFrom { .. } | Change::Delete(_)) {
            names.extend(entity_type.guarded_by.clone());
        }
        (!names.is_empty()).then_some(names)
    };
    let names = statements.iter().find_map(of_statement).unwrap_or_default();
    toolbox
        .offered()
        .into_iter()
        .filter(|own| names.iter().any(|name| name == own.name))
        .map(Callable::Operation)
        .collect()
}
