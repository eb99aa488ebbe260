//! Managing apps and their credentials, for administrators.

use abiline_service::apps::{self, Grants, ShownApp};
use abiline_service::{Administrator, Version};
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::deleted::Deleted;
use crate::http::edit::Edit;
use crate::http::error::ApiResult;
use crate::http::extract::{Body, Names};
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let (all, one, credential) =
        ("/api/{db}/admin/apps", "/api/{db}/admin/apps/{code}", "/api/{db}/admin/apps/{code}/credentials/{id}");
    vec![
        Route::new(Method::POST, all, create, "Make an app").fails(409, "The code is taken on this server"),
        Route::new(Method::GET, all, list, "The database's apps, with their credentials"),
        Route::new(Method::PUT, one, switch, "Turn an app's MCP service on or off"),
        Route::new(Method::DELETE, one, delete, "Remove an app, and so revoke its keys"),
        Route::new(
            Method::POST,
            "/api/{db}/admin/apps/{code}/credentials",
            issue,
            "Issue a credential. Its key is shown this once",
        ),
        Route::new(Method::PUT, credential, grant, "Replace a credential's grants"),
        Route::new(Method::DELETE, credential, revoke, "Revoke a credential"),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct NewApp {
    /// Unique on the server.
    code: String,
    #[serde(default)]
    mcp_enabled: bool,
}

async fn create(State(service): WithService, admin: Administrator, Body(new): Body<NewApp>) -> ApiResult<ShownApp> {
    Ok(Json(apps::create(&service, &admin, &new.code, new.mcp_enabled).await?))
}

#[derive(Serialize, JsonSchema)]
struct Apps {
    apps: Vec<ShownApp>,
}

async fn list(State(service): WithService, admin: Administrator) -> ApiResult<Apps> {
    Ok(Json(Apps { apps: apps::list(&service, &admin).await? }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AppSettings {
    mcp_enabled: bool,
}

async fn switch(
    State(service): WithService,
    admin: Administrator,
    Names([code]): Names<1>,
    Edit { change, version }: Edit<AppSettings>,
) -> ApiResult<ShownApp> {
    Ok(Json(apps::set_mcp(&service, &admin, &code, change.mcp_enabled, version.as_ref()).await?))
}

async fn delete(State(service): WithService, admin: Administrator, Names([code]): Names<1>) -> ApiResult<Deleted> {
    apps::delete(&service, &admin, &code).await?;
    Deleted::reply()
}

#[derive(Serialize, JsonSchema)]
struct Granted {
    #[serde(rename = "_id")]
    id: String,
    /// Only when it is issued.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    /// Only when it is changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<Version>,
}

async fn issue(
    State(service): WithService,
    admin: Administrator,
    Names([code]): Names<1>,
    Body(grants): Body<Grants>,
) -> ApiResult<Granted> {
    let (id, key) = apps::issue(&service, &admin, &code, grants).await?;
    Ok(Json(Granted { id, key: Some(key), version: None }))
}

async fn grant(
    State(service): WithService,
    admin: Administrator,
    Names([code, id]): Names<2>,
    Edit { change, version }: Edit<Grants>,
) -> ApiResult<Granted> {
    let version = apps::regrant(&service, &admin, [&code, &id], change, version.as_ref()).await?;
    Ok(Json(Granted { id, key: None, version: Some(version) }))
}

async fn revoke(State(service): WithService, admin: Administrator, Names([code, id]): Names<2>) -> ApiResult<Deleted> {
    apps::revoke(&service, &admin, &code, &id).await?;
    Deleted::reply()
}
