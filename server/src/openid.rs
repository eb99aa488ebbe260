//! The client of the operator's OpenID Connect provider: the authorization code flow, with PKCE.
//!
//! A server keeps nothing between the two halves of a sign-in. The browser keeps a random `flow`, and any server derives
//! the state, the nonce and the code verifier from that and the secret that signs tokens.

use std::time::Duration;

use abiline_service::sign_in::Identity;
use abiline_service::{Error, ErrorKind, Service};
use anyhow::{Context, Result, ensure};
use openidconnect::core::{CoreAuthenticationFlow, CoreClient, CoreProviderMetadata, CoreUserInfoClaims};
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet, IssuerUrl,
    Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
};

use crate::settings::HttpSettings;

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

pub struct Provider {
    issuer: IssuerUrl,
    client_id: ClientId,
    client_secret: Option<ClientSecret>,
    /// The console.
    redirect: RedirectUrl,
    http: reqwest::Client,
}

/// What ties the provider's answer to the browser that asked for it.
pub struct Flow {
    state: String,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

impl Flow {
    pub fn derive(service: &Service, flow: &str) -> Result<Self, Error> {
        let part = |name: &str| service.derive_secret(&format!("the OpenID {name} of {flow}"));
        Ok(Self {
            state: part("state")?,
            nonce: Nonce::new(part("nonce")?),
            verifier: PkceCodeVerifier::new(part("verifier")?),
        })
    }
}

/// The cause may quote the provider, so it goes to the log only.
fn failure(kind: ErrorKind, message: &'static str) -> impl Fn(anyhow::Error) -> Error {
    move |cause| {
        tracing::warn!(cause = format!("{cause:#}"), "signing in through OpenID Connect failed");
        Error::new(kind, "openid_failed", message)
    }
}

impl Provider {
    pub fn of(settings: &HttpSettings) -> Result<Option<Self>> {
        let own = settings.openid.clone();
        let (Some(issuer), Some(id), Some(console)) =
            (own.oidc_issuer, own.oidc_client_id, &settings.public.public_url)
        else {
            return Ok(None);
        };
        let http =
            reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(Duration::from_secs(15));
        Ok(Some(Self {
            issuer,
            client_id: ClientId::new(id),
            client_secret: own.oidc_client_secret.filter(|secret| !secret.is_empty()).map(ClientSecret::new),
            redirect: RedirectUrl::new(format!("{console}/"))?,
            http: http.build()?,
        }))
    }

    /// What the sign-in button calls it.
    pub fn name(&self) -> &str {
        self.issuer.url().host_str().unwrap_or_default()
    }

    /// Done for each sign-in, so that a provider's new keys count at once and a server can start without it.
    pub async fn discover(&self) -> Result<Client> {
        let metadata = CoreProviderMetadata::discover_async(self.issuer.clone(), &self.http).await?;
        let client = CoreClient::from_provider_metadata(metadata, self.client_id.clone(), self.client_secret.clone());
        Ok(client.set_redirect_uri(self.redirect.clone()))
    }

    async fn client(&self) -> Result<Client, Error> {
        let message = "The sign-in provider cannot be used; the server's log has the cause";
        self.discover().await.map_err(failure(ErrorKind::Unavailable, message))
    }

    /// Where to send the browser.
    pub async fn authorization_url(&self, Flow { state, nonce, verifier }: Flow) -> Result<String, Error> {
        let client = self.client().await?;
        let request =
            client.authorize_url(CoreAuthenticationFlow::AuthorizationCode, || CsrfToken::new(state), || nonce);
        let challenge = PkceCodeChallenge::from_code_verifier_sha256(&verifier);
        Ok(request.add_scope(Scope::new("email".into())).set_pkce_challenge(challenge).url().0.into())
    }

    /// Who has signed in, with their e-mail address if the provider has verified it.
    pub async fn identify(&self, flow: Flow, state: &str, code: String) -> Result<(Identity, Option<String>), Error> {
        let message = "The provider has not confirmed this sign-in. Try again; the server's log has the cause";
        let client = self.client().await?;
        self.redeem(&client, flow, state, code).await.map_err(failure(ErrorKind::Forbidden, message))
    }

    async fn redeem(
        &self,
        client: &Client,
        flow: Flow,
        state: &str,
        code: String,
    ) -> Result<(Identity, Option<String>)> {
        ensure!(state == flow.state, "the answer is to a sign-in that another browser began");
        let exchange = client.exchange_code(AuthorizationCode::new(code))?.set_pkce_verifier(flow.verifier);
        let tokens = exchange.request_async(&self.http).await?;
        // The library would refuse any further audience, and leaves `azp` to its caller.
        let verifier = client.id_token_verifier().set_other_audience_verifier_fn(|_| true);
        let claims = tokens.id_token().context("there is no ID token")?.claims(&verifier, &flow.nonce)?;
        match claims.authorized_party() {
            Some(party) => ensure!(*party == self.client_id, "the ID token was issued to {:?}", party.as_str()),
            None => ensure!(claims.audiences().len() == 1, "the ID token has several audiences, and no `azp`"),
        }
        let (mut address, mut is_verified) = (claims.email().cloned(), claims.email_verified());
        // Some providers tell the address only at their UserInfo endpoint. Most sign-ins need none, and so go on without.
        if is_verified.is_none()
            && let Ok(request) = client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))
        {
            let info: Result<CoreUserInfoClaims, _> = request.request_async(&self.http).await;
            match info {
                Ok(info) => (address, is_verified) = (info.email().cloned(), info.email_verified()),
                Err(cause) => tracing::warn!(%cause, "the provider's UserInfo endpoint failed"),
            }
        }
        let identity = Identity { issuer: claims.issuer().to_string(), subject: claims.subject().to_string() };
        Ok((identity, address.filter(|_| is_verified == Some(true)).map(String::from)))
    }
}
