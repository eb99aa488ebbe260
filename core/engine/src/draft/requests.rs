//! Several requests on one draft, so that one transaction can commit them all. Each sees the changes of those before it, as
//! if they had been committed, and has its own caller, time, limits, undo and events.

use std::sync::Arc;

use super::{Draft, Entry, ServerDraft, Start};
use crate::clock;
use crate::model::{Caller, Entity, Id, Row, Value};
use crate::snapshot::Hiding;

impl ServerDraft {
    /// A draft for the next request, which holds this one's changes too.
    pub fn for_next_request(&self, caller: Caller) -> Self {
        let now = Value::from(clock::now()).datetime.unwrap_or_default().max(self.now);
        let mut next = Draft { caller, now, ..self.fork() };
        next.mark_start();
        next.state.is_undo = false;
        if caller != self.caller {
            next.state.readable_catalogue = Arc::default();
        }
        Self(next)
    }

    /// Whose view this request has taken something from. Only such a one leaves urgent jobs.
    pub fn hiding(&self) -> Hiding {
        let Hiding { people, from_everybody } = self.state.hiding.clone();
        // So that no administrator is shut out, which anybody who has shared something with one could bring about.
        let has_administrator = people.iter().any(|&id| self.administers(id));
        Hiding { people, from_everybody: from_everybody || has_administrator }
    }

    /// Whether readers must be kept from what it has begun, and so from all else in its transaction.
    pub fn needs_own_transaction(&self) -> bool {
        self.long_change().is_some() || self.has_old_type_names()
    }

    /// Whether this request has written so much that no other should share its transaction.
    pub fn is_full(&self) -> bool {
        const ROWS: usize = 2_000;
        const BYTES: usize = 100_000;
        self.state.journal.len() > ROWS || self.state.entities.len() > ROWS || self.state.written_bytes > BYTES
    }
}

impl Draft {
    /// What is written from here on counts as a request of its own.
    pub(super) fn mark_start(&mut self) {
        let state = &mut self.state;
        state.start = Arc::new(Start {
            written: state.journal.len(),
            rows: state.rows.clone(),
            entities: state.entities.clone(),
        });
        (state.written_bytes, state.written_terms, state.hiding) = Default::default();
        state.followers.clear();
    }

    /// What this request has written.
    pub(crate) fn own_journal(&self) -> &[Entry] {
        &self.state.journal[self.state.start.written..]
    }

    pub(super) fn rows_at_start(&self, entity: Id) -> Arc<Vec<Arc<Row>>> {
        self.state.start.rows.get(&entity).cloned().unwrap_or_else(|| self.base.rows(entity))
    }

    pub(crate) fn entity_at_start(&self, id: Id) -> Option<Arc<Entity>> {
        self.state.start.entities.get(&id).cloned().unwrap_or_else(|| self.base.entity(id))
    }
}
