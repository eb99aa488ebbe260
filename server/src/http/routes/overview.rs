//! What a client needs before it can show anything: who is signed in, and which types there are.

use abiline_service::Member;
use abiline_service::overview::{self, Me, ShownType};
use axum::Json;
use axum::http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use crate::http::error::ApiResult;
use crate::http::extract::Preferred;
use crate::http::route::Route;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/{db}/me", me, "The caller"),
        Route::new(Method::GET, "/api/{db}/types", types, "The types that the caller can read, with their definitions"),
    ]
}

async fn me(member: Member) -> ApiResult<Me> {
    Ok(Json(overview::me(&member).await?))
}

#[derive(Serialize, JsonSchema)]
struct Types {
    types: Vec<ShownType>,
}

async fn types(member: Member, Preferred(language): Preferred) -> ApiResult<Types> {
    Ok(Json(Types { types: overview::types(&member, language).await? }))
}
