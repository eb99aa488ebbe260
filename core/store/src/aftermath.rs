//! What a commit leaves to be done before its request is answered.

use abiline_engine::internal::{Commit, Hiding, ServerDraft};

#[derive(Clone, Default)]
pub(crate) struct Aftermath {
    /// From whom its jobs hide something.
    pub hiding: Hiding,
    /// Readers do not see it yet.
    pub is_pinned: bool,
}

impl Aftermath {
    pub fn of(draft: &ServerDraft, commit: &Commit) -> Self {
        let is_urgent = commit.jobs.iter().any(|job| job.urgent);
        Self {
            hiding: if is_urgent { draft.hiding() } else { Hiding::default() },
            is_pinned: commit.has_old_type_names,
        }
    }

    /// For a request that may have left any urgent job.
    pub fn unknown() -> Self {
        Self { hiding: Hiding { from_everybody: true, ..Hiding::default() }, is_pinned: false }
    }
}
