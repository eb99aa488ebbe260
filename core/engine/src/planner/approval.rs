//! What was approved is what is applied.

use super::change::{Bulk, Change, Essence, Shown, by_place};
use super::check::Step;
use super::diff::Diff;
use crate::draft::Draft;
use crate::error::{Error, ErrorKind, Result, excerpt};

/// Fails if the operation has now done something else than the `changes` and `bulk` that it came with.
pub(super) fn check(approved: &[Change], bulk: &Option<Bulk>, diff: &Diff, draft: &Draft) -> Result<()> {
    let moved = |what: String| Err(Error::conflict(format!("This is no longer what was approved: {what}")));
    let count = |bulk: &Option<Bulk>| bulk.as_ref().map(|bulk| bulk.count);
    if let (Some(then), Some(now)) = (count(bulk), count(&diff.bulk))
        && then != now
    {
        return moved(format!("it would change {now} entities and not {then}"));
    }
    let (approved, actual) = (by_place(approved), by_place(&diff.changes));
    for (place, now) in &actual {
        let Some(then) = approved.get(place) else {
            return moved(format!("it would also change {}, {}", subject(now), course(now)));
        };
        // Where there is room for one value, one that has come since is in the way, even if it would not be removed.
        let is_in_the_way = holds_one(now, draft) && now.before.len() > then.before.len();
        if Essence::of(then) != Essence::of(now) || is_in_the_way {
            return moved(format!("{} was to go {}, and would now go {}", subject(now), course(then), course(now)));
        }
    }
    if let Some((_, then)) = approved.iter().find(|(place, _)| !actual.contains_key(place)) {
        return moved(format!("it would no longer change {}", subject(then)));
    }
    if *bulk != diff.bulk {
        return moved("entities or values outside the sample have changed".into());
    }
    Ok(())
}

fn holds_one(change: &Change, draft: &Draft) -> bool {
    let entity = change.entity.parse().ok().and_then(|id| draft.built(id));
    let definition = entity.and_then(|entity| draft.whole_catalogue().type_of(&entity)?.definition(&change.property));
    definition.is_some_and(|definition| !definition.list && !definition.multilingual)
}

/// Something that an approved operation names has gone since, which is a conflict and not a mistake.
pub(super) fn explain(error: Error, step: &Step) -> Error {
    if step.request.changes.is_some() && error.kind() == ErrorKind::NotFound {
        return Error::conflict(format!("This is no longer what was approved: {error}"));
    }
    error
}

fn subject(change: &Change) -> String {
    format!("`{}` of \"{}\"", excerpt(&change.property), excerpt(change.name.as_ref().unwrap_or(&change.entity)))
}

fn course(change: &Change) -> String {
    let list = |values: &[Shown]| match values {
        [] => "nothing".to_owned(),
        values => excerpt(&values.iter().map(Shown::to_string).collect::<Vec<_>>().join(", ")),
    };
    format!("from {} to {}", list(&change.before), list(&change.after))
}
