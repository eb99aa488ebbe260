//! How a request waits for the background: for what is in its way, and for what follows from it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use abiline_engine::internal::{Caller, Hiding};
use abiline_engine::{Error, ErrorKind, Id, Result};
use bson::{RawArrayBuf, rawdoc};

use crate::aftermath::Aftermath;
use crate::codec::{oid, oids};
use crate::database::Database;
use crate::guard::{Guard, Progress};
use crate::jobs::Rebuilds;

/// How long a request waits for other work, before it is told to try again.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long a request that takes a right away hides the entities itself, before it shuts their readers out instead.
const HIDING_TIME: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(25);

impl Database {
    /// Returns the guard once it is as wanted, or else at the deadline.
    async fn wait_for(&self, is_wanted: impl Fn(&Guard) -> bool, deadline: Option<Instant>) -> Result<Arc<Guard>> {
        loop {
            let guard = self.connection().guard().await?;
            if is_wanted(&guard) || deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Ok(guard);
            }
            if self.has_runner() || !self.refresh_once(Rebuilds::Own).await? {
                tokio::time::sleep(POLL).await;
            }
        }
    }

    /// The same database for one request of this person's.
    pub async fn for_reader(&self, person: Id) -> Result<Self> {
        let guard =
            self.wait_for(|guard| !guard.hiding.contains(&oid(person)), Some(Instant::now() + PATIENCE)).await?;
        guard.backlog().admit(Caller::Person(person))?;
        let pinned = match guard.pinned_at {
            Some(time) => Some(self.connection().at(Some(time)).await?),
            None => None,
        };
        Ok(Self { is_behind: guard.behind || pinned.is_some(), pinned, ..self.clone() })
    }

    /// Returns once no derived value is waiting to be renewed, however long that takes.
    pub async fn caught_up(&self) -> Result<()> {
        self.wait_for(Guard::is_clear, None).await.map(drop)
    }

    /// For a read whose result cannot say that it is behind. A command waits as long as it takes, and a request does not.
    pub async fn require_current(&self) -> Result<()> {
        let is_current = |guard: &Guard| !guard.behind || guard.pinned_at.is_some();
        let guard = self.wait_for(is_current, self.has_runner().then(|| Instant::now() + PATIENCE)).await?;
        is_current(&guard).then_some(()).ok_or_else(|| Error::behind("Some values are being brought up to date"))
    }

    /// Whether a long change is under way, or the rebuilds that end it.
    pub async fn is_pinned(&self) -> Result<bool> {
        Ok(self.connection().guard().await?.pinned_at.is_some())
    }

    pub async fn progress(&self) -> Result<Option<Progress>> {
        Ok(self.connection().guard().await?.progress())
    }

    /// Tries again whenever the background has caught up, for as long as a request waits.
    pub async fn patiently<T, F: Future<Output = Result<T>>>(&self, attempt: impl Fn() -> F) -> Result<T> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            match attempt().await {
                Err(error) if error.kind() == ErrorKind::Behind && Instant::now() < deadline => {}
                outcome => return outcome,
            }
            self.wait_for(|guard| guard.is_clear() && guard.undoing.is_none(), Some(deadline)).await?;
        }
    }

    pub(crate) async fn follow_up(&self, Aftermath { hiding, is_pinned }: &Aftermath) -> Result<()> {
        let followed = match is_pinned {
            true => self.until_unpinned().await,
            false if hiding.is_empty() => Ok(()),
            false => self.hide(hiding).await,
        };
        let message = "The change is stored, but the database failed before it had reached every entity";
        followed.map_err(|_| Error::new(ErrorKind::Unavailable, message))
    }

    async fn until_unpinned(&self) -> Result<()> {
        let own = self.connection().guard().await?.pinned_at;
        self.wait_for(|guard| guard.pinned_at.is_none() || guard.pinned_at != own, None).await.map(drop)
    }

    async fn hide(&self, hiding: &Hiding) -> Result<()> {
        let started = Instant::now();
        while self.refresh_once(Rebuilds::Urgent).await? {
            let is_slow = started.elapsed() > HIDING_TIME && !hiding.from_everybody && self.has_runner();
            if is_slow && self.shut_out(hiding.people.iter().copied().collect()).await? {
                return Ok(());
            }
        }
        // A long change that has begun meanwhile shows readers the data from before these jobs.
        self.until_unpinned().await
    }

    /// Until the urgent jobs are done. It declines during a long change, which could be that of one of these people.
    async fn shut_out(&self, people: Arc<[Id]>) -> Result<bool> {
        let locked = self.with_write_lock(move |connection| {
            let add = rawdoc! {"$addToSet": {"hiding": {"$each": RawArrayBuf::from_iter(oids(&people))}}};
            async move {
                let is_pinned = connection.guard().await?.pinned_at.is_some();
                if is_pinned || connection.waiting(Rebuilds::Urgent, 1).await?.0.is_empty() {
                    return Ok(false);
                }
                connection.write(move |writes| writes.update_guard(add)).await.map(|()| true)
            }
        });
        locked.await
    }
}
