//! A constant in a statement.

use sqlparser::ast::{Expr, UnaryOperator, Value};

use crate::tree::{self, bare, digits};

#[derive(Debug, Clone, PartialEq)]
pub enum Literal {
    Null,
    Text(String),
    Number(f64),
    Truth(bool),
}

pub(crate) fn constant(expr: &Expr) -> Option<Literal> {
    match bare(expr) {
        own if let Some(text) = tree::text(own) => Some(Literal::Text(text.to_owned())),
        own if let Some(digits) = digits(own) => digits.parse().ok().map(Literal::Number),
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => {
            digits(expr)?.parse().ok().map(|n: f64| Literal::Number(-n))
        }
        Expr::Value(value) if let Value::Boolean(truth) = value.value => Some(Literal::Truth(truth)),
        Expr::Value(value) => (value.value == Value::Null).then_some(Literal::Null),
        _ => None,
    }
}
