//! The call log and its report, for administrators.

use abiline_service::Administrator;
use abiline_service::calls::{self, LogFilter, LogPage, Period, Report};
use axum::Json;
use axum::extract::State;
use axum::http::Method;

use crate::http::error::ApiResult;
use crate::http::extract::Params;
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/{db}/admin/logs", logs, "The call log, newest first"),
        Route::new(Method::GET, "/api/{db}/admin/report", report, "The call log's figures"),
    ]
}

async fn logs(
    State(service): WithService,
    admin: Administrator,
    Params(filter): Params<LogFilter>,
) -> ApiResult<LogPage> {
    Ok(Json(calls::page(&service, &admin, filter).await?))
}

async fn report(
    State(service): WithService,
    admin: Administrator,
    Params(period): Params<Period>,
) -> ApiResult<Report> {
    Ok(Json(calls::report(&service, &admin, period).await?))
}
