//! Registering a client (RFC 7591), and knowing it again.
//!
//! Anybody may register, so nothing is stored: a client's id is its registration, sealed.

use abiline_engine::Id;
use abiline_store::key_digest;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::refusal::Refusal;
use super::seal::Purpose;
use crate::error::{Error, Result};
use crate::service::Service;

pub const AUTH_METHODS: [&str; 3] = ["none", "client_secret_basic", "client_secret_post"];
pub const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];
const MAX_NAME: usize = 60;
/// For all of a client's together. They are a part of its id, which has to fit in a URL.
const MAX_REDIRECT_BYTES: usize = 1_000;
const MAX_REDIRECTS: usize = 10;

/// Any other field is ignored.
#[derive(Deserialize, JsonSchema)]
pub struct ClientMetadata {
    /// Each is `https`, or `http` on loopback.
    #[serde(default)]
    redirect_uris: Vec<String>,
    client_name: Option<String>,
    /// `none`, `client_secret_post`, or by default `client_secret_basic`.
    token_endpoint_auth_method: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Registration {
    client_id: String,
    client_id_issued_at: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    client_secret: Option<String>,
    /// 0, for never.
    #[serde(skip_serializing_if = "Option::is_none")]
    client_secret_expires_at: Option<u8>,
    client_name: String,
    redirect_uris: Vec<String>,
    token_endpoint_auth_method: String,
    grant_types: [&'static str; 2],
    response_types: [&'static str; 1],
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ClientCredentials {
    pub client_id: String,
    pub client_secret: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Client {
    /// Without it, whoever registered the same again would be given this client's secret.
    serial: Id,
    pub name: String,
    redirects: Vec<String>,
    has_secret: bool,
}

pub(super) fn is_loopback(url: &Url) -> bool {
    matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}

/// MCP allows no other kind, and the console will send a browser there.
fn is_safe_redirect(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_graphic())
        && Url::parse(text).is_ok_and(|url| {
            let is_plain = url.fragment().is_none() && url.username().is_empty() && url.password().is_none();
            is_plain && (url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url)))
        })
}

/// A stranger chooses it and a person reads it, so nothing stays that could hide or reorder the text around it.
fn shown_name(given: &str) -> String {
    let is_visible = |letter: char| letter.is_alphanumeric() || letter.is_ascii_graphic();
    let words: Vec<&str> = given.split(|letter| !is_visible(letter)).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "MCP".to_owned() } else { format!("{:.MAX_NAME$}", words.join(" ")) }
}

pub fn register(service: &Service, metadata: ClientMetadata) -> Result<Registration> {
    let redirects = metadata.redirect_uris;
    if !(1..=MAX_REDIRECTS).contains(&redirects.len()) || redirects.concat().len() > MAX_REDIRECT_BYTES {
        let message =
            format!("Give 1 to {MAX_REDIRECTS} redirect_uris, of at most {MAX_REDIRECT_BYTES} bytes together");
        return Err(Refusal::RedirectUri.because(message));
    }
    if !redirects.iter().all(|uri| is_safe_redirect(uri)) {
        let message = "A redirect URI is https, or http on loopback, and has no user and no fragment";
        return Err(Refusal::RedirectUri.because(message));
    }
    let method = metadata.token_endpoint_auth_method.unwrap_or_else(|| "client_secret_basic".to_owned());
    if !AUTH_METHODS.contains(&method.as_str()) {
        let message = format!("The token_endpoint_auth_method is one of: {}", AUTH_METHODS.join(", "));
        return Err(Refusal::ClientMetadata.because(message));
    }
    let name = shown_name(&metadata.client_name.unwrap_or_default());
    let client = Client { serial: Id::generate(), name, redirects, has_secret: method != "none" };
    let encoded = BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&client).map_err(Error::internal)?);
    let client_id = Purpose::ClientId.seal(service, &encoded)?;
    Ok(Registration {
        client_secret: client.has_secret.then(|| Purpose::ClientSecret.signature(service, &client_id)).transpose()?,
        client_secret_expires_at: client.has_secret.then_some(0),
        client_id,
        client_id_issued_at: Timestamp::now().as_second(),
        client_name: client.name,
        redirect_uris: client.redirects,
        token_endpoint_auth_method: method,
        grant_types: GRANT_TYPES,
        response_types: ["code"],
    })
}

impl Client {
    pub fn with_id(service: &Service, id: &str) -> Result<Self> {
        let decode = |encoded| serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(encoded).ok()?).ok();
        let client = Purpose::ClientId.open(service, id)?.and_then(decode);
        client.ok_or_else(|| Refusal::Client.because("The client is not registered with this server"))
    }

    /// The address to send the browser back to. A program on the person's own computer gets whichever port is free, so
    /// there the port is not compared.
    pub fn redirect(&self, asked: &str) -> Result<String> {
        let without_port = |text: &str| {
            let mut url = Url::parse(text).ok().filter(is_loopback)?;
            url.set_port(None).ok().map(|()| url)
        };
        let local = without_port(asked);
        let is_same = |own: &String| own == asked || (local.is_some() && without_port(own) == local);
        match &self.redirects[..] {
            [only] if asked.is_empty() => Ok(only.clone()),
            all if is_safe_redirect(asked) && asked.len() <= MAX_REDIRECT_BYTES && all.iter().any(is_same) => {
                Ok(asked.to_owned())
            }
            _ => Err(Refusal::RedirectUri.because("The client has not registered this redirect_uri")),
        }
    }
}

impl ClientCredentials {
    /// Returns the digest by which a consent names the client.
    pub(super) fn check(&self, service: &Service) -> Result<String> {
        if Client::with_id(service, &self.client_id)?.has_secret
            && !Purpose::ClientSecret.is_signature(service, &self.client_id, &self.client_secret)?
        {
            return Err(Refusal::Client.because("The client's secret is missing or wrong"));
        }
        Ok(key_digest(&self.client_id))
    }
}
