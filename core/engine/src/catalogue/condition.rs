//! A condition that every entity of a type must meet.

use std::fmt;

use super::EntityType;

/// The property of a type that holds its conditions.
pub const CONDITION: &str = "condition";

/// It is stored as one text, whose first line is the message as a comment of SQL.
#[derive(Clone, Copy)]
pub struct TypeCondition<'a> {
    pub sql: &'a str,
    pub message: Option<&'a str>,
}

impl<'a> TypeCondition<'a> {
    pub fn read(stored: &'a str) -> Self {
        match stored.trim().strip_prefix("--").and_then(|rest| rest.split_once('\n')) {
            Some((message, sql)) => Self { sql: sql.trim(), message: Some(message.trim()) },
            None => Self { sql: stored.trim(), message: None },
        }
    }
}

impl fmt::Display for TypeCondition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(message) = self.message {
            writeln!(f, "-- {}", message.split_whitespace().collect::<Vec<_>>().join(" "))?;
        }
        f.write_str(self.sql.trim())
    }
}

impl EntityType {
    pub fn conditions(&self) -> impl Iterator<Item = TypeCondition<'_>> {
        self.source.values(CONDITION).iter().filter_map(|value| value.string.as_deref()).map(TypeCondition::read)
    }
}
