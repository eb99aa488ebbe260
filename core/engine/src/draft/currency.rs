//! Nothing acts on a derived value that is waiting to be renewed.
//!
//! While jobs wait, the draft notes what an operation and its rules read. If that may have been old, the draft does those
//! jobs itself and the operation runs again. So a write that reads nothing derived never waits for the queue.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Draft, Reads, batch_size};
use crate::catalogue::{EntityType, Kind};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Id, Value, View};
use crate::query::{Condition, Part, Query};
use crate::snapshot::{Job, Referrers, Scope};

/// Nobody else can do a request's own jobs before it is committed, so it takes on more of those than of stored ones.
const MAX_OWN: usize = 10_000;
/// Each round follows a chain of formulas a good way, so more than this is a cycle.
const MAX_ROUNDS: usize = 100;

fn locked(reads: &Mutex<Reads>) -> MutexGuard<'_, Reads> {
    reads.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The runs of one piece of work, of which the last has read only current values.
#[derive(Default)]
pub(crate) struct Attempts {
    /// The work reads what it has outdated itself.
    stays_current: bool,
    renewed: BTreeSet<Id>,
}

impl Attempts {
    /// A copy of `before` to do the work on.
    pub fn begin(&self, before: &mut Draft) -> Draft {
        before.state.reads = Arc::default();
        let mut draft = before.fork();
        draft.state.stays_current = self.stays_current;
        draft
    }

    /// Whether the work must be done again. If so, what it has read is current in `before` now.
    pub async fn is_void(&mut self, before: &mut Draft, after: &mut Draft, failure: Option<&Error>) -> Result<bool> {
        after.state.stays_current = false;
        let Reads { is_wide, entities } = std::mem::take(&mut *locked(&before.state.reads));
        if self.stays_current || failure.is_some_and(Error::is_storage) {
            return Ok(false);
        }
        // The right may be on its way.
        let lacks_right = failure.is_some_and(|own| matches!(own.kind(), ErrorKind::NotFound | ErrorKind::Forbidden));
        if is_wide || lacks_right && before.is_behind() {
            self.stays_current = !before.is_behind();
            return before.catch_up().await.map(|()| true);
        }
        let is_due = |id: &Id| before.built(*id).is_some() && self.renewed.insert(*id);
        let (due, old): (Vec<Id>, _) = (entities.into_iter().filter(is_due).collect(), before.fork());
        before.settle(due.clone(), &[]).await?;
        let values = |draft: &Draft, id| draft.built(id).map(|entity| Arc::clone(&entity.private));
        Ok(due.into_iter().any(|id| values(&old, id) != values(before, id)))
    }
}

impl Draft {
    /// Whether some derived values are waiting to be renewed.
    #[doc(hidden)]
    pub fn is_behind(&self) -> bool {
        self.state.has_stored_jobs || !self.state.jobs.is_empty()
    }

    /// Whether entities still have the old name of their type, by which they are found.
    pub(super) fn has_old_type_names(&self) -> bool {
        self.state.renames_type && !self.state.jobs.is_empty()
    }

    pub(super) fn note_wide_read(&self) {
        if self.is_behind() {
            locked(&self.state.reads).is_wide = true;
        }
    }

    pub(super) fn note_query(&self, query: &Query) {
        if self.is_behind()
            && (!query.words.is_empty() || query.conditions.iter().any(|c| self.tests_derived(c, query)))
        {
            self.note_wide_read();
        }
    }

    fn tests_derived(&self, condition: &Condition, query: &Query) -> bool {
        let is_cached = matches!(condition.part, Part::String | Part::EntityType);
        let is_derived = |name: &String| match name.as_str() {
            "_type" => self.has_old_type_names(),
            "_parent" | "_reference" => is_cached,
            _ if name.starts_with('_') => true,
            _ => (self.state.catalogue.types())
                .filter(|own| query.type_name().is_none_or(|wanted| wanted == own.name))
                .filter_map(|own| own.definition(name))
                .any(|own| {
                    own.formula.is_some() && condition.part != Part::Id || own.kind == Kind::Reference && is_cached
                }),
        };
        condition.properties().any(is_derived)
    }

    /// The same view, whose derived values are noted when they are read.
    pub(crate) fn observed(&self, view: View) -> View {
        if !self.is_behind() {
            return view;
        }
        let (reads, catalogue) = (Arc::clone(&self.state.reads), Arc::clone(&self.state.catalogue));
        let (id, type_id, has_old_type_names) = (view.id(), view.reference("_type"), self.has_old_type_names());
        view.observed_by(move |property: &str, values: &[Value]| {
            let own = type_id.and_then(|id| catalogue.get(id));
            let is_formula = |own: &EntityType| own.definition(property).is_some_and(|own| own.formula.is_some());
            let has_names = match property.starts_with('_') {
                true => has_old_type_names,
                false => values.iter().any(|value| value.reference.is_some()),
            };
            if own.is_some_and(|own| own.reads_others(property)) {
                locked(&reads).is_wide = true;
            } else if has_names || own.is_some_and(is_formula) {
                locked(&reads).entities.insert(id);
            }
        })
    }

    /// Does the draft's own jobs and the stored ones. Those stay in the queue, where they will find nothing to change.
    pub(super) async fn catch_up(&mut self) -> Result<()> {
        let (mut next, small) = (self.fork(), batch_size::part_size());
        let mut jobs = if self.state.has_stored_jobs { self.base.snapshot.jobs(small + 1).await? } else { Vec::new() };
        let may_wait = !jobs.is_empty() || self.state.start.written > 0;
        let mut room = if may_wait { small } else { MAX_OWN };
        (next.state.has_stored_jobs, next.state.renames_type) = (false, false);
        for _ in 0..MAX_ROUNDS {
            jobs.extend(std::mem::take(&mut next.state.jobs).into_values());
            if jobs.is_empty() {
                *self = next;
                return Ok(());
            }
            let entities = next.named_by(&jobs, room + 1).await?;
            let Some(left) = room.checked_sub(entities.len().max(jobs.len())) else { break };
            let thorough = jobs.drain(..).filter(|job| job.scope == Scope::Itself).map(|job| job.target);
            next.rebuild_all(entities, &thorough.collect::<Vec<_>>()).await?;
            self.base.note_progress();
            room = left;
        }
        Err(match may_wait {
            true => Error::behind("This depends on values that are being brought up to date"),
            false => Error::conflict(format!(
                "This reads values that the same request has outdated on over {MAX_OWN} entities; send the earlier \
                 operations by themselves first"
            )),
        })
    }

    /// It stops once it has `limit`.
    async fn named_by(&self, jobs: &[Job], limit: usize) -> Result<Vec<Id>> {
        let mut entities = BTreeSet::new();
        for Job { target, scope, after, .. } in jobs {
            match scope {
                _ if entities.len() >= limit => break,
                Scope::Itself => _ = entities.insert(*target),
                Scope::Referrers(via) => {
                    let wanted = Referrers { targets: &[*target], via: via.as_deref(), after: after.as_ref(), limit };
                    let stored = self.base.snapshot.referrers(wanted).await?;
                    if stored.len() == limit {
                        return Ok(stored.iter().map(|row| row.entity).collect());
                    }
                    let pending = self.pending_references(via).filter(|row| row.value.reference == Some(*target));
                    entities.extend(stored.iter().chain(pending).map(|row| row.entity));
                }
            }
        }
        Ok(entities.into_iter().collect())
    }
}
