//! API keys, and exchanging one for a token.

use abiline_service::Member;
use abiline_service::auth::{self, SignedIn};
use abiline_service::keys::ApiKeys;
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, Method};
use schemars::JsonSchema;
use serde::Serialize;

use super::deleted::Deleted;
use crate::http::auth::bearer;
use crate::http::error::ApiResult;
use crate::http::extract::Ids;
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/auth", exchange, "Exchange an API key, sent as the bearer, for a 12-hour token"),
        Route::new(
            Method::GET,
            "/api/{db}/entity/{id}/keys",
            list,
            "A person's API keys, for them or an owner of theirs",
        ),
        Route::new(Method::POST, "/api/{db}/entity/{id}/keys", issue, "Issue an API key. It is shown this once"),
        Route::new(Method::DELETE, "/api/{db}/entity/{id}/keys/{key}", revoke, "Revoke an API key"),
    ]
}

async fn exchange(State(service): WithService, headers: HeaderMap) -> ApiResult<SignedIn> {
    Ok(Json(auth::exchange_key(&service, bearer(&headers)?).await?))
}

#[derive(Serialize, JsonSchema)]
struct Keys {
    keys: Vec<Key>,
}

#[derive(Serialize, JsonSchema)]
struct Key {
    #[serde(rename = "_id")]
    id: String,
    created: Option<String>,
}

async fn list(member: Member, Ids([person]): Ids<1>) -> ApiResult<Keys> {
    let keys = ApiKeys::for_member(&member, person).list().await?.into_iter();
    let keys = keys.map(|(id, at)| Key { id: id.to_string(), created: at.map(|at| format!("{at:.3}")) });
    Ok(Json(Keys { keys: keys.collect() }))
}

#[derive(Serialize, JsonSchema)]
struct IssuedKey {
    #[serde(rename = "_id")]
    id: String,
    key: String,
}

async fn issue(member: Member, Ids([person]): Ids<1>) -> ApiResult<IssuedKey> {
    let issued = ApiKeys::for_member(&member, person).issue().await?;
    Ok(Json(IssuedKey { id: issued.id.to_string(), key: issued.key }))
}

async fn revoke(member: Member, Ids([person, key]): Ids<2>) -> ApiResult<Deleted> {
    ApiKeys::for_member(&member, person).revoke(key).await?;
    Deleted::reply()
}
