//! Signing in without a key: by an invitation, with a password, or through the operator's OpenID Connect provider.

mod attempts;
mod password;

use std::net::IpAddr;

pub use abiline_store::records::Identity;
use abiline_store::records::Login;
use abiline_store::{Database, key_digest};
pub use attempts::ATTEMPT_PERIOD;
use attempts::Attempt;
use schemars::JsonSchema;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::auth::{SignedIn, admit};
use crate::error::{Error, ErrorKind, Result};
use crate::member::Member;
use crate::service::Service;
use crate::token::Proof;

const TOKEN_HOURS: u32 = 14 * 24;

#[derive(Serialize, JsonSchema)]
pub struct Invited {
    database: String,
    /// What the person will sign in with.
    login: String,
}

/// An address or a name as it is stored and compared.
pub(crate) fn login_name(typed: &str) -> String {
    typed.nfc().collect::<String>().to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn proven(database: Database, login: Login) -> (Member, Proof) {
    (Member { database, person: login.person }, Proof::Login(login.generation))
}

fn no_invitation() -> Error {
    let message = "This invitation has been used, has expired or has been replaced. Ask an administrator for a new one";
    Error::new(ErrorKind::Forbidden, "invitation_invalid", message)
}

async fn find_invitation(service: &Service, digest: &str) -> Result<(Database, Login)> {
    for database in service.store.databases().await? {
        if let Some(login) = database.logins().with_invitation(digest).await? {
            return Ok((database, login));
        }
    }
    Err(no_invitation())
}

/// Each database's login of this name that has a password, with its hash.
async fn passwords_of(service: &Service, name: &str) -> Result<Vec<(Database, Login, String)>> {
    let mut found = Vec::new();
    for database in service.store.databases().await? {
        let login = database.logins().named(name).await?;
        found.extend(login.and_then(|login| login.password_hash.clone().map(|hash| (database, login, hash))));
    }
    Ok(found)
}

/// Looking at an invitation does not use it up.
pub async fn read_invitation(service: &Service, invitation: &str) -> Result<Invited> {
    let (database, login) = find_invitation(service, &key_digest(invitation)).await?;
    Ok(Invited { database: database.name().to_owned(), login: login.name })
}

/// Sets the person's password, and ends the tokens that they had signed in for before.
pub async fn accept_invitation(service: &Service, invitation: &str, new_password: &str) -> Result<SignedIn> {
    let digest = key_digest(invitation);
    let (database, _) = find_invitation(service, &digest).await?;
    let login =
        database.logins().accept(&digest, &password::hash(new_password).await?).await?.ok_or_else(no_invitation)?;
    // The counts are for the whole server, and anybody's database can have an invitation to any name.
    if passwords_of(service, &login.name).await?.len() == 1 {
        attempts::forget(service, &login.name).await?;
    }
    admit(service, vec![proven(database, login)], TOKEN_HOURS, no_invitation()).await
}

/// One token for every database in which the name has this password.
pub async fn with_password(service: &Service, name: &str, typed: &str, client: IpAddr) -> Result<SignedIn> {
    let name = login_name(name);
    let attempt = Attempt::begin(service, &name, client).await?;
    let (known, mut matched) = (passwords_of(service, &name).await?, Vec::new());
    let count = known.len();
    if count == 0 {
        password::take_as_long().await?;
    }
    for (database, login, hash) in known {
        if password::verify(typed, hash).await? {
            matched.push(proven(database, login));
        }
    }
    // Right in one database, it may still be a guess at another.
    if count > 0 && matched.len() == count {
        attempt.take_back(service).await?;
    }
    let refusal = Error::new(ErrorKind::Forbidden, "password_invalid", "The address or the password is wrong");
    admit(service, matched, TOKEN_HOURS, refusal).await
}

/// For somebody whom the provider has vouched for. Their address finds an invited person once, and from then on only
/// their identity does, so that whoever gets the address later is not taken for them.
pub async fn with_identity(service: &Service, identity: &Identity, verified_address: Option<&str>) -> Result<SignedIn> {
    let mut matched = Vec::new();
    for database in service.store.databases().await? {
        let logins = database.logins();
        let mut login = logins.with_identity(identity).await?;
        if let (None, Some(address)) = (&login, verified_address) {
            login = logins.accept_as(&login_name(address), identity).await?;
        }
        matched.extend(login.map(|login| proven(database, login)));
    }
    let message = match verified_address {
        Some(address) => format!("There is no open invitation for {address:.254}. Ask an administrator for one"),
        None => {
            "The provider gives no verified e-mail address for this account, so it matches no invitation".to_owned()
        }
    };
    admit(service, matched, TOKEN_HOURS, Error::new(ErrorKind::Forbidden, "not_invited", message)).await
}
