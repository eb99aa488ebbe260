//! Executing. The requests that wait for the write lock are committed together, each with its own outcome.
//!
//! They run one after another on one draft, so the result is that of taking them in turn. They share the reads, the bulk
//! writes and the commit, which are most of a small request's time.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use abiline_engine::Result;
use abiline_engine::internal::{Caller, Plan, Purpose, ServerDraft};
use tokio::sync::oneshot;

use super::{Followers, retry_with_jobs};
use crate::aftermath::Aftermath;
use crate::collections::{CALLS, EXECUTIONS};
use crate::connection::{Connection, unavailable};
use crate::database::Database;
use crate::guard::Task;
use crate::records::Delivery;
use crate::waiting::{Executed, Outcome, Request, Waiter, Waiting};

const MAX_REQUESTS: usize = 64;
/// After this, no further request begins, so the first does not wait long for the commit.
const MAX_TIME: Duration = Duration::from_millis(200);

impl Waiting {
    /// A repeat of one of them is left for the next group, where it finds that one's record.
    fn next_group(&self) -> VecDeque<Waiter> {
        let (mut waiting, mut keys) = (self.lock(), HashSet::new());
        waiting.retain(|(_, client)| !client.is_closed());
        let is_new = |(request, _): &&Waiter| request.all_keys().into_iter().all(|key| keys.insert(key));
        let count = waiting.iter().take(MAX_REQUESTS).take_while(is_new).count().max(1).min(waiting.len());
        waiting.drain(..count).collect()
    }
}

/// A request that has run.
struct Turn {
    request: Arc<Request>,
    draft: ServerDraft,
    executed: Result<Executed>,
}

impl Turn {
    fn has_written(&self) -> bool {
        self.executed.as_ref().is_ok_and(|executed| executed.fresh().next().is_some())
    }
}

impl Connection {
    /// Stores that it is to be done, and nothing of the draft.
    async fn begin_long(&self, Turn { request, draft, executed }: Turn) -> Outcome {
        let write = self.write(move |writes| {
            let executed = executed?;
            if let Some((mut record, parts)) = request.record(&executed, &draft).zip(draft.long_change()) {
                record.parts = writes.record_parts(record.id, parts)?;
                let operation = serde_json::json!([request.plan.steps[0].request.request()]).to_string();
                writes.begin_long_change(record, Task::Apply(operation), request.log_entry(&executed))?;
            }
            Ok((executed, Aftermath { is_pinned: true, ..Aftermath::default() }))
        });
        write.await?
    }

