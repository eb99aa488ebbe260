//! The routes that an OAuth client of an agent calls. [`super::consents`] has those of the person.

use abiline_service::Error;
use abiline_service::agents::oauth::{
    self, AUTH_METHODS, AuthorizationRequest, ClientCredentials, ClientMetadata, GRANT_TYPES, Registration,
    RevocationRequest, TokenRequest, Tokens,
};
use axum::Json;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;

use super::deleted::Deleted;
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::{Form, Names, OpenBody};
use crate::http::public_url::PublicUrl;
use crate::http::route::{Content, Route};
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let for_client = |route: Route| {
        route.fails(400, "The request is refused, and `error` has OAuth's code").fails(401, "The client is not known")
    };
    vec![
        Route::new(
            Method::GET,
            "/.well-known/oauth-protected-resource/api/box/mcp/{code}",
            resource,
            "An agent's MCP service as a protected resource: RFC 9728",
        ),
        Route::new(Method::GET, "/.well-known/oauth-authorization-server", server, "The OAuth server: RFC 8414"),
        Route::new(Method::POST, "/oauth/register", register, "Register an OAuth client: RFC 7591")
            .succeeds(201)
            .fails(400, "The metadata is refused, and `error` has OAuth's code"),
        Route::new(Method::GET, "/oauth/authorize", authorize, "Send a browser on to the consent page")
            .query::<AuthorizationRequest>()
            .succeeds(303),
        for_client(Route::new(Method::POST, "/oauth/token", token, "Exchange a code or a refresh token")),
        for_client(Route::new(Method::POST, "/oauth/revoke", revoke, "End the consent of a token: RFC 7009")),
    ]
}

/// Where a client learns how to get a token for the agent. Nothing for a text that cannot be a code.
pub fn metadata_url(server: &str, code: &str) -> Option<String> {
    oauth::resource_of(&format!("{server}/.well-known/oauth-protected-resource"), code)
}

#[derive(Serialize, JsonSchema)]
struct ProtectedResource {
    resource: String,
    resource_name: &'static str,
    authorization_servers: [String; 1],
    bearer_methods_supported: [&'static str; 1],
}

/// It is the same whether or not there is such an agent, so that a stranger learns no codes.
async fn resource(PublicUrl(server): PublicUrl, Names([code]): Names<1>) -> ApiResult<ProtectedResource> {
    Ok(Json(ProtectedResource {
        resource: oauth::resource_of(&server, &code).ok_or_else(|| Error::not_found("That is no agent's code"))?,
        resource_name: "Abiline",
        authorization_servers: [server],
        bearer_methods_supported: ["header"],
    }))
}

#[derive(Serialize, JsonSchema)]
struct AuthorizationServer {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
    registration_endpoint: String,
    revocation_endpoint: String,
    response_types_supported: [&'static str; 1],
    response_modes_supported: [&'static str; 1],
    grant_types_supported: [&'static str; 2],
    code_challenge_methods_supported: [&'static str; 1],
    token_endpoint_auth_methods_supported: [&'static str; 3],
    revocation_endpoint_auth_methods_supported: [&'static str; 3],
    authorization_response_iss_parameter_supported: bool,
}

async fn server(PublicUrl(issuer): PublicUrl) -> ApiResult<AuthorizationServer> {
    Ok(Json(AuthorizationServer {
        authorization_endpoint: format!("{issuer}/oauth/authorize"),
        token_endpoint: format!("{issuer}/oauth/token"),
        registration_endpoint: format!("{issuer}/oauth/register"),
        revocation_endpoint: format!("{issuer}/oauth/revoke"),
        issuer,
        response_types_supported: ["code"],
        response_modes_supported: ["query"],
        grant_types_supported: GRANT_TYPES,
        code_challenge_methods_supported: ["S256"],
        token_endpoint_auth_methods_supported: AUTH_METHODS,
        revocation_endpoint_auth_methods_supported: AUTH_METHODS,
        authorization_response_iss_parameter_supported: true,
    }))
}

/// A reply with a secret, which no cache may keep.
struct Secret<T>(StatusCode, T);

impl<T: JsonSchema> Content for Secret<T> {
    fn describe(generator: &mut SchemaGenerator) -> serde_json::Value {
        Json::<T>::describe(generator)
    }
}

impl<T: Serialize> IntoResponse for Secret<T> {
    fn into_response(self) -> Response {
        (self.0, [(header::CACHE_CONTROL, "no-store")], Json(self.1)).into_response()
    }
}

impl Content for Redirect {
    fn describe(_: &mut SchemaGenerator) -> serde_json::Value {
        serde_json::json!({})
    }
}

async fn register(
    State(service): WithService,
    body: Result<OpenBody<ClientMetadata>, ApiError>,
) -> Result<Secret<Registration>, ApiError> {
    let registered = body.and_then(|body| Ok(oauth::register(&service, body.0)?));
    Ok(Secret(StatusCode::CREATED, registered.map_err(ApiError::for_oauth)?))
}

/// The console's addresses are after a `#`, which an authorization endpoint may not have.
async fn authorize(PublicUrl(server): PublicUrl, RawQuery(query): RawQuery) -> Result<Redirect, ApiError> {
    let query = query.unwrap_or_default();
    let mut encoded = form_urlencoded::Serializer::new(String::new());
    encoded.extend_pairs(form_urlencoded::parse(query.as_bytes()));
    Ok(Redirect::to(&format!("{server}/#/consent?{}", encoded.finish())))
}

/// Those of `Authorization: Basic`, in which both parts are encoded as in a form.
fn basic(headers: &HeaderMap) -> Option<ClientCredentials> {
    let (scheme, encoded) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let decoded = BASE64_STANDARD.decode(encoded.trim()).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    let mut parts = decoded.splitn(2, |&byte| byte == b':');
    let mut next = || Some(form_urlencoded::parse(parts.next()?).map(|(text, _)| text).collect());
    Some(ClientCredentials { client_id: next()?, client_secret: next()? })
}

async fn token(
    State(service): WithService,
    headers: HeaderMap,
    form: Result<Form<TokenRequest>, ApiError>,
) -> Result<Secret<Tokens>, ApiError> {
    let Form(mut request) = form.map_err(ApiError::for_oauth)?;
    request.client = basic(&headers).unwrap_or(request.client);
    Ok(Secret(StatusCode::OK, oauth::issue(&service, &request).await.map_err(ApiError::for_oauth)?))
}

async fn revoke(
    State(service): WithService,
    headers: HeaderMap,
    form: Result<Form<RevocationRequest>, ApiError>,
) -> ApiResult<Deleted> {
    let Form(mut request) = form.map_err(ApiError::for_oauth)?;
    request.client = basic(&headers).unwrap_or(request.client);
    oauth::revoke(&service, &request).await.map_err(ApiError::for_oauth)?;
    Deleted::reply()
}
