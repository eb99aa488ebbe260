//! An error as a response.

use abiline_service::agents::oauth::Refusal;
use abiline_service::sign_in::ATTEMPT_PERIOD;
use abiline_service::{Error, ErrorBody};
use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

pub type ApiResult<T> = Result<Json<T>, ApiError>;

pub struct ApiError {
    body: ErrorBody,
    /// The `WWW-Authenticate` of a 401.
    challenge: Option<String>,
    is_for_oauth: bool,
}

#[derive(Serialize)]
struct OAuthErrorBody {
    error: &'static str,
    error_description: String,
    #[serde(flatten)]
    usual: ErrorBody,
}

impl ApiError {
    fn of(body: ErrorBody) -> Self {
        Self { body, challenge: None, is_for_oauth: false }
    }

    /// For what only HTTP can get wrong, such as the method or the content type.
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self::of(ErrorBody { status_code: status.as_u16(), status_message: message.into(), code, problems: Vec::new() })
    }

    pub fn unauthorized(code: &'static str, message: impl Into<String>, challenge: String) -> Self {
        Self { challenge: Some(challenge), ..Self::new(StatusCode::UNAUTHORIZED, code, message) }
    }

    /// The same with the two fields that an OAuth client reads.
    pub fn for_oauth(error: impl Into<Self>) -> Self {
        let error = match error.into() {
            Self { body, .. } if body.code == Refusal::Client.code() => {
                Self::unauthorized(body.code, body.status_message, r#"Basic realm="Abiline""#.to_owned())
            }
            other => other,
        };
        Self { is_for_oauth: true, ..error }
    }
}

impl<E: Into<Error>> From<E> for ApiError {
    fn from(error: E) -> Self {
        Self::of(error.into().into())
    }
}

impl From<ErrorBody> for OAuthErrorBody {
    fn from(usual: ErrorBody) -> Self {
        let error = match usual.status_code {
            _ if Refusal::ALL.iter().any(|own| own.code() == usual.code) => usual.code,
            503 => "temporarily_unavailable",
            500.. => "server_error",
            _ => Refusal::Request.code(),
        };
        Self { error, error_description: usual.status_message.clone(), usual }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let Self { body, challenge, is_for_oauth } = self;
        let status = StatusCode::from_u16(body.status_code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        // A limit counts what happens in one period of the clock.
        let period = if body.code == "too_many_attempts" { ATTEMPT_PERIOD } else { 60 };
        let wait = (status == StatusCode::TOO_MANY_REQUESTS)
            .then(|| [("retry-after", (period - jiff::Timestamp::now().as_second() % period).to_string())]);
        let body =
            if is_for_oauth { Json(OAuthErrorBody::from(body)).into_response() } else { Json(body).into_response() };
        (status, wait, challenge.map(|text| [(header::WWW_AUTHENTICATE, text)]), body).into_response()
    }
}
