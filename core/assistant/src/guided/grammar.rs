//! The forms that a model's statements are held to. A service enforces them while the model writes.

use serde_json::{Value as Json, json};

use crate::dialogue::NONE;

/// Anything on one line. A local service applies a pattern to the JSON text, so it has to know JSON's escapes.
const REST: &str = r#"([^"\n\\]|\\["n\\])+"#;

/// How an answer must begin. It keeps out prose, and on a second attempt what has failed already.
pub(super) enum Opening {
    Query,
    Change,
    Update,
    /// Of one of these tables.
    UpdateOf(Vec<String>),
    Definition,
}

impl Opening {
    pub fn schema(&self, may_decline: bool) -> Json {
        let statements = match self {
            Self::Query => format!("(SELECT|WITH) {REST}"),
            // With a list of columns before the values, a small model names every column and then invents values.
            Self::Change => format!("(INSERT INTO [A-Za-z0-9_]+ SET|UPDATE|DELETE FROM) {REST}"),
            Self::Update => format!("UPDATE {REST}"),
            Self::UpdateOf(tables) => format!("UPDATE ({}) SET {REST}", tables.join("|")),
            Self::Definition => format!("(CREATE|ALTER|DROP) TABLE {REST}"),
        };
        let none = if may_decline { format!("|{NONE}") } else { String::new() };
        json!({"type": "string", "pattern": format!("^({statements}{none})$")})
    }
}
