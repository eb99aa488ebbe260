//! How a person signs in without a key: an invitation, a password, or an OpenID Connect provider.

use abiline_engine::{Id, Result};
use bson::{Document, doc};
use serde::{Deserialize, Serialize};

use super::collection::Collection;
use crate::collections::LOGINS;
use crate::connection::unavailable;
use crate::database::Database;
use crate::stamps::now;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Login {
    #[serde(rename = "_id")]
    pub person: Id,
    /// What they sign in with, in lower case. It is not read from the person's entity, which others may edit.
    pub name: String,
    /// A token names the one under which it was made, and ends when that changes.
    pub generation: String,
    pub invitation: Option<Invitation>,
    /// In the PHC format.
    pub password_hash: Option<String>,
    pub identity: Option<Identity>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Invitation {
    pub digest: String,
    pub expires_at: String,
    /// The administrator who made it. The operator's names nobody.
    pub inviter: Option<Id>,
    /// What they will sign in with once they accept it. With none, that stays as it is.
    pub name: Option<String>,
}

impl Login {
    /// What they will sign in with once they accept their invitation.
    pub fn invited_name(&self) -> &str {
        self.invitation.as_ref().and_then(|invitation| invitation.name.as_deref()).unwrap_or(&self.name)
    }
}

/// Who somebody is to an OpenID Connect provider.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub issuer: String,
    pub subject: String,
}

pub struct Logins(Collection<Login>);

impl Database {
    pub fn logins(&self) -> Logins {
        Logins(self.collection(LOGINS))
    }
}

fn of(person: Id) -> Document {
    doc! {"_id": person.to_string()}
}

fn with_open_invitation(mut filter: Document) -> Document {
    filter.insert("invitation.expiresAt", doc! {"$gt": now()});
    filter
}

fn new_generation() -> String {
    Id::generate().to_string()
}

impl Logins {
    pub async fn of_person(&self, person: Id) -> Result<Option<Login>> {
        self.0.get(of(person)).await
    }

    pub async fn of_people(&self, people: &[Id]) -> Result<Vec<Login>> {
        let ids: Vec<String> = people.iter().map(Id::to_string).collect();
        self.0.page(doc! {"_id": {"$in": ids}}, doc! {}, 0, u32::MAX).await
    }

    pub async fn named(&self, name: &str) -> Result<Option<Login>> {
        self.0.get(doc! {"name": name}).await
    }

    pub async fn with_identity(&self, Identity { issuer, subject }: &Identity) -> Result<Option<Login>> {
        self.0.get(doc! {"identity.subject": subject, "identity.issuer": issuer}).await
    }

    /// Nothing if the invitation has been used, replaced or has expired.
    pub async fn with_invitation(&self, digest: &str) -> Result<Option<Login>> {
        self.0.get(with_open_invitation(doc! {"invitation.digest": digest})).await
    }

    /// The login whose open invitation is for this name.
    pub async fn invited_as(&self, name: &str) -> Result<Option<Login>> {
        let either = doc! {"$or": [{"invitation.name": name}, {"invitation.name": null, "name": name}]};
        self.0.get(with_open_invitation(either)).await
    }

    /// Replaces an earlier invitation, and changes nothing of how the person signs in now. Only one who cannot sign in
    /// yet gets the name at once, and it is a conflict if another has that.
    pub async fn invite(&self, person: Id, name: &str, invitation: &Invitation) -> Result<()> {
        let invitation = bson::serialize_to_bson(invitation).map_err(unavailable)?;
        let first = doc! {"name": name, "generation": new_generation()};
        self.0.change_or_add(of(person), doc! {"$set": {"invitation": invitation}, "$setOnInsert": first}).await?;
        let unused = doc! {"_id": person.to_string(), "passwordHash": null, "identity": null};
        self.0.change(unused, doc! {"$set": {"name": name}}).await.map(drop)
    }

    /// Uses up the login's invitation for a password. Of several requests, only one finds it.
    pub async fn accept(&self, invited: &Login, password_hash: &str) -> Result<Option<Login>> {
        self.use_invitation(invited, doc! {"passwordHash": password_hash, "identity": null}).await
    }

    /// The same for an identity.
    pub async fn accept_as(&self, invited: &Login, Identity { issuer, subject }: &Identity) -> Result<Option<Login>> {
        let fields = doc! {"identity": {"issuer": issuer, "subject": subject}, "passwordHash": null};
        self.use_invitation(invited, fields).await
    }

    async fn use_invitation(&self, invited: &Login, mut fields: Document) -> Result<Option<Login>> {
        let Some(invitation) = &invited.invitation else { return Ok(None) };
        fields.extend(doc! {"name": invited.invited_name(), "invitation": null, "generation": new_generation()});
        let same = doc! {"_id": invited.person.to_string(), "invitation.digest": &invitation.digest};
        self.0.change(with_open_invitation(same), doc! {"$set": fields}).await
    }

    /// Ends the tokens that the person has signed in for. Nothing if their password is no longer that of `login`. An
    /// invitation stays, so that whoever has stolen the password cannot cancel its reset.
    pub async fn change_password(&self, login: &Login, password_hash: &str) -> Result<Option<Login>> {
        let unchanged = doc! {"_id": login.person.to_string(), "passwordHash": login.password_hash.as_deref()};
        self.0.change(unchanged, doc! {"$set": {"passwordHash": password_hash, "generation": new_generation()}}).await
    }

    /// For one who is no longer an administrator, and may have kept the links.
    pub async fn withdraw_invitations_by(&self, inviter: Id) -> Result<()> {
        self.0.change_all(doc! {"invitation.inviter": inviter.to_string()}, doc! {"$set": {"invitation": null}}).await
    }

    /// Ends the tokens that the person has signed in for, and their invitation.
    pub async fn sign_out_everywhere(&self, person: Id) -> Result<()> {
        self.0.change_all(of(person), doc! {"$set": {"invitation": null, "generation": new_generation()}}).await
    }

    pub async fn remove(&self, person: Id) -> Result<()> {
        self.0.remove(of(person)).await.map(drop)
    }
}
