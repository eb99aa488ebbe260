//! The time. An evaluation moves it for the whole process, so that "next Friday" means the same on any day.

use std::sync::atomic::{AtomicI64, Ordering};

use jiff::{SignedDuration, Timestamp};

static SECONDS_AHEAD: AtomicI64 = AtomicI64::new(0);

pub fn now() -> Timestamp {
    Timestamp::now() + SignedDuration::from_secs(SECONDS_AHEAD.load(Ordering::Relaxed))
}

/// It runs on from there. With none, it is the real time again.
pub fn set(time: Option<Timestamp>) {
    SECONDS_AHEAD.store(time.map_or(0, |time| time.as_second() - Timestamp::now().as_second()), Ordering::Relaxed);
}
