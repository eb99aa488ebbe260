//! The one chain that a call of a published API runs, over REST and over MCP, once its caller is authenticated: the IP
//! check, the rate limit, the cache, the statement and the call log.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use abiline_assistant::Workspace;
use abiline_engine::host::digest;
use abiline_engine::{Error, Scenario};
use abiline_query::{Arguments, Table};
use abiline_store::{Call, CallKind, Via};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

use super::{Authentication, Environment, Protocol, SavedApi};
use crate::app::App;
use crate::apps::Client;
use crate::calls::logged;
use crate::http::ApiError;
use crate::member::Member;

const CACHED_RESULTS: usize = 200;
const CACHED_BYTES: usize = 100_000;

/// A result without its statement, which is not the caller's business.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Rows {
    columns: Vec<String>,
    pub rows: Arc<Vec<Vec<Json>>>,
    truncated: bool,
}

impl From<Table> for Rows {
    fn from(Table { columns, rows, truncated, .. }: Table) -> Self {
        Self { columns, rows: Arc::new(rows), truncated }
    }
}

/// A key has the person and the database's version in it, so a result is never another's, and never outlives a change.
#[derive(Default)]
pub struct Cache(Mutex<HashMap<String, (Instant, Rows)>>);

impl Cache {
    fn fresh(&self) -> std::sync::MutexGuard<'_, HashMap<String, (Instant, Rows)>> {
        let mut results = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        results.retain(|_, (until, _)| *until > Instant::now());
        results
    }

    fn keep(&self, key: String, rows: &Rows, seconds: u32) {
        if serde_json::to_vec(rows).is_ok_and(|bytes| bytes.len() <= CACHED_BYTES) {
            let mut results = self.fresh();
            if results.len() == CACHED_RESULTS {
                results.clear();
            }
            results.insert(key, (Instant::now() + Duration::from_secs(seconds.into()), rows.clone()));
        }
    }
}

pub struct Caller {
    /// Whose rights count.
    pub member: Member,
    /// Absent for a person with a token.
    pub client: Option<Client>,
    pub address: IpAddr,
}

impl Caller {
    /// Whether the API is there for this caller at all. For MCP, these are its five conditions.
    pub fn sees(&self, SavedApi { id, api, .. }: &SavedApi, protocol: Protocol) -> bool {
        let is_admitted = match &self.client {
            Some(client) => api.authentication == Authentication::AppKey && client.credential.grants.apis.contains(id),
            None => api.authentication == Authentication::Jwt,
        };
        let is_tool =
            api.environment == Environment::Prod && self.client.as_ref().is_some_and(|client| client.mcp_enabled);
        api.live && api.protocols.contains(&protocol) && is_admitted && (protocol == Protocol::Rest || is_tool)
    }

    /// `name` is a path or a tool's name.
    pub async fn call(&self, app: &App, protocol: Protocol, name: &str, given: &Arguments) -> Result<Rows, ApiError> {
        let (via, source) =
            self.client.as_ref().map_or((Via::Rest, None), |client| (Via::App, Some(client.code.clone())));
        let call = Call::begin(self.member.person, CallKind::Tool, via, source);
        let call = Call { name: Some(format!("{name:.200}")), scenario: Some(Scenario::DataQuery), ..call };
        logged(&self.member.database, call, self.run(app, protocol, name, given).await, |result| result.rows.len())
            .await
    }

    async fn run(&self, app: &App, protocol: Protocol, name: &str, given: &Arguments) -> Result<Rows, ApiError> {
        let database = &self.member.database;
        if let Some(client) = &self.client {
            client.check_address(self.address)?;
            client.count_call(&app.store).await?;
        }
        let found = database
            .records::<SavedApi>()
            .get(bson::doc! {if protocol == Protocol::Mcp { "tool" } else { "path" }: name})
            .await?;
        let api = found
            .filter(|found| self.sees(found, protocol))
            .ok_or_else(|| Error::not_found(format!("There is no `{name:.200}` for this caller")))?
            .api;
        let (arguments, zone) = (api.arguments(given)?, app.zone(database, None).await?);
        let key = match api.cache_seconds {
            0 => None,
            _ => Some(digest(&(
                database.name(),
                database.version().await?,
                self.member.person,
                &api,
                &arguments,
                zone.iana_name(),
            ))),
        };
        if let Some(cached) = key.as_ref().and_then(|key| Some(app.cache.fresh().get(key)?.1.clone())) {
            return Ok(cached);
        }
        let sql = app.assistant.sql(zone, Default::default());
        let rows = Rows::from(sql.run_with(&self.member.reader().await?, &api.sql, &arguments).await?);
        key.into_iter().for_each(|key| app.cache.keep(key, &rows, api.cache_seconds));
        Ok(rows)
    }
}
