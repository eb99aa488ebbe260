//! Saved questions. `/ai/query` runs one.

use abiline_service::Member;
use abiline_service::saved_questions::{self, Question, SavedQuestion};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use super::deleted::Deleted;
use crate::http::error::ApiResult;
use crate::http::extract::{Body, Ids};
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let (all, one) = ("/api/{db}/questions", "/api/{db}/questions/{id}");
    vec![
        Route::new(Method::GET, all, list, "The caller's saved questions, and the shared ones"),
        Route::new(Method::POST, all, add, "Check and save a question's statement"),
        Route::new(Method::PUT, one, replace, "Check and replace a saved question"),
        Route::new(Method::DELETE, one, remove, "Remove a saved question"),
    ]
}

#[derive(Serialize, JsonSchema)]
struct SavedQuestions {
    questions: Vec<SavedQuestion>,
}

async fn list(State(service): WithService, member: Member) -> ApiResult<SavedQuestions> {
    Ok(Json(SavedQuestions { questions: saved_questions::list(&service, &member).await? }))
}

async fn add(State(service): WithService, member: Member, Body(question): Body<Question>) -> ApiResult<SavedQuestion> {
    Ok(Json(saved_questions::save(&service, &member, question, None).await?))
}

async fn replace(
    State(service): WithService,
    member: Member,
    Ids([id]): Ids<1>,
    Body(question): Body<Question>,
) -> ApiResult<SavedQuestion> {
    Ok(Json(saved_questions::save(&service, &member, question, Some(id)).await?))
}

async fn remove(member: Member, Ids([id]): Ids<1>) -> ApiResult<Deleted> {
    saved_questions::remove(&member, id).await?;
    Deleted::reply()
}
