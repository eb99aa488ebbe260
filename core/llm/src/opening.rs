//! Having a local model read the opening of its prompts ahead, so that the time which that takes is known apart.
//!
//! On a CPU it reads a few dozen tokens a second. It then keeps what it has read, in as many slots as it was given.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::message::PromptMessage;

const REMEMBERED: usize = 2;

#[derive(Default)]
struct State {
    /// Those of the last openings, and of their first messages. The newest is first.
    digests: Vec<[u64; 2]>,
    spent: Duration,
    /// When the reading that is under way began, and how many wait for it.
    under_way: Option<(Instant, usize)>,
}

/// What the model is believed to hold. Another client may have used it since, which only costs time.
#[derive(Default)]
pub(crate) struct Openings(Mutex<State>);

/// Counts the time until it is dropped.
pub(crate) struct Stopwatch<'a>(&'a Openings);

fn digest(messages: &[PromptMessage]) -> u64 {
    let mut hasher = DefaultHasher::new();
    format!("{messages:?}").hash(&mut hasher);
    hasher.finish()
}

impl Openings {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn forget(&self) {
        self.state().digests.clear();
    }

    pub fn is_last(&self, opening: &[PromptMessage]) -> bool {
        self.state().digests.first().is_some_and(|[whole, _]| *whole == digest(opening))
    }

    pub fn is_recent(&self, opening: &[PromptMessage]) -> bool {
        self.state().digests.iter().any(|[whole, _]| *whole == digest(opening))
    }

    pub fn last_began_with(&self, first: &PromptMessage) -> bool {
        self.state().digests.first().is_some_and(|[_, start]| *start == digest(std::slice::from_ref(first)))
    }

    pub fn note(&self, opening: &[PromptMessage]) {
        let (mut state, new) = (self.state(), [digest(opening), digest(&opening[..opening.len().min(1)])]);
        // An opening that begins as an earlier one does takes its slot.
        state.digests.retain(|[_, start]| *start != new[1]);
        state.digests.insert(0, new);
        state.digests.truncate(REMEMBERED);
    }

    pub fn stopwatch(&self) -> Stopwatch<'_> {
        self.state().under_way.get_or_insert((Instant::now(), 0)).1 += 1;
        Stopwatch(self)
    }

    pub fn time_spent(&self) -> Duration {
        let state = self.state();
        state.spent + state.under_way.map_or(Duration::ZERO, |(began, _)| began.elapsed())
    }
}

impl Drop for Stopwatch<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state();
        match state.under_way.take() {
            Some((began, 1)) => state.spent += began.elapsed(),
            others => state.under_way = others.map(|(began, count)| (began, count - 1)),
        }
    }
}
