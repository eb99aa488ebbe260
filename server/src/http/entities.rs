//! Reading entities, in the shapes of Entu's API.

use abiline_engine::host::History;
use abiline_engine::{Error, Query, View};
use axum::Json;
use axum::extract::RawQuery;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Route;
use super::error::ApiResult;
use super::extract::{Ids, Paging, Params};
use crate::member::Member;

pub fn routes() -> Vec<Route> {
    let summary =
        "Find entities. Any other parameter is a filter: <property>.<kind>[.<gt|gte|lt|lte|ne|in|exists|regex>]";
    vec![
        Route::new(Method::GET, "/api/{db}/entity", list, summary).query::<ListParams>(),
        Route::new(Method::GET, "/api/{db}/entity/{id}", get, "One entity").query::<Selection>(),
        Route::new(Method::GET, "/api/{db}/entity/{id}/history", history, "An entity's changes, oldest first")
            .query::<Paging>(),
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
    #[serde(flatten)]
    selection: Selection,
    /// Separated by commas, with `-` for descending: `-price.number,name.string`.
    sort: Option<String>,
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
    let found = member.database.latest().find(&query, member.caller(), &[]).await?;
    let entities =
        found.entities.iter().filter_map(|entity| entity.view(member.caller())).map(|view| selection.apply(view));
    Ok(Json(Entities { entities: entities.collect(), count: found.count, limit: query.limit, skip: query.skip }))
}

#[derive(Serialize, JsonSchema)]
struct OneEntity {
    entity: View,
}

async fn get(member: Member, Ids([id]): Ids<1>, Params(selection): Params<Selection>) -> ApiResult<OneEntity> {
    let view = member.database.latest().entities(&[id]).await?.pop().and_then(|entity| entity.view(member.caller()));
    let view = view.ok_or_else(|| Error::not_found(format!("Entity {id} not found")))?;
    Ok(Json(OneEntity { entity: selection.apply(view) }))
}

async fn history(member: Member, Ids([id]): Ids<1>, Params(paging): Params<Paging>) -> ApiResult<History> {
    let (skip, limit) = (paging.skip as usize, paging.limit() as usize);
    Ok(Json(History::read(&*member.database.latest(), member.caller(), id, skip, limit).await?))
}
