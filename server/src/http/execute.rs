//! Listing, previewing and executing operations.

use std::sync::Arc;

use abiline_engine::host::{Failure, MAX_OPERATIONS, Plan, Proposed, Registry};
use abiline_engine::{Error, Problem, Risk, Scenario};
use abiline_store::{Call, CallKind, ExecuteOptions, Via};
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, Method};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::error::{ApiError, ApiResult};
use super::extract::{Body, Preferred};
use super::{App, Route};
use crate::calls::logged_if_failed;
use crate::member::Member;

const MAX_KEY: usize = 200;

pub fn routes() -> Vec<Route> {
    let reused = "An idempotency key has been used for other operations";
    vec![
        Route::new(Method::POST, "/api/{db}/ai/execute", execute, "Apply operations in order, until one fails")
            .body::<Operations>()
            .header("Idempotency-Key", "A repeat with the same key applies nothing twice")
            .fails(409, reused),
        Route::new(Method::POST, "/api/{db}/ai/plan", plan, "Preview operations. Nothing is written")
            .body::<Operations>()
            .translated()
            .fails(409, reused),
        Route::new(Method::GET, "/api/{db}/ai/operations", list, "The registered operations"),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Operations {
    #[serde(default)]
    #[schemars(schema_with = "operations_schema", !default)]
    operations: serde_json::Value,
    /// If one fails, none is applied.
    atomic: Option<bool>,
}

fn operations_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "array", "minItems": 1, "maxItems": MAX_OPERATIONS, "items": {"$ref": "#/components/schemas/Operation"}})
}

/// The operation at which the run stopped.
#[derive(Serialize, JsonSchema)]
struct OperationError {
    index: usize,
    #[serde(flatten)]
    error: ApiError,
}

impl From<Failure> for OperationError {
    fn from(Failure { index, error }: Failure) -> Self {
        Self { index, error: ApiError::from(error).in_operation(index) }
    }
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Executed {
    results: Vec<OperationResult>,
    /// What an undo names. Absent when nothing was applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    execution_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<OperationError>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct OperationResult {
    temp_id: String,
    /// The affected entity, for an operation that has one.
    #[serde(rename = "_id", skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    op: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Problem>,
}

impl Executed {
    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// Adds the outcome of a step that was no operation on entities.
    pub fn add(&mut self, op: &'static str, outcome: Result<Option<String>, Error>) {
        let index = self.results.len();
        match outcome {
            Ok(id) => {
                self.results.push(OperationResult { temp_id: format!("${}", index + 1), id, op, warnings: Vec::new() })
            }
            Err(error) => self.error = Some(OperationError { index, error: error.into() }),
        }
    }

    pub async fn run(member: &Member, plan: Plan, mut options: ExecuteOptions) -> Result<Self, ApiError> {
        let names: Vec<_> = plan.steps.iter().map(|step| (step.temp_id.clone(), step.plugin.name)).collect();
        let mut distinct: Vec<&str> = names.iter().map(|(_, name)| *name).collect();
        distinct.dedup();
        let call = Call {
            name: Some(distinct.join(", ")),
            scenario: Some(plan.steps[0].plugin.scenario),
            ..options.call.unwrap_or_default()
        };
        options.call = Some(call.clone());
        let executed = member.database.execute(member.person, plan, options).await.map_err(ApiError::from);
        let executed = logged_if_failed(&member.database, call, executed).await?;
        let results = names.into_iter().zip(executed.run.applied).map(|((temp_id, op), applied)| OperationResult {
            temp_id,
            id: applied.receipt.entity.map(|id| id.to_string()),
            op,
            warnings: applied.warnings,
        });
        let (execution_id, error) = (executed.id.map(|id| id.to_string()), executed.run.failure.map(Into::into));
        Ok(Self { results: results.collect(), execution_id, error })
    }
}

async fn execute(member: Member, headers: HeaderMap, Body(request): Body<Operations>) -> ApiResult<Executed> {
    let call = Call::begin(member.person, CallKind::Execution, Via::Rest, None);
    let plan =
        logged_if_failed(&member.database, call.clone(), Plan::check(&request.operations).map_err(ApiError::from))
            .await?;
    let key = headers.get("idempotency-key").map(|key| {
        let key = key.to_str().ok().filter(|key| (1..=MAX_KEY).contains(&key.len()));
        key.map(str::to_owned)
            .ok_or_else(|| Error::invalid(format!("An Idempotency-Key is 1 to {MAX_KEY} ASCII characters")))
    });
    let options =
        ExecuteOptions { atomic: request.atomic.unwrap_or(false), idempotency_key: key.transpose()?, call: Some(call) };
    Executed::run(&member, plan, options).await.map(Json)
}

#[derive(Serialize, JsonSchema)]
struct Planned {
    /// Those before the first failure, ready to execute.
    operations: Vec<Proposed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<OperationError>,
}

async fn plan(member: Member, Preferred(language): Preferred, Body(request): Body<Operations>) -> ApiResult<Planned> {
    let plan = Plan::check(&request.operations)?.unapproved();
    let mut run = member.database.preview(member.person, &plan).await?;
    let error = run.failure.take().map(Into::into);
    Ok(Json(Planned { operations: plan.proposal(run, language), error }))
}

#[derive(Serialize, JsonSchema)]
struct OperationList {
    operations: Vec<Registered>,
}

#[derive(Serialize, JsonSchema)]
struct Registered {
    name: &'static str,
    description: &'static str,
    /// Whether the model may propose it.
    offered: bool,
    scenario: Scenario,
    risk: Risk,
    /// The JSON Schema of `params`.
    schema: &'static serde_json::Value,
}

async fn list(State(app): State<Arc<App>>, _: Member) -> ApiResult<OperationList> {
    let operations = Registry::get()?.operations.iter().map(|plugin| Registered {
        name: plugin.name,
        description: plugin.description(),
        offered: app.assistant.offers(plugin.name),
        scenario: plugin.scenario,
        risk: plugin.risk,
        schema: &plugin.schema,
    });
    Ok(Json(OperationList { operations: operations.collect() }))
}
