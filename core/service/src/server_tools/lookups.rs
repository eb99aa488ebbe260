//! The tools that read sources, rights and the person's own changes.

use abiline_assistant::Workspace;
use abiline_engine::Id;
use abiline_engine::internal::Language;
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::session::ServerTools;
use crate::error::{Error, Result};
use crate::member::Member;
use crate::people::{People, Person};
use crate::sources::OfferedSource;
use crate::{entities, executions, saved_questions, semantics, sources};

const MAX_PEOPLE: usize = 1_000;
const EXECUTIONS: u32 = 10;

/// Lists the outside databases that `run_query` can ask, with their dialects, their tables and whether they answer.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ListSources {
    /// Gives this one's columns and keys instead.
    source: Option<String>,
}

/// Tells who can see or edit one entity and why, who has which role on a type, or what one person may see.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GetAccess {
    #[serde(rename = "_id")]
    id: Option<Id>,
    #[serde(rename = "type")]
    entity_type: Option<String>,
    person: Option<Id>,
}

/// Lists the terms, metrics and examples that have been taught, with their SQL.
#[derive(JsonSchema)]
pub(super) struct ListWords {}

/// Lists the saved questions that the person has pinned, and the shared ones.
#[derive(JsonSchema)]
pub(super) struct ListQuestions {}

/// Lists the last 10 changes that the person has confirmed.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ListExecutions {
    skip: Option<u32>,
}

pub(super) async fn sources(tools: &ServerTools, ListSources { source }: ListSources) -> Result<Json> {
    let describe = async |name: &str| sources::describe(&tools.service, &tools.member, name).await;
    if let Some(name) = source {
        return Ok(json!({"tables": describe(&name).await?}));
    }
    let with_health = async |source: &OfferedSource| {
        let mut shown = json!(source);
        (shown["health"], shown["tables"]) = match describe(&source.name).await {
            Ok(tables) => (json!("it answers"), tables.into_iter().map(|table| table.name).collect()),
            Err(error) => (json!(error.to_string()), json!([])),
        };
        shown
    };
    Ok(json!({"count": tools.sources.len(), "sources": join_all(tools.sources.iter().map(with_health)).await}))
}

pub(super) async fn access(
    tools: &ServerTools,
    GetAccess { id, entity_type, person }: GetAccess,
    language: Language,
) -> Result<Json> {
    if let Some(id) = id {
        return Ok(json!(entities::audience(&tools.member, id).await?));
    }
    if let Some(id) = person {
        return access_of(tools, id, language).await;
    }
    let name = entity_type.ok_or_else(|| Error::invalid("Give `_id`, `type` or `person`"))?;
    let (reader, admin) = (tools.member.reader().await?, tools.admin()?);
    let name = &reader.entity_type(&name)?.name;
    let roster = People::for_administrator(admin).list("", 0, MAX_PEOPLE, language).await?;
    let holders = roster.people.iter().filter(|own| own.administrator || own.roles.contains_key(name));
    let holders = holders.map(|own| {
        json!({"_id": own.id, "name": own.name, "role": own.roles.get(name), "administrator": own.administrator, "disabled": own.disabled})
    });
    let note = "A role holds for all its entities. One entity may also have rights and sharing of its own.";
    Ok(json!({"people": Json::from_iter(holders), "isWhole": roster.count <= MAX_PEOPLE, "note": note}))
}

pub(super) async fn person(tools: &ServerTools, id: Id, language: Language) -> Result<Person> {
    let name = tools.member.reader().await?.name_of(id).await?;
    let roster = People::for_administrator(tools.admin()?).list(&name, 0, MAX_PEOPLE, language).await?;
    roster.people.into_iter().find(|own| own.id == id).ok_or_else(|| Error::not_found(format!("Person {id} not found")))
}

async fn access_of(tools: &ServerTools, id: Id, language: Language) -> Result<Json> {
    let Person { name, administrator, disabled, roles, .. } = person(tools, id, language).await?;
    let sources = sources::list(&Member::new(tools.member.database.clone(), id)).await?;
    let sources = Vec::from_iter(sources.into_iter().map(|own| own.name));
    let note = "They also see what is shared with all members, and the entities whose `_viewer.reference`, or `_editor` \
                or `_owner`, is theirs. `search_entities` filters by those.";
    Ok(
        json!({"name": name, "administrator": administrator, "disabled": disabled, "roles": roles, "sources": sources, "note": note}),
    )
}

pub(super) async fn words(tools: &ServerTools) -> Result<Json> {
    let all = semantics::list(tools.admin()?).await?;
    Ok(json!({"count": all.len(), "entries": all}))
}

pub(super) async fn questions(tools: &ServerTools) -> Result<Json> {
    let all = saved_questions::list(&tools.service, &tools.member).await?;
    Ok(json!({"count": all.len(), "questions": all}))
}

pub(super) async fn executions(
    tools: &ServerTools,
    ListExecutions { skip }: ListExecutions,
    language: Language,
) -> Result<Json> {
    let all = executions::list(&tools.member, skip.unwrap_or(0), EXECUTIONS, language).await?;
    Ok(json!({"count": all.len(), "executions": all}))
}
