//! What SQLite would run in a condition without an error, and not as its author means it.
//!
//! SQLite has no dates, takes every number for less than every text, and reads `a < b < c` as `(a < b) < c`.

use std::ops::ControlFlow;

use abiline_engine::jiff::tz::TimeZone;
use abiline_engine::reading::parse_datetime;
use abiline_engine::{EntityType, Kind};
use sqlparser::ast::{BinaryOperator as Op, Expr, InTarget, Value, visit_expressions};
use sqlparser::dialect::SQLiteDialect;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use crate::conditions::time_text;

pub struct Misreading {
    /// It follows "The condition …".
    pub fault: String,
    pub hint: String,
}

fn misreading(fault: impl Into<String>, hint: impl Into<String>) -> Option<Misreading> {
    Some(Misreading { fault: fault.into(), hint: hint.into() })
}

/// The first one. What is not understood here is left to SQLite.
pub fn misreading_in(entity_type: &EntityType, sql: &str) -> Option<Misreading> {
    let mut parser = Parser::new(&SQLiteDialect {}).try_with_sql(sql).ok()?;
    let condition = parser.parse_expr().ok()?;
    if parser.peek_token() == Token::Comma {
        return misreading("has a stray comma", "write a number with a decimal point, and join conditions with AND");
    }
    let check = |expr: &Expr| Kinds(entity_type).check(expr).map_or(ControlFlow::Continue(()), ControlFlow::Break);
    visit_expressions(&condition, check).break_value()
}

fn is_comparison(op: &Op) -> bool {
    matches!(op, Op::Eq | Op::NotEq | Op::Lt | Op::LtEq | Op::Gt | Op::GtEq)
}

fn is_arithmetic(op: &Op) -> bool {
    matches!(op, Op::Plus | Op::Minus | Op::Multiply | Op::Divide | Op::Modulo)
}

#[derive(Clone, Copy, PartialEq)]
enum Operand {
    /// Or a truth, which is 1 or 0.
    Number,
    Text,
    Date,
}

impl Operand {
    fn word(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::Text => "a text",
            Self::Date => "a date",
        }
    }
}

struct Kinds<'a>(&'a EntityType);

impl Kinds<'_> {
    fn check(&self, expr: &Expr) -> Option<Misreading> {
        match expr {
            Expr::Value(own) if matches!(own.value, Value::Placeholder(_)) => {
                misreading("has a parameter", "write its value")
            }
            Expr::BinaryOp { left, op, right } if is_arithmetic(op) => {
                let date = [left, right].into_iter().find(|own| self.kind(own) == Some(Operand::Date))?;
                let hint = format!("count days with julianday({date}), or move it with date({date}, '+7 days')");
                misreading(format!("calculates with the date {date}"), hint)
            }
            Expr::BinaryOp { left, op, right } if is_comparison(op) => match &**left {
                Expr::BinaryOp { op, .. } if is_comparison(op) => {
                    misreading("has a chain of comparisons", "join them with AND")
                }
                _ => self.compare(left, right),
            },
            Expr::Between { expr, low, high, .. } => self.compare(expr, low).or_else(|| self.compare(expr, high)),
            Expr::In { expr, target: InTarget::List(all), .. } => all.iter().find_map(|own| self.compare(expr, own)),
            _ => None,
        }
    }

    fn compare(&self, left: &Expr, right: &Expr) -> Option<Misreading> {
        match (self.kind(left)?, self.kind(right)?) {
            (Operand::Date, Operand::Text) => misspelt_date(right),
            (Operand::Text, Operand::Date) => misspelt_date(left),
            (one, other) if one == other => None,
            (one, other) => misreading(
                format!("compares {} with {}", one.word(), other.word()),
                "put a text or a date in single quotes, and write a number, TRUE or FALSE without them",
            ),
        }
    }

    fn kind(&self, expr: &Expr) -> Option<Operand> {
        match expr {
            Expr::Nested(inner) => self.kind(inner),
            Expr::Identifier(name) => self.of_property(&name.value),
            Expr::CompoundIdentifier(path) => self.of_property(&path.last()?.value),
            Expr::Value(own) => match own.value {
                Value::Number(..) | Value::Boolean(_) => Some(Operand::Number),
                Value::SingleQuotedString(_) => Some(Operand::Text),
                _ => None,
            },
            Expr::UnaryOp { .. } => Some(Operand::Number),
            Expr::BinaryOp { op, .. } if is_comparison(op) => Some(Operand::Number),
            // A sum with a date is a fault of its own.
            Expr::BinaryOp { left, op, .. } if is_arithmetic(op) => {
                Some(Operand::Number).filter(|_| self.kind(left) != Some(Operand::Date))
            }
            Expr::Function(call) => match call.name.to_string().to_lowercase().as_str() {
                "date" | "datetime" | "current_date" | "current_timestamp" => Some(Operand::Date),
                "julianday" | "unixepoch" | "length" | "abs" | "round" | "instr" => Some(Operand::Number),
                "strftime" | "time" | "lower" | "upper" => Some(Operand::Text),
                _ => None,
            },
            Expr::Substring { .. } | Expr::Trim { .. } => Some(Operand::Text),
            _ => None,
        }
    }

    /// A formula's result may be of any kind.
    fn of_property(&self, name: &str) -> Option<Operand> {
        match self.0.definition(&name.to_lowercase()).filter(|own| own.formula.is_none())?.kind {
            Kind::Number | Kind::Boolean => Some(Operand::Number),
            Kind::String | Kind::Text | Kind::Reference => Some(Operand::Text),
            Kind::Date | Kind::Datetime => Some(Operand::Date),
            _ => None,
        }
    }
}

/// Dates are compared as texts, so they must be spelt alike.
fn misspelt_date(expr: &Expr) -> Option<Misreading> {
    let Expr::Value(own) = expr else { return None };
    let Value::SingleQuotedString(written) = &own.value else { return None };
    match parse_datetime(written, &TimeZone::UTC).map(time_text) {
        Ok(time) => {
            let spelt = if written.contains(':') { &time } else { time.trim_end_matches(" 00:00:00") };
            misreading(format!("has {expr}, which SQL does not read as a date"), format!("write '{spelt}'"))
                .filter(|_| spelt != written)
        }
        Err(error) => misreading(format!("has no clear date: {error}"), "write it as '2027-03-15'"),
    }
}
