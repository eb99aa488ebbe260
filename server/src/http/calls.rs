//! The call log and its report, for administrators.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::Method;

use super::auth::Administrator;
use super::error::ApiResult;
use super::extract::Params;
use super::{App, Route};
use crate::calls::{self, LogFilter, LogPage, Period, Report};

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/{db}/admin/logs", logs, "The call log, newest first").query::<LogFilter>(),
        Route::new(Method::GET, "/api/{db}/admin/report", report, "The call log's figures").query::<Period>(),
    ]
}

async fn logs(
    State(app): State<Arc<App>>,
    Administrator(member): Administrator,
    Params(filter): Params<LogFilter>,
) -> ApiResult<LogPage> {
    Ok(Json(calls::page(&member.database, filter, &app.zone(&member.database, None).await?).await?))
}

async fn report(
    State(app): State<Arc<App>>,
    Administrator(member): Administrator,
    Params(period): Params<Period>,
) -> ApiResult<Report> {
    let limit = member.host().await?.token_limit().or(app.settings.token_limit);
    Ok(Json(calls::report(&member.database, period, &app.zone(&member.database, None).await?, limit).await?))
}
