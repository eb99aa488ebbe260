use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How far an answer can be trusted, as far as Abiline can tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    High,
    Low,
}
