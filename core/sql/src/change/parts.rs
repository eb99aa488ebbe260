//! The parts of a change.

use sqlparser::ast::{Expr, Ident, SetExpr};

use super::alteration::Alteration;
use super::term::{self, Term};
use crate::schema::{Place, Schema};
use crate::statement::Statement;
use crate::tree;

#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    Insert {
        table: String,
        rows: Vec<Vec<Assignment>>,
    },
    InsertFrom {
        table: String,
        columns: Vec<String>,
        query: Statement,
    },
    Update {
        rows: Selection,
        values: Vec<Assignment>,
    },
    Delete(Selection),
    /// `CREATE TABLE` and `ALTER TABLE`.
    Alter {
        table: String,
        steps: Vec<Alteration>,
    },
}

/// What is done to one column. `ARRAY['a', 'b']` is two of these.
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    pub column: String,
    pub way: Way,
    pub value: Term,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Way {
    Set,
    Add,
    Remove,
    /// Adds where the assignment before has removed something.
    Swap,
}

/// The rows that an `UPDATE` or a `DELETE` is about.
#[derive(Debug, Clone, PartialEq)]
pub struct Selection {
    pub table: String,
    /// What the query calls that table.
    pub(crate) alias: Ident,
    /// A `SELECT 1` of those rows, which can be checked and explained as any query can.
    pub query: Statement,
}

impl Selection {
    /// Whether one of its conditions, which all must hold, is that this column has this text or one of a few.
    pub fn names(&self, text: &str, column: &str) -> bool {
        let SetExpr::Select(select) = &*self.query.query.body else { return false };
        select.selection.iter().flat_map(tree::conjuncts).any(|condition| {
            let mut condition = condition.clone();
            let is_equality =
                tree::equality(&condition).is_some() || matches!(condition, Expr::In { negated: false, .. });
            let sides = tree::operands(&mut condition);
            let is_column = sides
                .first()
                .and_then(|own| tree::column_path(own))
                .is_some_and(|(_, own)| tree::is_named(own, column));
            is_equality && is_column && sides.iter().any(|side| tree::text(side) == Some(text))
        })
    }

    pub fn is_whole_table(&self) -> bool {
        let query = &self.query.query;
        query.limit_clause.is_none() && matches!(&*query.body, SetExpr::Select(select) if select.selection.is_none())
    }
}

impl Change {
    pub fn table(&self) -> &str {
        match self {
            Self::Insert { table, .. } | Self::InsertFrom { table, .. } | Self::Alter { table, .. } => table,
            Self::Update { rows, .. } | Self::Delete(rows) => &rows.table,
        }
    }

    pub fn selection(&self) -> Option<&Selection> {
        if let Self::Update { rows, .. } | Self::Delete(rows) = self { Some(rows) } else { None }
    }

    pub fn assignments(&self) -> Vec<&Assignment> {
        match self {
            Self::Insert { rows, .. } => rows.iter().flatten().collect(),
            Self::Update { values, .. } => values.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The names that it gives to new rows and to references, each with the column that would have it.
    pub fn given_names(&self, schema: &Schema) -> Vec<(Place, String)> {
        let Some(table) = schema.tables.iter().position(|own| own.name.eq_ignore_ascii_case(self.table())) else {
            return Vec::new();
        };
        let name = |each: &Assignment| {
            let column = schema.tables[table].columns.iter().find(|own| own.name == each.column)?;
            let home = column.target().or((column.name == "name").then_some(table))?;
            Some(((home, *schema.tables[home].labels().first()?), tree::text(&each.value.0)?.to_owned()))
        };
        self.assignments().into_iter().filter_map(name).collect()
    }

    /// Puts a text in place of each `last_insert_rowid()`, and says whether there was one.
    pub(crate) fn fix_last_row(&mut self, id: &str) -> bool {
        let mut is_used = false;
        let mut fix = |expr: &mut Expr| {
            if term::is_last_row(expr) {
                (*expr, is_used) = (tree::literal(id), true);
            }
        };
        let (query, values): (_, Vec<&mut Assignment>) = match self {
            Self::Insert { rows, .. } => (None, rows.iter_mut().flatten().collect()),
            Self::InsertFrom { query, .. } => (Some(query), Vec::new()),
            Self::Update { rows, values } => (Some(&mut rows.query), values.iter_mut().collect()),
            Self::Delete(rows) => (Some(&mut rows.query), Vec::new()),
            Self::Alter { .. } => (None, Vec::new()),
        };
        query.into_iter().for_each(|query| tree::each_expr(&mut query.query, &mut fix));
        values.into_iter().for_each(|each| tree::each_expr(&mut each.value.0, &mut fix));
        is_used
    }
}
