//! The path of every write: schema, tempIds, schema again, authorize, apply, rules.
//!
//! A preview and an execution both run this. They differ only in whether the draft is then shown or committed.

mod approval;
mod change;
mod check;
mod diff;
mod guards;
mod isolate;
mod listeners;
mod long;
mod proposed;
mod read_tools;
mod rows;
mod rules;
mod undo;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

pub use change::{Action, Bulk, Change, Shown};
pub use check::{MAX_OPERATIONS, Plan};
pub use diff::Diff;
pub use guards::GUARDED;
pub use listeners::run_listener;
pub use long::{Share, continue_long_change, roll_back};
pub use proposed::Proposed;
pub use read_tools::run_read_tool;
pub use rows::{PlannedRow, Refusals, RowWrite, write_rows};
pub use undo::{rehearse_batch, undo, undo_batch, undo_part};

use crate::draft::{Attempts, Draft, ServerDraft, Stage};
use crate::error::{Error, Problem, Result};
use crate::installation::Installation;
use crate::language::Language;
use crate::model::Id;
use crate::plugin::{Mark, Words, is_temp_id, visit_marked};
use check::{Marked, Step};
use isolate::{Watch, isolate};
use rules::{RULE, enforce_rules};

/// What is remembered of an operation that succeeded, so that it is not applied twice.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub entity: Option<Id>,
    pub created: Vec<Id>,
    pub description: Words,
    /// As JSON text, since a plugin's keys need not be ones that MongoDB takes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    result: Option<String>,
}

impl Receipt {
    pub fn result(&self) -> Option<Json> {
        self.result.as_ref()?.parse().ok()
    }
}

#[derive(Debug, Clone)]
pub struct Applied {
    pub receipt: Receipt,
    /// Whether an earlier request applied it, so that this one did nothing.
    pub is_repeat: bool,
    /// Only a preview has one.
    pub diff: Option<Diff>,
    pub warnings: Vec<Problem>,
}

#[derive(Debug, Clone)]
pub struct Failure {
    pub index: usize,
    pub error: Error,
}

/// How a plan went: the operations before the first failure, in order.
#[derive(Debug, Clone)]
pub struct Run {
    pub applied: Vec<Applied>,
    pub failure: Option<Failure>,
}

impl Run {
    /// Itself if no operation has failed, and else that one's error.
    pub fn succeeded(mut self) -> Result<Self> {
        self.failure.take().map_or(Ok(self), |failure| Err(failure.error))
    }
}

/// What a plan is run for. The draft comes out the same.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    Preview,
    /// A preview whose diffs are whole, and never a sample.
    Inspection,
    Execution,
}

/// The operations that have succeeded so far, and the draft after the last of them.
#[derive(Default)]
struct Progress {
    applied: Vec<Applied>,
    draft: Option<Draft>,
}

/// The entities that earlier operations yielded and made.
#[derive(Clone, Default)]
struct Names {
    by_temp_id: HashMap<String, Id>,
    /// A new entity has one id in a preview and another in the execution, so a diff calls it by its tempId.
    aliases: HashMap<Id, String>,
}

impl Names {
    fn learn(&mut self, temp_id: &str, receipt: &Receipt) {
        self.by_temp_id.extend(receipt.entity.map(|id| (temp_id.to_owned(), id)));
        for (place, &id) in receipt.created.iter().enumerate() {
            let alias =
                if receipt.entity == Some(id) { temp_id.to_owned() } else { format!("{temp_id}.{}", place + 1) };
            self.aliases.insert(id, alias);
            self.by_temp_id.entry(format!("{temp_id}_{}", place + 1)).or_insert(id);
        }
    }
}

impl Plan {
    /// Applies the operations to the draft until one fails. Those with a receipt in `done` are passed over.
    /// Only a failure of the database is an `Err`.
    pub async fn run(&self, target: &mut ServerDraft, done: &[Option<Receipt>], purpose: Purpose) -> Result<Run> {
        if target.long_change().is_some() {
            return Ok(Run {
                applied: Vec::new(),
                failure: Some(Failure { index: 0, error: Draft::needs_own_request() }),
            });
        }
        Self::prefetch(&[self], target).await?;
        let (steps, done, mut draft) = (self.steps.clone(), done.to_vec(), target.fork());
        if steps.len() > 1 {
            draft.set_stage(Stage::Whole);
        }
        let work = |watch: Watch<Progress>| async move {
            let mut names = Names::default();
            for (index, step) in steps.iter().enumerate() {
                let applied = match done.get(index).cloned().flatten() {
                    Some(receipt) => {
                        names.learn(&step.temp_id, &receipt);
                        Applied { receipt, is_repeat: true, diff: None, warnings: Vec::new() }
                    }
                    None => take_step(step, purpose, &mut draft, &mut names, &watch).await?,
                };
                watch.keep(|progress| {
                    progress.applied.push(applied);
                    progress.draft = Some(draft.fork());
                })?;
            }
            Ok(())
        };
        let (Progress { applied, draft }, outcome) = isolate(target.pulse(), work).await;
        if let Some(mut draft) = draft {
            if draft.long_change().is_none() {
                draft.set_stage(target.stage().clone());
            }
            target.0 = draft;
        }
        match outcome {
            Err(error) if error.is_storage() => Err(error),
            // The last operation may have ended in the very moment that it was given up.
            Err(error) if applied.len() < self.steps.len() => {
                Ok(Run { failure: Some(Failure { index: applied.len(), error }), applied })
            }
            _ => Ok(Run { applied, failure: None }),
        }
    }

    /// Reads at once what several plans on one draft would each read for itself.
    pub async fn read_ahead(plans: &[&Self], callers: Vec<Id>, target: &ServerDraft) -> Result<()> {
        target.load(callers).await?;
        target.gather_ahead(&Self::prefetch(plans, target).await?).await
    }

