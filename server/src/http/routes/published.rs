//! Published APIs: managing them, for administrators, and calling them.

use abiline_query::Arguments;
use abiline_service::published::{self, ApiCaller, ApiDraft, SavedApi};
use abiline_service::{Administrator, Rows, Service, Versioned};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use super::deleted::Deleted;
use crate::http::download::{Download, JsonOrFile, Wanted};
use crate::http::edit::Edit;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{Body, Ids, Names, OptionalBody, Params};
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let (all, one, clash) =
        ("/api/{db}/admin/apis", "/api/{db}/admin/apis/{id}", "Another API has its path or its tool's name");
    let calls = [
        Route::new(
            Method::GET,
            "/api/{db}/published/{*path}",
            get,
            "Call a published API, with its parameters in the query string",
        ),
        Route::new(
            Method::POST,
            "/api/{db}/published/{*path}",
            post,
            "Call a published API, with its parameters in the body",
        ),
    ];
    let calls =
        calls.map(|route| route.secured_by(&["appKey", "bearer"]).fails(429, "The credential's rate limit is reached"));
    let managing = [
        Route::new(Method::GET, all, list, "The published APIs"),
        Route::new(Method::POST, all, add, "Check and publish an API").fails(409, clash),
        Route::new(Method::PUT, one, replace, "Check and replace an API")
            .fails(409, "It has changed since that `version`, or another API has its path or its tool's name"),
        Route::new(Method::DELETE, one, remove, "Remove an API"),
    ];
    managing.into_iter().chain(calls).collect()
}

#[derive(Serialize, JsonSchema)]
struct Apis {
    apis: Vec<Versioned<SavedApi>>,
}

async fn list(admin: Administrator) -> ApiResult<Apis> {
    Ok(Json(Apis { apis: published::list(&admin).await?.into_iter().map(Into::into).collect() }))
}

async fn add(
    State(service): WithService,
    admin: Administrator,
    Body(api): Body<ApiDraft>,
) -> ApiResult<Versioned<SavedApi>> {
    Ok(Json(published::save(&service, &admin, api, None, None).await?.into()))
}

async fn replace(
    State(service): WithService,
    admin: Administrator,
    Ids([id]): Ids<1>,
    Edit { change, version }: Edit<ApiDraft>,
) -> ApiResult<Versioned<SavedApi>> {
    Ok(Json(published::save(&service, &admin, change, Some(id), version.as_ref()).await?.into()))
}

async fn remove(admin: Administrator, Ids([id]): Ids<1>) -> ApiResult<Deleted> {
    published::remove(&admin, id).await?;
    Deleted::reply()
}

async fn call(
    service: &Service,
    caller: &ApiCaller,
    path: &str,
    given: &Arguments,
    wanted: Wanted,
) -> Result<JsonOrFile<Rows>, ApiError> {
    let table = published::call_path(service, caller, path, given, wanted.result_limit()).await?;
    Ok(match wanted.0 {
        Some(format) => JsonOrFile::File(Download::of_table(caller.member(), table, format).await?),
        None => JsonOrFile::Json(table.into()),
    })
}

async fn get(
    State(service): WithService,
    caller: ApiCaller,
    wanted: Wanted,
    Names([path]): Names<1>,
    Params(given): Params<Arguments>,
) -> Result<JsonOrFile<Rows>, ApiError> {
    call(&service, &caller, &path, &given, wanted).await
}

async fn post(
    State(service): WithService,
    caller: ApiCaller,
    wanted: Wanted,
    Names([path]): Names<1>,
    OptionalBody(given): OptionalBody<Arguments>,
) -> Result<JsonOrFile<Rows>, ApiError> {
    call(&service, &caller, &path, &given, wanted).await
}
