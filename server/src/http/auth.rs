//! Who is calling.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use abiline_engine::ErrorKind;
use abiline_store::DatabaseName;
use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use ipnet::IpNet;

use super::App;
use super::error::ApiError;
use super::extract::path_segments;
use crate::member::Member;
use crate::token::Rejection;

pub fn refuse(code: &'static str, message: &str) -> ApiError {
    ApiError::new(StatusCode::FORBIDDEN, code, message)
}

pub fn bearer(headers: &HeaderMap) -> Result<&str, ApiError> {
    let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
    token.ok_or_else(|| refuse("token_missing", "Send the header Authorization: Bearer <token>"))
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

impl FromRequestParts<Arc<App>> for Address {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, ApiError> {
        let peer =
            parts.extensions.get::<ConnectInfo<SocketAddr>>().ok_or_else(|| ApiError::internal("no peer address"))?;
        Ok(Self(client_address(peer.ip(), &parts.headers, &app.settings.trusted_proxies)))
    }
}

impl FromRequestParts<Arc<App>> for Member {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, ApiError> {
        let name = path_segments(parts).await?.swap_remove(0);
        let Address(client) = Address::from_request_parts(parts, app).await?;
        let person =
            app.signer.verify(bearer(&parts.headers)?, &name, client).map_err(|rejection| match rejection {
                Rejection::Invalid => refuse("token_invalid", "The token is not valid"),
                Rejection::Expired => refuse("token_expired", "The token has expired"),
                Rejection::OtherAddress => refuse("token_other_address", "The token is for another IP address"),
                Rejection::OtherDatabase => refuse("token_other_database", "The token is not for this database"),
            })?;

        let missing = |message: String| ApiError::new(StatusCode::NOT_FOUND, "database_not_found", message);
        let name = name.parse::<DatabaseName>().map_err(|error| missing(error.to_string()))?;
        let database = app.store.open(&name).await.map_err(|error| match error.kind() {
            ErrorKind::NotFound => missing(error.to_string()),
            _ => error.into(),
        })?;
        match database.latest().entities(&[person]).await?.is_empty() {
            false => Ok(Self { database, person }),
            true if database.exists().await? => Err(refuse("person_not_found", "The token's person does not exist")),
            true => Err(missing(format!("Database {name} not found"))),
        }
    }
}

/// A member who is one of the database's administrators.
pub struct Administrator(pub Member);

impl FromRequestParts<Arc<App>> for Administrator {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, ApiError> {
        let member = Member::from_request_parts(parts, app).await?;
        match member.host().await?.is_administrator() {
            true => Ok(Self(member)),
            false => Err(refuse("forbidden", "This is for the database's administrators")),
        }
    }
}
