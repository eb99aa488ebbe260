//! "Right" and "Wrong" on an answer.

use abiline_service::feedback::{self, Feedback, SavedFeedback};
use abiline_service::semantics::SavedEntry;
use abiline_service::{Administrator, Member};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use super::deleted::Deleted;
use crate::http::error::ApiResult;
use crate::http::extract::{Body, Ids, Paging, Params};
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let own = "/api/{db}/ai/feedback";
    vec![
        Route::new(Method::POST, own, give, "Mark an answer as right or wrong"),
        Route::new(Method::GET, own, list, "The caller's verdicts, newest first"),
        Route::new(Method::DELETE, "/api/{db}/ai/feedback/{id}", remove, "Take a verdict back"),
        Route::new(Method::GET, "/api/{db}/admin/feedback", list_all, "Everybody's verdicts, newest first"),
        Route::new(
            Method::POST,
            "/api/{db}/admin/feedback/{id}/share",
            share,
            "Make a right answer an example for everybody",
        )
        .fails(409, "That question has an example already"),
    ]
}

#[derive(Serialize, JsonSchema)]
struct FeedbackList {
    feedback: Vec<SavedFeedback>,
}

async fn give(State(service): WithService, member: Member, Body(given): Body<Feedback>) -> ApiResult<SavedFeedback> {
    Ok(Json(feedback::give(&service, &member, given).await?))
}

async fn list(member: Member) -> ApiResult<FeedbackList> {
    Ok(Json(FeedbackList { feedback: feedback::list(&member).await? }))
}

async fn remove(member: Member, Ids([id]): Ids<1>) -> ApiResult<Deleted> {
    feedback::remove(&member, id).await?;
    Deleted::reply()
}

async fn list_all(admin: Administrator, Params(paging): Params<Paging>) -> ApiResult<FeedbackList> {
    Ok(Json(FeedbackList { feedback: feedback::list_all(&admin, paging.skip, paging.limit()).await? }))
}

async fn share(State(service): WithService, admin: Administrator, Ids([id]): Ids<1>) -> ApiResult<SavedEntry> {
    Ok(Json(feedback::share(&service, &admin, id).await?))
}