    /// Returns the entities that the plans are about.
    async fn prefetch(plans: &[&Self], target: &ServerDraft) -> Result<Vec<Id>> {
        let (mut subjects, mut others, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for Marked { mark, pointer, text } in plans.iter().flat_map(|plan| &plan.steps).flat_map(|step| &step.marked) {
            // An id deeper in the parameters is usually just a reference's target, whose rows are not needed.
            let is_subject = pointer.matches('/').count() == 1;
            match (mark, is_subject) {
                (Mark::Entity, true) => subjects.extend(text.parse::<Id>()),
                (Mark::Entity, false) => others.extend(text.parse::<Id>()),
                (Mark::Value, true) => values.extend(text.parse::<Id>()),
                _ => {}
            }
        }
        target.prefetch(subjects.clone(), others, &values).await.map(|()| subjects)
    }

    /// The operations that `run` applied, filled in and ready to execute.
    pub fn proposal(&self, run: Run, language: Language) -> Vec<Proposed> {
        self.proposal_in(run, language.code())
    }

    /// The same for any language, by its code, since a plugin may speak one that Abiline does not.
    pub fn proposal_in(&self, run: Run, language: &str) -> Vec<Proposed> {
        let proposal_id = Id::generate().to_string();
        let fill = |(step, applied): (&Step, Applied)| {
            let mut proposed = Proposed {
                temp_id: Some(step.temp_id.clone()),
                description: Some(applied.receipt.description.in_language(language).to_owned()),
                result: applied.receipt.result(),
                warnings: applied.warnings,
                ..step.request.clone()
            };
            proposed.proposal_id.get_or_insert_with(|| proposal_id.clone());
            if let Some(Diff { changes, bulk, effects }) = applied.diff {
                proposed = Proposed { changes: Some(changes), bulk, effects, ..proposed };
            }
            proposed
        };
        self.steps.iter().zip(run.applied).map(fill).collect()
    }
}

/// For what is written without a plan.
pub(crate) async fn check_rules(before: &Draft, after: &Draft) -> Result<()> {
    enforce_rules(before, after, None).await.map(drop)
}

/// Leaves the draft as it was unless the operation succeeds.
async fn take_step(
    step: &Step,
    purpose: Purpose,
    before: &mut Draft,
    names: &mut Names,
    watch: &Watch<Progress>,
) -> Result<Applied> {
    let mut attempts = Attempts::default();
    loop {
        let (mut draft, mut learnt) = (attempts.begin(before), names.clone());
        let outcome = attempt_step(step, before, &mut draft, &mut learnt, watch).await;
        if attempts.is_void(before, &mut draft, outcome.as_ref().err()).await? {
            continue;
        }
        let (receipt, warnings) = outcome.map_err(|error| approval::explain(error, step))?;
        if let Some(approved) = &step.request.changes {
            let actual = Diff::without_effects(before, &draft, &learnt.aliases);
            approval::check(approved, &step.request.bulk, &actual, &draft)?;
        }
        let diff = match purpose {
            Purpose::Preview => Some(Diff::between(before, &draft, &learnt.aliases)),
            Purpose::Inspection => Some(Diff::whole(before, &draft, &learnt.aliases)),
            Purpose::Execution => None,
        };
        let warnings = warnings?;
        (*before, *names) = (draft, learnt);
        return Ok(Applied { receipt, is_repeat: false, diff, warnings });
    }
}

/// The rules' verdict comes apart, since a change that is no longer the approved one is refused for that first.
async fn attempt_step(
    step: &Step,
    before: &Draft,
    draft: &mut Draft,
    names: &mut Names,
    watch: &Watch<Progress>,
) -> Result<(Receipt, Result<Vec<Problem>>)> {
    watch.enter(step.plugin.name);
    step.plugin.plugin.map_or(Ok(()), |name| Installation::of(name).require(before))?;
    draft.set_operations([step.plugin.name.to_owned()]);
    let (description, entity, result) = step.prepared(resolve(step, before, names)?)?.run(draft).await?;
    draft.carry_statements(before).await?;

    let entries = draft.journal_since(before);
    let created = entries.filter(|entry| entry.added && entry.row.property == "_created").map(|entry| entry.row.entity);
    let receipt = Receipt { entity, created: created.collect(), description, result };
    names.learn(&step.temp_id, &receipt);
    watch.enter(RULE);
    match enforce_rules(before, draft, None).await {
        Err(error) if error.is_storage() => Err(error),
        verdict => Ok((receipt, verdict)),
    }
}

/// Puts ids and type names in place of tempIds, and validates the outcome.
fn resolve(step: &Step, draft: &Draft, names: &Names) -> Result<Json> {
    let mut params = step.request.params.clone();
    let mut problems = Vec::new();
    let mut substitute = |mark, at: &str, text: &mut String| {
        let Some(&id) = names.by_temp_id.get(text.as_str()).filter(|_| is_temp_id(text)) else { return };
        match (mark, draft.catalogue().get(id)) {
            (Mark::Entity, _) => *text = id.to_string(),
            (Mark::Type, Some(entity_type)) => text.clone_from(&entity_type.name),
            (Mark::Type, None) => {
                problems.push(
                    Problem::new("not_a_type", format!("{text} is not an entity type"), "give a type's name").at(at),
                );
            }
            _ => {}
        }
    };
    if step.marked.iter().any(Marked::is_temp_id) {
        visit_marked(&step.plugin.schema, &mut params, "", &mut substitute);
    }
    if problems.is_empty() {
        problems = step.plugin.resolved_problems(&params);
    }
    if problems.is_empty() { Ok(params) } else { Err(problems.into()) }
}
