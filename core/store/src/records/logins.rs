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
}

/// Who somebody is to an OpenID Connect provider.
#[derive(Clone, Serialize, Deserialize)]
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

    /// Replaces an earlier invitation, and lets the address be matched again. It is a conflict if another has the name.
    pub async fn invite(&self, person: Id, name: &str, invitation: &Invitation) -> Result<()> {
        let invitation = bson::serialize_to_bson(invitation).map_err(unavailable)?;
        let fields = doc! {"name": name, "invitation": invitation, "identity": null};
        let update = doc! {"$set": fields, "$setOnInsert": {"generation": new_generation()}};
        self.0.change_or_add(of(person), update).await.map(drop)
    }

    /// Uses up the invitation for a password. Of several requests, only one finds it.
    pub async fn accept(&self, digest: &str, password_hash: &str) -> Result<Option<Login>> {
        self.use_invitation(doc! {"invitation.digest": digest}, doc! {"passwordHash": password_hash}).await
    }

    /// Uses up the invitation to this address for an identity.
    pub async fn accept_as(&self, address: &str, Identity { issuer, subject }: &Identity) -> Result<Option<Login>> {
        let fields = doc! {"identity": {"issuer": issuer, "subject": subject}, "passwordHash": null};
        self.use_invitation(doc! {"name": address}, fields).await
    }

    async fn use_invitation(&self, filter: Document, mut fields: Document) -> Result<Option<Login>> {
        fields.extend(doc! {"invitation": null, "generation": new_generation()});
        self.0.change(with_open_invitation(filter), doc! {"$set": fields}).await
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
