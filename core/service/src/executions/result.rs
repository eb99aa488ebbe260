//! What a client is told of an execution.

use abiline_engine::Problem;
use abiline_engine::internal::{Failure, Plan};
use abiline_store::Executed;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Error, ErrorBody, Result};

/// The operation at which the run stopped.
#[derive(Serialize, JsonSchema)]
pub(super) struct OperationError {
    index: usize,
    #[serde(flatten)]
    error: ErrorBody,
}

impl From<Failure> for OperationError {
    fn from(Failure { index, error }: Failure) -> Self {
        Self { index, error: Error::from(error).in_operation(index).into() }
    }
}

impl From<OperationError> for Error {
    fn from(own: OperationError) -> Self {
        Self::invalid(own.error.status_message)
    }
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Executed")]
pub struct ExecutionResult {
    results: Vec<OperationResult>,
    /// What an undo names. Absent when nothing was applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    execution_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<OperationError>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct OperationResult {
    temp_id: String,
    /// The affected entity, for an operation that has one.
    #[serde(rename = "_id", skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    op: &'static str,
    /// What the operation returns, if it returns something.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Problem>,
    /// The key that has been issued. It is not stored, so only the request that confirms the card gets it.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
}

impl ExecutionResult {
    /// `steps` is what [`steps_of`] gave for the plan.
    pub(super) fn new(steps: Vec<(String, &'static str)>, Executed { id, run }: Executed) -> Self {
        let results = steps.into_iter().zip(run.applied).map(|((temp_id, op), applied)| OperationResult {
            temp_id,
            id: applied.receipt.entity.map(|id| id.to_string()),
            op,
            result: applied.receipt.result(),
            warnings: applied.warnings,
            key: None,
        });
        Self {
            results: results.collect(),
            execution_id: id.map(|id| id.to_string()),
            error: run.failure.map(Into::into),
        }
    }

    pub fn succeeded(self) -> Result<()> {
        self.error.map_or(Ok(()), |own| Err(own.into()))
    }

    pub(crate) fn forget_keys(&mut self) {
        self.results.iter_mut().for_each(|result| result.key = None);
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// Adds the outcome of a step that was no operation on entities, with the key that it has issued.
    pub(crate) fn add(&mut self, op: &'static str, id: Option<String>, outcome: Result<Option<String>>) {
        let index = self.results.len();
        match outcome {
            Ok(key) => self.results.push(OperationResult {
                temp_id: format!("${}", index + 1),
                id,
                op,
                result: None,
                warnings: Vec::new(),
                key,
            }),
            Err(error) => self.error = Some(OperationError { index, error: error.into() }),
        }
    }
}

/// The tempId and the name of each operation.
pub(super) fn steps_of(plan: &Plan) -> Vec<(String, &'static str)> {
    plan.steps.iter().map(|step| (step.temp_id.clone(), step.plugin.name)).collect()
}
