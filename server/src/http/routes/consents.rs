//! A person's consents to OAuth clients: giving, listing and revoking them.

use abiline_service::agents::oauth::{self, AuthorizationRequest, ConsentQuestion, Visitor};
use abiline_service::consents::{self, ListedConsent};
use abiline_service::{Administrator, Member};
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, Method};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::deleted::Deleted;
use crate::http::auth::{Address, bearer};
use crate::http::error::ApiResult;
use crate::http::extract::{Body, Ids, OpenBody, Params};
use crate::http::public_url::PublicUrl;
use crate::http::route::Route;
use crate::http::state::WithService;

pub fn routes() -> Vec<Route> {
    let faulty = "The client's request is not in order, or its agent is not one of the caller's databases";
    vec![
        Route::new(Method::GET, "/api/auth/consent", ask, "What an OAuth client's request asks of the caller")
            .fails(400, faulty),
        Route::new(Method::POST, "/api/auth/consent", allow, "Let that client use some tools with the caller's rights")
            .fails(400, faulty)
            .fails(409, "The caller has too many consents"),
        Route::new(Method::GET, "/api/{db}/consents", own, "The caller's consents to OAuth clients"),
        Route::new(Method::GET, "/api/{db}/admin/consents", all, "Everybody's consents to OAuth clients"),
        Route::new(
            Method::DELETE,
            "/api/{db}/consents/{id}",
            revoke,
            "Revoke one's own consent, or as an administrator anybody's",
        ),
    ]
}

async fn ask(
    State(service): WithService,
    Address(address): Address,
    PublicUrl(server): PublicUrl,
    headers: HeaderMap,
    Params(request): Params<AuthorizationRequest>,
) -> ApiResult<ConsentQuestion> {
    let visitor = Visitor { token: bearer(&headers)?, address, server: &server };
    Ok(Json(oauth::ask(&service, &visitor, &request).await?))
}

#[derive(Deserialize, JsonSchema)]
struct ConsentAnswer {
    /// The parameters that the client has sent to `/oauth/authorize`.
    request: AuthorizationRequest,
    tools: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct ClientRedirect {
    /// Where to send the browser. It has the code.
    url: String,
}

async fn allow(
    State(service): WithService,
    Address(address): Address,
    PublicUrl(server): PublicUrl,
    headers: HeaderMap,
    Body(answer): OpenBody<ConsentAnswer>,
) -> ApiResult<ClientRedirect> {
    let visitor = Visitor { token: bearer(&headers)?, address, server: &server };
    Ok(Json(ClientRedirect { url: oauth::allow(&service, &visitor, &answer.request, &answer.tools).await? }))
}

#[derive(Serialize, JsonSchema)]
struct Consents {
    /// Newest first.
    consents: Vec<ListedConsent>,
}

async fn own(member: Member) -> ApiResult<Consents> {
    Ok(Json(Consents { consents: consents::own(&member).await? }))
}

async fn all(admin: Administrator) -> ApiResult<Consents> {
    Ok(Json(Consents { consents: consents::all(&admin).await? }))
}

async fn revoke(member: Member, Ids([id]): Ids<1>) -> ApiResult<Deleted> {
    consents::revoke(&member, id).await?;
    Deleted::reply()
}
