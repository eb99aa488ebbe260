//! The semantic layer and the database's settings, for administrators.

use std::sync::Arc;

use abiline_engine::{Error, Id};
use abiline_query::Entry;
use axum::Json;
use axum::extract::State;
use axum::http::Method;
use bson::doc;
use schemars::JsonSchema;
use serde::Serialize;

use super::auth::Administrator;
use super::error::{ApiResult, Deleted};
use super::extract::{Body, Ids};
use super::{App, Route};
use crate::app::parse_zone;
use crate::member::Member;
use crate::semantics::{self, DatabaseSettings, SavedEntry};

pub fn routes() -> Vec<Route> {
    let (all, one, taken) =
        ("/api/{db}/admin/semantics", "/api/{db}/admin/semantics/{id}", "Another entry has that name");
    vec![
        Route::new(Method::GET, all, list, "The terms, metrics and examples"),
        Route::new(Method::POST, all, add, "Check and add an entry").body::<Entry>().fails(409, taken),
        Route::new(Method::PUT, one, replace, "Check and replace an entry").body::<Entry>().fails(409, taken),
        Route::new(Method::DELETE, one, remove, "Remove an entry"),
        Route::new(Method::GET, "/api/{db}/admin/settings", settings, "The database's settings"),
        Route::new(Method::PUT, "/api/{db}/admin/settings", set, "Replace the database's settings")
            .body::<DatabaseSettings>(),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Entries {
    entries: Vec<SavedEntry>,
}

async fn list(Administrator(member): Administrator) -> ApiResult<Entries> {
    Ok(Json(Entries { entries: semantics::entries(&member.database).await? }))
}

async fn save(app: &App, member: &Member, entry: Entry, replaced: Option<Id>) -> ApiResult<SavedEntry> {
    let sql = app.assistant.sql(app.zone(&member.database, None).await?, Default::default());
    Ok(Json(semantics::save(member, &sql, entry, replaced).await?))
}

async fn add(
    State(app): State<Arc<App>>,
    Administrator(member): Administrator,
    Body(entry): Body<Entry>,
) -> ApiResult<SavedEntry> {
    save(&app, &member, entry, None).await
}

async fn replace(
    State(app): State<Arc<App>>,
    Administrator(member): Administrator,
    Ids([id]): Ids<1>,
    Body(entry): Body<Entry>,
) -> ApiResult<SavedEntry> {
    save(&app, &member, entry, Some(id)).await
}

async fn remove(Administrator(member): Administrator, Ids([id]): Ids<1>) -> ApiResult<Deleted> {
    match member.database.records::<SavedEntry>().remove(doc! {"_id": id.to_string()}).await? {
        true => Deleted::reply(),
        false => Err(Error::not_found(format!("Entry {id} not found")).into()),
    }
}

async fn settings(Administrator(member): Administrator) -> ApiResult<DatabaseSettings> {
    Ok(Json(DatabaseSettings::of(&member.database).await?))
}

async fn set(
    Administrator(member): Administrator,
    Body(settings): Body<DatabaseSettings>,
) -> ApiResult<DatabaseSettings> {
    let zone = settings.time_zone.as_deref().map(parse_zone).transpose()?;
    let settings = DatabaseSettings { time_zone: zone.and_then(|zone| zone.iana_name().map(str::to_owned)) };
    settings.clone().save(&member.database).await?;
    Ok(Json(settings))
}
