use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::change::{Bulk, Change};
use crate::error::Problem;

/// An operation as a proposal gives it and as a request sends it back.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Proposed {
    pub op: String,
    /// The name by which later operations refer to this one's entity. By default `$1`, `$2` and so on.
    #[serde(default)]
    pub temp_id: Option<String>,
    pub params: Json,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// What it would return, if it returns something.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub result: Option<Json>,
    /// An operation is applied once for each `proposalId` and `tempId`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposal_id: Option<String>,
    /// What was approved. The operation fails with 409 if it would now do something else.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<Change>>,
    /// Present when `changes` is only a sample.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bulk: Option<Bulk>,
    /// Formula results that follow from the changes.
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<Change>,
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Problem>,
}

impl Proposed {
    /// Without its diff, which would count as approved.
    pub fn request(&self) -> Json {
        serde_json::json!({"op": self.op, "tempId": self.temp_id, "params": self.params, "proposalId": self.proposal_id})
    }
}
