//! Running the rules.

use super::guards::trespasses;
use crate::draft::{Draft, Redefined};
use crate::error::{Problem, Result};
use crate::plugin::{Registry, Revision, RuleEntry};

/// Who is at fault when checking fails.
pub(super) const RULE: &str = "a rule";
const MAX_FINDINGS: usize = 100;

pub(super) async fn problems_of(revision: &Revision<'_>, after: &Draft) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    // A rule holds for an older version of its plugin's types too, where leaving it out would let anything in.
    let holds =
        |entry: &&&RuleEntry| entry.rule.plugin().is_none_or(|name| after.whole_catalogue().version_of(name).is_some());
    for entry in Registry::get()?.rules.iter().filter(holds) {
        problems.extend(entry.rule.check(revision, after).await?);
    }
    Ok(problems)
}

/// Runs every rule on every entity that changed, and returns the warnings.
pub(super) async fn enforce_rules(before: &Draft, after: &Draft, undoing: Option<&Redefined>) -> Result<Vec<Problem>> {
    let mut findings = Vec::<Problem>::new();
    for (_, problem) in trespasses(before, after) {
        if findings.len() < MAX_FINDINGS && findings.iter().all(|known| known.message != problem.message) {
            findings.push(problem);
        }
    }
    // What the rules would say of a change that takes the wrong road is beside the point.
    if !findings.is_empty() {
        return Err(findings.into());
    }
    for revision in Revision::between(before, after, undoing) {
        for problem in problems_of(&revision, after).await? {
            if findings.len() < MAX_FINDINGS && findings.iter().all(|known| known.message != problem.message) {
                findings.push(problem);
            }
        }
    }
    let (warnings, problems): (Vec<_>, Vec<_>) = findings.into_iter().partition(Problem::is_warning);
    if problems.is_empty() { Ok(warnings) } else { Err(problems.into()) }
}
