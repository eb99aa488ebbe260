//! A person's executions, and undoing one.

use abiline_engine::internal::{Bulk, Change, Diff, Language};
use abiline_engine::{Id, Scenario};
use abiline_store::records::{Call, CallKind, Via};
use schemars::JsonSchema;
use serde::Serialize;

use crate::calls::logged_if_failed;
use crate::error::Result;
use crate::member::Member;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Execution {
    #[serde(rename = "_id")]
    id: String,
    at: String,
    /// Empty for an undo.
    operations: Vec<ExecutedOperation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undoes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undone_by: Option<String>,
    /// For a large change that is under way: how much of it is done, in per cent.
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<u8>,
    /// Why a large change was taken back. It has changed nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ExecutedOperation {
    op: String,
    temp_id: String,
    #[serde(rename = "_id", skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    description: String,
}

/// Newest first.
pub async fn list(member: &Member, skip: u32, limit: u32, language: Language) -> Result<Vec<Execution>> {
    let text = |id: Option<Id>| id.map(|id| id.to_string());
    let progress = member.database.progress().await?;
    let executions = member.database.executions(member.person, skip, limit).await?.into_iter().map(|execution| {
        let operations = execution.operations.into_iter().map(|operation| ExecutedOperation {
            id: text(operation.receipt.entity),
            description: operation.receipt.description.get(language).to_owned(),
            op: operation.op,
            temp_id: operation.temp_id,
        });
        Execution {
            id: execution.id.to_string(),
            at: format!("{:.3}", execution.at),
            operations: operations.collect(),
            undoes: text(execution.undoes),
            undone_by: text(execution.undone_by),
            progress: progress.filter(|own| own.execution == execution.id).map(|own| own.percent),
            failure: execution.failure,
        }
    });
    Ok(executions.collect())
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Undone {
    /// The undo's own execution.
    execution_id: String,
    changes: Vec<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bulk: Option<Bulk>,
    effects: Vec<Change>,
}

/// Reverses an execution as a new change.
pub async fn undo(member: &Member, id: Id) -> Result<Undone> {
    let call =
        Call { scenario: Some(Scenario::DataEditing), ..Call::begin(member.person, CallKind::Undo, Via::Rest, None) };
    let undone = member.database.undo(member.person, id, call.clone()).await.map_err(Into::into);
    let undone = logged_if_failed(member, call, undone).await?;
    let Diff { changes, bulk, effects } = undone.diff;
    Ok(Undone { execution_id: undone.id.to_string(), changes, bulk, effects })
}
