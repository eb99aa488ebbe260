//! What a turn can do, in either mode: read as the person, and propose writes that have passed a preview.

mod history;
mod proposal;
mod read;
mod similar;

use std::time::Instant;

use abiline_engine::host::{Host, Language, MARK, OperationPlugin, Plan, Proposed, Run};
use abiline_engine::{Draft, Error, Scenario, async_trait};
use abiline_query::{Entry, Sql, Table};
use serde_json::{Value as Json, json};

use crate::error::Result;
use crate::meter::{Meter, Stage, Trace};

pub(crate) use history::{GET_HISTORY, history_tool};
pub(crate) use read::parse;
pub use read::{RUN_QUERY, call as read, tools as read_tools};

/// How many of a result's rows a model is shown.
const SHOWN_ROWS: usize = 40;

/// One person's access to one database. Nothing that it returns holds a snapshot or a turn.
#[async_trait]
pub trait Workspace: Send + Sync {
    async fn reader(&self) -> abiline_engine::Result<Host>;
    async fn preview(&self, plan: &Plan) -> abiline_engine::Result<Run>;
    /// The database's semantic layer.
    async fn vocabulary(&self) -> abiline_engine::Result<Vec<Entry>>;

    /// What the person may ask of the server itself.
    fn services(&self) -> Vec<Service> {
        Vec::new()
    }

    /// Whether one of the services has proposed a change in this turn.
    fn has_proposal(&self) -> bool {
        false
    }

    /// Runs one of the services. `text` in its result is that result in the person's language.
    async fn serve(&self, name: &str, _arguments: Json, _language: Language) -> abiline_engine::Result<Json> {
        Err(Error::not_found(format!("There is no tool `{name}`")))
    }
}

/// A tool that is about the server and not about entities.
#[derive(Clone)]
pub struct Service {
    pub name: &'static str,
    pub scenario: Scenario,
    pub schema: Json,
    /// It proposes a change, which the workspace keeps for its caller.
    pub writes: bool,
    /// A request for it, and what a small model answers to choose it. Without one, guided mode does not offer it.
    pub example: Option<(&'static str, &'static str)>,
}

fn count(result: &Json) -> usize {
    result["count"].as_u64().unwrap_or(1) as usize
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

pub struct Tool {
    pub name: &'static str,
    pub schema: Json,
}

impl Tool {
    /// Its description, and its parameters without what only Abiline reads.
    pub fn for_others(&self) -> (Option<Json>, Json) {
        fn without_marks(schema: &mut Json) {
            match schema {
                Json::Object(fields) => {
                    fields.retain(|keyword, _| !keyword.starts_with(MARK));
                    fields.values_mut().for_each(without_marks);
                }
                Json::Array(items) => items.iter_mut().for_each(without_marks),
                _ => {}
            }
        }
        let mut parameters = self.schema.clone();
        without_marks(&mut parameters);
        (parameters.as_object_mut().and_then(|schema| schema.shift_remove("description")), parameters)
    }

    /// As both services declare a function.
    pub(crate) fn declaration(&self) -> Json {
        let (description, parameters) = self.for_others();
        json!({"type": "function", "function": {"name": self.name, "description": description, "parameters": parameters}})
    }
}

pub(crate) struct Toolbox<'a> {
    pub workspace: &'a dyn Workspace,
    pub operations: &'a [&'static OperationPlugin],
    pub language: Language,
    /// With none, every kind of work is offered.
    pub scenario: Option<Scenario>,
    pub meter: &'a Meter,
    /// Of the last statement that ran.
    pub result: Option<Table>,
    /// No statement for the request could be trusted.
    pub is_unanswered: bool,
    sql: Sql,
    proposal: Vec<Proposed>,
    /// How many tempIds the operations of a waiting card, and withdrawn ones, have taken.
    taken: usize,
}

