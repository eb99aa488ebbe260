//! What a question comes to.

use abiline_engine::internal::Confidence;
use abiline_query::{ChartKind, Table};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone)]
pub struct Answer {
    pub table: Table,
    /// Nothing if no fault was found, and no doubt was measured either.
    pub confidence: Option<Confidence>,
    /// Its tables, filters and groups, if they can be put shortly.
    pub how: Option<String>,
    /// Another reading of the question, which has given other rows.
    pub alternative: Option<Box<Answer>>,
    pub showing: Showing,
    /// The outside database that it is of, if that is not the turn's own.
    pub source: Option<String>,
}

/// How a model wants a result shown.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct Showing {
    /// Whether the person sees all its rows under your reply. If you show none, they see the last.
    pub show: Option<bool>,
    pub title: Option<String>,
    /// For a label and then numbers, or for a label, a category and a number.
    pub chart: Option<ChartKind>,
}

impl Answer {
    pub fn new(table: Table, confidence: Option<Confidence>) -> Self {
        Self { table, confidence, how: None, alternative: None, showing: Showing::default(), source: None }
    }
}
