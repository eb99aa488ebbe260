//! Signing and checking JSON Web Tokens.

use std::collections::BTreeMap;
use std::net::IpAddr;

use abiline_engine::Id;
use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::errors::ErrorKind as JwtError;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::error::{Error, ErrorKind, Result};
use crate::member::Member;

pub const DEFAULT_HOURS: u32 = 12;

#[derive(Clone)]
pub struct Signer {
    encoding: EncodingKey,
    decoding: DecodingKey,
}

#[derive(Deserialize)]
struct Claims {
    #[serde(default)]
    accounts: BTreeMap<String, Json>,
    aud: Option<Json>,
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
        Ok(self.sign([(member.database.name(), member.person)], hours)?.0)
    }

    /// A token for a person in each database, and when it expires.
    pub(crate) fn sign<'a>(
        &self,
        accounts: impl IntoIterator<Item = (&'a str, Id)>,
        hours: u32,
    ) -> Result<(String, Timestamp)> {
        let expires =
            Timestamp::from_second(Timestamp::now().as_second() + SignedDuration::from_hours(hours.into()).as_secs());
        let expires = expires.map_err(|_| Error::invalid(format!("A token cannot last for {hours} hours")))?;
        let claims = json!({"accounts": accounts.into_iter().collect::<BTreeMap<_, _>>(), "exp": expires.as_second()});
        Ok((self.encode(&claims)?, expires))
    }

    /// A key that only the holder of the secret can make, and that is the same for the same purpose.
    pub(crate) fn derive_key(&self, purpose: &str) -> Result<String> {
        Ok(abiline_store::key_digest(&self.encode(&json!({"for": purpose}))?))
    }

    fn encode(&self, claims: &Json) -> Result<String> {
        jsonwebtoken::encode(&Header::default(), claims, &self.encoding).map_err(Error::internal)
    }

    /// The person whom the token names for `database`.
    pub(crate) fn verify(&self, token: &str, database: &str, client: IpAddr) -> Result<Id> {
        let refuse = |code, message| Error::new(ErrorKind::Forbidden, code, message);
        let invalid = || refuse("token_invalid", "The token is not valid");
        let mut validation = Validation::new(Algorithm::HS256);
        (validation.leeway, validation.validate_nbf, validation.validate_aud) = (0, true, false);
        let decoded = jsonwebtoken::decode::<Claims>(token, &self.decoding, &validation);
        let claims = decoded.map(|decoded| decoded.claims).map_err(|error| match error.kind() {
            JwtError::ExpiredSignature => refuse("token_expired", "The token has expired"),
            _ => invalid(),
        })?;
        if let Some(audience) = &claims.aud {
            let addresses = audience.as_array().map_or(std::slice::from_ref(audience), Vec::as_slice);
            let mut addresses = addresses.iter().filter_map(|address| address.as_str()?.parse::<IpAddr>().ok());
            if !addresses.any(|address| address.to_canonical() == client) {
                return Err(refuse("token_other_address", "The token is for another IP address"));
            }
        }
        let other_database = || refuse("token_other_database", "The token is not for this database");
        let person = claims.accounts.get(database).ok_or_else(other_database)?;
        person.as_str().and_then(|id| id.parse().ok()).ok_or_else(invalid)
    }
}
