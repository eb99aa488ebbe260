//! Reading the parts of a request, with every refusal in the one error shape.

use abiline_engine::Id;
use abiline_engine::internal::Language;
use abiline_service::Error;
use axum::extract::rejection::JsonRejection;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use serde::de::DeserializeOwned;
use serde::de::value::{Error as FormError, MapDeserializer};
use serde_json::Value as Json;
use serde_path_to_error::Segment;

use super::body::{MAX_BODY_BYTES, MAX_OPEN_BODY_BYTES, receive, receive_bytes};
use super::error::ApiError;
use super::state::ServerState;

const SEE_THE_FORM: &str = "see /openapi.json for the body's form";

/// A JSON object.
pub struct Body<T, const MAX_BYTES: usize = MAX_BODY_BYTES>(pub T);

/// The same from somebody who has not signed in.
pub type OpenBody<T> = Body<T, MAX_OPEN_BODY_BYTES>;

impl<T: DeserializeOwned, const MAX_BYTES: usize> FromRequest<ServerState> for Body<T, MAX_BYTES> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &ServerState) -> Result<Self, ApiError> {
        let request = receive(request, MAX_BYTES, state.settings.read_timeout()).await?;
        let axum::Json(json) =
            axum::Json::<Json>::from_request(request, state).await.map_err(|rejection| match rejection {
                JsonRejection::MissingJsonContentType(_) => ApiError::new(
                    StatusCode::UNSUPPORTED_MEDIA_TYPE,
                    "wrong_content_type",
                    "Send Content-Type: application/json",
                ),
                other => {
                    ApiError::new(StatusCode::BAD_REQUEST, "malformed_json", format!("{:.300}", other.body_text()))
                }
            })?;
        if !json.is_object() {
            return Err(Error::at("", "The body is not a JSON object", SEE_THE_FORM).into());
        }
        parse(json).map(Self)
    }
}

pub fn parse<T: DeserializeOwned>(body: Json) -> Result<T, ApiError> {
    serde_path_to_error::deserialize(body).map_err(|error| {
        let step = |segment: &Segment| match segment {
            Segment::Seq { index } => format!("/{index}"),
            other => format!("/{other}"),
        };
        let pointer: String = error.path().iter().map(step).collect();
        Error::at(pointer, format!("{:.200}", error.to_string()), SEE_THE_FORM).into()
    })
}

/// A JSON object, or no body at all.
pub struct OptionalBody<T>(pub T);

impl<T: DeserializeOwned + Default> FromRequest<ServerState> for OptionalBody<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &ServerState) -> Result<Self, ApiError> {
        if axum::body::HttpBody::size_hint(request.body()).exact() == Some(0) {
            return Ok(Self(T::default()));
        }
        Body::<T>::from_request(request, state).await.map(|Body(body)| Self(body))
    }
}

pub const FORM: &str = "application/x-www-form-urlencoded";

/// A form of texts, from somebody who has not signed in.
pub struct Form<T>(pub T);

impl<T: DeserializeOwned> FromRequest<ServerState> for Form<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &ServerState) -> Result<Self, ApiError> {
        let (parts, body) = request.into_parts();
        let bytes = receive_bytes(body, MAX_OPEN_BODY_BYTES, state.settings.read_timeout()).await?;
        let kind = parts.headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
        if !kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case(FORM)) {
            let message = format!("Send Content-Type: {FORM}");
            return Err(ApiError::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "wrong_content_type", message));
        }
        let fields = MapDeserializer::<_, FormError>::new(form_urlencoded::parse(&bytes));
        Ok(Self(T::deserialize(fields).map_err(|error| Error::invalid(format!("{:.200}", error.to_string())))?))
    }
}

/// The ids in the path after `{db}`.
pub struct Ids<const N: usize>(pub [Id; N]);

pub async fn path_segments(parts: &mut Parts) -> Result<Vec<String>, ApiError> {
    let segments = Path::<Vec<String>>::from_request_parts(parts, &()).await;
    Ok(segments.map_err(|_| Error::invalid("The path is malformed"))?.0)
}

impl<S: Send + Sync, const N: usize> FromRequestParts<S> for Ids<N> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let ids = path_segments(parts).await?.iter().skip(1).map(|id| id.parse()).collect::<Result<Vec<Id>, _>>()?;
        ids.try_into().map(Self).map_err(|_| Error::internal("a route and its handler disagree on the ids").into())
    }
}

/// The last parts of the path, as they are.
pub struct Names<const N: usize>(pub [String; N]);

impl<S: Send + Sync, const N: usize> FromRequestParts<S> for Names<N> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let names = path_segments(parts).await?.last_chunk().cloned();
        names.map(Self).ok_or_else(|| Error::internal("a route and its handler disagree on the names").into())
    }
}

/// The query string.
pub struct Params<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let Query(params) =
            Query::try_from_uri(&parts.uri).map_err(|rejection| Error::invalid(rejection.body_text()))?;
        Ok(Self(params))
    }
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Paging {
    /// 100 by default, and 1,000 at most.
    pub limit: Option<u32>,
    #[serde(default)]
    pub skip: u32,
}

impl Paging {
    pub fn limit(&self) -> u32 {
        self.limit.filter(|&limit| limit > 0).unwrap_or(100).min(1_000)
    }
}

/// The language of descriptions: the first of `Accept-Language` if it has a catalogue, and otherwise English.
pub struct Preferred(pub Language);

impl Preferred {
    /// For cells and headings, which programs read. They get English unless they ask for Estonian.
    pub fn for_data(&self) -> Language {
        if self.0 == Language::Estonian { self.0 } else { Language::English }
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Preferred {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let LanguageCode(code) = LanguageCode::from_request_parts(parts, state).await?;
        Ok(Self(Language::from_code(&code).unwrap_or_default()))
    }
}

/// The first language of `Accept-Language`, whichever it is, since a plugin may speak any.
pub struct LanguageCode(pub String);

impl<S: Send + Sync> FromRequestParts<S> for LanguageCode {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let first = parts
            .headers
            .get(header::ACCEPT_LANGUAGE)
            .and_then(|value| value.to_str().ok()?.split([',', ';', '-']).next());
        Ok(Self(first.unwrap_or("en").trim().to_lowercase()))
    }
}
