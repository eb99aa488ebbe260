//! An error as a response.

use abiline_service::sign_in::ATTEMPT_PERIOD;
use abiline_service::{Error, ErrorBody};
use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

pub type ApiResult<T> = Result<Json<T>, ApiError>;

pub struct ApiError(ErrorBody);

impl ApiError {
    /// For what only HTTP can get wrong, such as the method or the content type.
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self(ErrorBody { status_code: status.as_u16(), status_message: message.into(), code, problems: Vec::new() })
    }
}

impl<E: Into<Error>> From<E> for ApiError {
    fn from(error: E) -> Self {
        Self(error.into().into())
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.0.status_code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        // A limit counts what happens in one period of the clock.
        let period = if self.0.code == "too_many_attempts" { ATTEMPT_PERIOD } else { 60 };
        let wait = (status == StatusCode::TOO_MANY_REQUESTS)
            .then(|| [("retry-after", (period - jiff::Timestamp::now().as_second() % period).to_string())]);
        (status, wait, Json(self.0)).into_response()
    }
}
