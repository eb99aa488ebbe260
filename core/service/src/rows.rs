use abiline_query::Table;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

/// A result without its statement, which is not the caller's business.
#[derive(Serialize, JsonSchema)]
pub struct Rows {
    columns: Vec<String>,
    rows: Vec<Vec<Json>>,
    truncated: bool,
    /// Computed values were still being renewed after a large change, so it may have old ones.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    behind: bool,
}

impl From<Table> for Rows {
    fn from(Table { columns, rows, truncated, behind, .. }: Table) -> Self {
        Self { columns, rows, truncated, behind }
    }
}
