//! Signing in somebody whom the operator's OpenID Connect provider has vouched for.

use abiline_store::Database;
use abiline_store::records::{Identity, Login};

use super::invitation::{find_invitation, no_invitation};
use super::login::{admit, holder, login_name};
use crate::auth::SignedIn;
use crate::consents;
use crate::error::{Error, ErrorKind, Result};
use crate::service::Service;

/// Uses up the login's invitation for the identity, unless that signs another person in to the database.
async fn bind(database: &Database, invited: &Login, identity: &Identity) -> Result<()> {
    let other = database.logins().with_identity(identity).await?.filter(|other| other.person != invited.person);
    if let Some(other) = other
        && let Some(name) = holder(database, &other).await?
    {
        let message = format!("This account at the provider signs in as {name} already. Use another, or a password");
        return Err(Error::new(ErrorKind::Conflict, "identity_taken", message));
    }
    database.logins().accept_as(invited, identity).await?.ok_or_else(no_invitation)?;
    consents::end_of_person(database, invited.person).await
}

/// An invitation binds the identity to a person: the one whose link they hold, or else one to their verified address. From
/// then on only the identity counts, so that whoever gets the address later is not taken for them.
pub async fn with_identity(
    service: &Service,
    identity: &Identity,
    verified_address: Option<&str>,
    invitation: Option<&str>,
) -> Result<SignedIn> {
    if let Some(secret) = invitation {
        let (database, invited) = find_invitation(service, secret).await?;
        bind(&database, &invited, identity).await?;
    }
    let mut matched = Vec::new();
    for database in service.store.databases().await? {
        if let Some(address) = verified_address
            && let Some(invited) = database.logins().invited_as(&login_name(address)).await?
            // The account that they have already must not use up a link that was made to replace it.
            && invited.identity.as_ref() != Some(identity)
        {
            match bind(&database, &invited, identity).await {
                // They have not asked for this invitation, and sign in as they would without it.
                Err(error) if matches!(error.kind(), ErrorKind::Conflict | ErrorKind::Forbidden) => {}
                bound => bound?,
            }
        }
        matched.extend(database.logins().with_identity(identity).await?.map(|login| (database, login)));
    }
    let message = match verified_address {
        Some(address) => format!("There is no open invitation for {address:.254}. Ask an administrator for one"),
        None => "This account is not known here. The first time, begin at the link of your invitation".to_owned(),
    };
    admit(service, matched, Error::new(ErrorKind::Forbidden, "not_invited", message)).await
}
