//! From a statement on the schema's tables to the same one on the stored tables.
//!
//! In `/ai/query` a reference holds an `_id`, a list is a JSON array, and terms and metrics are no columns. An outside
//! database differs only in the names that need quotes.

mod cells;
mod lists;
mod show;

use sqlparser::ast::{BinaryOperator, Expr, Ident, JoinConstraint, ObjectName, Query, SelectItem, TableFactor};
use sqlparser::parser::Parser;

use self::cells::is_renamed;
use crate::conventions;
use crate::schema::{Column, Schema};
use crate::scope::{Binding, Output, Rows};
use crate::statement::Statement;
use crate::tree::{binary, constraint, is_named, print, table_alias};
use crate::walk::{Block, Purpose, alias_of, expand, factors, shared_columns, walk};

/// The statement that `/ai/query` runs, with the conventions on fractions and on empty values applied.
pub fn lower(statement: &Statement, schema: &Schema) -> String {
    let (query, outputs) = map(statement, schema, conventions::apply);
    show::with_names(query, &outputs, schema)
}

/// The same without the conventions.
pub fn map_names(statement: &Statement, schema: &Schema) -> String {
    let (query, outputs) = map(statement, schema, |_| {});
    show::with_names(query, &outputs, schema)
}

/// For a query whose cells are written and not shown, so that a list stays a list.
pub(crate) fn lower_cells(statement: &Statement, schema: &Schema) -> String {
    print(&map(statement, schema, conventions::apply).0, schema.dialect)
}

fn map(statement: &Statement, schema: &Schema, adjust: fn(&mut Block<'_>)) -> (Query, Vec<Output>) {
    let mut query = statement.query.clone();
    walk(&mut query, schema, &mut |block| {
        if block.scope.bindings.iter().any(|binding| is_mapped(binding, schema)) {
            expand_wildcards(block);
            spell_out_joins(block);
        }
        if block.purpose == Purpose::Result {
            show::name_outputs(block);
        }
        adjust(block);
    });
    let outputs = walk(&mut query, schema, &mut |block| {
        cells::map(block);
        name_tables(block);
    });
    (query, outputs.unwrap_or_default())
}

fn is_mapped(binding: &Binding, schema: &Schema) -> bool {
    let differs =
        |(_, column): (usize, &Column)| !column.is_vocabulary() && is_renamed(&column.name, &column.property, schema);
    binding.table().is_some_and(|table| !schema.is_external || schema.tables[table].visible().any(differs))
}

fn expand_wildcards(block: &mut Block<'_>) {
    let items = |item: SelectItem| match expand(&item, block.scope) {
        Some(columns) => columns.iter().map(|found| SelectItem::UnnamedExpr(found.qualified())).collect(),
        None => vec![item],
    };
    block.select.projection = std::mem::take(&mut block.select.projection).into_iter().flat_map(items).collect();
}

/// Puts a condition in place of `USING` and `NATURAL`, since the stored columns may have other names.
fn spell_out_joins(block: &mut Block<'_>) {
    let scope = block.scope;
    block.rewrite(&mut |expr| {
        if let Expr::Identifier(name) = &*expr
            && scope.merged.iter().any(|own| is_named(own, &name.value))
            && let Some(found) = scope.find(expr)
        {
            // A full join has the value on either side.
            let sides = scope
                .bindings
                .iter()
                .filter_map(|binding| Some(binding.column(name, scope.schema)?.qualified().to_string()));
            let either = format!("coalesce({})", sides.collect::<Vec<_>>().join(", "));
            let either =
                Parser::new(scope.schema.dialect.grammar()).try_with_sql(&either).and_then(|mut own| own.parse_expr());
            *expr = either.ok().filter(|_| found.is_optional).unwrap_or_else(|| found.qualified());
        }
    });
    for join in block.select.from.iter_mut().flat_map(|from| &mut from.joins) {
        let is_it = |binding: &Binding| alias_of(&join.relation) == Some(&binding.alias);
        let (Some(place), Some(constraint)) = (scope.bindings.iter().position(is_it), constraint(join)) else {
            continue;
        };
        let (earlier, own) = (&scope.bindings[..place], &scope.bindings[place..=place]);
        let equal = |name: &Ident| {
            let side = |bindings: &[Binding]| bindings.iter().find_map(|binding| binding.column(name, scope.schema));
            Some(binary(side(earlier)?.qualified(), BinaryOperator::Eq, side(own)?.qualified()))
        };
        let conditions: Option<Vec<Expr>> =
            shared_columns(constraint, earlier, own, scope.schema).iter().map(equal).collect();
        if let Some(all) = conditions.into_iter().flatten().reduce(|all, next| binary(all, BinaryOperator::And, next)) {
            *constraint = JoinConstraint::On(all);
        }
    }
}

fn name_tables(block: &mut Block<'_>) {
    let schema = block.scope.schema;
    for factor in factors(&mut block.select.from) {
        if let TableFactor::Table { name, alias, args: None, .. } = factor
            && let Some(Rows::Table(table)) = block.scope.rows(name)
            && let (Some(info), [written]) = (&schema.tables[table].info, &name.0[..])
            && let Some(written) = written.as_ident().filter(|written| is_renamed(&written.value, &info.name, schema))
        {
            alias.get_or_insert_with(|| table_alias(written.clone()));
            *name = ObjectName::from(Ident::new(info.in_sql(schema.dialect)));
        }
    }
}
