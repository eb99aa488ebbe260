//! The steps of a call, which are the same over REST and over MCP: the IP check, the rate limit, the cache, the
//! statement and the call log.

use std::time::Duration;

use abiline_engine::Scenario;
use abiline_engine::internal::{Language, digest};
use abiline_query::{Arguments, ResultLimit, Sql, Table};
use abiline_store::records::{Api, Call, Protocol};

use super::caller::ApiCaller;
use super::manage::normal_path;
use super::parameters::{self, ApiDraft};
use crate::calls::logged;
use crate::error::{Error, Result};
use crate::member::Member;
use crate::service::Service;
use crate::sources;

pub async fn call_path(
    service: &Service,
    caller: &ApiCaller,
    path: &str,
    given: &Arguments,
    limit: ResultLimit,
) -> Result<Table> {
    call(service, caller, Protocol::Rest, &normal_path(path), given, limit).await
}

/// `name` is a path for REST, and a tool's name for MCP.
pub(super) async fn call(
    service: &Service,
    caller: &ApiCaller,
    protocol: Protocol,
    name: &str,
    given: &Arguments,
    limit: ResultLimit,
) -> Result<Table> {
    let mut entry =
        Call { name: Some(format!("{name:.200}")), scenario: Some(Scenario::DataQuery), ..caller.begin_call() };
    let outcome = async {
        let api = admit(service, caller, protocol, name).await?;
        entry.data_source.clone_from(&api.source);
        run(service, &caller.member, &api, given, limit).await
    }
    .await;
    // It is about the caller's key, address or arguments.
    entry.cause = outcome.as_ref().err().filter(|own| own.reason() != "sql_invalid").map(Error::in_short);
    // The database's own message may name columns and values that the API does not give.
    let without_details = |error: Error| match error.reason().as_str() {
        "sql_invalid" => {
            let hint = "an administrator finds the cause by trying the statement";
            abiline_engine::Error::from(abiline_engine::Problem::new("sql_invalid", "The API's statement failed", hint))
                .into()
        }
        _ => error,
    };
    logged(&caller.member, entry, outcome, |table| table.rows.len()).await.map_err(without_details)
}

async fn admit(service: &Service, caller: &ApiCaller, protocol: Protocol, name: &str) -> Result<Api> {
    caller.check_address()?;
    caller.count_call(service).await?;
    let database = &caller.member.database;
    let found = match protocol {
        Protocol::Rest => database.apis().at_path(name).await?,
        Protocol::Mcp => database.apis().with_tool_name(name).await?,
    };
    let found = found.filter(|found| caller.sees(found, protocol));
    Ok(found.ok_or_else(|| Error::not_found(format!("There is no `{name:.200}` for this caller")))?.api)
}

/// With a type for each of its parameters.
pub(crate) async fn complete(service: &Service, member: &Member, draft: ApiDraft) -> Result<Api> {
    let source = sources::open_or_entities(service, member, draft.source.as_deref()).await?;
    let sql = service.sql(service.zone(member, None).await?, Language::default());
    Ok(parameters::typed(draft, &*source, &sql).await?)
}

/// Runs an API with the member's own rights, whether it is live or not.
pub(crate) async fn try_out(service: &Service, member: &Member, api: &Api, given: &Arguments) -> Result<Table> {
    run(service, member, &Api { cache_seconds: 0, ..api.clone() }, given, ResultLimit::USUAL).await
}

async fn run(
    service: &Service,
    member: &Member,
    api: &Api,
    given: &Arguments,
    result_limit: ResultLimit,
) -> Result<Table> {
    let (mut arguments, zone) = (parameters::read_arguments(api, given)?, service.zone(member, None).await?);
    // A cached result must not outlive the caller's access to it.
    let access = match &api.source {
        Some(name) => Some(sources::find(member, name).await?),
        None => None,
    };
    let version = if api.cache_seconds > 0 { Some(member.database.version().await?) } else { None };
    let key = version.map(|version| {
        digest(&(
            member.database.name(),
            version,
            member.person,
            api,
            access,
            &arguments,
            zone.iana_name(),
            result_limit,
        ))
    });
    if let Some(cached) = key.as_ref().and_then(|key| service.results.get(key)) {
        return Ok(cached);
    }
    let source = sources::open_or_entities(service, member, api.source.as_deref()).await?;
    parameters::bind_numbers(api, &*source, &mut arguments);
    let sql = Sql { result_limit, ..service.sql(zone, Language::default()) };
    let table = sql.run_with(&*source, &api.sql, &arguments).await?;
    if let Some(key) = key {
        service.results.keep(key, &table, Duration::from_secs(api.cache_seconds.into()));
    }
    Ok(table)
}
