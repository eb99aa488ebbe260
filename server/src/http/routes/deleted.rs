//! The reply to every DELETE.

use axum::Json;
use schemars::JsonSchema;
use serde::Serialize;

use crate::http::error::ApiResult;

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    deleted: bool,
}

impl Deleted {
    pub fn reply() -> ApiResult<Self> {
        Ok(Json(Self { deleted: true }))
    }
}
