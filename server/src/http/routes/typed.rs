//! Reading what a person has typed into a form.

use abiline_engine::internal::Decimal;
use abiline_service::{Member, typed};
use axum::Json;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::http::error::ApiResult;
use crate::http::extract::{Params, Preferred};
use crate::http::route::Route;

pub fn routes() -> Vec<Route> {
    let summary = "The number that a person means by a text such as 1 250,50";
    vec![Route::new(Method::GET, "/api/{db}/number", number, summary)]
}

#[derive(Deserialize, JsonSchema)]
struct TypedNumber {
    text: String,
    /// The mark that the person is used to. By default it is the point.
    decimal: Option<Decimal>,
}

#[derive(Serialize, JsonSchema)]
struct ReadNumber {
    number: f64,
}

async fn number(
    _: Member,
    Preferred(language): Preferred,
    Params(given): Params<TypedNumber>,
) -> ApiResult<ReadNumber> {
    Ok(Json(ReadNumber { number: typed::number(&given.text, given.decimal.unwrap_or(Decimal::Point), language)? }))
}
