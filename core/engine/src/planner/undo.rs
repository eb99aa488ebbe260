//! Undoing. The rules hold for an undo as for any other change.

use std::collections::HashMap;

use jiff::Timestamp;

use super::diff::Diff;
use super::isolate::{Watch, isolate};
use super::rules::{RULE, enforce_rules};
use crate::draft::{Attempts, Draft, Footprint, Rehearsal, Remains, ServerDraft};
use crate::error::{ErrorKind, Result};

/// Reverses on the draft what was executed `at` that time.
pub async fn undo(target: &mut ServerDraft, footprint: &Footprint, at: Timestamp) -> Result<Diff> {
    let draft = checked(target, footprint, at, Remains::Kept).await?;
    let diff = Diff::between(target, &draft, &HashMap::new());
    target.0 = draft;
    Ok(diff)
}

/// Reverses one batch of an import.
pub async fn undo_batch(target: &mut ServerDraft, footprint: &Footprint, at: Timestamp) -> Result<()> {
    target.0 = checked(target, footprint, at, Remains::WithoutReferences).await?;
    Ok(())
}

/// Refuses a batch of an import that could not be undone even after the later ones, which `rehearsal` has been through.
pub async fn rehearse_batch(
    mut draft: ServerDraft,
    footprint: &Footprint,
    at: Timestamp,
    rehearsal: &mut Rehearsal,
) -> Result<()> {
    draft.refuse_later_work(footprint, rehearsal).await?;
    // The values that come back must meet today's rules. The import's own entities only go.
    let edits: Footprint =
        footprint.iter().filter(|touch| !draft.is_made_by(rehearsal, touch.entity)).cloned().collect();
    if edits.is_empty() { Ok(()) } else { checked(&mut draft, &edits, at, Remains::Kept).await.map(drop) }
}

/// Reverses one part of a long change, as it will be once the `rest` is reversed too. Only the part is left on the draft.
/// The diff has both.
pub async fn undo_part(target: &mut ServerDraft, part: &Footprint, rest: &Footprint, at: Timestamp) -> Result<Diff> {
    let mut before = target.reversed(rest, Remains::Kept).await?;
    before.begin_part();
    let mut draft = checked(&mut before, part, at, Remains::Kept).await?;
    let diff = Diff::without_effects(target, &draft, &HashMap::new());
    draft.keep_only_part();
    target.0 = draft;
    Ok(diff)
}

async fn checked(before: &mut Draft, footprint: &Footprint, at: Timestamp, remains: Remains) -> Result<Draft> {
    let mut attempts = Attempts::default();
    loop {
        let mut draft = attempts.begin(before);
        let outcome = attempt(&mut draft, footprint, at, remains).await;
        if !attempts.is_void(before, &mut draft, outcome.as_ref().err()).await? {
            return outcome.map(|()| draft);
        }
    }
}

async fn attempt(draft: &mut Draft, footprint: &Footprint, at: Timestamp, remains: Remains) -> Result<()> {
    draft.begin_undo();
    let before = draft.fork();
    *draft = before.reversed(footprint, remains).await?;
    let (redefined, carried) = (draft.redefined_since(footprint, at).await?, draft.carry_statements(&before).await);
    let after = draft.fork();
    let check = |watch: Watch<()>| async move {
        watch.enter(RULE);
        carried?;
        enforce_rules(&before, &after, Some(&redefined)).await.map(drop)
    };
    isolate(draft.pulse(), check).await.1.map_err(|error| error.recast(ErrorKind::Invalid, ErrorKind::Conflict))
}
