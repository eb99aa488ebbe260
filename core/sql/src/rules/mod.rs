//! The checks of a statement. Each is a named rule in a file of its own, and knows no word of any language.
//!
//! A rule repairs only a statement that cannot run, or a text that is not stored while a near one is, and only where
//! there is exactly one way. All else that it finds is a doubt, and the statement stays as it is.

mod ambiguous_column;
mod broken_join;
mod false_join;
mod joining;
mod multiplied_sum;
mod period;
mod rule;
mod single_rows;
mod stored_text;
mod unasked_date;
mod unknown_column;
mod unknown_table;
mod unused_number;

use jiff::civil::Date;

use crate::finding::Finding;
use crate::schema::Schema;
use crate::statement::Statement;
use crate::walk::walk;

pub use rule::Question;
use rule::{Check, Rule};
pub use stored_text::compared_texts;

/// What a statement is checked against.
pub struct Context<'a> {
    /// It has by now looked up the [texts that the statement compares](compared_texts).
    pub schema: &'a Schema,
    /// Nothing if the statement may answer only a part of it.
    pub question: Option<Question<'a>>,
    pub today: Date,
}

/// For a statement that the database has refused. Each reads what the earlier ones have left.
const AFTER_REFUSAL: [Rule; 4] = [unknown_table::RULE, broken_join::RULE, unknown_column::RULE, ambiguous_column::RULE];
/// For every statement.
const ALWAYS: [Rule; 7] = [
    stored_text::RULE,
    false_join::RULE,
    multiplied_sum::RULE,
    single_rows::RULE,
    unused_number::RULE,
    unasked_date::RULE,
    period::RULE,
];

/// A statement with the repairs made.
pub struct Review {
    pub statement: Statement,
    /// Each with the name of its rule.
    pub findings: Vec<(&'static str, Finding)>,
}

/// The rules that are switched on.
#[derive(Debug, Clone, Default)]
pub struct Rules {
    off: Vec<String>,
}

impl Rules {
    pub fn names() -> impl Iterator<Item = &'static str> {
        AFTER_REFUSAL.iter().chain(&ALWAYS).map(|rule| rule.name)
    }

    pub fn without(off: Vec<String>) -> Self {
        Self { off }
    }

    pub fn is_on(&self, name: &str) -> bool {
        !self.off.iter().any(|own| own == name)
    }

    /// For a statement that the database has refused.
    pub fn after_refusal(&self, statement: &Statement, context: &Context<'_>) -> Review {
        self.review(&AFTER_REFUSAL, statement, context)
    }

    pub fn check(&self, statement: &Statement, context: &Context<'_>) -> Review {
        self.review(&ALWAYS, statement, context)
    }

    fn review(&self, rules: &[Rule], statement: &Statement, context: &Context<'_>) -> Review {
        let mut review = Review { statement: statement.clone(), findings: Vec::new() };
        for rule in rules.iter().filter(|rule| self.is_on(rule.name)) {
            let mut findings = Vec::new();
            match rule.check {
                Check::EachSelect(check) => {
                    drop(walk(&mut review.statement.query, context.schema, &mut |block| findings.extend(check(block))))
                }
                Check::WithQuestion(check) => findings
                    .extend(context.question.into_iter().flat_map(|own| check(&review.statement, own, context.today))),
            }
            for finding in findings.into_iter().map(|finding| (rule.name, finding)) {
                if !review.findings.contains(&finding) {
                    review.findings.push(finding);
                }
            }
        }
        review
    }
}
