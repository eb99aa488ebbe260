//! Signing in: from an API key to a token, and from a token to a member.

use std::net::IpAddr;

use abiline_store::DatabaseName;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Error, ErrorKind, Result};
use crate::member::Member;
use crate::service::Service;
use crate::token::DEFAULT_HOURS;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Session")]
pub struct SignedIn {
    token: String,
    expires: String,
    accounts: Vec<Account>,
}

#[derive(Serialize, JsonSchema)]
struct Account {
    #[serde(flatten)]
    database: Named,
    user: Named,
}

#[derive(Serialize, JsonSchema)]
struct Named {
    #[serde(rename = "_id")]
    id: String,
    name: String,
}

/// One token for every database in which a person holds the key.
pub async fn exchange_key(service: &Service, key: &str) -> Result<SignedIn> {
    let accounts = service.store.accounts(key).await?;
    if accounts.is_empty() {
        return Err(Error::new(ErrorKind::Forbidden, "key_invalid", "The API key is not valid"));
    }
    let claims = accounts.iter().map(|account| (account.database.as_str(), account.person));
    let (token, expires) = service.signer.sign(claims, DEFAULT_HOURS)?;
    let accounts = accounts.into_iter().map(|account| Account {
        database: Named { id: account.database.clone(), name: account.database },
        user: Named { id: account.person.to_string(), name: account.name },
    });
    Ok(SignedIn { token, expires: format!("{expires:.3}"), accounts: accounts.collect() })
}

/// The token is checked first, so that nobody without one learns which databases exist.
pub async fn member(service: &Service, token: &str, database: &str, client: IpAddr) -> Result<Member> {
    let person = service.signer.verify(token, database, client)?;
    let missing = |message: String| Error::new(ErrorKind::NotFound, "database_not_found", message);
    let name = database.parse::<DatabaseName>().map_err(|error| missing(error.to_string()))?;
    let database = service.store.open(&name).await.map_err(|error| match Error::from(error) {
        error if error.kind() == ErrorKind::NotFound => missing(error.to_string()),
        error => error,
    })?;
    let member = Member { database, person };
    if member.exists().await? {
        Ok(member)
    } else if member.database.exists().await? {
        Err(Error::new(ErrorKind::Forbidden, "person_not_found", "The token's person does not exist"))
    } else {
        Err(missing(format!("Database {name} not found")))
    }
}

/// For an agent or an app. An unknown code is answered as a wrong key is.
pub(crate) fn wrong_key() -> Error {
    Error::new(ErrorKind::Forbidden, "key_invalid", "The key is missing or not valid")
}
