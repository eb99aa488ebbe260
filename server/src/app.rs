//! What every request shares.

use std::sync::Arc;

use abiline_assistant::Assistant;
use abiline_engine::Result;
use abiline_store::{Database, Store};
use jiff::tz::TimeZone;
use tokio::sync::watch;
use tokio::task::JoinHandle;

use crate::http::ApiError;
use crate::published::call::Cache;
use crate::semantics::DatabaseSettings;
use crate::settings::HttpSettings;
use crate::token::Signer;

pub struct App {
    pub store: Store,
    pub assistant: Arc<Assistant>,
    pub signer: Signer,
    pub settings: HttpSettings,
    pub cache: Cache,
    /// Each task that outlives its request holds a receiver.
    tasks: watch::Sender<()>,
}

impl App {
    pub fn new(store: Store, assistant: Arc<Assistant>, signer: Signer, settings: HttpSettings) -> Self {
        Self { store, assistant, signer, settings, cache: Cache::default(), tasks: watch::Sender::new(()) }
    }

    /// Runs `work` to its end, whatever the client does. A server that is told to stop waits for it.
    pub fn detach<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
        let running = self.tasks.subscribe();
        tokio::spawn(async move { (work.await, running).0 })
    }

    pub async fn finish_tasks(&self) {
        self.tasks.closed().await;
    }

    /// The request's time zone, or else the database's, or else the server's setting. It is never the host's.
    pub async fn zone(&self, database: &Database, named: Option<&str>) -> Result<TimeZone, ApiError> {
        match named {
            Some(name) => parse_zone(name),
            None => Ok(DatabaseSettings::of(database).await?.zone().unwrap_or_else(|| self.settings.time_zone.clone())),
        }
    }
}

pub fn parse_zone(name: &str) -> Result<TimeZone, ApiError> {
    let zone = TimeZone::get(name.trim()).ok().filter(|zone| zone.iana_name().is_some_and(|name| name != "localtime"));
    zone.ok_or_else(|| ApiError::at("/timeZone", "The time zone is not known", "give a name such as Europe/Tallinn"))
}
