//! Published APIs: managing them, for administrators, and calling them.

use std::sync::Arc;

use abiline_engine::Id;
use abiline_query::Arguments;
use axum::Json;
use axum::extract::{FromRequestParts, State};
use axum::http::Method;
use axum::http::request::Parts;
use bson::doc;
use schemars::JsonSchema;
use serde::Serialize;

use super::auth::{Address, Administrator};
use super::error::{ApiError, ApiResult, Deleted};
use super::extract::{Body, Ids, Names, OptionalBody, Params, path_segments};
use super::{App, Route};
use crate::apps::Client;
use crate::member::Member;
use crate::published::call::{Caller, Rows};
use crate::published::{self, Api, ApiChange, Protocol, SavedApi, normal_path};

type Server = State<Arc<App>>;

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
        )
        .optional_body::<Arguments>(),
    ];
    let calls =
        calls.map(|route| route.secured_by(&["appKey", "bearer"]).fails(429, "The credential's rate limit is reached"));
    let managing = [
        Route::new(Method::GET, all, list, "The published APIs"),
        Route::new(Method::POST, all, add, "Check and publish an API").body::<Api>().fails(409, clash),
        Route::new(Method::PUT, one, replace, "Check and replace an API").body::<Api>().fails(409, clash),
        Route::new(Method::DELETE, one, remove, "Remove an API"),
    ];
    managing.into_iter().chain(calls).collect()
}

#[derive(Serialize, JsonSchema)]
struct Apis {
    apis: Vec<SavedApi>,
}

async fn list(Administrator(member): Administrator) -> ApiResult<Apis> {
    Ok(Json(Apis { apis: published::all(&member.database).await? }))
}

async fn save(app: &App, member: &Member, api: Api, replaced: Option<Id>) -> ApiResult<SavedApi> {
    let change = ApiChange::saving(app, member, api, replaced).await?;
    change.apply(member).await?;
    change.after.map(Json).ok_or_else(|| ApiError::internal("a saved API is missing"))
}

async fn add(State(app): Server, Administrator(member): Administrator, Body(api): Body<Api>) -> ApiResult<SavedApi> {
    save(&app, &member, api, None).await
}

async fn replace(
    State(app): Server,
    Administrator(member): Administrator,
    Ids([id]): Ids<1>,
    Body(api): Body<Api>,
) -> ApiResult<SavedApi> {
    save(&app, &member, api, Some(id)).await
}

async fn remove(Administrator(member): Administrator, Ids([id]): Ids<1>) -> ApiResult<Deleted> {
    ApiChange::removing(&member, id).await?.apply(&member).await?;
    Deleted::reply()
}

impl FromRequestParts<Arc<App>> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, ApiError> {
        let Address(address) = Address::from_request_parts(parts, app).await?;
        let Some(key) = parts.headers.get("x-appkey").map(|key| key.to_str().unwrap_or_default().to_owned()) else {
            return Ok(Self { member: Member::from_request_parts(parts, app).await?, client: None, address });
        };
        let (client, member) =
            Client::authenticate(&app.store, doc! {"database": path_segments(parts).await?.swap_remove(0)}, &key)
                .await?;
        Ok(Self { member, client: Some(client), address })
    }
}

async fn get(
    State(app): Server,
    caller: Caller,
    Names([path]): Names<1>,
    Params(given): Params<Arguments>,
) -> ApiResult<Rows> {
    caller.call(&app, Protocol::Rest, &normal_path(&path), &given).await.map(Json)
}

async fn post(
    State(app): Server,
    caller: Caller,
    Names([path]): Names<1>,
    OptionalBody(given): OptionalBody<Arguments>,
) -> ApiResult<Rows> {
    caller.call(&app, Protocol::Rest, &normal_path(&path), &given).await.map(Json)
}
