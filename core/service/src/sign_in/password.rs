//! Choosing a password, signing in with it, and changing it.

use std::net::IpAddr;

use abiline_store::Database;
use abiline_store::records::Login;

use super::attempts::{self, Attempt};
use super::hashing;
use super::invitation::{find_invitation, no_invitation};
use super::login::{admit, login_name};
use crate::auth::SignedIn;
use crate::consents;
use crate::error::{Error, ErrorKind, Result};
use crate::member::{Member, disabled};
use crate::service::Service;

fn wrong_password() -> Error {
    Error::new(ErrorKind::Forbidden, "password_invalid", "The address or the password is wrong")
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

/// The logins of this name that have this password. It counts as an attempt.
async fn matching(service: &Service, name: &str, typed: &str, client: IpAddr) -> Result<Vec<(Database, Login)>> {
    let name = login_name(name);
    let attempt = Attempt::begin(service, &name, client).await?;
    let (known, mut matched) = (passwords_of(service, &name).await?, Vec::new());
    let count = known.len();
    if count == 0 {
        hashing::take_as_long().await?;
    }
    for (database, login, hash) in known {
        if hashing::verify(typed, hash).await? {
            matched.push((database, login));
        }
    }
    // Right in one database, it may still be a guess at another.
    if count > 0 && matched.len() == count {
        attempt.take_back(service).await?;
    }
    Ok(matched)
}

/// Sets the person's password, and ends their earlier sign-ins and their consents.
pub async fn accept_invitation(service: &Service, invitation: &str, new_password: &str) -> Result<SignedIn> {
    let (database, invited) = find_invitation(service, invitation).await?;
    let hash = hashing::hash(new_password).await?;
    let login = database.logins().accept(&invited, &hash).await?.ok_or_else(no_invitation)?;
    consents::end_of_person(&database, login.person).await?;
    // The counts are for the whole server, and anybody's database can have an invitation to any name.
    if passwords_of(service, &login.name).await?.len() == 1 {
        attempts::forget(service, &login.name).await?;
    }
    admit(service, vec![(database, login)], no_invitation()).await
}

/// One token for every database in which the name has this password.
pub async fn with_password(service: &Service, name: &str, typed: &str, client: IpAddr) -> Result<SignedIn> {
    admit(service, matching(service, name, typed, client).await?, wrong_password()).await
}

/// In every database in which the name has the old one, so that one sign-in still opens them all. It ends the person's
/// earlier sign-ins and their consents.
pub async fn change_password(service: &Service, name: &str, old: &str, new: &str, client: IpAddr) -> Result<SignedIn> {
    let (mut changed, mut refusal) = (Vec::new(), wrong_password());
    for (database, login) in matching(service, name, old, client).await? {
        if !Member::new(database.clone(), login.person).is_active().await? {
            refusal = disabled();
            continue;
        }
        // Each gets a salt of its own, so that no database's backup shows that another has the same password.
        if let Some(login) = database.logins().change_password(&login, &hashing::hash(new).await?).await? {
            consents::end_of_person(&database, login.person).await?;
            changed.push((database, login));
        }
    }
    admit(service, changed, refusal).await
}
