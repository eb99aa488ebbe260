//! What a turn can do, in either mode: read as the person, and propose writes that have passed a preview.

mod read;

use std::time::Instant;

use abiline_engine::host::{Host, Language, MARK, MAX_OPERATIONS, OperationPlugin, Plan, Proposed, Run};
use abiline_engine::{Draft, Error, Scenario, async_trait, say};
use abiline_query::{Entry, Sql, Table};
use serde_json::{Value as Json, json};

use crate::error::Result;
use crate::meter::{Meter, Trace};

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
    /// How many tempIds the operations of a waiting card have taken.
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
        format!("${}", self.taken + self.proposal.len() + ahead + 1)
    }

    /// Keeps new tempIds apart from those of operations that may be put first.
    pub fn number_after(&mut self, waiting: &[Proposed]) {
        let numbers = waiting.iter().filter_map(|each| each.temp_id.as_ref()?.strip_prefix('$')?.parse().ok());
        self.taken = numbers.max().unwrap_or(0);
    }

    /// Adds operations to the proposal, all or none, if the whole of it then passes a preview. Returns the new ones.
    pub async fn propose(&mut self, operations: Vec<(&str, Json)>) -> Result<Outcome<&[Proposed]>> {
        let (known, started) = (self.proposal.len(), Instant::now());
        let name = operations.first().map_or("", |(name, _)| name);
        let input = operations.iter().map(|(_, params)| params.to_string()).collect::<Vec<_>>().join("\n");
        let new = operations
            .iter()
            .zip(0..)
            .map(|((op, params), ahead)| json!({"op": op, "tempId": self.temp_id(ahead), "params": params}));
        let requests = self.proposal.iter().map(request).chain(new).collect();
        let previewed = self.preview(requests).await;
        let added = previewed.as_ref().map(|()| operations.len());
        self.meter.record(Trace::of_call(name, &input, started, added, "operations proposed"));
        Ok(outcome(previewed)?.map(|()| &self.proposal[known..]))
    }

    /// Puts an earlier turn's operations before those of the proposal, if the whole of it then passes a preview.
    pub async fn put_first(&mut self, earlier: &[Proposed]) -> Result<Outcome<()>> {
        let requests = earlier.iter().chain(&self.proposal).map(request).collect();
        outcome(self.preview(requests).await)
    }

    /// Makes these the proposal if they pass.
    async fn preview(&mut self, requests: Vec<Json>) -> abiline_engine::Result<()> {
        if requests.len() > MAX_OPERATIONS {
            return Err(Error::invalid(format!(
                "A proposal has at most {MAX_OPERATIONS} operations; ask for the rest afterwards"
            )));
        }
        let plan = Plan::check(&requests.into())?;
        let mut run = self.workspace.preview(&plan).await?;
        run.failure.take().map_or(Ok(()), |failure| Err(failure.error))?;
        self.proposal = plan.proposal(run, self.language);
        Ok(())
    }

    pub fn withdraw_all(&mut self) {
        self.proposal.clear();
    }

    pub fn proposal(&self) -> &[Proposed] {
        &self.proposal
    }

    pub fn proposal_in_words(&self) -> Option<String> {
        let lines: String =
            self.proposal.iter().flat_map(|op| &op.description).map(|line| format!("\n- {line}")).collect();
        (!lines.is_empty()).then(|| say!(self.language, "propose") + &lines)
    }
}

/// An operation without its diff, which would count as approved.
fn request(proposed: &Proposed) -> Json {
    json!({"op": proposed.op, "tempId": proposed.temp_id, "params": proposed.params})
}
