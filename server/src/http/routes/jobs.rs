//! The queue of rebuilds, for administrators.

use abiline_service::Administrator;
use abiline_service::jobs::{self, Queue};
use axum::Json;
use axum::http::Method;

use crate::http::error::ApiResult;
use crate::http::route::Route;

pub fn routes() -> Vec<Route> {
    vec![Route::new(Method::GET, "/api/{db}/admin/jobs", queue, "The rebuilds that are waiting, and those that fail")]
}

async fn queue(admin: Administrator) -> ApiResult<Queue> {
    Ok(Json(jobs::queue(&admin).await?))
}