impl<'a> Toolbox<'a> {
    pub fn new(
        workspace: &'a dyn Workspace,
        operations: &'a [&'static OperationPlugin],
        sql: Sql,
        meter: &'a Meter,
    ) -> Self {
        Self {
            workspace,
            operations,
            language: sql.language,
            scenario: None,
            meter,
            result: None,
            is_unanswered: false,
            sql,
            proposal: Vec::new(),
            taken: 0,
        }
    }

    pub fn narrow_to(&mut self, scenario: Option<Scenario>) {
        self.scenario = scenario;
        scenario.into_iter().for_each(|scenario| self.meter.enter(scenario));
    }

    pub fn begin(&self, stage: Stage) {
        self.meter.begin(stage, self.language);
    }

    pub fn offers(&self, plugin: &OperationPlugin) -> bool {
        self.scenario.is_none_or(|scenario| scenario == plugin.scenario)
    }

    pub fn tools(&self) -> Vec<Tool> {
        let writes = self.operations.iter().filter(|plugin| self.offers(plugin));
        let writes = writes.map(|plugin| Tool { name: plugin.name, schema: plugin.schema.clone() });
        let is_offered = |tool: &Tool| match self.scenario {
            Some(Scenario::Operations) => false,
            Some(Scenario::SchemaDesign) => tool.name != RUN_QUERY,
            _ => true,
        };
        let services = self.services().into_iter().map(|service| Tool { name: service.name, schema: service.schema });
        read::tools().into_iter().filter(is_offered).chain(writes).chain(services).collect()
    }

    pub fn services(&self) -> Vec<Service> {
        let mut services = self.workspace.services();
        services.retain(|service| self.scenario.is_none_or(|scenario| scenario == service.scenario));
        services
    }

    /// The entries that the person could run: one on a type that is hidden from them would give its name away.
    pub async fn vocabulary(&self, reader: &Draft) -> Result<Vec<Entry>> {
        let mut entries = self.workspace.vocabulary().await?;
        entries.retain(|entry| entry.entity_type().is_none_or(|name| reader.entity_type(name).is_ok()));
        Ok(entries)
    }

    /// Runs a statement whose rows are not for the person.
    pub async fn read(&self, sql: &str) -> Result<Outcome<Table>> {
        outcome(self.sql.run(&self.workspace.reader().await?, sql).await)
    }

    pub async fn query(&mut self, sql: &str) -> Result<Outcome<&mut Table>> {
        let started = Instant::now();
        let table = self.sql.run(&self.workspace.reader().await?, sql).await;
        self.meter.record(Trace::of_call(
            RUN_QUERY,
            sql,
            started,
            table.as_ref().map(|table| table.rows.len()),
            "rows",
        ));
        self.meter.enter(Scenario::DataQuery);
        Ok(outcome(table)?.map(|table| self.result.insert(table)))
    }

    /// Traces a call that cannot be made.
    pub fn refuse(&self, name: &str, arguments: &str, error: Error) -> Error {
        self.meter.record(Trace::of_call(name, arguments, Instant::now(), Err(&error), ""));
        error
    }

    pub async fn call(&mut self, name: &str, arguments: Json) -> Result<Outcome<Json>> {
        if name == RUN_QUERY {
            let table = match read::parse::<read::RunQuery>(arguments.clone()) {
                Ok(arguments) => self.query(&arguments.sql).await?,
                Err(error) => Err(self.refuse(name, &arguments.to_string(), error)),
            };
            return Ok(table.map(|table| {
                let Table { columns, rows, truncated, .. } = table.clone().cut(SHOWN_ROWS);
                json!({"count": table.rows.len(), "columns": columns, "rows": rows, "truncated": truncated})
            }));
        }
        let Some(plugin) = self.operations.iter().find(|plugin| plugin.name == name) else {
            let (started, input) = (Instant::now(), arguments.to_string());
            let service = self.services().into_iter().find(|service| service.name == name);
            let result = match &service {
                Some(_) => self.workspace.serve(name, arguments, self.language).await,
                None => read::call(&*self.workspace.reader().await?, name, arguments).await,
            };
            self.meter.record(Trace::of_call(name, &input, started, result.as_ref().map(count), "found"));
            self.meter.enter(service.map_or(Scenario::DataQuery, |service| service.scenario));
            return outcome(result);
        };
        self.meter.enter(plugin.scenario);
        Ok(self.propose(vec![(plugin.name, arguments)]).await?.map(|proposed| proposal::receipt(&proposed[0])))
    }
}
