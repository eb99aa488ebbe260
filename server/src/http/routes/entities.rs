//! Reading entities, in the shapes of Entu's API.

use abiline_engine::internal::{Audience, History, HistoryPage};
use abiline_engine::{Query, View};
use abiline_service::{Member, entities};
use axum::Json;
use axum::extract::RawQuery;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::http::error::ApiResult;
use crate::http::extract::{Ids, Paging, Params};
use crate::http::route::Route;

pub fn routes() -> Vec<Route> {
    let summary =
        "Find entities. Any other parameter is a filter: <property>.<kind>[.<gt|gte|lt|lte|ne|in|exists|regex>]";
    vec![
        Route::new(Method::GET, "/api/{db}/entity", list, summary).query::<ListParams>(),
        Route::new(Method::GET, "/api/{db}/entity/{id}", get, "One entity"),
        Route::new(Method::GET, "/api/{db}/entity/{id}/history", history, "An entity's changes"),
        Route::new(Method::GET, "/api/{db}/entity/{id}/access", access, "Who can see an entity, and why"),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Selection {
    /// Only these, separated by commas: `name`, or one field of its values as in `name.string`.
    props: Option<String>,
}

impl Selection {
    fn apply(&self, view: View) -> View {
        let paths: Vec<&str> =
            self.props.iter().flat_map(|props| props.split(',')).map(str::trim).filter(|p| !p.is_empty()).collect();
        if paths.is_empty() { view } else { view.only(&paths) }
    }
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "`Query::parse` reads these, because a `reference_query` has the same form")]
struct ListParams {
    /// Words that must all occur.
    q: Option<String>,
    /// Separated by commas, with `-` for descending: `-price.number,name.string`.
    sort: Option<String>,
    /// `natural` sorts texts as people do: whatever their letter case and accents, and with 2 before 10.
    collation: Option<String>,
    #[schemars(range(max = 10_000))]
    limit: Option<u32>,
    skip: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct Entities {
    entities: Vec<View>,
    /// How many match in all.
    count: usize,
    limit: usize,
    skip: usize,
}

async fn list(member: Member, RawQuery(query): RawQuery, Params(selection): Params<Selection>) -> ApiResult<Entities> {
    let query = Query::parse(&query.unwrap_or_default())?;
    let (found, count) = entities::find(&member, &query).await?;
    let entities = found.into_iter().map(|view| selection.apply(view)).collect();
    Ok(Json(Entities { entities, count, limit: query.limit, skip: query.skip }))
}

#[derive(Serialize, JsonSchema)]
struct OneEntity {
    entity: View,
}

async fn get(member: Member, Ids([id]): Ids<1>, Params(selection): Params<Selection>) -> ApiResult<OneEntity> {
    Ok(Json(OneEntity { entity: selection.apply(entities::get(&member, id).await?) }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct HistoryParams {
    /// 100 by default, and 1,000 at most.
    limit: Option<u32>,
    #[serde(default)]
    skip: u32,
    /// Otherwise the oldest is first.
    #[serde(default)]
    newest_first: bool,
}

async fn history(member: Member, Ids([id]): Ids<1>, Params(params): Params<HistoryParams>) -> ApiResult<History> {
    let HistoryParams { limit, skip, newest_first } = params;
    let page = HistoryPage { skip: skip as usize, limit: Paging { limit, skip }.limit() as usize, newest_first };
    Ok(Json(entities::history(&member, id, page).await?))
}

async fn access(member: Member, Ids([id]): Ids<1>) -> ApiResult<Audience> {
    Ok(Json(entities::audience(&member, id).await?))
}
