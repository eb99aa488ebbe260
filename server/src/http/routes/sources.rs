//! Outside databases: those that the caller may ask, and managing them.

use abiline_service::sources::{
    self, ManagedSource, NewSource, OfferedSource, SourceChoices, SourceDetails, SourceTable, Sources,
};
use abiline_service::{Administrator, Member};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use super::deleted::Deleted;
use crate::http::edit::Edit;
use crate::http::error::ApiResult;
use crate::http::extract::{Body, Names};
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let (all, one) = ("/api/{db}/admin/sources", "/api/{db}/admin/sources/{name}");
    let old_secret = "Its URL was stored under another secret";
    vec![
        Route::new(Method::GET, "/api/{db}/sources", offered, "The sources that the caller may ask"),
        Route::new(Method::GET, "/api/{db}/sources/{name}", tables, "A source's tables and columns")
            .fails(409, old_secret),
        Route::new(Method::GET, all, list, "The database's sources"),
        Route::new(Method::POST, all, add, "Try and add a source on an allowed host")
            .fails(409, "Another source has that name"),
        Route::new(Method::GET, one, details, "A source, with all that its account can read").fails(409, old_secret),
        Route::new(Method::PUT, one, change, "Change a source's URL, tables, hidden columns or people")
            .fails(409, "It has changed since that `version`, or its URL was stored under another secret"),
        Route::new(Method::DELETE, one, remove, "Remove a source"),
    ]
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{T}s")]
struct Listed<T> {
    sources: Vec<T>,
}

#[derive(Serialize, JsonSchema)]
struct SourceTables {
    tables: Vec<SourceTable>,
}

async fn offered(member: Member) -> ApiResult<Listed<OfferedSource>> {
    Ok(Json(Listed { sources: sources::list(&member).await? }))
}

async fn tables(State(service): WithService, member: Member, Names([name]): Names<1>) -> ApiResult<SourceTables> {
    Ok(Json(SourceTables { tables: sources::describe(&service, &member, &name).await? }))
}

async fn list(State(service): WithService, admin: Administrator) -> ApiResult<Listed<ManagedSource>> {
    Ok(Json(Listed { sources: Sources::for_administrator(&service, &admin).list().await? }))
}

async fn add(
    State(service): WithService,
    admin: Administrator,
    Body(new): Body<NewSource>,
) -> ApiResult<ManagedSource> {
    Ok(Json(Sources::for_administrator(&service, &admin).add(new).await?))
}

async fn details(
    State(service): WithService,
    admin: Administrator,
    Names([name]): Names<1>,
) -> ApiResult<SourceDetails> {
    Ok(Json(Sources::for_administrator(&service, &admin).details(&name).await?))
}

async fn change(
    State(service): WithService,
    admin: Administrator,
    Names([name]): Names<1>,
    Edit { change: choices, version }: Edit<SourceChoices>,
) -> ApiResult<ManagedSource> {
    Ok(Json(Sources::for_administrator(&service, &admin).change(&name, choices, version.as_ref()).await?))
}

async fn remove(State(service): WithService, admin: Administrator, Names([name]): Names<1>) -> ApiResult<Deleted> {
    Sources::for_administrator(&service, &admin).remove(&name).await?;
    Deleted::reply()
}
