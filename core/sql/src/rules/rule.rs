//! What a rule is.

use jiff::civil::Date;

use crate::finding::Finding;
use crate::statement::Statement;
use crate::walk::Block;

/// All that a rule knows of what was asked.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    /// Those that stand by themselves in it.
    pub numbers: &'a [f64],
    /// Every run of digits in it, and in the messages before.
    pub numerals: &'a [f64],
}

/// It returns its findings, and has changed the statement for each that is a repair.
#[derive(Clone, Copy)]
pub(super) enum Check {
    EachSelect(fn(&mut Block<'_>) -> Vec<Finding>),
    WithQuestion(fn(&Statement, Question<'_>, Date) -> Vec<Finding>),
}

pub(super) struct Rule {
    pub name: &'static str,
    pub check: Check,
}
