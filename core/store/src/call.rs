//! An entry of the call log.

use std::collections::BTreeSet;

use abiline_engine::internal::Confidence;
use abiline_engine::{Id, Problem, Scenario};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::stamps::now;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CallKind {
    #[default]
    Question,
    Tool,
    Sql,
    Execution,
    Undo,
    Rejection,
}

/// The entry point.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    #[default]
    Rest,
    Chat,
    Query,
    Session,
    Agent,
    App,
}

/// What became of a proposal in a call.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Fate")]
pub enum ProposalEvent {
    Proposed,
    Confirmed,
    Rejected,
    Undone,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Call {
    #[serde(rename = "_id")]
    pub id: String,
    pub at: String,
    /// The id of the person with whose rights it ran.
    pub user: String,
    pub kind: CallKind,
    pub via: Via,
    /// The id of the conversation, or the code of the agent or the app.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The outside database that was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_source: Option<String>,
    /// For a step of a turn, the id of its question's entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<String>,
    /// Absent when everything was on offer and nothing was used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scenario: Option<Scenario>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The tool's, or the operations'.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The question, the statement or the arguments, where they are kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    pub latency_ms: u32,
    pub tokens: u32,
    pub success: bool,
    /// The class of a failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What exactly went wrong, as far as that shows no stored value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// How many rows, entities or operations came of it.
    pub count: u32,
    /// That of a question's answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<ProposalEvent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub execution_id: Option<String>,
}

/// The checks that have refused a call. Their messages may have values that the log's readers cannot see.
pub fn refusing_checks(problems: &[Problem]) -> Option<String> {
    let codes: BTreeSet<&str> = problems.iter().map(|problem| problem.code).collect();
    codes.into_iter().map(str::to_owned).reduce(|all, code| format!("{all}, {code}"))
}

impl Call {
    pub fn begin(user: Id, kind: CallKind, via: Via, source: Option<String>) -> Self {
        let (id, at) = (Id::generate().to_string(), now());
        Self { id, at, user: user.to_string(), kind, via, source, ..Self::default() }
    }

    /// With the time that it has taken, and its count or the class of its failure.
    pub fn end(self, outcome: Result<usize, String>) -> Self {
        let taken = self.at.parse().map(|began| Timestamp::now().duration_since(began).as_millis());
        let (count, latency_ms) = (*outcome.as_ref().unwrap_or(&0) as u32, taken.unwrap_or(0).max(0) as u32);
        Self { latency_ms, count, success: outcome.is_ok(), reason: outcome.err(), ..self }
    }
}
