use async_trait::async_trait;
use futures_util::future::BoxFuture;
use jiff::Timestamp;

use crate::draft::Draft;
use crate::error::Result;
use crate::model::{EventKind, Id, Value, View};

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
    /// The [plugin](super::Plugin) that it belongs to. It hears only of the databases that have that installed.
    const PLUGIN: Option<&str> = None;

    /// Runs at least once for each event, and again after it fails. `draft` has the latest data, as the person who made
    /// the change sees it.
    async fn run(event: &Event, draft: &Draft) -> Result<()>;
}

/// What one request has done to one entity.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Event {
    /// The same each time that this event is tried.
    pub id: Id,
    pub kind: EventKind,
    pub entity: Id,
    pub database: String,
    /// When the change was made.
    pub at: Timestamp,
    /// Those that have written to the entity or, for an undo, those that it takes back. An import has none.
    pub operations: Vec<String>,
    pub is_undo: bool,
    /// The entity just before the change, as its author saw it. A new one has none.
    pub before: Option<View>,
    /// The same just after it, whatever has happened since. One that is deleted, or now hidden from its author, has none.
    pub after: Option<View>,
}

impl Event {
    /// Whether this operation has made the change, and it is no undo.
    pub fn is_from(&self, operation: &str) -> bool {
        !self.is_undo && self.operations.iter().any(|own| own == operation)
    }

    /// Whether the change has given the property other values.
    pub fn changed(&self, property: &str) -> bool {
        let [before, after] = [&self.before, &self.after]
            .map(|side| side.iter().flat_map(|own| own.values(property)).map(Value::identity));
        !before.eq(after)
    }
}

pub struct ListenerEntry {
    pub name: &'static str,
    pub(crate) plugin: Option<&'static str>,
    pub(crate) entity_type: &'static str,
    pub(crate) events: &'static [EventKind],
    pub(crate) run: for<'a> fn(&'a Event, &'a Draft) -> BoxFuture<'a, Result<()>>,
}

impl ListenerEntry {
    pub const fn of<L: Listener>() -> Self {
        Self {
            name: L::NAME,
            plugin: L::PLUGIN,
            entity_type: L::TYPE,
            events: L::EVENTS,
            run: |event, draft| L::run(event, draft),
        }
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
