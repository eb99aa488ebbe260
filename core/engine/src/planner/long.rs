//! The later runs of a long change.

use std::sync::Arc;

use super::check::Plan;
use super::isolate::{Watch, isolate};
use super::rules::{RULE, enforce_rules};
use crate::draft::{Attempts, Draft, Footprint, ServerDraft, Stage};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Id;

/// What one transaction of a long change does.
pub enum Share {
    Part(Arc<[Id]>),
    /// Rebuilds between the parts have used the definitions from before the change.
    Rest {
        had_rebuilds: bool,
    },
}

/// Leaves on the draft what is to be committed for this share of the plan's only operation.
pub async fn continue_long_change(plan: &Plan, target: &mut ServerDraft, share: Share) -> Result<()> {
    let (step, mut start) = (plan.steps[0].clone(), target.fork());
    start.set_operations([step.plugin.name.to_owned()]);
    start.set_stage(match share {
        Share::Part(entities) => Stage::BeforePart(entities),
        Share::Rest { had_rebuilds } => Stage::Rest { had_rebuilds },
    });
    let work = |watch: Watch<Option<Draft>>| async move {
        let (operation, mut attempts) = (step.prepared(step.request.params.clone())?, Attempts::default());
        loop {
            watch.enter(step.plugin.name);
            let mut draft = attempts.begin(&mut start);
            let before = match operation.run_again(&mut draft).await {
                Ok(()) => draft.carry_statements(&start).await.map(|()| Arc::new(start.fork()))?,
                Err(stop) => draft.before_finished_part(&stop).ok_or(stop)?,
            };
            watch.enter(RULE);
            let verdict = enforce_rules(&before, &draft, None).await;
            if !attempts.is_void(&mut start, &mut draft, None).await? {
                return verdict.and_then(|_| watch.keep(|kept| *kept = Some(draft)));
            }
        }
    };
    let (draft, outcome) = isolate(target.pulse(), work).await;
    let mut draft = outcome.and(draft.ok_or_else(|| Error::new(ErrorKind::Fault, "The work was given up")))?;
    if let Stage::InPart(_) = draft.stage() {
        draft.keep_only_part();
    }
    target.0 = draft;
    Ok(())
}

/// Takes back a part of a long change that has failed.
pub async fn roll_back(target: &mut ServerDraft, part: &Footprint) -> Result<()> {
    target.0 = target.rolled_back(part).await?;
    Ok(())
}
