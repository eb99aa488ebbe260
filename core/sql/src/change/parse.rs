//! From `sqlparser`'s tree to a [`Change`]. A clause that would be ignored is refused.

use abiline_engine::{Error, Result};
use abiline_query::Dialect;
use sqlparser::ast::{
    self, AssignmentTarget, Expr, FromTable, LimitClause, ObjectName, OrderBy, OrderByExpr, OrderByKind, SetExpr,
    TableFactor, TableObject, TableWithJoins, UpdateTableFromKind, With,
};

use super::tokens::{self, name_of, unsupported};
use super::{Assignment, Change, Selection, Term, Way, alteration};
use crate::literal::Literal;
use crate::statement::Statement;
use crate::tree::{bare, call, column_path, is_named};
use crate::walk::alias_of;

fn column_name(name: &ObjectName) -> String {
    name.0.last().and_then(|last| last.as_ident()).map(|last| last.value.to_lowercase()).unwrap_or_default()
}

impl Change {
    /// Nothing for `BEGIN` and `COMMIT`, since all the statements are one whole anyway.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        match tokens::tree(text)? {
            ast::Statement::StartTransaction { .. } | ast::Statement::Commit { .. } => Ok(None),
            statement => Self::of(statement, None).map(Some),
        }
    }

    fn of(statement: ast::Statement, with: Option<With>) -> Result<Self> {
        match statement {
            ast::Statement::Insert(own) => insert(own, with),
            ast::Statement::Update(own) => update(own, with),
            ast::Statement::Delete(own) if own.returning.is_some() => Err(unsupported("RETURNING")),
            ast::Statement::Delete(own) if own.tables.is_empty() => {
                let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = own.from;
                let from = [from, own.using.unwrap_or_default()].concat();
                selection(with, from, own.selection, own.order_by, own.limit).map(Self::Delete)
            }
            ast::Statement::CreateTable(own) => {
                Ok(Self::Alter { table: name_of(&own.name)?, steps: alteration::create_table(own)? })
            }
            ast::Statement::AlterTable(own) => {
                Ok(Self::Alter { table: name_of(&own.name)?, steps: alteration::alter_table(own)? })
            }
            ast::Statement::CreateIndex(own) if own.unique && own.predicate.is_none() => {
                Ok(Self::Alter { table: name_of(&own.table_name)?, steps: vec![alteration::unique(&own.columns)?] })
            }
            ast::Statement::CreateIndex(_) => Err(unsupported("An index that is not UNIQUE, or that has a WHERE,")),
            ast::Statement::Query(query) => match *query.body {
                SetExpr::Insert(own) | SetExpr::Update(own) | SetExpr::Delete(own) => Self::of(own, query.with),
                _ => Err(Error::invalid("A SELECT changes nothing")),
            },
            _ => Err(Error::invalid("Only INSERT, UPDATE, DELETE, CREATE TABLE and ALTER TABLE can be proposed")),
        }
    }
}

fn insert(insert: ast::Insert, with: Option<With>) -> Result<Change> {
    let has_extras = insert.or.is_some() || insert.on.is_some() || insert.replace_into || insert.ignore;
    let (TableObject::TableName(table), false) = (&insert.table, has_extras || insert.returning.is_some()) else {
        return Err(unsupported("An INSERT with OR, ON CONFLICT or RETURNING"));
    };
    let (table, columns): (_, Vec<String>) = (name_of(table)?, insert.columns.iter().map(column_name).collect());
    let Some(mut query) = insert.source else {
        return Ok(Change::Insert { table, rows: vec![assignments(insert.assignments)?] });
    };
    if columns.is_empty() {
        return Err(Error::invalid("Name the columns of an INSERT"));
    }
    query.with = query.with.or(with);
    let (SetExpr::Values(values), None) = (&*query.body, &query.with) else {
        return Ok(Change::InsertFrom { table, columns, query: Statement { query: *query, dialect: Dialect::Sqlite } });
    };
    let row = |cells: &Vec<Expr>| match cells.len() == columns.len() {
        true => Ok(columns.iter().zip(cells).flat_map(|(column, value)| steps(column, value)).collect()),
        false => Err(Error::invalid(format!("A row has {} values for {} columns", cells.len(), columns.len()))),
    };
    Ok(Change::Insert { table, rows: values.rows.iter().map(|cells| row(cells)).collect::<Result<_>>()? })
}

