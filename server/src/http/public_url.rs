//! The address at which others reach this server.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;

use super::state::ServerState;

/// It has no `/` at its end. Without the setting, it is the address that this request was sent to.
pub struct PublicUrl(pub String);

impl FromRequestParts<ServerState> for PublicUrl {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, state: &ServerState) -> Result<Self, Infallible> {
        // It goes into links and headers.
        let is_plain = |host: &&str| host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte));
        let host = parts.headers.get(header::HOST).and_then(|host| host.to_str().ok()).filter(is_plain);
        let is_secure = parts.headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
        let (scheme, host) = (if is_secure { "https" } else { "http" }, host.unwrap_or(&state.settings.listen));
        Ok(Self(state.settings.public.public_url.clone().unwrap_or_else(|| format!("{scheme}://{host}"))))
    }
}
