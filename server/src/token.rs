//! Signing and checking JSON Web Tokens.

use std::collections::BTreeMap;
use std::io::Write;
use std::net::IpAddr;

use abiline_engine::Id;
use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::settings::StorageSettings;

pub const DEFAULT_HOURS: u32 = 12;

#[derive(Clone)]
pub struct Signer {
    encoding: EncodingKey,
    decoding: DecodingKey,
}

pub enum Rejection {
    Invalid,
    Expired,
    OtherAddress,
    OtherDatabase,
}

#[derive(Deserialize)]
struct Claims {
    #[serde(default)]
    accounts: BTreeMap<String, Json>,
    aud: Option<Json>,
}

impl Signer {
    pub fn load(settings: &StorageSettings) -> Result<Self> {
        let secret = settings.jwt_secret.clone().map_or_else(|| stored_secret(settings), Ok)?;
        Ok(Self {
            encoding: EncodingKey::from_secret(secret.as_bytes())?,
            decoding: DecodingKey::from_secret(secret.as_bytes())?,
        })
    }

    /// A token for a person in each database, and when it expires.
    pub fn sign<'a>(
        &self,
        accounts: impl IntoIterator<Item = (&'a str, Id)>,
        hours: u32,
    ) -> Result<(String, Timestamp)> {
        let expires = Timestamp::now().checked_add(SignedDuration::from_hours(hours.into()))?.as_second();
        let claims = json!({"accounts": accounts.into_iter().collect::<BTreeMap<_, _>>(), "exp": expires});
        Ok((jsonwebtoken::encode(&Header::default(), &claims, &self.encoding)?, Timestamp::from_second(expires)?))
    }

    /// A key that only the holder of the secret can make, and that is the same for the same purpose.
    pub fn derive_key(&self, purpose: &str) -> Result<String> {
        Ok(abiline_store::key_digest(&jsonwebtoken::encode(
            &Header::default(),
            &json!({"for": purpose}),
            &self.encoding,
        )?))
    }

    /// The person whom the token names for `database`.
    pub fn verify(&self, token: &str, database: &str, client: IpAddr) -> Result<Id, Rejection> {
        let mut validation = Validation::new(Algorithm::HS256);
        (validation.leeway, validation.validate_nbf, validation.validate_aud) = (0, true, false);
        let claims: Claims = match jsonwebtoken::decode(token, &self.decoding, &validation) {
            Ok(decoded) => decoded.claims,
            Err(error) if matches!(error.kind(), ErrorKind::ExpiredSignature) => return Err(Rejection::Expired),
            Err(_) => return Err(Rejection::Invalid),
        };
        if let Some(audience) = &claims.aud {
            let addresses = audience.as_array().map_or(std::slice::from_ref(audience), Vec::as_slice);
            let mut addresses = addresses.iter().filter_map(|address| address.as_str()?.parse::<IpAddr>().ok());
            if !addresses.any(|address| address.to_canonical() == client) {
                return Err(Rejection::OtherAddress);
            }
        }
        let person = claims.accounts.get(database).ok_or(Rejection::OtherDatabase)?;
        person.as_str().and_then(|id| id.parse().ok()).ok_or(Rejection::Invalid)
    }
}

fn stored_secret(settings: &StorageSettings) -> Result<String> {
    let folder = settings.data_dir()?;
    let path = folder.join("jwt-secret");
    if !path.exists() {
        let mut random = [0; 32];
        getrandom::fill(&mut random)?;
        // A temporary file is readable by its owner only. If another process gets there first, its secret counts.
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(hex::encode(random).as_bytes())?;
        file.as_file().sync_all()?;
        let _ = file.persist_noclobber(&path);
    }
    let secret = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(!secret.trim().is_empty(), "{} is empty; delete it, and a new secret is made", path.display());
    Ok(secret.trim().to_owned())
}
