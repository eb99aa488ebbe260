//! The body of a request that changes one of the administrators' records.

use abiline_service::Version;
use axum::extract::{FromRequest, Request};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::error::ApiError;
use super::extract::{Body, parse};
use super::route::{Input, Route};
use super::state::ServerState;

#[derive(JsonSchema)]
#[schemars(rename = "{T}Edit")]
pub struct Edit<T> {
    #[serde(flatten)]
    pub change: T,
    /// The one that the record had when it was read. Without it, the write is not checked.
    pub version: Option<Version>,
}

#[derive(Deserialize)]
struct Seen {
    version: Option<Version>,
}

/// The two are read apart, since a fault in a flattened field would lose its pointer.
impl<T: DeserializeOwned> FromRequest<ServerState> for Edit<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &ServerState) -> Result<Self, ApiError> {
        let Body(json) = Body::<Json>::from_request(request, state).await?;
        let Seen { version } = parse(json.clone())?;
        Ok(Self { change: parse(json)?, version })
    }
}

impl<T: JsonSchema> Input for Edit<T> {
    fn describe(route: Route) -> Route {
        route.body::<Self>().fails(409, "The record has changed since that `version`")
    }
}
