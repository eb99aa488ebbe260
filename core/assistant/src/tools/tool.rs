//! A tool's name and parameters, as a model or an MCP client is told of them.

use abiline_engine::internal::{MARK, schema_of};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};

pub const PROPOSE_SQL: &str = "propose_sql";

/// Proposes changes in SQLite, on the tables of `run_query`: INSERT, UPDATE, DELETE, CREATE TABLE and ALTER TABLE,
/// separated by semicolons. Each sees the earlier ones, and all are proposed or none. Split one that reaches over 1,000
/// rows. A reference takes an `_id`, a name or last_insert_rowid(), and a list takes ARRAY['a'], array_append or
/// array_remove. A CHECK's name is its message.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ProposeSql {
    pub sql: String,
}

pub fn sql_tool() -> Tool {
    Tool { name: PROPOSE_SQL, schema: schema_of::<ProposeSql>() }
}

pub struct Tool {
    pub name: &'static str,
    pub schema: Json,
}

impl Tool {
    /// Its description, and its parameters without what only Abiline reads.
    pub fn for_others(&self) -> (Option<Json>, Json) {
        fn without_marks(schema: &mut Json) {
            match schema {
                Json::Object(fields) => {
                    fields.retain(|keyword, _| !keyword.starts_with(MARK));
                    fields.values_mut().for_each(without_marks);
                }
                Json::Array(items) => items.iter_mut().for_each(without_marks),
                _ => {}
            }
        }
        let mut parameters = self.schema.clone();
        without_marks(&mut parameters);
        (parameters.as_object_mut().and_then(|schema| schema.shift_remove("description")), parameters)
    }

    /// As Ollama and OpenAI both declare a function.
    pub(crate) fn declaration(&self) -> Json {
        let (description, parameters) = self.for_others();
        json!({"type": "function", "function": {"name": self.name, "description": description, "parameters": parameters}})
    }
}
