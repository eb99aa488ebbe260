//! Who is there, whether they can sign in, and their roles.

use std::collections::BTreeMap;

use abiline_engine::internal::{Language, ServerDraft, people};
use abiline_engine::{EntityType, Id, Query, Right, View};
use abiline_store::records::{Login, now};
use schemars::JsonSchema;
use serde::Serialize;

use super::People;
use crate::error::Result;

#[derive(Serialize, JsonSchema)]
pub struct Person {
    #[serde(rename = "_id")]
    #[schemars(with = "String")]
    pub id: Id,
    pub name: String,
    pub email: Option<String>,
    /// What they sign in with, once they have been invited.
    pub login: Option<String>,
    pub administrator: bool,
    pub disabled: bool,
    pub status: Status,
    /// By the name of the type.
    pub roles: BTreeMap<String, Right>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// They have a password, a provider's identity or a key.
    Active,
    /// Their first invitation is waiting.
    Invited,
    /// They have no way to sign in, apart from a token that the operator or Entu gives them.
    Uninvited,
    Disabled,
}

#[derive(Serialize, JsonSchema)]
pub struct Roster {
    /// By name.
    pub people: Vec<Person>,
    pub count: usize,
    /// Those on which there can be roles.
    types: Vec<RoleType>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RoleType {
    name: String,
    label: String,
    managed: bool,
    /// Whether the caller may give roles on it.
    can_give: bool,
}

/// The people with exactly this value, in any letter case.
pub(crate) fn having(property: &str, value: &str) -> Result<Query> {
    Ok(Query::of_type("person")
        .filter(&format!("{property}.string.regex"), &format!("/^{}$/i", regex::escape(value)))?)
}

fn role_types(draft: &ServerDraft) -> impl Iterator<Item = &EntityType> {
    // The type of people comes last, since roles on it are seldom wanted.
    let (people, others): (Vec<_>, Vec<_>) =
        draft.catalogue().types().filter(|each| !each.system).partition(|each| each.name == "person");
    others.into_iter().chain(people)
}

fn describe(draft: &ServerDraft, person: &View, login: Option<&Login>) -> Person {
    let (id, disabled) = (person.id(), person.is_disabled());
    let has_login = login.is_some_and(|login| login.password_hash.is_some() || login.identity.is_some());
    let status = match login.and_then(|login| login.invitation.as_ref()) {
        _ if disabled => Status::Disabled,
        _ if has_login || person.has_credential() => Status::Active,
        Some(invitation) if invitation.expires_at > now() => Status::Invited,
        _ => Status::Uninvited,
    };
    Person {
        id,
        name: person.name(),
        email: person.string("email").map(str::to_owned),
        login: login.map(|login| login.name.clone()),
        administrator: draft.administers(id),
        disabled,
        status,
        roles: role_types(draft).filter_map(|each| Some((each.name.clone(), draft.role(each, id)?))).collect(),
    }
}

impl People {
    /// With `words`, only those whom a search for them finds.
    pub async fn list(&self, words: &str, skip: usize, limit: usize, language: Language) -> Result<Roster> {
        let (draft, mut query) = (self.draft().await?, Query::default().search(words)?.sort_by("name.string")?);
        (query.skip, query.limit, query.sorts_naturally) = (skip, limit, true);
        let found = people::find(&draft, &query).await?;
        let logins = self.database.logins().of_people(&found.entities.iter().map(View::id).collect::<Vec<_>>()).await?;
        let logins: BTreeMap<Id, Login> = logins.into_iter().map(|login| (login.person, login)).collect();
        let role_type = |each: &EntityType| RoleType {
            name: each.name.clone(),
            label: each.label(language),
            managed: each.is_managed(),
            can_give: draft.require_role_giver(&each.name).is_ok(),
        };
        Ok(Roster {
            people: found.entities.iter().map(|person| describe(&draft, person, logins.get(&person.id()))).collect(),
            count: found.count,
            types: role_types(&draft).map(role_type).collect(),
        })
    }

    pub async fn get(&self, id: Id) -> Result<Person> {
        let draft = self.draft().await?;
        Ok(describe(&draft, &people::person(&draft, id).await?, self.database.logins().of_person(id).await?.as_ref()))
    }
}
