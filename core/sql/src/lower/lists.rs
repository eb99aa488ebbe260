//! A list is a plain column to a statement: a row meets a condition on it if any item does, and a query that groups or
//! counts it gets a row for each item.

use abiline_query::{Dialect, identifier};
use sqlparser::ast::{Ident, TableFactor};
use sqlparser::parser::Parser;

use crate::scope::Found;
use crate::tree::{is_named, print};
use crate::walk::{Block, alias_of, factors};

pub(super) fn item_column(list: &Found) -> String {
    identifier(&format!("{}_item", list.name.value.to_lowercase()))
}

/// Puts a query with a row for each item in the place of a list's table. `cell` has the whole array.
pub(super) fn spread(block: &mut Block<'_>, list: &Found, cell: &str) {
    let is_it =
        |factor: &&mut TableFactor| alias_of(factor).is_some_and(|own: &Ident| is_named(own, &list.alias.value));
    let Some(factor) = factors(&mut block.select.from).into_iter().find(is_it) else { return };
    let (alias, item) = (&list.alias, item_column(list));
    let rows = print(factor, Dialect::Sqlite);
    let query =
        format!("(SELECT {alias}.*, _item.value AS {item} FROM {rows} LEFT JOIN json_each({cell}) _item) {alias}");
    let parsed =
        Parser::new(Dialect::Sqlite.grammar()).try_with_sql(&query).and_then(|mut parser| parser.parse_table_factor());
    if let Ok(parsed) = parsed {
        *factor = parsed;
    }
}
