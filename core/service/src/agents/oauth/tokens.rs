//! Issuing, checking and revoking a client's tokens.
//!
//! Each is a consent's id and a number, sealed. An access token's number is when it expires. That of a code or a refresh
//! token is the consent's serial, so that it works once. The consent is read anew for each request.

use abiline_store::records::{Agent, Consent, stamp};
use aws_lc_rs::digest::{SHA256, digest};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::client::{ClientCredentials, GRANT_TYPES};
use super::refusal::Refusal;
use super::resource::canonical;
use super::seal::Purpose;
use crate::consents;
use crate::error::{Error, ErrorKind, Result};
use crate::member::Member;
use crate::service::Service;

const ACCESS_SECONDS: i64 = 3_600;
/// A consent ends if its client gets no token for this long.
const IDLE_TIME: SignedDuration = SignedDuration::from_hours(30 * 24);
/// A client may refresh from two requests at once, or lose the reply. For this long it gets the same successor again.
const REPEAT_TIME: SignedDuration = SignedDuration::from_secs(30);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TokenRequest {
    /// `authorization_code` or `refresh_token`.
    grant_type: String,
    code: String,
    code_verifier: String,
    redirect_uri: String,
    refresh_token: String,
    resource: String,
    #[serde(flatten)]
    pub client: ClientCredentials,
}

#[derive(Deserialize, JsonSchema)]
pub struct RevocationRequest {
    /// An access token or a refresh token.
    token: String,
    #[serde(flatten)]
    pub client: ClientCredentials,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "OAuthTokens")]
pub struct Tokens {
    access_token: String,
    token_type: &'static str,
    expires_in: i64,
    refresh_token: String,
}

/// A consent whose agent and person are both still there.
pub(in crate::agents) struct Admitted {
    pub consent: Consent,
    pub agent: Agent,
    pub member: Member,
}

/// The consent that a token names, with the token's number.
async fn open(service: &Service, purpose: Purpose, token: &str) -> Result<Option<(Consent, i64)>> {
    let parse = |text: &str| text.split_once('.').and_then(|(id, number)| id.parse().ok().zip(number.parse().ok()));
    let Some((id, number)) = purpose.open(service, token)?.and_then(parse) else { return Ok(None) };
    Ok(service.store.consents().get(id).await?.map(|consent| (consent, number)))
}

/// A failure of the database stays a failure, since a client throws away a token that is refused.
async fn active(service: &Service, database: &str, person: &str) -> Result<Option<Member>> {
    match Member::creator(&service.store, database, person).await {
        Err(error) if matches!(error.kind(), ErrorKind::Forbidden | ErrorKind::NotFound) => Ok(None),
        found => found.map(Some),
    }
}

async fn in_force(service: &Service, consent: Consent) -> Result<Option<Admitted>> {
    let is_same = |agent: &Agent| agent.database == consent.database && agent.created_at == consent.agent_created_at;
    let Some(agent) = service.store.agents().get(&consent.agent).await?.filter(is_same) else { return Ok(None) };
    let person = consent.person.to_string();
    let (creator, member) =
        tokio::try_join!(active(service, &agent.database, &agent.creator), active(service, &agent.database, &person))?;
    let Some(member) = creator.and(member) else { return Ok(None) };
    if let Some(key) = consent.key
        && member.entity().await?.is_none_or(|person| !person.has_api_key(key))
    {
        return consents::end(&member.database, &consent).await.map(|()| None);
    }
    Ok(Some(Admitted { consent, agent, member }))
}

/// Nothing unless the access token is good for the agent with this code.
pub(in crate::agents) async fn admit(service: &Service, code: &str, token: &str) -> Result<Option<Admitted>> {
    match open(service, Purpose::AccessToken, token).await? {
        Some((consent, expiry)) if consent.agent == code && expiry > Timestamp::now().as_second() => {
            in_force(service, consent).await
        }
        _ => Ok(None),
    }
}

fn spent() -> Error {
    Refusal::Grant.because("The code or refresh token is not valid, has been used, has expired or has been revoked")
}

impl TokenRequest {
    fn check_against(&self, consent: &Consent, purpose: Purpose) -> Result<()> {
        if !self.resource.is_empty() && canonical(&self.resource).as_ref() != Some(&consent.resource) {
            return Err(Refusal::Target.because("The person has consented to another resource"));
        }
        if purpose != Purpose::Code {
            return Ok(());
        }
        if !self.redirect_uri.is_empty() && self.redirect_uri != consent.redirect_uri {
            return Err(Refusal::Grant.because("The code was sent to another redirect_uri"));
        }
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, self.code_verifier.as_bytes()));
        if !(43..=128).contains(&self.code_verifier.len()) || challenge != consent.code_challenge {
            return Err(Refusal::Grant.because("The code_verifier is not that of the code_challenge"));
        }
        Ok(())
    }
}

/// Exchanges a code or a refresh token.
pub async fn issue(service: &Service, request: &TokenRequest) -> Result<Tokens> {
    let client = request.client.check(service)?;
    let (purpose, given) = match request.grant_type.as_str() {
        "authorization_code" => (Purpose::Code, &request.code),
        "refresh_token" => (Purpose::RefreshToken, &request.refresh_token),
        _ => return Err(Refusal::GrantType.because(format!("The grant_type is {}", GRANT_TYPES.join(" or ")))),
    };
    let found = open(service, purpose, given).await?.filter(|(consent, _)| consent.client_digest == client);
    let (consent, serial) = found.ok_or_else(spent)?;
    request.check_against(&consent, purpose)?;
    let Admitted { consent, member, .. } = in_force(service, consent).await?.ok_or_else(spent)?;
    let (stored, now, id) = (service.store.consents(), Timestamp::now(), consent.id);
    if !stored.renew(id, serial, now + IDLE_TIME).await? {
        let is_just_used = |own: Consent| own.serial == serial + 1 && own.renewed_at > stamp(now - REPEAT_TIME);
        if purpose == Purpose::Code || !stored.get(id).await?.is_some_and(is_just_used) {
            // Two parties hold it, and there is no telling which is the thief.
            consents::end(&member.database, &consent).await?;
            return Err(spent());
        }
    }
    Ok(Tokens {
        access_token: Purpose::AccessToken.seal(service, &format!("{id}.{}", now.as_second() + ACCESS_SECONDS))?,
        token_type: "Bearer",
        expires_in: ACCESS_SECONDS,
        refresh_token: Purpose::RefreshToken.seal(service, &format!("{id}.{}", serial + 1))?,
    })
}

/// Ends the whole consent. As RFC 7009 has it, a token that is not valid is no error.
pub async fn revoke(service: &Service, request: &RevocationRequest) -> Result<()> {
    let client = request.client.check(service)?;
    for purpose in [Purpose::AccessToken, Purpose::RefreshToken] {
        let Some((consent, _)) = open(service, purpose, &request.token).await? else { continue };
        if consent.client_digest != client {
            return Err(Refusal::Grant.because("The token is another client's"));
        }
        consents::end(&service.store.open(&consent.database.parse()?).await?, &consent).await?;
    }
    Ok(())
}
