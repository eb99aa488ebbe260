//! The one runner of work in the background. It finds the jobs that are due, takes turns between databases, runs each under
//! a lease, and has one that fails tried again.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use abiline_engine::async_trait;
use abiline_store::{Database, JobKind, JobName, Store};
use futures_util::FutureExt;
use jiff::Timestamp;
use tokio::task::JoinSet;

use crate::error::{ErrorKind, Result};

/// How often it looks for tickets that other servers have added, or have left when they stopped.
const POLL: Duration = Duration::from_secs(1);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(2);

/// When a job is to run again, if it is.
pub(crate) type Again = Option<Timestamp>;

#[async_trait]
pub(crate) trait Job: Send + Sync {
    fn kind(&self) -> JobKind;

    /// How many run at once on a server, and how many of those for one database.
    fn limits(&self) -> (usize, usize);

    /// One that this server cannot run is left for another.
    fn can_run(&self, _key: &str) -> bool {
        true
    }

    /// It may be cut off at any point, and may find nothing to do.
    async fn run(&self, database: &Database, key: &str) -> Result<Again>;
}

/// Says whether it has run. It has not if another server is at it.
pub(crate) async fn run_under_lease(
    store: &Store,
    job: &dyn Job,
    name: &JobName,
    open: Option<&Database>,
) -> Result<bool> {
    let Some(lease) = store.lease(name).await? else { return Ok(false) };
    let work = async {
        store.tickets().claim(name, &lease.owner).await?;
        let run = async {
            match open {
                Some(database) => job.run(database, &name.key).await,
                None => job.run(&store.open_for_job(&name.database).await?, &name.key).await,
            }
        };
        let again = match std::panic::AssertUnwindSafe(run).catch_unwind().await {
            Ok(Ok(again)) => again,
            // Its database is gone, or whatever else it was for.
            Ok(Err(error)) if error.kind() == ErrorKind::NotFound => None,
            // The cause is logged where it arises.
            _ => Some(Timestamp::now() + PAUSE_AFTER_FAILURE),
        };
        store.tickets().settle(name, &lease.owner, again).await
    };
    let outcome = tokio::select! {
        outcome = work => outcome,
        () = lease.hold() => Ok(()),
    };
    lease.end().await;
    Ok(outcome.map(|()| true)?)
}

pub(crate) struct Runner {
    store: Store,
    jobs: Vec<Arc<dyn Job>>,
    tasks: JoinSet<(JobName, bool)>,
    running: Vec<JobName>,
    /// Those that could not be run, with when to ask again.
    passed_over: HashMap<JobName, Timestamp>,
    /// When each database last had a job of a kind begin.
    served: HashMap<(String, JobKind), Timestamp>,
}

impl Runner {
    pub fn new(store: Store, jobs: Vec<Arc<dyn Job>>) -> Self {
        store.announce_runner();
        Self {
            store,
            jobs,
            tasks: JoinSet::new(),
            running: Vec::new(),
            passed_over: HashMap::new(),
            served: HashMap::new(),
        }
    }

    /// Until it is dropped, which ends its jobs too. Their leases run out, and another server goes on.
    pub async fn run(mut self) {
        loop {
            let pause = self.start_due().await;
            tokio::select! {
                Some(Ok((name, has_run))) = self.tasks.join_next() => {
                    self.running.retain(|other| *other != name);
                    self.passed_over.extend((!has_run).then(|| (name, Timestamp::now() + POLL)));
                }
                () = self.store.new_tickets() => {}
                () = tokio::time::sleep(pause) => {}
            }
        }
    }

    /// Returns how long it is until the next one is due.
    async fn start_due(&mut self) -> Duration {
        let mut next = Timestamp::now() + POLL;
        // The store logs a failure.
        let mut waiting = self.store.tickets().due_by(next).await.unwrap_or_default();
        let now = Timestamp::now();
        self.passed_over.retain(|_, until| *until > now);
        waiting.sort_by_cached_key(|(name, due)| (self.served.get(&(name.database.clone(), name.kind)).copied(), *due));
        for (name, due) in waiting {
            if due > now {
                next = next.min(due);
            } else if let Some(job) = self.job_with_room(&name) {
                self.running.push(name.clone());
                self.served.insert((name.database.clone(), name.kind), now);
                let store = self.store.clone();
                self.tasks.spawn(async move {
                    let has_run = run_under_lease(&store, &*job, &name, None).await.unwrap_or(false);
                    (name, has_run)
                });
            }
        }
        next.duration_since(now).try_into().unwrap_or(POLL)
    }

    fn job_with_room(&self, name: &JobName) -> Option<Arc<dyn Job>> {
        let job = self.jobs.iter().find(|job| job.kind() == name.kind && job.can_run(&name.key))?;
        let (on_server, in_database) = job.limits();
        let alike = || self.running.iter().filter(|other| other.kind == name.kind);
        let has_room = alike().count() < on_server
            && alike().filter(|other| other.database == name.database).count() < in_database;
        (has_room && !self.running.contains(name) && !self.passed_over.contains_key(name)).then(|| Arc::clone(job))
    }
}
