//! The rows of an import: many writes at once, of which each is refused by itself.

use std::collections::{BTreeMap, HashMap};

use super::guards::{GUARDED, trespasses};
use super::isolate::{Watch, isolate};
use super::rules::{RULE, problems_of};
use crate::draft::{Attempts, Draft, Edit, NewEntity, ServerDraft};
use crate::error::{Problem, Result};
use crate::model::Id;
use crate::plugin::Revision;

pub enum RowWrite {
    Create(Id, NewEntity),
    Edit(Edit),
}

pub struct PlannedRow {
    pub write: RowWrite,
    /// The properties that get their values later, and so may be empty now.
    pub postponed: Vec<String>,
}

/// By the place of the row.
pub type Refusals = BTreeMap<usize, Vec<Problem>>;

impl PlannedRow {
    fn entity(&self) -> Id {
        match &self.write {
            RowWrite::Create(id, _) => *id,
            RowWrite::Edit(edit) => edit.entity,
        }
    }
}

/// Applies the rows that the caller's rights and the rules allow, and returns the problems of the others.
pub async fn write_rows(target: &mut ServerDraft, rows: &[PlannedRow]) -> Result<Refusals> {
    let (mut edited, mut referenced) = (Vec::new(), Vec::new());
    for row in rows {
        match &row.write {
            RowWrite::Create(_, new) => referenced.extend(new.targets()),
            RowWrite::Edit(edit) => edited.push(edit.entity),
        }
    }
    target.load_for_writing(&edited).await?;
    target.load(referenced).await?;
    let (mut refusals, mut attempts) = (Refusals::new(), Attempts::default());
    // A refused row has left its traces, so the others are applied anew without it.
    loop {
        let (known, mut draft) = (refusals.len(), attempts.begin(target));
        let waiting: Vec<_> = rows.iter().enumerate().filter(|(place, _)| !refusals.contains_key(place)).collect();
        for &(place, row) in &waiting {
            let staged = match &row.write {
                RowWrite::Create(id, new) => draft.stage_new(*id, new).await,
                RowWrite::Edit(edit) => draft.stage_edit(edit).await,
            };
            match staged {
                Err(error) if error.is_storage() => return Err(error),
                Err(error) => _ = refusals.insert(place, vec![Problem::new(error.code(), error.to_string(), "")]),
                Ok(()) => {}
            }
        }
        if refusals.len() > known {
            continue;
        }
        let mut draft = draft.settled(waiting.iter().map(|(_, row)| row.entity()).collect()).await?;
        let mut found = check_each(target.fork(), draft.fork()).await?;
        if attempts.is_void(target, &mut draft, None).await? {
            continue;
        }
        for (place, row) in waiting {
            let is_due = |problem: &Problem| {
                problem.code == GUARDED || problem.property.as_ref().is_none_or(|own| !row.postponed.contains(own))
            };
            let problems: Vec<Problem> = found.remove(&row.entity()).into_iter().flatten().filter(is_due).collect();
            refusals.extend((!problems.is_empty()).then_some((place, problems)));
        }
        if refusals.len() == known {
            target.0 = draft;
            return Ok(refusals);
        }
    }
}

/// What the rules have against each entity.
async fn check_each(before: Draft, after: Draft) -> Result<HashMap<Id, Vec<Problem>>> {
    let pulse = after.pulse();
    let check = |watch: Watch<HashMap<Id, Vec<Problem>>>| async move {
        let guarded = trespasses(&before, &after);
        if !guarded.is_empty() {
            return watch.keep(|found| {
                guarded.into_iter().for_each(|(id, problem)| found.entry(id).or_default().push(problem))
            });
        }
        for revision in Revision::between(&before, &after, None) {
            watch.enter(RULE);
            let mut problems = match problems_of(&revision, &after).await {
                Err(error) if error.is_storage() => return Err(error),
                Err(error) => vec![Problem::new(error.code(), error.to_string(), "")],
                Ok(problems) => problems,
            };
            problems.retain(|problem| !problem.is_warning());
            if !problems.is_empty() {
                watch.keep(|found| _ = found.insert(revision.id(), problems))?;
            }
        }
        Ok(())
    };
    let (found, outcome) = isolate(pulse, check).await;
    outcome.map(|()| found)
}
