//! What every request shares.

use std::sync::Arc;
use std::time::Duration;

use abiline_assistant::Assistant;
use abiline_engine::internal::Language;
use abiline_query::{ResultLimit, Sql};
use abiline_store::Store;
use jiff::tz::TimeZone;
use tokio::task::JoinHandle;
use tokio_util::task::TaskTracker;

use crate::database_settings::parse_zone;
use crate::error::{Error, ErrorKind, Result};
use crate::member::Member;
use crate::result_cache::ResultCache;
use crate::token::Signer;

/// What the operator has chosen for the whole server.
pub struct Settings {
    /// A month's model tokens, for a database that has no limit of its own.
    pub token_limit: Option<u64>,
    /// Where neither the request nor the database names one.
    pub time_zone: TimeZone,
    /// For one SQL statement.
    pub sql_time_limit: Duration,
    /// How long a confirmation card waits.
    pub card_lifetime: Duration,
    /// How long the call log keeps an entry.
    pub log_days: u16,
    /// Whether the call log keeps the text of stateless requests too.
    pub log_text: bool,
    /// Where an administrator may add a source: each a host, or a host and its port, in lower case.
    pub source_hosts: Vec<String>,
    /// Whether the entities that are marked as `queued` are left for Entu to rebuild.
    pub leaves_entus_queue: bool,
    /// Whether a `plugin` webhook that administrators have set up gets a token that can write.
    pub webhook_full_tokens: bool,
}

pub struct Service {
    pub(crate) store: Store,
    pub(crate) assistant: Arc<Assistant>,
    pub(crate) signer: Signer,
    pub(crate) settings: Settings,
    pub(crate) results: ResultCache,
    tasks: TaskTracker,
}

impl Service {
    pub fn new(store: Store, assistant: Arc<Assistant>, signer: Signer, settings: Settings) -> Arc<Self> {
        Arc::new(Self { store, assistant, signer, settings, results: ResultCache::new(), tasks: TaskTracker::new() })
    }

    /// Fails unless MongoDB can be reached and has transactions.
    pub async fn check_health(&self) -> Result<()> {
        let checked = self.store.check().await;
        checked.map_err(|error| Error::new(ErrorKind::Unavailable, "database_unavailable", error.to_string()))
    }

    /// A secret that every server derives alike for the same purpose.
    pub fn derive_secret(&self, purpose: &str) -> Result<String> {
        self.signer.derive_key(purpose)
    }

    /// Runs `work` to its end, whatever the client does.
    pub(crate) fn detach<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
        self.tasks.spawn(work)
    }

    /// Waits for the work that has outlived its request.
    pub async fn finish_tasks(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// The request's time zone, or else the database's, or else the server's setting. It is never the machine's.
    pub async fn zone(&self, member: &Member, named: Option<&str>) -> Result<TimeZone> {
        if let Some(name) = named {
            return parse_zone(name);
        }
        Ok(member.database_zone().await?.unwrap_or_else(|| self.settings.time_zone.clone()))
    }

    pub(crate) fn sql(&self, zone: TimeZone, language: Language) -> Sql {
        Sql { zone, language, time_limit: self.settings.sql_time_limit, result_limit: ResultLimit::USUAL }
    }

    /// The database's monthly limit of tokens, or else the server's.
    pub(crate) async fn token_limit(&self, member: &Member) -> abiline_engine::Result<Option<u64>> {
        Ok(member.draft().await?.token_limit().or(self.settings.token_limit))
    }
}
