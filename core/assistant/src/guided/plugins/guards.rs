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
        let is_guarded = |column: &str| entity_type.definition(column).is_some_and(|own| !own.guarded_by.is_empty());
        let makes_or_deletes = matches!(change, Change::Insert { .. } | Change::InsertFrom { .. } | Change::Delete(_));
        let touches = makes_or_deletes && !entity_type.guarded_by.is_empty()
            || change.assignments().iter().any(|each| is_guarded(&each.column));
        // It is all of its type's, since a model may write a deletion for what is a cancellation.
        let all = entity_type.definitions.iter().flat_map(|own| &own.guarded_by).chain(&entity_type.guarded_by);
        touches.then(|| Vec::from_iter(all))
    };
    let names = statements.iter().find_map(of_statement).unwrap_or_default();
    toolbox
        .offered()
        .into_iter()
        .filter(|own| names.iter().any(|name| *name == own.name))
        .map(Callable::Operation)
        .collect()
}
