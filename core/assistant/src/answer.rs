//! What a question comes to.

use abiline_engine::internal::Confidence;
use abiline_query::Table;

#[derive(Debug, Clone)]
pub struct Answer {
    pub table: Table,
    /// Nothing if no fault was found, and no doubt was measured either.
    pub confidence: Option<Confidence>,
    /// Its tables, filters and groups, if they can be put shortly.
    pub how: Option<String>,
    /// Another reading of the question, which has given other rows.
    pub alternative: Option<Box<Answer>>,
}

impl Answer {
    pub fn new(table: Table, confidence: Option<Confidence>) -> Self {
        Self { table, confidence, how: None, alternative: None }
    }
}
