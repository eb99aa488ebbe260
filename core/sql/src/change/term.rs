//! A value in a change: a constant, or an expression that the database computes.

use abiline_engine::internal::number_text;
use sqlparser::ast::{BinaryOperator, Expr, Value};

use crate::literal::{Literal, constant};
use crate::tree::{self, bare, call, column_path, digits, each_expr, literal};

#[derive(Debug, Clone, PartialEq)]
pub struct Term(pub(crate) Expr);

pub(super) fn is_last_row(expr: &Expr) -> bool {
    call(expr).is_some_and(|(name, _)| name == "last_insert_rowid")
}

impl From<Literal> for Term {
    fn from(value: Literal) -> Self {
        Self(match value {
            Literal::Null => Expr::value(Value::Null),
            Literal::Text(text) => literal(&text),
            Literal::Number(number) => Expr::value(Value::Number(number_text(number), false)),
            Literal::Truth(truth) => Expr::value(Value::Boolean(truth)),
        })
    }
}

impl std::fmt::Display for Term {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl Term {
    /// Nothing if it has to be computed.
    pub fn literal(&self) -> Option<Literal> {
        constant(&self.0)
    }

    /// Whether it stands for the row that was inserted last.
    pub fn is_last_row(&self) -> bool {
        is_last_row(bare(&self.0))
    }

    fn find<T>(&self, pick: impl Fn(&Expr) -> Option<T>) -> Vec<T> {
        let mut found = Vec::new();
        each_expr(&mut self.0.clone(), &mut |expr| found.extend(pick(expr)));
        found
    }

    pub fn texts(&self) -> Vec<String> {
        self.find(|expr| tree::text(expr).map(str::to_owned))
    }

    /// The numbers that it adds, subtracts, multiplies or divides by.
    pub fn operands(&self) -> Vec<f64> {
        use BinaryOperator::{Divide, Minus, Multiply, Plus};
        let of = |expr: &Expr| match expr {
            Expr::BinaryOp { left, op: Plus | Minus | Multiply | Divide, right } => Some(
                [left, right].into_iter().filter_map(|side| digits(bare(side))?.parse().ok()).collect::<Vec<f64>>(),
            ),
            _ => None,
        };
        self.find(of).concat()
    }

    /// The names of the columns that it reads, also in its subqueries.
    pub fn columns(&self) -> Vec<String> {
        self.find(|expr| Some(column_path(expr)?.1.value.to_lowercase()))
    }

    pub fn replace_text(&mut self, old: &str, new: &str) {
        tree::replace_text(&mut self.0, old, new);
    }

    /// Whether it has an aggregate or a window function, outside its subqueries.
    pub(crate) fn spans_rows(&self) -> bool {
        let is_window = |own: &Expr| matches!(own, Expr::Function(function) if function.over.is_some());
        tree::parts(&self.0).iter().any(|own| tree::aggregate(own).is_some() || is_window(own))
    }

    /// SQLite would give a number for `day + 7`.
    pub(crate) fn into_date(mut self) -> Self {
        if let Expr::BinaryOp { left, op: sign @ (BinaryOperator::Plus | BinaryOperator::Minus), right } = bare(&self.0)
            && let Some(days) = digits(right)
            && tree::parts(&**left).iter().any(|own| digits(own).is_none() && !matches!(own, Expr::BinaryOp { .. }))
            && let Some(shifted) = tree::expression(&format!("datetime({left}, '{sign}{days} days')"))
        {
            self.0 = shifted;
        }
        self
    }
}
