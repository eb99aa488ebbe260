//! Checking a whole request before any of it runs.

use serde::Deserialize;
use serde_json::Value as Json;

use super::proposed::Proposed;
use crate::digest::digest;
use crate::error::{Error, Problem, Result, closest, excerpt};
use crate::model::refuse_inexact;
use crate::plugin::{Mark, OperationPlugin, Prepared, Registry, is_temp_id, visit_marked};

pub const MAX_OPERATIONS: usize = 25;
const MAX_PROPOSAL_ID: usize = 200;

/// Operations that are well-formed, and whose tempIds all name earlier operations that yield an entity.
#[derive(Clone)]
pub struct Plan {
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub struct Step {
    pub plugin: &'static OperationPlugin,
    pub temp_id: String,
    pub request: Proposed,
    /// The marked strings of its parameters.
    pub(super) marked: Vec<Marked>,
}

#[derive(Clone)]
pub(super) struct Marked {
    pub mark: Mark,
    pub pointer: String,
    pub text: String,
}

impl Marked {
    pub fn is_temp_id(&self) -> bool {
        matches!(self.mark, Mark::Entity | Mark::Type) && is_temp_id(&self.text)
    }
}

impl Step {
    pub(super) fn prepared(&self, params: Json) -> Result<Box<dyn Prepared>> {
        (self.plugin.prepare)(params).map_err(|error| Error::invalid(error.to_string()))
    }

    /// Tells two operations apart that came under one idempotency key.
    pub fn digest(&self) -> String {
        digest(&(self.plugin.name, &self.temp_id, &self.request.params))
    }
}

impl Plan {
    /// Reports every fault, each with a pointer into a body of the form `{"operations": ...}`.
    pub fn check(operations: &Json) -> Result<Self> {
        let registry = Registry::get()?;
        let Some(operations) = operations.as_array().filter(|all| (1..=MAX_OPERATIONS).contains(&all.len())) else {
            let hint = format!("give an array of 1 to {MAX_OPERATIONS} operations");
            return Err(Problem::new("invalid_operations", "`operations` is missing, empty or too long", hint)
                .at("/operations")
                .into());
        };
        let (mut steps, mut problems) = (Vec::new(), Vec::new());
        // The tempIds so far, and whether each yields an entity. A faulty operation gets the benefit of the doubt.
        let mut earlier: Vec<(String, bool)> = Vec::new();
        for (index, operation) in operations.iter().enumerate() {
            let temp_id = operation["tempId"].as_str().map_or_else(|| format!("${}", index + 1), str::to_owned);
            let plugin = operation["op"].as_str().and_then(|name| registry.operation(name));
            match check_one(operation, plugin, &temp_id, &earlier, registry) {
                Ok(step) => steps.push(step),
                Err(found) => problems.extend(found.into_iter().map(|mut problem| {
                    problem.index = index.try_into().ok();
                    problem.message = format!("Operation {index}: {}", problem.message);
                    problem.pointer = Some(format!("/operations/{index}{}", problem.pointer.unwrap_or_default()));
                    problem
                })),
            }
            earlier.push((temp_id, plugin.is_none_or(|plugin| plugin.yields_entity)));
        }
        if problems.is_empty() { Ok(Self { steps }) } else { Err(problems.into()) }
    }

    /// The same operations without what was approved for them, to be previewed afresh.
    pub fn unapproved(mut self) -> Self {
        for step in &mut self.steps {
            (step.request.changes, step.request.bulk) = (None, None);
        }
        self
    }
}

fn check_one(
    operation: &Json,
    plugin: Option<&'static OperationPlugin>,
    temp_id: &str,
    earlier: &[(String, bool)],
    registry: &Registry,
) -> Result<Step, Vec<Problem>> {
    let Some(plugin) = plugin else {
        let names: Vec<&str> = registry.operations.iter().map(|operation| operation.name).collect();
        let given = operation["op"].as_str().unwrap_or_default();
        let similar = closest(given, names.iter().copied());
        let hint = similar
            .map_or_else(|| format!("use one of {}", names.join(", ")), |name| format!("did you mean `{name}`?"));
        let message = if given.is_empty() {
            "`op` is missing".into()
        } else {
            format!("`{}` is not an operation", excerpt(given))
        };
        return Err(vec![Problem::new("unknown_operation", message, hint).at("/op")]);
    };
    let mut problems = plugin.requested_problems(&operation["params"]);
    problems.extend(inexact_number(&operation["params"]));
    let mut marked = Vec::new();
    if problems.is_empty() {
        visit_marked(&plugin.schema, &mut operation["params"].clone(), "", &mut |mark, at, text| {
            marked.push(Marked { mark, pointer: at.to_owned(), text: text.clone() });
        });
    }
    for Marked { pointer, text, .. } in marked.iter().filter(|marked| marked.is_temp_id()) {
        let fault = match earlier.iter().find(|(temp_id, _)| temp_id == text) {
            Some((_, true)) => continue,
            Some((_, false)) => "is an operation that yields no entity",
            // One of the entities that an operation makes, by its place. How many those are shows only when it runs.
            None if text.rsplit_once('_').is_some_and(|(maker, place)| {
                place.parse::<u16>().is_ok() && earlier.iter().any(|(temp_id, _)| temp_id == maker)
            }) =>
            {
                continue;
            }
            None => "is not the tempId of an earlier operation",
        };
        let hint = "refer only to an earlier operation that creates or changes one entity";
        problems.push(Problem::new("invalid_temp_id", format!("{text} {fault}"), hint).at(pointer));
    }
    for problem in &mut problems {
        problem.pointer = problem.pointer.take().map(|pointer| format!("/params{pointer}"));
    }
    if !is_temp_id(temp_id) {
        let hint = "write $ and up to 32 letters or digits, such as $1";
        problems.push(Problem::new("invalid_temp_id", "`tempId` is malformed", hint).at("/tempId"));
    } else if earlier.iter().any(|(other, _)| other == temp_id) {
        problems.push(
            Problem::new("duplicate_temp_id", format!("{temp_id} is used twice"), "give each its own").at("/tempId"),
        );
    }
    if operation["proposalId"].as_str().is_some_and(|id| id.is_empty() || id.len() > MAX_PROPOSAL_ID) {
        let hint = format!("give 1 to {MAX_PROPOSAL_ID} characters");
        problems.push(Problem::new("malformed", "`proposalId` is malformed", hint).at("/proposalId"));
    }
    if !problems.is_empty() {
        return Err(problems);
    }
    let hint = "send `tempId`, `proposalId`, `changes` and `bulk` as the proposal gave them, or leave them out";
    let request = Proposed::deserialize(operation)
        .map_err(|error| vec![Problem::new("malformed", excerpt(&error.to_string()), hint)])?;
    Ok(Step { plugin, temp_id: temp_id.to_owned(), request, marked })
}

/// The first whole number that would be stored as another.
fn inexact_number(params: &Json) -> Option<Problem> {
    let under = |key: &dyn std::fmt::Display, problem: Problem| {
        let pointer = format!("/{key}{}", problem.pointer.as_deref().unwrap_or_default());
        problem.at(&pointer)
    };
    match params {
        Json::Number(number) => refuse_inexact(&number.to_string()).err(),
        Json::Array(items) => {
            items.iter().enumerate().find_map(|(place, item)| Some(under(&place, inexact_number(item)?)))
        }
        Json::Object(fields) => fields.iter().find_map(|(key, field)| Some(under(key, inexact_number(field)?))),
        _ => None,
    }
}
