//! The consents that members have given to OAuth clients: listing them, and ending them.

use abiline_engine::Id;
use abiline_engine::internal::names_of_people;
use abiline_store::Database;
use abiline_store::records::{Consent, ConsentFilter};
use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use crate::error::{Error, Result};
use crate::member::{Administrator, Member};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Consent")]
pub struct ListedConsent {
    #[serde(rename = "_id")]
    id: String,
    /// What its cards and its entries in the call log have in place of an agent's code.
    name: String,
    /// The host to which the person was sent back. Unlike its name, the client cannot make that up.
    host: String,
    /// The id of the person with whose rights it acts.
    person: String,
    person_name: Option<String>,
    tools: Vec<String>,
    created_at: String,
    /// When the client last got a token.
    renewed_at: String,
}

/// Such as `helper/Claude#3fa2c1`. The end of the id keeps the cards of two installations of one client apart.
pub(crate) fn name_of(consent: &Consent) -> String {
    format!("{}/{}#{}", consent.agent, consent.client_name, &consent.id.to_string()[18..])
}

pub(crate) fn host_of(redirect_uri: &str) -> String {
    Url::parse(redirect_uri).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default()
}

pub async fn own(member: &Member) -> Result<Vec<ListedConsent>> {
    list(&member.database, Some(member.person)).await
}

pub async fn all(admin: &Administrator) -> Result<Vec<ListedConsent>> {
    list(&admin.database, None).await
}

async fn list(database: &Database, person: Option<Id>) -> Result<Vec<ListedConsent>> {
    let filter = ConsentFilter { database: database.name(), person, agent: None };
    let consents = database.store().consents().all(filter).await?;
    let names = names_of_people(&*database.latest(), consents.iter().map(|own| own.person).collect()).await?;
    let describe = |consent: Consent| ListedConsent {
        id: consent.id.to_string(),
        name: name_of(&consent),
        host: host_of(&consent.redirect_uri),
        person: consent.person.to_string(),
        person_name: names.get(&consent.person).cloned(),
        tools: consent.tools,
        created_at: consent.created_at,
        renewed_at: consent.renewed_at,
    };
    Ok(consents.into_iter().map(describe).collect())
}

/// One of the member's own, or anybody's for an administrator.
pub async fn revoke(member: &Member, id: Id) -> Result<()> {
    let database = &member.database;
    match database.store().consents().get(id).await?.filter(|consent| consent.database == database.name()) {
        Some(consent) if consent.person == member.person || member.as_administrator().await?.is_some() => {
            end(database, &consent).await
        }
        _ => Err(Error::not_found(format!("Consent {id} not found"))),
    }
}

pub(crate) async fn end(database: &Database, consent: &Consent) -> Result<()> {
    database.store().consents().remove(consent.id).await?;
    Ok(database.cards().note_revoked(&name_of(consent)).await?)
}

/// For a person whose sign-ins end, since any of those could have given a consent.
pub(crate) async fn end_of_person(database: &Database, person: Id) -> Result<()> {
    end_all(database, Some(person), None).await
}

pub(crate) async fn end_of_agent(database: &Database, code: &str) -> Result<()> {
    end_all(database, None, Some(code)).await
}

async fn end_all(database: &Database, person: Option<Id>, agent: Option<&str>) -> Result<()> {
    for consent in database.store().consents().all(ConsentFilter { database: database.name(), person, agent }).await? {
        end(database, &consent).await?;
    }
    Ok(())
}
