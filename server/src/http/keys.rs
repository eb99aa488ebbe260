//! API keys, and exchanging one for a token.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, Method};
use schemars::JsonSchema;
use serde::Serialize;

use super::auth::{bearer, refuse};
use super::error::{ApiError, ApiResult, Deleted};
use super::extract::Ids;
use super::{App, Route};
use crate::member::Member;
use crate::token::DEFAULT_HOURS;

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

#[derive(Serialize, JsonSchema)]
struct Session {
    token: String,
    expires: String,
    accounts: Vec<Account>,
}

#[derive(Serialize, JsonSchema)]
struct Account {
    #[serde(flatten)]
    database: Named,
    user: Named,
}

#[derive(Serialize, JsonSchema)]
struct Named {
    #[serde(rename = "_id")]
    id: String,
    name: String,
}

async fn exchange(State(app): State<Arc<App>>, headers: HeaderMap) -> ApiResult<Session> {
    let accounts = app.store.accounts(bearer(&headers)?).await?;
    if accounts.is_empty() {
        return Err(refuse("key_invalid", "The API key is not valid"));
    }
    let claims = accounts.iter().map(|account| (account.database.as_str(), account.person));
    let (token, expires) = app.signer.sign(claims, DEFAULT_HOURS).map_err(ApiError::internal)?;
    let accounts = accounts.into_iter().map(|account| Account {
        database: Named { id: account.database.clone(), name: account.database },
        user: Named { id: account.person.to_string(), name: account.name },
    });
    Ok(Json(Session { token, expires: format!("{expires:.3}"), accounts: accounts.collect() }))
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
    let keys = member.host().await?.api_keys(person).await?.into_iter();
    Ok(Json(Keys {
        keys: keys.map(|(id, at)| Key { id: id.to_string(), created: at.map(|at| format!("{at:.3}")) }).collect(),
    }))
}

#[derive(Serialize, JsonSchema)]
struct IssuedKey {
    #[serde(rename = "_id")]
    id: String,
    key: String,
}

async fn issue(member: Member, Ids([person]): Ids<1>) -> ApiResult<IssuedKey> {
    let issued = member.database.issue_key(member.caller(), person).await?;
    Ok(Json(IssuedKey { id: issued.id.to_string(), key: issued.key }))
}

async fn revoke(member: Member, Ids([person, key]): Ids<2>) -> ApiResult<Deleted> {
    member.database.revoke_key(member.caller(), person, key).await?;
    Deleted::reply()
}
