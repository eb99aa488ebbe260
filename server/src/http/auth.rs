//! Who is calling.

use std::net::{IpAddr, SocketAddr};

use abiline_service::published::ApiCaller;
use abiline_service::token::Use;
use abiline_service::{Administrator, Error, Member, auth};
use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode, header};
use ipnet::IpNet;

use super::behind;
use super::error::ApiError;
use super::extract::path_segments;
use super::state::ServerState;

pub fn bearer(headers: &HeaderMap) -> Result<&str, ApiError> {
    let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
    token.ok_or_else(|| {
        ApiError::new(StatusCode::FORBIDDEN, "token_missing", "Send the header Authorization: Bearer <token>")
    })
}

/// Each trusted proxy vouches for the address before it in `X-Forwarded-For`, and nobody else does.
fn client_address(peer: IpAddr, headers: &HeaderMap, proxies: &[IpNet]) -> IpAddr {
    let lines = headers.get_all("x-forwarded-for").iter().map(|value| value.to_str().unwrap_or_default());
    let mut hops = lines.flat_map(|line| line.split(',')).rev().map_while(|hop| hop.trim().parse::<IpAddr>().ok());
    let mut client = peer.to_canonical();
    while proxies.iter().any(|network| network.contains(&client))
        && let Some(hop) = hops.next()
    {
        client = hop.to_canonical();
    }
    client
}

/// The client's IP address.
pub struct Address(pub IpAddr);

impl FromRequestParts<ServerState> for Address {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &ServerState) -> Result<Self, ApiError> {
        let peer =
            parts.extensions.get::<ConnectInfo<SocketAddr>>().ok_or_else(|| Error::internal("no peer address"))?;
        Ok(Self(client_address(peer.ip(), &parts.headers, &state.settings.trusted_proxies)))
    }
}

/// The `{db}` of the path.
async fn database(parts: &mut Parts) -> Result<String, ApiError> {
    Ok(path_segments(parts).await?.swap_remove(0))
}

impl FromRequestParts<ServerState> for Member {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &ServerState) -> Result<Self, ApiError> {
        let (database, Address(client)) = (database(parts).await?, Address::from_request_parts(parts, state).await?);
        let reads_entities = parts.method == Method::GET && parts.uri.path().split('/').nth(3) == Some("entity");
        let needed = if reads_entities { Use::Read } else { Use::Access };
        let member = auth::member(&state.service, bearer(&parts.headers)?, &database, client, needed).await?;
        behind::note(parts, &member);
        Ok(member)
    }
}

impl FromRequestParts<ServerState> for Administrator {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &ServerState) -> Result<Self, ApiError> {
        Ok(Member::from_request_parts(parts, state).await?.require_administrator().await?)
    }
}

/// An app with its key, or else a member with a token.
impl FromRequestParts<ServerState> for ApiCaller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &ServerState) -> Result<Self, ApiError> {
        // A token has dots, and a key has none.
        let as_bearer = bearer(&parts.headers).ok().filter(|given| !given.contains('.'));
        let key = parts.headers.get("x-appkey").map(|key| key.to_str().unwrap_or_default()).or(as_bearer);
        let Some(key) = key.map(str::to_owned) else {
            return Ok(Member::from_request_parts(parts, state).await?.into());
        };
        let (database, Address(client)) = (database(parts).await?, Address::from_request_parts(parts, state).await?);
        let caller = Self::with_app_key(&state.service, &database, &key, client).await?;
        behind::note(parts, caller.member());
        Ok(caller)
    }
}