    /// Returns the outcomes of as many of the requests as fit, which is one at least.
    async fn execute_all(self, requests: &[Arc<Request>], followers: Followers) -> Result<Vec<Outcome>> {
        // No execution is committed while this has the lock, and webhooks are not written under it, so both are read beside it.
        let (started, beside) = (Instant::now(), self.beside());
        let (keys, webhooks) = (requests.iter().flat_map(|request| request.all_keys()).collect(), beside.webhooks());
        let (first, webhooks, remembered) =
            tokio::try_join!(self.draft_of(requests[0].user, followers), webhooks.all(), beside.remembered(keys))?;
        if requests.len() > 1 {
            let (plans, callers): (Vec<_>, _) = requests.iter().map(|request| (&request.plan, request.user)).unzip();
            Plan::read_ahead(&plans, callers, &first).await?;
        }
        let (mut turns, mut deliveries) = (Vec::<Turn>::new(), Vec::new());
        for request in requests {
            let earlier = turns.iter().rfind(|turn| turn.has_written()).map_or(&first, |turn| &turn.draft);
            let mut draft = earlier.for_next_request(Caller::Person(request.user));
            let mut executed = request.run(&mut draft, &remembered, Purpose::Execution).await;
            let is_heavy = followers == Followers::AtOnce && draft.has_heavy_rebuilds();
            if is_heavy {
                draft = earlier.for_next_request(Caller::Person(request.user));
                draft.defer_followers();
                executed = request.run(&mut draft, &remembered, Purpose::Execution).await;
            }
            // It may have waited long since its token was checked. The run has loaded the person.
            let turn = match draft.refuse_disabled().await.and(executed) {
                Err(error) if error.is_storage() => return Err(error),
                executed => Turn { request: Arc::clone(request), draft, executed },
            };
            let is_alone = turn.has_written() && turn.draft.needs_own_transaction();
            if is_alone && !turns.is_empty() {
                break;
            }
            if turn.has_written() && turn.draft.long_change().is_some() {
                return Ok(vec![Ok(self.begin_long(turn).await?)]);
            }
            if turn.has_written() {
                deliveries.extend(Delivery::of_changes(&turn.draft, &webhooks).await?);
            }
            let is_last = is_heavy || is_alone || turn.draft.is_full() || started.elapsed() > MAX_TIME;
            turns.push(turn);
            if is_last {
                break;
            }
        }
        let stored = self.write(move |writes| {
            let ran = || turns.iter().filter_map(|turn| Some((turn, turn.executed.as_ref().ok()?)));
            writes.record(
                CALLS,
                &ran().filter_map(|(turn, executed)| turn.request.log_entry(executed)).collect::<Vec<_>>(),
            )?;
            let commit =
                turns.iter().rfind(|turn| turn.has_written()).map(|turn| turn.draft.to_commit()).unwrap_or_default();
            writes.store(&commit);
            let records = ran().filter_map(|(turn, executed)| turn.request.record(executed, &turn.draft));
            writes.record(EXECUTIONS, &records.collect::<Vec<_>>())?;
            writes.deliver(&deliveries)?;
            let outcome = |turn: Turn| {
                let aftermath =
                    if turn.has_written() { Aftermath::of(&turn.draft, &commit) } else { Aftermath::default() };
                Ok((turn.executed?, aftermath))
            };
            Ok(turns.into_iter().map(outcome).collect())
        });
        stored.await?
    }
}

impl Database {
    /// Whichever waiter gets the lock commits for those that wait.
    pub(super) async fn execute_in_turn(&self, request: Arc<Request>) -> Outcome {
        let (sender, mut outcome) = oneshot::channel();
        self.waiting.lock().push_back((Arc::clone(&request), sender));
        loop {
            let place = tokio::select! {
                biased;
                outcome = &mut outcome => return outcome.map_err(unavailable)?,
                place = self.take_place() => place,
            };
            let this = self.clone();
            match place {
                Ok(place) => drop(tokio::spawn(async move {
                    this.commit_next_group().await;
                    drop(place);
                })),
                Err(busy) if self.waiting.withdraw(&request) => return Err(busy),
                Err(_) => {}
            }
        }
    }

    async fn commit_next_group(&self) {
        let mut group = self.waiting.next_group();
        let outcomes = if group.len() > 1 { self.commit_together(&group).await } else { None };
        let Some(outcomes) = outcomes else {
            for (request, client) in group {
                let alone = &[request];
                let attempt = |followers| self.transact(move |connection| connection.execute_all(alone, followers));
                let _ = client.send(retry_with_jobs(attempt).await.and_then(|mut outcomes| outcomes.remove(0)));
            }
            return;
        };
        let rest = group.split_off(outcomes.len());
        rest.into_iter().rev().for_each(|waiter| self.waiting.lock().push_front(waiter));
        group.into_iter().zip(outcomes).for_each(|((_, client), outcome)| drop(client.send(outcome)));
    }

    /// Nothing if it has failed before the commit, which may be the fault of only one of them.
    async fn commit_together(&self, group: &VecDeque<Waiter>) -> Option<Vec<Outcome>> {
        let requests: &Vec<Arc<Request>> = &group.iter().map(|(request, _)| Arc::clone(request)).collect();
        let has_failed = &AtomicBool::new(false);
        let committed = self.transact(|connection| async move {
            let outcomes = connection.execute_all(requests, Followers::AtOnce).await;
            has_failed.store(outcomes.is_err(), Ordering::Relaxed);
            outcomes
        });
        match committed.await {
            Ok(outcomes) => Some(outcomes),
            Err(_) if has_failed.load(Ordering::Relaxed) => None,
            // It may have been committed all the same, so none of them may run again.
            Err(error) => Some(requests.iter().map(|_| Err(error.clone())).collect()),
        }
    }
}
