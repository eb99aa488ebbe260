//! A person's executions, and undoing them.

use abiline_service::Member;
use abiline_service::executions::{self, Execution, Undone};
use axum::Json;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use crate::http::error::ApiResult;
use crate::http::extract::{Ids, Paging, Params, Preferred};
use crate::http::route::Route;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/{db}/ai/executions", list, "The caller's executions, newest first"),
        Route::new(Method::POST, "/api/{db}/ai/executions/{id}/undo", undo, "Reverse an execution as a new change")
            .fails(409, "Later work would be lost, or it has been undone already"),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Executions {
    executions: Vec<Execution>,
}

async fn list(member: Member, Params(paging): Params<Paging>, Preferred(language): Preferred) -> ApiResult<Executions> {
    Ok(Json(Executions { executions: executions::list(&member, paging.skip, paging.limit(), language).await? }))
}

async fn undo(member: Member, Ids([id]): Ids<1>) -> ApiResult<Undone> {
    Ok(Json(executions::undo(&member, id).await?))
}
