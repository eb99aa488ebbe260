//! A person's executions, and undoing them.

use abiline_engine::Scenario;
use abiline_engine::host::{Bulk, Change, Diff};
use abiline_store::{Call, CallKind, Via};
use axum::Json;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use super::Route;
use super::error::ApiResult;
use super::extract::{Ids, Paging, Params, Preferred};
use crate::calls::logged_if_failed;
use crate::member::Member;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/{db}/ai/executions", list, "The caller's executions, newest first")
            .query::<Paging>()
            .translated(),
        Route::new(Method::POST, "/api/{db}/ai/executions/{id}/undo", undo, "Reverse an execution as a new change")
            .fails(409, "Later work would be lost, or it has been undone already"),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Executions {
    executions: Vec<Execution>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Execution {
    #[serde(rename = "_id")]
    id: String,
    at: String,
    /// Empty for an undo.
    operations: Vec<ExecutedOperation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undoes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undone_by: Option<String>,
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

async fn list(member: Member, Params(paging): Params<Paging>, Preferred(language): Preferred) -> ApiResult<Executions> {
    let text = |id: Option<abiline_engine::Id>| id.map(|id| id.to_string());
    let executions =
        member.database.executions(member.person, paging.skip, paging.limit()).await?.into_iter().map(|execution| {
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
            }
        });
    Ok(Json(Executions { executions: executions.collect() }))
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Undone {
    /// The undo's own execution.
    execution_id: String,
    changes: Vec<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bulk: Option<Bulk>,
    effects: Vec<Change>,
}

async fn undo(member: Member, Ids([id]): Ids<1>) -> ApiResult<Undone> {
    let call =
        Call { scenario: Some(Scenario::DataEditing), ..Call::begin(member.person, CallKind::Undo, Via::Rest, None) };
    let undone = member.database.undo(member.person, id, call.clone()).await.map_err(Into::into);
    let undone = logged_if_failed(&member.database, call, undone).await?;
    let Diff { changes, bulk, effects } = undone.diff;
    Ok(Json(Undone { execution_id: undone.id.to_string(), changes, bulk, effects }))
}
