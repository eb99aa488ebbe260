//! Running a listener.

use super::isolate::{Watch, isolate};
use crate::draft::ServerDraft;
use crate::error::{Error, ErrorKind, Result};
use crate::plugin::{Event, ListenerEntry};

pub async fn run_listener(listener: &'static ListenerEntry, event: Event, draft: ServerDraft) -> Result<()> {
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
