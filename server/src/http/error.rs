//! The one shape of every error.

use abiline_assistant::Failure;
use abiline_engine::{Error, Problem};
use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

pub type ApiResult<T> = Result<Json<T>, ApiError>;

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    deleted: bool,
}

impl Deleted {
    pub fn reply() -> ApiResult<Self> {
        Ok(Json(Self { deleted: true }))
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Error")]
pub struct ApiError {
    status_code: u16,
    status_message: String,
    code: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<Problem>,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status_code: status.as_u16(), status_message: message.into(), code, problems: Vec::new() }
    }

    /// The cause goes to the log only.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", "The server failed")
    }

    /// A fault at one place in the request's body.
    pub fn at(pointer: impl Into<String>, message: impl Into<String>, hint: impl Into<String>) -> Self {
        let mut problem = Problem::new("malformed", message, hint);
        problem.pointer = Some(pointer.into());
        Error::from(problem).into()
    }

    /// The class of the failure in the call log, where a statement's has a finer one.
    pub fn reason(&self) -> String {
        let codes = self.problems.iter().map(|problem| problem.code);
        codes.filter(|code| code.starts_with("sql_")).chain([self.code]).take(1).collect()
    }

    /// Places the problems of an operation that failed as it ran.
    pub fn in_operation(mut self, index: usize) -> Self {
        for problem in &mut self.problems {
            problem.index = index.try_into().ok();
            problem.pointer =
                Some(format!("/operations/{index}/params{}", problem.pointer.as_deref().unwrap_or_default()));
        }
        self
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        Self {
            status_code: error.status(),
            status_message: error.to_string(),
            code: error.code(),
            problems: error.problems().to_vec(),
        }
    }
}

impl From<Failure> for ApiError {
    fn from(failure: Failure) -> Self {
        let (status, code) = match failure {
            Failure::Engine(error) => return error.into(),
            Failure::Busy => (StatusCode::SERVICE_UNAVAILABLE, "model_busy"),
            Failure::TimedOut => (StatusCode::BAD_GATEWAY, "model_timeout"),
            Failure::Model { .. } | Failure::TooLong => (StatusCode::BAD_GATEWAY, "model_failed"),
        };
        Self::new(status, code, failure.to_string())
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let wait = (self.status_code == 429)
            .then(|| [("retry-after", (60 - jiff::Timestamp::now().as_second() % 60).to_string())]);
        (StatusCode::from_u16(self.status_code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR), wait, Json(self))
            .into_response()
    }
}
