//! Signing and checking JSON Web Tokens.

use std::collections::BTreeMap;
use std::net::IpAddr;

use abiline_engine::Id;
use abiline_store::key_digest;
use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::errors::ErrorKind as JwtError;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::error::{Error, ErrorKind, Result};
use crate::member::Member;

pub const DEFAULT_HOURS: u32 = 12;

#[derive(Clone)]
pub struct Signer {
    encoding: EncodingKey,
    decoding: DecodingKey,
}

/// What a person showed to get a token, which lasts only as long as that holds. The command line's tokens and Entu's
/// name none.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Proof {
    /// The id of an API key.
    Key(Id),
    /// The generation of their login.
    Login(String),
}

/// What a token is good for. Entu signs tokens of further kinds, which are not valid here.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Use {
    #[default]
    Access,
    /// Only reading entities, for the receiver of a webhook.
    Read,
}

#[derive(Deserialize)]
pub(crate) struct Claims {
    #[serde(default, alias = "readers")]
    accounts: BTreeMap<String, Json>,
    /// By database, as the accounts are.
    #[serde(default)]
    pub proofs: BTreeMap<String, Proof>,
    /// Entu's older tokens have none.
    #[serde(rename = "use", default)]
    pub usage: Use,
    /// Only Entu's tokens have these: when the person signed in, and who they are unless that was with a key.
    #[serde(rename = "authAt")]
    signed_in_at: Option<f64>,
    user: Option<Json>,
    aud: Option<Json>,
    exp: f64,
}

fn refusal(code: &'static str, message: &str) -> Error {
    Error::new(ErrorKind::Forbidden, code, message)
}

fn invalid() -> Error {
    refusal("token_invalid", "The token is not valid")
}

/// By which an ended token is remembered. It leaves out the signature, which might be spelt in another way.
pub(crate) fn digest(token: &str) -> String {
    key_digest(token.rsplit_once('.').map_or(token, |(signed, _)| signed))
}

impl Claims {
    /// The person whom the token names for `database`.
    pub fn person(&self, database: &str) -> Result<Id> {
        let other_database = || refusal("token_other_database", "The token is not for this database");
        self.accounts
            .get(database)
            .ok_or_else(other_database)?
            .as_str()
            .and_then(|id| id.parse().ok())
            .ok_or_else(invalid)
    }

    /// The API key that the token was given for.
    pub fn key(&self, database: &str) -> Option<Id> {
        if let Proof::Key(key) = self.proofs.get(database)? { Some(*key) } else { None }
    }

    /// For a token that Entu has given for an API key, when that was. It does not say for which key.
    pub fn key_shown_at(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.signed_in_at.filter(|_| self.user.is_none())? as i64).ok()
    }

    /// When it has expired on every server, whatever their clocks say.
    pub fn surely_expired_at(&self) -> Timestamp {
        Timestamp::from_second(self.exp as i64)
            .and_then(|exp| exp.checked_add(SignedDuration::from_hours(1)))
            .unwrap_or(Timestamp::MAX)
    }
}

impl Signer {
    pub fn new(secret: &str) -> Result<Self> {
        let unusable = |error| Error::invalid(format!("The secret cannot be used: {error}"));
        Ok(Self {
            encoding: EncodingKey::from_secret(secret.as_bytes()).map_err(unusable)?,
            decoding: DecodingKey::from_secret(secret.as_bytes()).map_err(unusable)?,
        })
    }

    pub fn token_for(&self, member: &Member, hours: u32) -> Result<String> {
        Ok(self.sign(&[(member, None)], hours)?.0)
    }

    /// A token for a person in each database, and when it expires.
    pub(crate) fn sign(&self, members: &[(&Member, Option<&Proof>)], hours: u32) -> Result<(String, Timestamp)> {
        let expires =
            Timestamp::from_second(Timestamp::now().as_second() + SignedDuration::from_hours(hours.into()).as_secs());
        let expires = expires.map_err(|_| Error::invalid(format!("A token cannot last for {hours} hours")))?;
        let accounts: BTreeMap<_, _> =
            members.iter().map(|(member, _)| (member.database.name(), member.person)).collect();
        let proofs: BTreeMap<_, _> =
            members.iter().filter_map(|&(member, proof)| Some((member.database.name(), proof?))).collect();
        // `jti` keeps two tokens of one second apart, so that signing out ends only one.
        let claims = json!({"accounts": accounts, "proofs": proofs, "use": Use::Access, "exp": expires.as_second(), "jti": Id::generate()});
        Ok((self.encode(&claims)?, expires))
    }

    /// It lasts a minute, as Entu's does.
    pub(crate) fn token_for_webhook(&self, member: &Member, usage: Use) -> Result<String> {
        let accounts = json!({member.database.name(): member.person});
        // An Entu that does not check `use` would take a reading token with `accounts` for a full one.
        let claim = if usage == Use::Read { "readers" } else { "accounts" };
        self.encode(&json!({claim: accounts, "use": usage, "exp": Timestamp::now().as_second() + 60}))
    }

    /// A key that only the holder of the secret can make, and that is the same for the same purpose.
    pub(crate) fn derive_key(&self, purpose: &str) -> Result<String> {
        Ok(key_digest(&self.encode(&json!({"for": purpose}))?))
    }

    fn encode(&self, claims: &Json) -> Result<String> {
        jsonwebtoken::encode(&Header::default(), claims, &self.encoding).map_err(Error::internal)
    }

    pub(crate) fn verify(&self, token: &str, client: IpAddr) -> Result<Claims> {
        let mut validation = Validation::new(Algorithm::HS256);
        (validation.leeway, validation.validate_nbf, validation.validate_aud) = (0, true, false);
        let decoded = jsonwebtoken::decode::<Claims>(token, &self.decoding, &validation);
        let claims = decoded.map(|decoded| decoded.claims).map_err(|error| match error.kind() {
            JwtError::ExpiredSignature => refusal("token_expired", "The token has expired"),
            _ => invalid(),
        })?;
        if let Some(audience) = &claims.aud {
            let addresses = audience.as_array().map_or(std::slice::from_ref(audience), Vec::as_slice);
            let mut addresses = addresses.iter().filter_map(|address| address.as_str()?.parse::<IpAddr>().ok());
            if !addresses.any(|address| address.to_canonical() == client) {
                return Err(refusal("token_other_address", "The token is for another IP address"));
            }
        }
        Ok(claims)
    }
}
