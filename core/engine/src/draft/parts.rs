//! A long change: one operation that reaches more entities than a transaction holds.
//!
//! The operation runs once to name those entities, and changes only a sample. It then runs once for each part of them,
//! and only what it does to that part is committed. At last it runs with no entity left to reach, as any small
//! operation does, and that commits the rest. So it needs no code of its own for being large.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Draft, ServerDraft, Stage, batch_size};
use crate::digest::Fingerprint;
use crate::error::{Error, Result};
use crate::model::{Id, Value};
use crate::snapshot::Scope;

/// What an operation can reach when it shares its request with others, and so its transaction.
pub(crate) const MAX_UNSPLIT: usize = 10_000;
/// More than a diff shows.
const SAMPLE: usize = 25;
/// So much text costs about as much to write as one more value.
const BYTES_PER_VALUE: usize = 2_000;
const PART_DONE: &str = "This part of the change is done";

/// For how many ordinary entities one counts that has these values written.
pub(super) fn weight_of<'a>(values: impl IntoIterator<Item = &'a Value>) -> usize {
    values.into_iter().map(|value| 1 + value.string.as_ref().map_or(0, String::len) / BYTES_PER_VALUE).sum()
}

/// Each part has one entity at least.
fn cut(all: Vec<Id>, weight: impl Fn(Id) -> usize, limit: usize) -> Vec<Vec<Id>> {
    let (mut parts, mut load) = (Vec::<Vec<Id>>::new(), 0);
    for id in all {
        load += weight(id);
        match parts.last_mut() {
            Some(part) if load <= limit => part.push(id),
            _ => {
                load = weight(id);
                parts.push(vec![id]);
            }
        }
    }
    parts
}

impl ServerDraft {
    /// For whoever can carry a long change out, or only previews it.
    pub fn allow_long_change(&mut self) {
        self.state.stage = Stage::SplitOver(batch_size::part_size());
    }

    /// For a draft that is only read, and shows the whole of a change wherever it can.
    pub fn sample_only_if_needed(&mut self) {
        self.state.stage = Stage::SplitOver(MAX_UNSPLIT);
    }
}

impl Draft {
    /// The entities that it reaches, in parts, if the operation has turned out to be a long change.
    pub fn long_change(&self) -> Option<&[Vec<Id>]> {
        if let Stage::Sampled(parts, _) = &self.state.stage { Some(parts) } else { None }
    }

    pub(crate) fn stage(&self) -> &Stage {
        &self.state.stage
    }

    pub(crate) fn set_stage(&mut self, stage: Stage) {
        self.state.stage = stage;
    }

    /// The entities that this run is to change, if an earlier one has named them.
    pub(super) fn given_part(&mut self) -> Option<Vec<Id>> {
        match self.state.stage.clone() {
            Stage::BeforePart(entities) => {
                self.begin_part();
                Some(entities.to_vec())
            }
            Stage::Rest { .. } => Some(Vec::new()),
            _ => None,
        }
    }

    /// Those of all the entities that this run is to change.
    pub(super) fn share_of(
        &mut self,
        all: Vec<Id>,
        replaced: Fingerprint,
        weight: impl Fn(Id) -> usize,
    ) -> Result<Vec<Id>> {
        match self.state.stage {
            Stage::SplitOver(limit) if all.iter().map(|&id| weight(id)).sum::<usize>() > limit => {
                let parts = cut(all, weight, limit);
                let sample = parts[0].iter().copied().take(SAMPLE).collect();
                self.state.stage = Stage::Sampled(parts.into(), replaced);
                Ok(sample)
            }
            _ if all.len() > MAX_UNSPLIT => Err(Self::needs_own_request()),
            _ => Ok(all),
        }
    }

    pub(crate) fn needs_own_request() -> Error {
        Error::invalid(format!("A change of over {MAX_UNSPLIT} entities must be the only operation of its request"))
    }

    /// After a part, the operation goes no further. The planner knows this failure by the stage.
    pub(super) fn end_part(&self) -> Result<()> {
        if let Stage::InPart(_) = self.state.stage { Err(Error::invalid(PART_DONE)) } else { Ok(()) }
    }

    /// The draft as it was before the part, if that is why the operation has stopped.
    pub(crate) fn before_finished_part(&self, stop: &Error) -> Option<Arc<Self>> {
        let Stage::InPart(before) = &self.state.stage else { return None };
        (stop.to_string() == PART_DONE).then(|| Arc::clone(before))
    }

    pub(crate) fn begin_part(&mut self) {
        self.state.jobs.clear();
        self.mark_start();
        self.state.stage = Stage::InPart(Arc::new(self.fork()));
    }

    /// The parts have rebuilt every entity of the type that a change of one definition can affect.
    pub(super) fn skip_rebuild_after_parts(&mut self, entity_type: Id) {
        if let Stage::Rest { had_rebuilds: false } = self.state.stage {
            self.state.jobs.remove(&(entity_type, Scope::Referrers(Some("_type".to_owned()))));
        }
    }

    /// Drops what was written before the part, which the last run writes again.
    pub(crate) fn keep_only_part(&mut self) {
        let state = &mut self.state;
        let start = std::mem::take(&mut state.start);
        state.journal.drain(..start.written);
        let rows: HashSet<Id> = state.journal.iter().map(|entry| entry.row.id).collect();
        let edited: HashSet<Id> = state.journal.iter().map(|entry| entry.row.entity).collect();
        state.withdrawn.retain(|row, _| rows.contains(row));
        state.entities.retain(|id, entity| {
            let is_rebuilt = start
                .entities
                .get(id)
                .is_none_or(|old| old.as_ref().map(Arc::as_ptr) != entity.as_ref().map(Arc::as_ptr));
            edited.contains(id) || is_rebuilt && !start.rows.contains_key(id)
        });
        (state.statements, state.redefines, state.renames_type) = Default::default();
    }
}
