//! Finding an invitation by the secret in its link.

use abiline_store::records::Login;
use abiline_store::{Database, key_digest};
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Error, ErrorKind, Result};
use crate::service::Service;

#[derive(Serialize, JsonSchema)]
pub struct Invited {
    database: String,
    /// What the person will sign in with.
    login: String,
}

pub(super) fn no_invitation() -> Error {
    let message = "This invitation has been used, has expired or has been replaced. Ask an administrator for a new one";
    Error::new(ErrorKind::Forbidden, "invitation_invalid", message)
}

pub(super) async fn find_invitation(service: &Service, secret: &str) -> Result<(Database, Login)> {
    let digest = key_digest(secret);
    for database in service.store.databases().await? {
        if let Some(login) = database.logins().with_invitation(&digest).await? {
            return Ok((database, login));
        }
    }
    Err(no_invitation())
}

/// Looking at an invitation does not use it up.
pub async fn read_invitation(service: &Service, invitation: &str) -> Result<Invited> {
    let (database, login) = find_invitation(service, invitation).await?;
    Ok(Invited { database: database.name().to_owned(), login: login.invited_name().to_owned() })
}
