//! How much one transaction takes on. The rest of a change is left to the background.

use std::sync::atomic::{AtomicUsize, Ordering};

pub const DEFAULT_BATCH_SIZE: usize = 200;

static BATCH_SIZE: AtomicUsize = AtomicUsize::new(DEFAULT_BATCH_SIZE);

/// For the whole process.
pub fn set_batch_size(entities: usize) {
    BATCH_SIZE.store(entities.max(1), Ordering::Relaxed);
}

/// How many entities may follow a draft's changes in its own transaction, and how many a job starts from at a time.
pub(super) fn followers() -> usize {
    BATCH_SIZE.load(Ordering::Relaxed)
}

/// How many children or referrers are looked through while a request waits. Past that, a formula is left to a job.
pub(super) fn linked() -> usize {
    followers() * 5 / 4
}

/// How many ordinary entities one part of a long change has. An operation that reaches more becomes one.
pub(super) fn part_size() -> usize {
    followers() * 5
}
