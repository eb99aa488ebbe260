//! Running a listener.

use super::isolate::{Watch, isolate};
use crate::draft::ServerDraft;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{EventKind, Id};
use crate::plugin::{Event, ListenerEntry};

/// `id` is that of the event.
pub async fn run_listener(
    listener: &'static ListenerEntry,
    id: Id,
    kind: EventKind,
    entity: Id,
    draft: ServerDraft,
) -> Result<()> {
    let event = Event { id, kind, entity, database: draft.database_name().to_owned() };
    let work = |watch: Watch<Option<Result<()>>>| async move {
        watch.enter(listener.name);
        let outcome = (listener.run)(&event, &draft).await;
        watch.keep(|kept| *kept = Some(outcome))
    };
    isolate(Default::default(), work)
        .await
        .0
        .unwrap_or_else(|| Err(Error::new(ErrorKind::Fault, "It has panicked, or run for too long")))
}
