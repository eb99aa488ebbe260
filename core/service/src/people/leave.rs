//! Locking a person out, and letting them in again.

use abiline_engine::Id;
use schemars::JsonSchema;
use serde::Serialize;

use super::{People, Person};
use crate::consents;
use crate::error::{Error, ErrorKind, Result};
use crate::service::Service;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Departure {
    #[serde(flatten)]
    pub person: Person,
    /// How many entities the heir has become an owner of.
    pub handed_over: usize,
    pub heir_name: String,
}

impl People {
    /// With no `heir`, it is the caller, or for the operator an administrator. The person is locked out first. If handing
    /// over is cut short, the same call finishes it.
    pub async fn disable(&self, person: Id, heir: Option<Id>) -> Result<Departure> {
        if let Some(heir) = heir {
            let refusal =
                || Error::at("/heir", "The heir cannot take over", "give another person, who is not disabled");
            match self.get(heir).await {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                Ok(found) if heir != person && !found.disabled => {}
                _ => return Err(refusal()),
            }
        }
        self.database.set_disabled(self.caller, person, true).await?;
        self.database.logins().sign_out_everywhere(person).await?;
        consents::end_of_person(&self.database, person).await?;
        self.database.logins().withdraw_invitations_by(person).await?;
        let heir = heir.or(self.caller.person()).or(self.draft().await?.first_administrator().await?);
        let heir = heir.ok_or_else(|| Error::conflict("The database has no administrator to be the heir"))?;
        let handed_over = self.database.bequeath(self.caller, person, heir).await?;
        Ok(Departure { person: self.get(person).await?, handed_over, heir_name: self.get(heir).await?.name })
    }

    /// As `disable`, but it runs to its end even if the client leaves.
    pub async fn disable_detached(self, service: &Service, person: Id, heir: Option<Id>) -> Result<Departure> {
        service.detach(async move { self.disable(person, heir).await }).await.map_err(Error::internal)?
    }

    /// Their rights, password, keys, agents and apps are as before. The heir stays an owner.
    pub async fn enable(&self, person: Id) -> Result<Person> {
        self.database.set_disabled(self.caller, person, false).await?;
        self.get(person).await
    }
}
