//! What a question comes to.

use abiline_engine::internal::Confidence;
use abiline_query::{ChartKind, Table};
use schemars::JsonSchema;
use serde::Deserialize;

/// How many rows of a result a conversation keeps.
pub const KEPT_ROWS: usize = 1_000;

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
    /// Whether the person sees it under your reply, in place of any with the same title. If you show none, they see the last.
    pub show: Option<bool>,
    pub title: Option<String>,
    /// For a label and then numbers, or a label, a category and a number. Up to 40 labels, and 8 series or slices. A line needs dates, months, years or quarters as 2024-Q1.
    pub chart: Option<ChartKind>,
}

impl Answer {
    pub fn new(table: Table, confidence: Option<Confidence>) -> Self {
        Self { table, confidence, how: None, alternative: None, showing: Showing::default(), source: None }
    }
}
