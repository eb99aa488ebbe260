//! The semantic layer and the database's settings, for administrators.

use abiline_query::Entry;
use abiline_service::database_settings::{self, DatabaseSettings};
use abiline_service::semantics::{self, SavedEntry};
use abiline_service::{Administrator, Versioned};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use super::deleted::Deleted;
use crate::http::edit::Edit;
use crate::http::error::ApiResult;
use crate::http::extract::{Body, Ids};
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let (all, one, taken) =
        ("/api/{db}/admin/semantics", "/api/{db}/admin/semantics/{id}", "Another entry has that name");
    vec![
        Route::new(Method::GET, all, list, "The terms, metrics and examples"),
        Route::new(Method::POST, all, add, "Check and add an entry").fails(409, taken),
        Route::new(Method::PUT, one, replace, "Check and replace an entry")
            .fails(409, "It has changed since that `version`, or another entry has that name"),
        Route::new(Method::DELETE, one, remove, "Remove an entry"),
        Route::new(Method::GET, "/api/{db}/admin/settings", settings, "The database's settings"),
        Route::new(Method::PUT, "/api/{db}/admin/settings", set, "Replace the database's settings"),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Entries {
    entries: Vec<Versioned<SavedEntry>>,
}

async fn list(admin: Administrator) -> ApiResult<Entries> {
    Ok(Json(Entries { entries: semantics::list(&admin).await?.into_iter().map(Into::into).collect() }))
}

async fn add(
    State(service): WithService,
    admin: Administrator,
    Body(entry): Body<Entry>,
) -> ApiResult<Versioned<SavedEntry>> {
    Ok(Json(semantics::add(&service, &admin, entry).await?.into()))
}

async fn replace(
    State(service): WithService,
    admin: Administrator,
    Ids([id]): Ids<1>,
    Edit { change, version }: Edit<Entry>,
) -> ApiResult<Versioned<SavedEntry>> {
    Ok(Json(semantics::replace(&service, &admin, change, id, version.as_ref()).await?.into()))
}

async fn remove(admin: Administrator, Ids([id]): Ids<1>) -> ApiResult<Deleted> {
    semantics::remove(&admin, id).await?;
    Deleted::reply()
}

async fn settings(admin: Administrator) -> ApiResult<Versioned<DatabaseSettings>> {
    Ok(Json(database_settings::get(&admin).await?))
}

async fn set(
    admin: Administrator,
    Edit { change, version }: Edit<DatabaseSettings>,
) -> ApiResult<Versioned<DatabaseSettings>> {
    Ok(Json(database_settings::replace(&admin, change, version.as_ref()).await?))
}
