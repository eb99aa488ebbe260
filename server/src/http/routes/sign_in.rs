//! Signing in without a key, and signing out.

use abiline_service::auth::{self, SignedIn};
use abiline_service::sign_in::{self, Invited, OwnLogin};
use abiline_service::{Error, Member, Result};
use abiline_store::random_key;
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, Method};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::deleted::Deleted;
use crate::http::auth::{Address, bearer};
use crate::http::error::ApiResult;
use crate::http::extract::{Body, OpenBody};
use crate::http::route::Route;
use crate::http::state::{ServerState, WithService};
use crate::openid::{Flow, Provider};

pub fn routes() -> Vec<Route> {
    let open = |route: Route| route.secured_by(&[]);
    let with_provider =
        |route| open(route).fails(404, "No provider is set up").fails(503, "The provider cannot be reached");
    vec![
        Route::new(Method::DELETE, "/api/auth", sign_out, "Sign out: end the token on every server"),
        open(Route::new(Method::GET, "/api/auth/methods", methods, "The ways to sign in that this server has")),
        Route::new(Method::GET, "/api/auth/invitation", invitation, "What an invitation, sent as the bearer, is for"),
        Route::new(
            Method::POST,
            "/api/auth/invitation",
            accept,
            "Use an invitation, sent as the bearer, to set a password",
        )
        .fails(400, "The password is too short or too long"),
        open(Route::new(Method::POST, "/api/auth/password", password, "Exchange a password for a 14-day token"))
            .fails(403, "The address or the password is wrong, or the person is disabled")
            .fails(429, "There have been too many wrong passwords"),
        open(Route::new(Method::PUT, "/api/auth/password", change, "Change a password, and get a new 14-day token"))
            .fails(400, "The new password is too short or too long")
            .fails(403, "The address or the password is wrong, or the person is disabled")
            .fails(429, "There have been too many wrong passwords"),
        Route::new(Method::GET, "/api/{db}/me/login", own_login, "How the caller signs in"),
        with_provider(Route::new(
            Method::POST,
            "/api/auth/openid/start",
            start,
            "Begin to sign in through the provider",
        )),
        with_provider(Route::new(
            Method::POST,
            "/api/auth/openid/finish",
            finish,
            "Exchange its answer for a 14-day token",
        ))
        .fails(403, "The provider does not confirm it, or nobody has invited that person")
        .fails(409, "The account at the provider is another person's already"),
    ]
}

async fn sign_out(State(service): WithService, Address(client): Address, headers: HeaderMap) -> ApiResult<Deleted> {
    auth::sign_out(&service, bearer(&headers)?, client).await?;
    Deleted::reply()
}

#[derive(Serialize, JsonSchema)]
struct SignInMethods {
    /// The host name of the OpenID Connect provider, if there is one. Keys and passwords always work.
    openid: Option<String>,
}

async fn methods(State(state): State<ServerState>) -> ApiResult<SignInMethods> {
    Ok(Json(SignInMethods { openid: state.provider.map(|provider| provider.name().to_owned()) }))
}

async fn invitation(State(service): WithService, headers: HeaderMap) -> ApiResult<Invited> {
    Ok(Json(sign_in::read_invitation(&service, bearer(&headers)?).await?))
}

#[derive(Deserialize, JsonSchema)]
struct NewPassword {
    password: String,
}

async fn accept(
    State(service): WithService,
    headers: HeaderMap,
    Body(new): OpenBody<NewPassword>,
) -> ApiResult<SignedIn> {
    Ok(Json(sign_in::accept_invitation(&service, bearer(&headers)?, &new.password).await?))
}

#[derive(Deserialize, JsonSchema)]
struct Credentials {
    /// The e-mail address, or the name of a person who was invited without one.
    login: String,
    password: String,
}

async fn password(
    State(service): WithService,
    Address(client): Address,
    Body(given): OpenBody<Credentials>,
) -> ApiResult<SignedIn> {
    Ok(Json(sign_in::with_password(&service, &given.login, &given.password, client).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PasswordChange {
    login: String,
    /// The present one.
    password: String,
    new_password: String,
}

async fn change(
    State(service): WithService,
    Address(client): Address,
    Body(given): OpenBody<PasswordChange>,
) -> ApiResult<SignedIn> {
    Ok(Json(sign_in::change_password(&service, &given.login, &given.password, &given.new_password, client).await?))
}

async fn own_login(member: Member) -> ApiResult<OwnLogin> {
    Ok(Json(sign_in::own_login(&member).await?))
}

fn provider(state: &ServerState) -> Result<&Provider> {
    state.provider.as_deref().ok_or_else(|| Error::not_found("This server has no OpenID Connect provider"))
}

#[derive(Serialize, JsonSchema)]
struct ProviderRequest {
    /// Where to send the browser.
    url: String,
    /// To be kept in that browser, and sent with the provider's answer.
    flow: String,
}

async fn start(State(state): State<ServerState>) -> ApiResult<ProviderRequest> {
    let flow = random_key()?;
    let url = provider(&state)?.authorization_url(Flow::derive(&state.service, &flow)?).await?;
    Ok(Json(ProviderRequest { url, flow }))
}

#[derive(Deserialize, JsonSchema)]
struct ProviderAnswer {
    flow: String,
    state: String,
    code: String,
    /// The secret of an invitation, which the account at the provider then takes up, whatever its address.
    invitation: Option<String>,
}

async fn finish(State(state): State<ServerState>, Body(answer): OpenBody<ProviderAnswer>) -> ApiResult<SignedIn> {
    let flow = Flow::derive(&state.service, &answer.flow)?;
    let (identity, address) = provider(&state)?.identify(flow, &answer.state, answer.code).await?;
    let (address, invitation) = (address.as_deref(), answer.invitation.as_deref());
    Ok(Json(sign_in::with_identity(&state.service, &identity, address, invitation).await?))
}
