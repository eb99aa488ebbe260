//! A number of the question that the statement makes no use of, so that a condition or a limit may be missing.

use abiline_engine::internal::number_text;
use jiff::civil::Date;

use super::rule::{Check, Question, Rule};
use crate::finding::Finding;
use crate::statement::Statement;
use crate::text::{is_derived, numerals};

pub(super) const RULE: Rule = Rule { name: "unused_number", check: Check::WithQuestion(check) };

fn check(statement: &Statement, question: Question<'_>, _: Date) -> Vec<Finding> {
    let used = numerals(&statement.to_string());
    // "At least 3" may be `> 2`, and two weeks 14 days.
    let is_from = |said: f64, own: f64| (own - said).abs() <= 1.0 || is_derived(own, said) || own == 7.0 * said;
    let is_used = |said: f64| said <= 1.0 || used.iter().any(|own| is_from(said, own.abs()));
    let unused = question.numbers.iter().filter(|said| !is_used(said.abs()));
    unused.map(|&number| Finding::Unused { number: number_text(number) }).collect()
}
