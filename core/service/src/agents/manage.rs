//! Making, listing and deleting agents.

use abiline_assistant::PROPOSE_SQL;
use abiline_engine::closest;
use abiline_store::records::{Agent, Task, Version, Whitelist, now};
use abiline_store::{key_digest, random_key};

use super::catalogue::{self, GET_PROPOSAL, OfferedTool};
use crate::code::check_code;
use crate::consents;
use crate::error::{Error, Result};
use crate::member::Administrator;
use crate::service::Service;

/// Returns the agent and its key.
pub async fn create(service: &Service, admin: &Administrator, whitelist: Whitelist) -> Result<(Agent, String)> {
    let key = random_key()?;
    Ok((add(service, admin, whitelist, &key).await?, key))
}

/// Makes an agent whose key can be told again by [`fixed_key`], so that a demo can print it at every start.
pub async fn create_with_fixed_key(service: &Service, admin: &Administrator, whitelist: Whitelist) -> Result<()> {
    let key = derived_key(service, &whitelist.code)?;
    // A database of this name may have been there before.
    service.store.agents().remove(admin.database.name(), &whitelist.code).await?;
    add(service, admin, whitelist, &key).await.map(drop)
}

/// Nothing once that agent has been revoked.
pub async fn fixed_key(service: &Service, code: &str) -> Result<Option<String>> {
    let key = derived_key(service, code)?;
    Ok(service.store.agents().with_key(code, &key_digest(&key)).await?.map(|_| key))
}

fn derived_key(service: &Service, code: &str) -> Result<String> {
    service.signer.derive_key(&format!("the agent {code}"))
}

pub async fn list(service: &Service, admin: &Administrator) -> Result<Vec<Agent>> {
    Ok(service.store.agents().of_database(admin.database.name()).await?.into_iter().map(without_digest).collect())
}

/// Every tool that an agent can be given.
pub fn tools(_: &Administrator) -> Result<Vec<OfferedTool>> {
    catalogue::offered()
}

/// Replaces its tools. Its key stays.
pub async fn change(
    service: &Service,
    admin: &Administrator,
    whitelist: Whitelist,
    seen: Option<&Version>,
) -> Result<Agent> {
    let (whitelist, database) = (checked(whitelist)?, admin.database.name());
    match service.store.agents().set_tools(database, &admin.person.to_string(), &whitelist, seen).await? {
        Some(agent) => Ok(without_digest(agent)),
        None if list(service, admin).await?.iter().any(|agent| agent.whitelist.code == whitelist.code) => {
            Err(Error::forbidden("An agent acts with its creator's rights, so only they change its tools"))
        }
        None => Err(Error::not_found(format!("Agent {} not found", whitelist.code))),
    }
}

pub async fn delete(service: &Service, admin: &Administrator, code: &str) -> Result<()> {
    let was_there = service.store.agents().remove(admin.database.name(), &code.to_lowercase()).await?;
    admin.database.cards().note_revoked(&code.to_lowercase()).await?;
    consents::end_of_agent(&admin.database, &code.to_lowercase()).await?;
    was_there.then_some(()).ok_or_else(|| Error::not_found(format!("Agent {code:.64} not found")))
}

async fn add(service: &Service, admin: &Administrator, whitelist: Whitelist, key: &str) -> Result<Agent> {
    let agent = Agent {
        whitelist: checked(whitelist)?,
        database: admin.database.name().to_owned(),
        creator: admin.person.to_string(),
        created_at: now(),
        key_digest: key_digest(key),
    };
    service.store.agents().add(agent.clone()).await?;
    Ok(without_digest(agent))
}

fn without_digest(agent: Agent) -> Agent {
    Agent { key_digest: String::new(), ..agent }
}

fn checked(Whitelist { code, mut tools, mut write_grants }: Whitelist) -> Result<Whitelist> {
    let (known, code) = (catalogue::all()?, check_code(&code)?);
    if let Some(unknown) = tools.iter().find(|name| known.iter().all(|tool| tool.name != **name)) {
        let similar = closest(unknown, known.iter().map(|tool| tool.name.as_str()));
        let hint = similar.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
        return Err(Error::invalid(format!("There is no tool `{unknown:.64}`{hint}")));
    }
    let writes: Vec<&String> =
        known.iter().filter(|tool| tool.writes && tools.contains(&tool.name)).map(|tool| &tool.name).collect();
    if let Some(other) = write_grants.iter().find(|name| !writes.contains(name)) {
        return Err(Error::invalid(format!("`{other:.64}` is not among the agent's tools that write")));
    }
    // Statements can come to any operation, which a grant for each is meant to rule out. A key must not reach a model.
    if let Some(name) = write_grants.iter().find(|name| *name == PROPOSE_SQL || Task::NAMES.contains(&name.as_str())) {
        return Err(Error::invalid(format!("`{name}` always leaves a card, and takes no grant")));
    }
    // Whoever leaves a card can ask what became of it.
    tools.extend(writes.iter().any(|name| !write_grants.contains(name)).then(|| GET_PROPOSAL.to_owned()));
    for list in [&mut tools, &mut write_grants] {
        list.sort();
        list.dedup();
    }
    Ok(Whitelist { code, tools, write_grants })
}
