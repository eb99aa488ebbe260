//! The prompt for a question, which is as plain as a small model allows.
//!
//! It begins with the tables, and has nothing of the person, the language or the day. So a local model reads it once
//! for everybody who sees the same tables.

use std::sync::LazyLock;

use abiline_llm::{Constraint, Model, PromptMessage, Request, without_wrapping};
use abiline_query::Dialect;
use regex::Regex;

use crate::error::Result;
use crate::meter::Meter;
use crate::retrieve::{Tables, plain_tables};

const MAX_TOKENS: usize = 500;
/// Not a semicolon alone, which may stand in a text. A model that writes none may go on with the prompt's own lines.
const STOPS: [&str; 4] = [";\n", "\n```\n\n", "\nRows:", "\nKind of message"];

/// How every such prompt begins.
pub(crate) fn start() -> PromptMessage {
    PromptMessage::System("CREATE TABLE".into())
}

pub(crate) struct Prompt {
    pub opening: Vec<PromptMessage>,
}

/// What a model has written.
pub(super) struct Written {
    pub sql: String,
    /// The natural logarithm of its probability, if the service gives that.
    pub log_probability: Option<f64>,
}

impl Prompt {
    /// The tables and one instruction.
    pub(super) fn plain(tables: &Tables, dialect: Dialect) -> Self {
        let tables = match tables {
            Tables::All(schema) => plain_tables(schema.shown(), schema),
            Tables::Named(names) => {
                format!("CREATE TABLE statements come with each question. The tables are: {}.", names.join(", "))
            }
        };
        let task = format!("Answer each question with one {dialect} SELECT on these tables. Reply with SQL only.");
        Self { opening: vec![PromptMessage::System(format!("{tables}\n\n{task}"))] }
    }

    pub(super) async fn write(&self, messages: &[PromptMessage], model: &Model, meter: &Meter) -> Result<Written> {
        let messages = [&self.opening[..], messages].concat();
        let request = Request { messages: &messages, constraint: Constraint::Scored(&STOPS), max_tokens: MAX_TOKENS };
        let completion = meter.complete(model, &request).await?;
        // The first part of a statement may run, and give other rows.
        let sql = if completion.is_cut { String::new() } else { statement_in(&completion.text) };
        Ok(Written { sql, log_probability: completion.log_probability() })
    }
}

/// A model may put words before its statement, or a code fence around it.
fn statement_in(reply: &str) -> String {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^[\s(]*(?i:select|with|insert|update|delete|pragma)\b|\b(SELECT|WITH)\s")
            .expect("a valid pattern")
    });
    let text = without_wrapping(reply);
    let text = &text[START.find(&text).map_or(0, |found| found.start())..];
    abiline_sql::split(text).first().map(|&first| first.to_owned()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_statement_is_found_in_whatever_surrounds_it() {
        for reply in [
            "SELECT ';' FROM t; That is all.",
            "\n```sql\nSELECT ';' FROM t\n```\nThat is all.",
            "<think>SELECT 1</think>```SELECT ';' FROM t;",
            "There is no such row. SQL: SELECT ';' FROM t;",
        ] {
            assert_eq!(statement_in(reply), "SELECT ';' FROM t", "{reply}");
        }
        assert!(statement_in("SELECT a FROM t -- Ann's; only\nWHERE b; Done.").ends_with("WHERE b"));
    }
}
