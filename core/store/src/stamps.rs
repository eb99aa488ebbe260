//! How Abiline's own records hold an instant.

use jiff::Timestamp;

/// An instant as records keep it: text of one length, so that it sorts as time does.
pub fn stamp(instant: Timestamp) -> String {
    format!("{instant:.3}")
}

pub fn now() -> String {
    stamp(Timestamp::now())
}
