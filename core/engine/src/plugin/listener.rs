use async_trait::async_trait;
use futures_util::future::BoxFuture;

use crate::draft::Draft;
use crate::error::Result;
use crate::model::{EventKind, Id};

/// Work that follows a commit, such as sending a mail. It cannot stop the change, and never runs for a preview.
///
/// Implement it on a unit struct and pass that to [`register_listener!`](crate::register_listener).
#[async_trait]
pub trait Listener: 'static {
    /// Its waiting events are stored under this.
    const NAME: &str;
    /// The name of the type whose entities it listens to.
    const TYPE: &str;
    const EVENTS: &[EventKind];

    /// Runs at least once for each event, and again after it fails. `draft` has the latest data, as the person who made
    /// the change sees it.
    async fn run(event: &Event, draft: &Draft) -> Result<()>;
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Event {
    /// The same each time that this event is tried.
    pub id: Id,
    pub kind: EventKind,
    pub entity: Id,
    pub database: String,
}

pub struct ListenerEntry {
    pub name: &'static str,
    pub(crate) entity_type: &'static str,
    pub(crate) events: &'static [EventKind],
    pub(crate) run: for<'a> fn(&'a Event, &'a Draft) -> BoxFuture<'a, Result<()>>,
}

impl ListenerEntry {
    pub const fn of<L: Listener>() -> Self {
        Self { name: L::NAME, entity_type: L::TYPE, events: L::EVENTS, run: |event, draft| L::run(event, draft) }
    }
}

inventory::collect!(ListenerEntry);

/// Adds a [`Listener`] to every Abiline server that this crate is linked into.
#[macro_export]
macro_rules! register_listener {
    ($listener:ty) => {
        $crate::internal::inventory::submit!($crate::internal::ListenerEntry::of::<$listener>());
    };
}
