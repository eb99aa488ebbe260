//! Managing apps and their credentials, for administrators.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::auth::Administrator;
use super::error::{ApiResult, Deleted};
use super::extract::{Body, Names};
use super::{App, Route};
use crate::apps::{Application, Grants};

type Server = State<Arc<App>>;

pub fn routes() -> Vec<Route> {
    let (all, one, credential) =
        ("/api/{db}/admin/apps", "/api/{db}/admin/apps/{code}", "/api/{db}/admin/apps/{code}/credentials/{id}");
    vec![
        Route::new(Method::POST, all, create, "Make an app")
            .body::<NewApp>()
            .fails(409, "The code is taken on this server"),
        Route::new(Method::GET, all, list, "The database's apps, with their credentials"),
        Route::new(Method::PUT, one, switch, "Turn an app's MCP service on or off").body::<AppSettings>(),
        Route::new(Method::DELETE, one, delete, "Remove an app, and so revoke its keys"),
        Route::new(
            Method::POST,
            "/api/{db}/admin/apps/{code}/credentials",
            issue,
            "Issue a credential. Its key is shown this once",
        )
        .body::<Grants>(),
        Route::new(Method::PUT, credential, grant, "Replace a credential's grants").body::<Grants>(),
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

async fn create(
    State(app): Server,
    Administrator(member): Administrator,
    Body(new): Body<NewApp>,
) -> ApiResult<Application> {
    Ok(Json(Application::create(&app.store, &member, &new.code, new.mcp_enabled).await?))
}

#[derive(Serialize, JsonSchema)]
struct Apps {
    apps: Vec<Application>,
}

async fn list(State(app): Server, Administrator(member): Administrator) -> ApiResult<Apps> {
    Ok(Json(Apps { apps: Application::list(&app.store, &member).await? }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AppSettings {
    mcp_enabled: bool,
}

async fn switch(
    State(app): Server,
    Administrator(member): Administrator,
    Names([code]): Names<1>,
    Body(settings): Body<AppSettings>,
) -> ApiResult<Application> {
    Ok(Json(Application::enable_mcp(&app.store, &member, &code, settings.mcp_enabled).await?))
}

async fn delete(
    State(app): Server,
    Administrator(member): Administrator,
    Names([code]): Names<1>,
) -> ApiResult<Deleted> {
    Application::delete(&app.store, &member, &code).await?;
    Deleted::reply()
}

#[derive(Serialize, JsonSchema)]
struct Granted {
    #[serde(rename = "_id")]
    id: String,
    /// Only when it is issued.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
}

async fn issue(
    State(app): Server,
    Administrator(member): Administrator,
    Names([code]): Names<1>,
    Body(grants): Body<Grants>,
) -> ApiResult<Granted> {
    let (id, key) = Application::grant(&app.store, &member, &code, None, grants).await?;
    Ok(Json(Granted { id, key }))
}

async fn grant(
    State(app): Server,
    Administrator(member): Administrator,
    Names([code, id]): Names<2>,
    Body(grants): Body<Grants>,
) -> ApiResult<Granted> {
    let (id, key) = Application::grant(&app.store, &member, &code, Some(&id), grants).await?;
    Ok(Json(Granted { id, key }))
}

async fn revoke(
    State(app): Server,
    Administrator(member): Administrator,
    Names([code, id]): Names<2>,
) -> ApiResult<Deleted> {
    Application::revoke(&app.store, &member, &code, &id).await?;
    Deleted::reply()
}
