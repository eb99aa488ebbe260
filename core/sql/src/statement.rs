//! One query, as `sqlparser`'s own tree.

use std::fmt;

use abiline_query::Dialect;
use sqlparser::ast::{self, GroupByExpr, LimitClause, OrderByKind, Query, SelectItem, SetExpr, TableFactor};
use sqlparser::parser::Parser;

use crate::literal::{Literal, constant};
use crate::schema::Schema;
use crate::tree::{column_path, digits, meant, print, raw};
use crate::walk::{factors, walk};

/// The tree is as deep as a chain such as `1 + 1 + …` is long, and is walked by recursion.
const MAX_BYTES: usize = 8_000;

#[derive(Debug, Clone, PartialEq)]
pub struct Statement {
    pub(crate) query: Query,
    pub(crate) dialect: Dialect,
}

impl Statement {
    /// Nothing unless it is exactly one query that the parser can read. The database may still be able to.
    pub fn parse(text: &str, dialect: Dialect) -> Option<Self> {
        let text = Some(text).filter(|text| text.len() <= MAX_BYTES)?;
        match <[_; 1]>::try_from(Parser::parse_sql(dialect.grammar(), text).ok()?) {
            Ok([ast::Statement::Query(query)]) => Some(Self { query: *query, dialect }),
            _ => None,
        }
    }

    /// `SELECT 1`, to be filled in.
    pub(crate) fn of_nothing() -> Self {
        Self::parse("SELECT 1", Dialect::Sqlite).expect("a valid query")
    }

    /// `WITH` may also begin a change.
    pub fn only_reads(&self) -> bool {
        !matches!(*self.query.body, SetExpr::Insert(_) | SetExpr::Update(_) | SetExpr::Delete(_))
    }

    /// All its constants, also those of its subqueries.
    pub fn literals(&self) -> Vec<Literal> {
        let mut all = Vec::new();
        crate::tree::each_expr(&mut self.query.clone(), &mut |expr| all.extend(constant(expr)));
        all
    }

    /// Only where it stands without a table, and outside subqueries.
    pub fn replace_column(&mut self, old: &str, new: &str) {
        let SetExpr::Select(select) = &mut *self.query.body else { return };
        crate::tree::visit(&mut select.selection, &mut |step| {
            if let crate::tree::Step::Leave(ast::Expr::Identifier(name)) = step
                && crate::tree::is_named(name, old)
            {
                *name = crate::tree::ident(new, self.dialect);
            }
        });
    }

    pub fn replace_text(&mut self, old: &str, new: &str) {
        crate::tree::replace_text(&mut self.query, old, new);
    }

    /// The table, if it only lists several columns of all the rows of one.
    pub fn listed_table(&self) -> Option<&str> {
        let SetExpr::Select(select) = &*self.query.body else { return None };
        let [ast::TableWithJoins { relation: TableFactor::Table { name, .. }, joins }] = &select.from[..] else {
            return None;
        };
        let is_column =
            |item: &SelectItem| matches!(item, SelectItem::UnnamedExpr(expr) if column_path(expr).is_some());
        let is_wide = matches!(&select.projection[..], [SelectItem::Wildcard(_)])
            || select.projection.len() > 2 && select.projection.iter().all(is_column);
        let is_whole = joins.is_empty() && select.selection.is_none() && self.query.order_by.is_none();
        Some(name.0.last()?.as_ident()?.value.as_str()).filter(|_| is_wide && is_whole)
    }

    /// Whether its rows have passed a test of more or less.
    pub fn has_bound(&self) -> bool {
        use ast::BinaryOperator::{Gt, GtEq, Lt, LtEq};
        let is_bound = |part: &ast::Expr| matches!(part, ast::Expr::BinaryOp { op: Gt | GtEq | Lt | LtEq, .. });
        matches!(&*self.query.body, SetExpr::Select(select) if crate::tree::parts(&select.selection).iter().any(is_bound))
    }

    /// For a query that takes the first row of an order: one for the sort keys of the first two, which shows a tie.
    pub fn first_two_keys(&self) -> Option<Self> {
        let mut probe = self.clone();
        let Query {
            body,
            order_by: Some(order),
            limit_clause: Some(LimitClause::LimitOffset { limit: Some(limit), offset: None, .. }),
            ..
        } = &mut probe.query
        else {
            return None;
        };
        let (SetExpr::Select(select), OrderByKind::Expressions(keys), Some("1")) =
            (&mut **body, &mut order.kind, digits(limit))
        else {
            return None;
        };
        let written = Some(select.clone()).filter(|own| own.distinct.is_none() && own.having.is_none())?;
        keys.iter_mut().for_each(|key| key.expr = meant(&key.expr, &written).clone());
        if let GroupByExpr::Expressions(groups, _) = &mut select.group_by {
            groups.iter_mut().for_each(|key| *key = meant(key, &written).clone());
        }
        select.projection = keys.iter().map(|key| SelectItem::UnnamedExpr(key.expr.clone())).collect();
        *limit = raw("2".into());
        Some(probe)
    }

    /// The names of the tables and columns that it has and the schema lacks.
    pub fn unknown_names(&self, schema: &Schema) -> Vec<String> {
        let mut names = Vec::new();
        walk(&mut self.query.clone(), schema, &mut |block| {
            let missing = block.parts().into_iter().filter(|part| block.scope.is_missing(part));
            names.extend(missing.filter_map(|part| Some(column_path(&part)?.1.value.clone())).collect::<Vec<_>>());
            for factor in factors(&mut block.select.from) {
                if let TableFactor::Table { name, args: None, .. } = factor
                    && block.scope.rows(name).is_none()
                {
                    names.extend(name.0.last().and_then(|part| part.as_ident()).map(|last| last.value.clone()));
                }
            }
        });
        names
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&print(&self.query, self.dialect))
    }
}
