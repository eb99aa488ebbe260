//! Previewing and executing.

use abiline_assistant::Workspace;
use abiline_engine::internal::Registry;
use abiline_engine::internal::{Language, Plan, Proposed, Run};
use abiline_sql::Compiler;
use abiline_store::ExecuteOptions;
use abiline_store::records::{Call, CallKind, Via};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

use super::result::{ExecutionResult, OperationError, steps_of};
use crate::calls::logged_if_failed;
use crate::error::{Error, Result};
use crate::member::Member;
use crate::service::Service;

const MAX_KEY: usize = 200;

#[derive(Serialize, JsonSchema)]
pub struct Planned {
    /// Those before the first failure, ready to execute.
    pub(crate) operations: Vec<Proposed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<OperationError>,
    /// For `sql`: how many entities or definitions each statement changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    changed: Option<Vec<usize>>,
}

impl Planned {
    /// Fails if one of them has.
    pub fn into_operations(self) -> Result<Vec<Proposed>> {
        self.error.map_or(Ok(self.operations), |own| Err(own.into()))
    }
}

/// Runs the operations and stores nothing. `language` is the code of any language that a plugin may speak.
pub async fn preview(member: &Member, operations: &Json, language: &str) -> Result<Planned> {
    let plan = Plan::check(operations)?.unapproved();
    let mut run = member.database.preview(member.person, &plan).await?;
    let error = run.failure.take().map(Into::into);
    Ok(Planned { operations: plan.proposal_in(run, language), error, changed: None })
}

/// Compiles statements to operations, all of them or none, and stores nothing.
pub async fn preview_sql(
    service: &Service,
    member: &Member,
    text: &str,
    time_zone: Option<&str>,
    language: Language,
) -> Result<Planned> {
    let sql = service.sql(service.zone(member, time_zone).await?, language);
    let offered = Vec::from_iter(&Registry::get()?.operations);
    let compile = || async {
        let mut compiler = Compiler::open(&member.reader().await?, &sql, &offered, &[]).await?;
        let changed = Some(compiler.add_text(text).await?);
        Ok(Planned { operations: compiler.finish().await?, error: None, changed })
    };
    Ok(member.database.patiently(compile).await?)
}

/// Applies the operations before the first that fails or, with `atomic`, all or none.
pub async fn execute(
    member: &Member,
    operations: &Json,
    atomic: bool,
    idempotency_key: Option<&str>,
) -> Result<ExecutionResult> {
    let call = Call::begin(member.person, CallKind::Execution, Via::Rest, None);
    let plan = logged_if_failed(member, call.clone(), Plan::check(operations).map_err(Error::from)).await?;
    if idempotency_key.is_some_and(|key| !(1..=MAX_KEY).contains(&key.len())) {
        return Err(Error::invalid(format!("An Idempotency-Key is 1 to {MAX_KEY} ASCII characters")));
    }
    let idempotency_key = idempotency_key.map(str::to_owned);
    run(member, plan, ExecuteOptions { atomic, idempotency_key, call: Some(call) }).await
}

/// What a request, a confirmed card and an agent's granted tool all come to.
pub(crate) async fn run(member: &Member, plan: Plan, options: ExecuteOptions) -> Result<ExecutionResult> {
    let steps = steps_of(&plan);
    let mut names: Vec<&str> = steps.iter().map(|(_, name)| *name).collect();
    names.dedup();
    let scenario = Some(plan.steps[0].plugin.scenario);
    let call = Call { name: Some(names.join(", ")), scenario, ..options.call.unwrap_or_default() };
    let options = ExecuteOptions { call: Some(call.clone()), ..options };
    let executed = member.database.execute(member.person, plan, options).await.map_err(Error::from);
    Ok(ExecutionResult::new(steps, logged_if_failed(member, call, executed).await?))
}

/// For an evaluation, which fills and changes a database that nobody else reads.
pub async fn execute_unlogged(member: &Member, operations: &Json) -> Result<Run> {
    Ok(member.database.execute(member.person, Plan::check(operations)?, ExecuteOptions::default()).await?.run)
}