fn update(update: ast::Update, with: Option<With>) -> Result<Change> {
    if update.or.is_some() || update.returning.is_some() {
        return Err(unsupported("An UPDATE with OR or RETURNING"));
    }
    let mut from = vec![update.table];
    if let Some(UpdateTableFromKind::BeforeSet(more) | UpdateTableFromKind::AfterSet(more)) = update.from {
        from.extend(more);
    }
    let rows = selection(with, from, update.selection, update.order_by, update.limit)?;
    Ok(Change::Update { rows, values: assignments(update.assignments)? })
}

fn selection(
    with: Option<With>,
    from: Vec<TableWithJoins>,
    condition: Option<Expr>,
    order: Vec<OrderByExpr>,
    limit: Option<Expr>,
) -> Result<Selection> {
    let first = from.first().map(|first| &first.relation);
    let (Some(TableFactor::Table { name, .. }), Some(alias)) = (first, first.and_then(alias_of)) else {
        return Err(Error::invalid("Name the table to change"));
    };
    let (table, alias, mut query) = (name_of(name)?, alias.clone(), Statement::of_nothing());
    if let SetExpr::Select(select) = &mut *query.query.body {
        (select.from, select.selection) = (from, condition);
    }
    query.query.with = with;
    query.query.order_by =
        (!order.is_empty()).then_some(OrderBy { kind: OrderByKind::Expressions(order), interpolate: None });
    query.query.limit_clause =
        limit.map(|limit| LimitClause::LimitOffset { limit: Some(limit), offset: None, limit_by: Vec::new() });
    Ok(Selection { table, alias, query })
}

fn assignments(written: Vec<ast::Assignment>) -> Result<Vec<Assignment>> {
    let mut all = Vec::new();
    for ast::Assignment { target, value } in &written {
        match (target, value) {
            (AssignmentTarget::ColumnName(name), _) => all.extend(steps(&column_name(name), value)),
            (AssignmentTarget::Tuple(names), Expr::Tuple(values)) if names.len() == values.len() => {
                all.extend(names.iter().zip(values).flat_map(|(name, value)| steps(&column_name(name), value)));
            }
            _ => return Err(unsupported("Setting several columns from one subquery")),
        }
    }
    Ok(all)
}

/// SQLite has no functions for a list that are as plain as PostgreSQL's, so those are taken apart here.
fn steps(column: &str, value: &Expr) -> Vec<Assignment> {
    let step = |way: Way, value: &Expr| Assignment { column: column.to_owned(), way, value: Term(value.clone()) };
    let (list, more) = match (bare(value), call(bare(value))) {
        (own, _) if column_path(own).is_some_and(|(table, name)| table.is_none() && is_named(name, column)) => {
            return Vec::new();
        }
        (Expr::Array(array), _) => {
            let way = |place| if place == 0 { Way::Set } else { Way::Add };
            let items = array.elem.iter().enumerate().map(|(place, item)| step(way(place), item));
            return items.chain(array.elem.is_empty().then(|| step(Way::Set, &Term::from(Literal::Null).0))).collect();
        }
        (_, Some((name, arguments))) => match (name.as_str(), &arguments[..]) {
            ("array_append", [list, items @ ..]) => (*list, items.iter().map(|item| step(Way::Add, item)).collect()),
            ("array_remove", [list, items @ ..]) => (*list, items.iter().map(|item| step(Way::Remove, item)).collect()),
            ("array_replace", [list, old, new]) => (*list, vec![step(Way::Remove, old), step(Way::Swap, new)]),
            _ => return vec![step(Way::Set, value)],
        },
        _ => return vec![step(Way::Set, value)],
    };
    [steps(column, list), more].concat()
}
