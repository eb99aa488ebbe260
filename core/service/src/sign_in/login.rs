//! What all the ways of signing in do with a login.

use abiline_store::Database;
use abiline_store::records::Login;
use schemars::JsonSchema;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::auth::{self, SignedIn};
use crate::error::{Error, Result};
use crate::member::Member;
use crate::service::Service;
use crate::token::Proof;

const TOKEN_HOURS: u32 = 14 * 24;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OwnLogin {
    /// What they sign in with, once they have been invited.
    login: Option<String>,
    has_password: bool,
}

pub async fn own_login(member: &Member) -> Result<OwnLogin> {
    let login = member.database.logins().of_person(member.person).await?;
    let has_password = login.as_ref().is_some_and(|login| login.password_hash.is_some());
    Ok(OwnLogin { login: login.map(|login| login.name), has_password })
}

/// An address or a name as it is stored and compared.
pub(crate) fn login_name(typed: &str) -> String {
    typed.nfc().collect::<String>().to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The name of the person whose login is in another's way. If they have been deleted, the login is removed.
pub(crate) async fn holder(database: &Database, login: &Login) -> Result<Option<String>> {
    match database.latest().entities(&[login.person]).await?.first() {
        Some(person) => Ok(Some(person.string("name").unwrap_or("Another person").to_owned())),
        None => Ok(database.logins().remove(login.person).await.map(|()| None)?),
    }
}

/// One token for all of the logins. With none, it fails with `refusal`.
pub(super) async fn admit(service: &Service, logins: Vec<(Database, Login)>, refusal: Error) -> Result<SignedIn> {
    let proven =
        |(database, login): (_, Login)| (Member { database, person: login.person }, Proof::Login(login.generation));
    auth::admit(service, logins.into_iter().map(proven).collect(), TOKEN_HOURS, refusal).await
}
