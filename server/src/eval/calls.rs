//! The cases of a plugin, and whether a turn has come to the call that one expects.

use abiline_assistant::{Workspace, table_of_rows};
use abiline_engine::internal::{Language, Plan, Proposed, Registry, run_read_tool};
use abiline_query::Table;
use abiline_service::Member;
use anyhow::{Context, Result};
use serde_json::{Value as Json, json};

use super::case::{Call, Case, Decision, Expectation, Turn};
use super::judge::State;

/// Its examples that succeed on its sample as it is.
pub fn examples_of(plugin: &str) -> Result<Vec<Case>> {
    let registry = Registry::get()?;
    let operations = registry.operations.iter().map(|own| (own.plugin, own.name, own.examples));
    let all = operations.chain(registry.read_tools.iter().map(|own| (own.plugin, own.name, own.examples)));
    let mut cases = Vec::new();
    for (_, name, examples) in all.filter(|own| own.0 == Some(plugin)) {
        for example in examples().into_iter().filter(|own| own.succeeds() && own.stands_alone()) {
            let expect = Expectation {
                call: Some(Call { op: name.to_owned(), params: example.params }),
                ..Expectation::default()
            };
            let turns = vec![Turn { say: example.request.to_owned(), expect, then: Decision::Wait }];
            cases.push(Case { tag: name.to_owned(), today: example.today, earlier: Vec::new(), turns });
        }
    }
    Ok(cases)
}

fn with_ids(params: &Json, state: &State) -> Result<Json> {
    Ok(match params {
        Json::String(text) if let Some(name) = text.strip_prefix('@') => {
            json!(state.id_of(name).with_context(|| format!("nothing is named {name}"))?)
        }
        Json::Array(items) => items.iter().map(|item| with_ids(item, state)).collect::<Result<_>>()?,
        Json::Object(fields) => {
            fields.iter().map(|(name, own)| Ok((name.clone(), with_ids(own, state)?))).collect::<Result<_>>()?
        }
        _ => params.clone(),
    })
}

impl Call {
    /// How the turn misses, if it does. Calls are compared by what they do, so a default may be spelt out or not.
    pub async fn miss(
        &self,
        member: &Member,
        before: &State,
        proposed: &[Proposed],
        result: Option<&Table>,
    ) -> Result<Option<String>> {
        let params = with_ids(&self.params, before)?;
        let is_right = match Registry::get()?.read_tool(&self.op) {
            Some(tool) => {
                let wanted = table_of_rows(tool, &run_read_tool(tool, params, &member.reader().await?).await?.rows);
                proposed.is_empty() && result.is_some_and(|own| own.holds(&wanted))
            }
            None => {
                let plan = Plan::check(&json!([{"op": self.op, "params": params}]))?;
                let wanted = plan.proposal(member.preview(&plan).await?.succeeded()?, Language::English);
                let effect = |all: &[Proposed]| Vec::from_iter(all.iter().map(|own| json!([own.op, own.changes])));
                effect(proposed) == effect(&wanted)
            }
        };
        Ok((!is_right).then(|| format!("it is not {} {}", self.op, self.params)))
    }
}
