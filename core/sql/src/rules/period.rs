//! A comparison of dates that misses rows without an error: a time is never equal to a day, and SQLite gives NULL for a
//! step of the calendar that it does not know.

use abiline_engine::Kind;
use abiline_query::Dialect;
use sqlparser::ast::{BinaryOperator, Expr};

use super::rule::{Check, Rule};
use crate::finding::Finding;
use crate::tree::{call, operands, text};
use crate::walk::Block;

pub(super) const RULE: Rule = Rule { name: "period", check: Check::EachSelect(check) };
const DAY_LENGTH: usize = "2026-01-31".len();

/// Whether it is one of the modifiers of SQLite's date functions.
fn is_modifier(text: &str) -> bool {
    match text.to_lowercase().split(' ').collect::<Vec<_>>()[..] {
        ["start", "of", unit] => ["day", "month", "year"].contains(&unit),
        ["weekday", day] => day.parse::<u8>().is_ok(),
        [count, unit] => {
            count.parse::<f64>().is_ok()
                && ["second", "minute", "hour", "day", "month", "year"].contains(&unit.trim_end_matches('s'))
        }
        [_] => true,
        _ => false,
    }
}

/// How many characters the date has that an expression gives.
fn length(expr: &Expr) -> Option<usize> {
    let is_day = call(expr).is_some_and(|(name, _)| ["date", "current_date", "curdate"].contains(&name.as_str()));
    if is_day { Some(DAY_LENGTH) } else { text(expr).map(str::len) }
}

fn check(block: &mut Block<'_>) -> Vec<Finding> {
    let (scope, mut findings) = (block.scope, Vec::new());
    for mut part in block.parts() {
        if let Some((name, arguments)) = call(&part).filter(|_| scope.schema.dialect == Dialect::Sqlite) {
            let first = match name.as_str() {
                "date" | "datetime" | "julianday" => 1,
                "strftime" => 2,
                _ => continue,
            };
            let unknown = arguments.into_iter().skip(first).filter_map(text).filter(|own| !is_modifier(own));
            findings.extend(unknown.map(|own| Finding::NoModifier { text: own.to_owned() }));
        }
        let ends_period =
            matches!(part, Expr::Between { .. } | Expr::BinaryOp { op: BinaryOperator::Eq | BinaryOperator::LtEq, .. });
        if let [subject, .., last] = &operands(&mut part)[..]
            && let (true, Some(place), Some(length)) = (ends_period, scope.place(subject), length(last))
            && let kind @ (Kind::Date | Kind::Datetime) = scope.schema.column(place).kind
            && (length < DAY_LENGTH || length == DAY_LENGTH && kind == Kind::Datetime)
        {
            findings.push(Finding::Period { column: scope.schema.full_name(place), operand: last.to_string() });
        }
    }
    findings
}
