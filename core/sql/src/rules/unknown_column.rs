//! A column that is not there. It may be under another of the query's tables, have a name that differs by habit, or be
//! in a table that has not been joined.

use sqlparser::ast::{Expr, Ident};

use super::joining::{Way, name_columns_in_full, way};
use super::rule::{Check, Rule};
use crate::finding::Finding;
use crate::schema::{Place, Table};
use crate::scope::{Binding, Rows, Scope};
use crate::text::is_variant;
use crate::tree::{column_path, ident, is_named, only, qualified};
use crate::walk::Block;

pub(super) const RULE: Rule = Rule { name: "unknown_column", check: Check::EachSelect(check) };
const MAX_SUGGESTED: usize = 12;

fn check(block: &mut Block<'_>) -> Vec<Finding> {
    let (scope, mut findings) = (block.scope, Vec::new());
    // The tables that this rule has joined count as the query's own for the next column.
    let mut bindings = scope.bindings.clone();
    for missing in block.parts().into_iter().filter(|part| scope.is_missing(part)) {
        let Some((table, name)) = column_path(&missing) else { continue };
        let meant = among_own(table, name, &bindings, scope).or_else(|| {
            let (table, way) = elsewhere(table, name, &bindings, block).filter(|_| block.select.from.len() == 1)?;
            name_columns_in_full(block);
            block.select.from[0].joins.extend(way.joins);
            bindings.push(Binding {
                alias: way.last.clone(),
                rows: Rows::Table(table),
                is_optional: true,
                is_stored: scope.is_stored,
            });
            Some(Expr::CompoundIdentifier(vec![way.last, name.clone()]))
        });
        findings.push(match meant {
            Some(meant) => {
                block.rewrite(&mut |expr| {
                    if *expr == missing {
                        *expr = meant.clone();
                    }
                });
                Finding::Corrected { written: missing.to_string(), meant: meant.to_string() }
            }
            None => Finding::NoColumn { name: missing.to_string(), known: suggestions(table, name, scope) },
        });
    }
    findings
}

/// The binding that a column's qualifier stands for, also where it is the name of a table that has an alias.
fn qualifier<'b>(table: &Ident, bindings: &'b [Binding], scope: &Scope<'_>) -> Option<&'b Binding> {
    let has_name = |own: &&Binding| own.table().is_some_and(|at| is_named(table, &scope.schema.tables[at].name));
    bindings.iter().find(|own| is_named(&own.alias, &table.value)).or_else(|| only(bindings.iter().filter(has_name)))
}

/// Whether two names differ only by a plural's ending, or by the table's name before one of them.
fn is_by_habit(own: &str, written: &str, table: &Table) -> bool {
    let short = |name: &'_ str| -> String {
        let mut cuts = name.match_indices('_').map(|(at, _)| (&name[..at], &name[at + 1..]));
        cuts.find(|(start, _)| is_variant(start, &table.name)).map_or(name, |(_, end)| end).to_lowercase()
    };
    let (own, written) = (short(own), short(written));
    own.replace('_', "") == written.replace('_', "")
        || own.strip_suffix('s') == Some(&written)
        || written.strip_suffix('s') == Some(&own)
}

fn among_own(table: Option<&Ident>, name: &Ident, bindings: &[Binding], scope: &Scope<'_>) -> Option<Expr> {
    let (schema, meant) = (scope.schema, table.and_then(|table| qualifier(table, bindings, scope)));
    let exact = |binding: &Binding| Some(binding.column(name, schema)?.qualified());
    let by_habit = |binding: &Binding| {
        let table = &schema.tables[binding.table()?];
        let respelt = table.visible().find(|(_, own)| is_named(name, &own.name.replace('_', "")));
        let (_, column) =
            respelt.or_else(|| only(table.visible().filter(|(_, own)| is_by_habit(&own.name, &name.value, table))))?;
        Some(qualified(&binding.alias, &column.name, schema.dialect))
    };
    let candidates = || bindings.iter().filter(|own| meant.is_none_or(|meant| meant.alias == own.alias));
    meant
        .and_then(exact)
        .or_else(|| only(bindings.iter().filter_map(exact)))
        .or_else(|| only(candidates().filter_map(by_habit)))
}

/// The one nearest table that has the column, and the way there.
fn elsewhere(table: Option<&Ident>, name: &Ident, bindings: &[Binding], block: &Block<'_>) -> Option<(usize, Way)> {
    let schema = block.scope.schema;
    let named = table.and_then(|table| schema.tables.iter().position(|own| is_named(table, &own.name)));
    let is_own = |table: usize| bindings.iter().any(|own| own.table() == Some(table));
    let holders = schema.places().filter(|&place| is_named(name, &schema.column(place).name)).map(|(table, _)| table);
    let starts: Vec<usize> = bindings.iter().filter_map(Binding::table).collect();
    let holders = holders.filter(|&table| named.is_none_or(|named| named == table || is_own(named)));
    let distances: Vec<(usize, usize)> =
        holders.filter_map(|table| Some((schema.paths(&starts, table).first()?.len(), table))).collect();
    let nearest = distances.iter().map(|(distance, _)| *distance).min()?;
    let &(_, table) = only(distances.iter().filter(|(distance, _)| *distance == nearest))?;
    Some((table, way(bindings, table, None, block)?))
}

/// The columns of that name in other tables, or else those of the table that was meant.
fn suggestions(table: Option<&Ident>, name: &Ident, scope: &Scope<'_>) -> Vec<String> {
    let (schema, meant) = (scope.schema, table.and_then(|table| qualifier(table, &scope.bindings, scope)));
    let tables = meant.map_or_else(|| scope.tables(), |binding| Vec::from_iter(binding.table()));
    let is_visible = |&(table, at): &Place| schema.tables[table].visible().any(|(own, _)| own == at);
    let namesakes: Vec<Place> = schema.places().filter(|&place| is_named(name, &schema.column(place).name)).collect();
    let own = schema.places().filter(|place| namesakes.is_empty() && tables.contains(&place.0));
    let full =
        |place: Place| format!("{}.{}", schema.tables[place.0].name, ident(&schema.column(place).name, schema.dialect));
    namesakes.iter().copied().chain(own).filter(is_visible).take(MAX_SUGGESTED).map(full).collect()
}
