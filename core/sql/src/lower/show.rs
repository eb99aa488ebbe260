//! A result as a person reads it: each column has a name, an entity is shown by its name, and a list by its items.

use abiline_query::{Dialect, identifier};
use sqlparser::ast::{Expr, GroupByExpr, Ident, OrderByKind, Query, SelectItem, SetExpr};

use super::cells::key_of;
use crate::schema::Schema;
use crate::scope::{Found, Lookup, Output};
use crate::tree::{self, bare, call, ident, is_named, output, output_name, output_place, print, raw};
use crate::walk::Block;

fn name_for(expr: &Expr) -> String {
    match (bare(expr), call(bare(expr))) {
        (_, Some((name, arguments))) => match (name.as_str(), &arguments[..]) {
            ("count", _) => name,
            ("strftime", [format, ..]) if tree::text(format) == Some("%Y") => "year".into(),
            ("strftime", [format, ..]) if tree::text(format).is_some_and(|own| own.ends_with("%m")) => "month".into(),
            (_, [first, ..]) if tree::aggregate(bare(expr)).is_some() => format!("{name}_{}", name_for(first)),
            ("strftime", [_, first, ..]) | (_, [first, ..]) => name_for(first),
            _ => name,
        },
        (Expr::Cast { expr, .. }, _) => name_for(expr),
        (expr, _) => tree::column_path(expr).map_or_else(|| "result".into(), |(_, name)| name.value.to_lowercase()),
    }
}

/// Names the outputs that have no name, or another one's.
pub(super) fn name_outputs(block: &mut Block<'_>) {
    let (scope, written) = (block.scope, block.select.projection.clone());
    let mut taken: Vec<Ident> = written.iter().filter_map(output_name).cloned().collect();
    for item in &mut block.select.projection {
        let SelectItem::UnnamedExpr(expr) = item else { continue };
        let name = name_for(expr);
        let namesakes = written.iter().filter_map(output_name).filter(|own| is_named(own, &name)).count();
        let name = match (tree::column_path(bare(expr)), scope.place(expr)) {
            (None, _) => name,
            (Some(_), Some((table, _))) if namesakes > 1 => format!("{}_{name}", scope.schema.tables[table].name),
            (Some(_), _) => continue,
        };
        // A name that means something already would change what a key of `ORDER BY` stands for.
        let is_free = |name: &Ident| {
            !taken.iter().any(|own| is_named(own, &name.value))
                && matches!(scope.look_up(None, name), Lookup::Missing | Lookup::Unknown)
        };
        let names = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}_{number}")));
        let Some(alias) = names.map(|name| ident(&name, scope.schema.dialect)).find(is_free) else { continue };
        taken.push(alias.clone());
        *item = SelectItem::ExprWithAlias { expr: expr.clone(), alias };
    }
}

/// The table whose `_id`s a column holds, if its rows have names.
fn named_table(found: &Found, schema: &Schema) -> Option<usize> {
    let table = schema.identity(found.place.filter(|_| !found.is_stored && !schema.is_external)?)?;
    (schema.tables[table].key().is_opaque() && !schema.tables[table].labels().is_empty()).then_some(table)
}

/// What is shown in place of a cell, and the name for that.
fn shown(output: &Output, cell: &str, schema: &Schema) -> Option<(String, Ident)> {
    let (found, name) = output.source.as_ref().zip(output.name.as_ref())?;
    let item = if found.is_list { "_item.value" } else { cell };
    let (value, name) = match named_table(found, schema).map(|table| &schema.tables[table]) {
        Some(table) => {
            let labels: Vec<String> = table
                .labels()
                .iter()
                .map(|&at| format!("_named.{}", identifier(&table.columns[at].property)))
                .collect();
            let label =
                if labels.len() == 1 { labels.concat() } else { format!("concat_ws(' ', {})", labels.join(", ")) };
            let value = format!("(SELECT {label} FROM {} _named WHERE _named._id = {item})", identifier(&table.name));
            let name = if is_named(name, &table.key().name) { &table.name } else { name.value.trim_end_matches("_id") };
            (value, ident(name, Dialect::Sqlite))
        }
        None if found.is_list => (key_of(found, item.to_owned(), schema), name.clone()),
        None => return None,
    };
    Some((
        if found.is_list {
            format!("(SELECT group_concat({value}, ', ') FROM json_each({cell}) _item)")
        } else {
            value
        },
        name,
    ))
}

/// Whether it is an `_id` whose row's name is shown anyway.
fn is_superfluous(output: &Output, outputs: &[Output], schema: &Schema) -> bool {
    let Some(key) = output.source.as_ref().filter(|own| own.place.is_some_and(|(_, at)| at == 0)) else { return false };
    let Some(table) = named_table(key, schema) else { return false };
    let is_label = |other: &Found| {
        other.alias == key.alias
            && other.place.is_some_and(|(own, at)| own == table && schema.tables[table].labels().contains(&at))
    };
    outputs.iter().filter_map(|other| other.source.as_ref()).any(is_label)
}

/// Whether its outputs can change while its rows and their order stay the same.
fn has_free_outputs(query: &Query) -> bool {
    let SetExpr::Select(select) = &*query.body else { return false };
    let mut keys: Vec<&Expr> = Vec::new();
    if let GroupByExpr::Expressions(groups, _) = &select.group_by {
        keys.extend(groups);
    }
    if let Some(OrderByKind::Expressions(order)) = query.order_by.as_ref().map(|order| &order.kind) {
        keys.extend(order.iter().map(|key| &key.expr));
    }
    select.distinct.is_none() && keys.iter().all(|key| output_place(key, select).is_none())
}

/// Prints a query whose cells have been mapped. `outputs` says what its columns hold.
pub(super) fn with_names(mut query: Query, outputs: &[Output], schema: &Schema) -> String {
    if outputs.iter().all(|output| shown(output, "", schema).is_none()) {
        return print(&query, schema.dialect);
    }
    let kept = || outputs.iter().enumerate().filter(|(_, output)| !is_superfluous(output, outputs, schema));
    if has_free_outputs(&query)
        && let SetExpr::Select(select) = &mut *query.body
        && select.projection.len() == outputs.len()
    {
        let item = |(place, own): (usize, &Output)| {
            let item = &select.projection[place];
            // In the subquery that shows it, a bare column could be taken for one of that query's.
            let cell = output(item).map(|(expr, _)| match (tree::column_path(expr), &own.source) {
                (Some(_), Some(found)) => found.qualified().to_string(),
                _ => print(expr, schema.dialect),
            });
            match cell.and_then(|cell| shown(own, &cell, schema)) {
                Some((sql, alias)) => SelectItem::ExprWithAlias { expr: raw(sql), alias },
                None => item.clone(),
            }
        };
        select.projection = kept().map(item).collect();
        return print(&query, schema.dialect);
    }
    let column = |(place, own): (usize, &Output)| {
        let cell = format!("_answer.c{place}");
        let (sql, name) =
            shown(own, &cell, schema).unwrap_or((cell, own.name.clone().unwrap_or_else(|| "result".into())));
        format!("{sql} AS {name}")
    };
    let inner: Vec<String> = (0..outputs.len()).map(|place| format!("c{place}")).collect();
    let (query, columns) = (print(&query, schema.dialect), kept().map(column).collect::<Vec<_>>().join(", "));
    format!("WITH _answer ({}) AS ({query}) SELECT {columns} FROM _answer", inner.join(", "))
}
