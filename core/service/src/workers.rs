//! What a server does in the background, and the jobs that keep a database itself in order.

use std::sync::Arc;
use std::time::{Duration, Instant};

use abiline_engine::async_trait;
use abiline_store::{Database, JobKind, Rebuilds};
use jiff::{SignedDuration, Timestamp};
use tokio::task::JoinSet;

use crate::decisions::FinishConfirmation;
use crate::error::Result;
use crate::imports::{self, ImportJob};
use crate::runner::{Again, Job, Runner};
use crate::service::Service;
use crate::webhooks::{self, Courier, Deliver};

/// How long one database's rebuilds run before another's have their turn.
const SLICE: Duration = Duration::from_secs(1);
const DAY: SignedDuration = SignedDuration::from_hours(24);

/// They run until the set is dropped.
pub fn start(service: &Arc<Service>, courier: Arc<dyn Courier>) -> JoinSet<()> {
    let rebuilds = if service.settings.leaves_entus_queue { Rebuilds::Own } else { Rebuilds::OwnAndEntus };
    let jobs: Vec<Arc<dyn Job>> = vec![
        Arc::new(Rebuild(rebuilds)),
        Arc::new(KeepIndexes),
        Arc::new(Survey { log_days: service.settings.log_days }),
        Arc::new(ImportJob),
        Arc::new(FinishConfirmation(Arc::clone(service))),
        Arc::new(Deliver { service: Arc::clone(service), courier }),
    ];
    let mut workers = JoinSet::new();
    workers.spawn(Runner::new(service.store.clone(), jobs).run());
    workers.spawn(service.store.clone().watch(rebuilds));
    workers
}

struct Rebuild(Rebuilds);

#[async_trait]
impl Job for Rebuild {
    fn kind(&self) -> JobKind {
        JobKind::Rebuild
    }

    fn limits(&self) -> (usize, usize) {
        (4, 1)
    }

    async fn run(&self, database: &Database, _: &str) -> Result<Again> {
        let started = Instant::now();
        while database.refresh_once(self.0).await? {
            if started.elapsed() > SLICE {
                return Ok(Some(Timestamp::now()));
            }
        }
        Ok(database.next_retry().await?)
    }
}

struct KeepIndexes;

#[async_trait]
impl Job for KeepIndexes {
    fn kind(&self) -> JobKind {
        JobKind::Indexes
    }

    fn limits(&self) -> (usize, usize) {
        (2, 1)
    }

    async fn run(&self, database: &Database, _: &str) -> Result<Again> {
        if !database.exists().await? {
            return Ok(None);
        }
        Ok(database.follow_definitions().await.map(|()| None)?)
    }
}

/// Removes old records, and adds tickets for the work that has none, as in a database that was restored or that an
/// earlier release has left.
struct Survey {
    log_days: u16,
}

#[async_trait]
impl Job for Survey {
    fn kind(&self) -> JobKind {
        JobKind::Survey
    }

    fn limits(&self) -> (usize, usize) {
        (2, 1)
    }

    async fn run(&self, database: &Database, _: &str) -> Result<Again> {
        let now = Timestamp::now();
        let mut wanted = vec![(JobKind::Rebuild, String::new()), (JobKind::Indexes, String::new())];
        wanted.extend(database.imports().busy(None).await?.iter().map(|own| (JobKind::Import, own.id.to_string())));
        wanted.extend(database.deliveries().recipients().await?.into_iter().map(|to| (JobKind::Delivery, to)));
        for (kind, key) in wanted {
            database.schedule(kind, &key, now).await?;
        }
        for card in database.cards().unfinished().await? {
            FinishConfirmation::schedule(database, &card.id).await?;
        }
        database.renew_stale_credentials().await?;
        database.call_log().remove_before(now - DAY * i32::from(self.log_days)).await?;
        database.imports().remove_before(now - imports::KEPT).await?;
        database.deliveries().remove_before(now - webhooks::KEPT).await?;
        database.store().remove_old_sign_ins().await?;
        Ok(Some(now + DAY))
    }
}
