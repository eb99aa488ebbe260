//! A date in a year that nobody has named. Its writer has guessed what day it is, or has worked out a period that would
//! stand still in a saved question.

use std::ops::ControlFlow;

use jiff::civil::Date;
use sqlparser::ast::{Expr, visit_expressions};

use super::rule::{Check, Question, Rule};
use crate::finding::Finding;
use crate::statement::Statement;
use crate::tree::{call, equality, text};

pub(super) const RULE: Rule = Rule { name: "unasked_date", check: Check::WithQuestion(check) };

/// The text of a day, a month or a year that is written out. Four digits are a year only beside one.
fn written(expr: &Expr) -> Option<&str> {
    let is_year_of =
        |side: &Expr| call(side).is_some_and(|(_, own)| own.first().and_then(|format| text(format)) == Some("%Y"));
    let is_date = |own: &&str| own.get(..7).is_some_and(|month| format!("{month}-01").parse::<Date>().is_ok());
    let year = equality(expr).filter(|[side, _]| is_year_of(side)).and_then(|[_, year]| text(year));
    year.or_else(|| text(expr).filter(is_date))
}

fn check(statement: &Statement, question: Question<'_>, today: Date) -> Vec<Finding> {
    // A period that is named may end in the next year, and a decade has ten.
    let is_given =
        |year: f64| question.numerals.iter().any(|said| (year - said).abs() <= 10.0 || year % 100.0 == *said);
    let is_unasked = |date: &&str| date.get(..4).and_then(|year| year.parse().ok()).is_some_and(|year| !is_given(year));
    let first = visit_expressions(&statement.query, |expr| {
        written(expr).filter(is_unasked).map_or(ControlFlow::Continue(()), |date| ControlFlow::Break(date.to_owned()))
    });
    let today = today.strftime("%A, %F").to_string();
    Vec::from_iter(first.break_value().map(|written| Finding::UnaskedDate { written, today }))
}
