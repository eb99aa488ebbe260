//! What a turn can do, in either mode: read as the person, and propose writes that have passed a preview.

mod read;

use abiline_engine::host::{Host, Language, MARK, MAX_OPERATIONS, OperationPlugin, Plan, Proposed, Run};
use abiline_engine::{Error, async_trait};
use serde_json::{Value as Json, json};

use crate::error::Result;

/// One person's access to one database. Nothing that it returns holds a snapshot or a turn.
#[async_trait]
pub trait Workspace: Send + Sync {
    async fn reader(&self) -> abiline_engine::Result<Host>;
    async fn preview(&self, plan: &Plan) -> abiline_engine::Result<Run>;
}

/// A tool's answer. A refusal is something that the model or the person can correct.
pub(crate) type Outcome<T> = std::result::Result<T, Error>;

/// Tells a refusal from a failure of the database, which ends the turn.
pub(crate) fn outcome<T>(result: abiline_engine::Result<T>) -> Result<Outcome<T>> {
    match result {
        Err(error) if error.is_storage() => Err(error.into()),
        other => Ok(other),
    }
}

pub(crate) fn unless_refused<T>(result: abiline_engine::Result<T>) -> abiline_engine::Result<Option<T>> {
    match result {
        Err(error) if error.is_storage() => Err(error),
        other => Ok(other.ok()),
    }
}

pub(crate) struct Tool {
    pub name: &'static str,
    pub schema: Json,
}

impl Tool {
    /// As both services declare a function.
    pub fn declaration(&self) -> Json {
        fn without_marks(schema: &mut Json) {
            match schema {
                Json::Object(fields) => {
                    fields.shift_remove(MARK);
                    fields.values_mut().for_each(without_marks);
                }
                Json::Array(items) => items.iter_mut().for_each(without_marks),
                _ => {}
            }
        }
        let mut parameters = self.schema.clone();
        without_marks(&mut parameters);
        let description = parameters.as_object_mut().and_then(|schema| schema.shift_remove("description"));
        json!({"type": "function", "function": {"name": self.name, "description": description, "parameters": parameters}})
    }
}

pub(crate) struct Toolbox<'a> {
    pub workspace: &'a dyn Workspace,
    pub operations: &'a [&'static OperationPlugin],
    pub language: Language,
    proposal: Vec<Proposed>,
}

impl<'a> Toolbox<'a> {
    pub fn new(workspace: &'a dyn Workspace, operations: &'a [&'static OperationPlugin], language: Language) -> Self {
        Self { workspace, operations, language, proposal: Vec::new() }
    }

    pub fn tools(&self) -> Vec<Tool> {
        let writes = self.operations.iter().map(|plugin| Tool { name: plugin.name, schema: plugin.schema.clone() });
        read::tools().into_iter().chain(writes).collect()
    }

    pub async fn call(&mut self, name: &str, arguments: Json) -> Result<Outcome<Json>> {
        let Some(plugin) = self.operations.iter().find(|plugin| plugin.name == name) else {
            let reader = self.workspace.reader().await?;
            return outcome(read::call(&reader, name, arguments).await);
        };
        Ok(self.propose(vec![(plugin.name, arguments)]).await?.map(|proposed| {
            let Proposed { temp_id, description, warnings, .. } = &proposed[0];
            let mut result = json!({"status": "proposed, and not applied until the user confirms", "tempId": temp_id, "description": description});
            if !warnings.is_empty() {
                result["warnings"] = warnings.iter().map(ToString::to_string).collect();
            }
            result
        }))
    }

    /// The tempId that the operation after `ahead` more will get.
    pub fn temp_id(&self, ahead: usize) -> String {
        format!("${}", self.proposal.len() + ahead + 1)
    }

    /// Adds operations to the proposal, all or none, if the whole of it then passes a preview. Returns the new ones.
    pub async fn propose(&mut self, operations: Vec<(&str, Json)>) -> Result<Outcome<&[Proposed]>> {
        let known = self.proposal.len();
        if known + operations.len() > MAX_OPERATIONS {
            return Ok(Err(Error::invalid(format!(
                "A proposal has at most {MAX_OPERATIONS} operations; ask for the rest afterwards"
            ))));
        }
        let earlier = self.proposal.iter().map(|proposed| (proposed.op.as_str(), proposed.params.clone()));
        let requests: Json =
            earlier.chain(operations).map(|(op, params)| json!({"op": op, "params": params})).collect();
        let previewed = async {
            let plan = Plan::check(&requests)?;
            let mut run = self.workspace.preview(&plan).await?;
            run.failure.take().map_or_else(|| Ok(plan.proposal(run, self.language)), |failure| Err(failure.error))
        };
        Ok(outcome(previewed.await)?.map(|proposal| {
            self.proposal = proposal;
            &self.proposal[known..]
        }))
    }

    pub fn proposal(&self) -> &[Proposed] {
        &self.proposal
    }

    pub fn into_proposal(self) -> Vec<Proposed> {
        self.proposal
    }
}
