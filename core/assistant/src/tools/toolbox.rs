//! The tools of one turn, and what they have found and proposed so far.

use std::time::Instant;

use abiline_engine::internal::{Change, Language, OperationPlugin, Proposed, ReadToolPlugin, ServerDraft};
use abiline_engine::{Error, Scenario};
use abiline_query::{Entry, Sql, Table, may_name};
use abiline_sql::{Data, External, Rules, Verb};
use serde_json::{Value as Json, json};

use super::read;
use super::tool::{PROPOSE_SQL, Tool, sql_tool};
use super::workspace::{ServerTool, Workspace};
use crate::answer::Answer;
use crate::error::Result;
use crate::meter::{Meter, RUN_QUERY, Stage, Trace};
use crate::outcome::{Outcome, outcome};

/// How many of an operation's effects a model is told of.
const TOLD_EFFECTS: usize = 5;

pub(super) fn count(result: &Json) -> usize {
    result["count"].as_u64().unwrap_or(1) as usize
}

pub(crate) struct Toolbox<'a> {
    pub workspace: &'a dyn Workspace,
    pub operations: &'a [&'static OperationPlugin],
    /// Those of plugins that the database can use.
    pub read_tools: Vec<&'static ReadToolPlugin>,
    pub language: Language,
    /// With none, every kind of work is offered.
    pub scenario: Option<Scenario>,
    pub meter: &'a Meter,
    /// Of the last statement that ran.
    pub result: Option<Answer>,
    /// Those that the model has chosen to show.
    pub shown: Vec<Answer>,
    /// One of the server's tools has proposed what [stands alone](ServerTool::stands_alone).
    has_lone_step: bool,
    /// The reply without what its result shows.
    pub lead: Option<String>,
    /// The reply, should the time run out while the result is being put in words.
    pub standing_reply: Option<String>,
    pub rules: &'a Rules,
    /// No statement for the request could be trusted.
    pub is_unanswered: bool,
    /// Those that the turn has come to, for later turns.
    pub statements: Vec<String>,
    sql: Sql,
    pub(super) proposal: Vec<Proposed>,
    /// How many operations have been withdrawn. Their tempIds are not given again.
    pub(super) withdrawn: usize,
}

impl<'a> Toolbox<'a> {
    pub fn new(
        workspace: &'a dyn Workspace,
        operations: &'a [&'static OperationPlugin],
        rules: &'a Rules,
        sql: Sql,
        meter: &'a Meter,
    ) -> Self {
        Self {
            workspace,
            operations,
            read_tools: Vec::new(),
            language: sql.language,
            scenario: None,
            meter,
            result: None,
            shown: Vec::new(),
            has_lone_step: false,
            lead: None,
            standing_reply: None,
            rules,
            is_unanswered: false,
            statements: Vec::new(),
            sql,
            proposal: Vec::new(),
            withdrawn: 0,
        }
    }

    pub fn narrow_to(&mut self, scenario: Option<Scenario>) {
        self.scenario = scenario;
        scenario.into_iter().for_each(|scenario| self.meter.enter(scenario));
    }

    pub fn begin(&self, stage: Stage) {
        self.meter.begin(stage, self.language);
    }

    pub fn data<'d>(&self, reader: &'d ServerDraft) -> Data<'d>
    where
        'a: 'd,
    {
        let external = |source| Data::External(External { source, sql: self.sql.clone() });
        self.workspace.source().map_or(Data::Entities(reader), external)
    }

    pub fn offers(&self, plugin: &OperationPlugin) -> bool {
        self.workspace.source().is_none() && self.scenario.is_none_or(|scenario| scenario == plugin.scenario)
    }

    pub fn offered(&self) -> Vec<&'static OperationPlugin> {
        self.operations.iter().copied().filter(|plugin| self.offers(plugin)).collect()
    }

    pub fn sql(&self) -> &Sql {
        &self.sql
    }

    pub fn tools(&self) -> Vec<Tool> {
        // A model reaches those through SQL, in far fewer tokens.
        let is_for_sql = |plugin: &&OperationPlugin| {
            matches!(Verb::of(plugin), Some(Verb::InsertMany | Verb::UpdateMany | Verb::UpdateWhere | Verb::DeleteMany))
        };
        let writes = self.offered().into_iter().filter(|plugin| !is_for_sql(plugin));
        let writes = writes.map(|plugin| Tool { name: plugin.name, schema: plugin.schema.clone() });
        let writes = writes.chain(self.offered().iter().any(|plugin| Verb::of(plugin).is_some()).then(sql_tool));
        let has_reads = self.scenario != Some(Scenario::Operations);
        let server_tools = self.server_tools().into_iter().map(|tool| Tool { name: tool.name, schema: tool.schema });
        let reads =
            self.workspace.source().map_or_else(|| read::tools().into(), |own| vec![read::on_source(own.dialect())]);
        let of_plugins = self.offered_read_tools().map(|tool| Tool { name: tool.name, schema: tool.schema.clone() });
        reads.into_iter().filter(|_| has_reads).chain(of_plugins).chain(writes).chain(server_tools).collect()
    }

    pub fn server_tools(&self) -> Vec<ServerTool> {
        let mut server_tools = self.workspace.server_tools();
        server_tools.retain(|tool| self.scenario.is_none_or(|scenario| tool.scenarios.contains(&scenario)));
        server_tools
    }

    /// The person's own examples, and the entries that they could run. One on a hidden type or property would give its name away.
    pub async fn vocabulary(&self, reader: &ServerDraft) -> Result<Vec<Entry>> {
        let own = self.workspace.ratings().await?.into_iter().filter(|rating| rating.is_right);
        let mut entries: Vec<Entry> = own.map(|rating| Entry::Example(rating.example)).collect();
        if self.workspace.source().is_some() {
            return Ok([entries, self.workspace.vocabulary().await?].concat());
        }
        let hidden = reader.hidden_names();
        for entry in self.workspace.vocabulary().await? {
            let is_suspect = may_name(entry.sql(), &hidden);
            if entry.entity_type().is_none_or(|name| reader.entity_type(name).is_ok())
                && (!is_suspect || outcome(entry.check(reader, &self.sql).await)?.is_ok())
            {
                entries.push(entry);
            }
        }
        Ok(entries)
    }

    /// Runs a statement whose rows are not for the person.
    pub async fn read(&self, sql: &str) -> Result<Outcome<Table>> {
        outcome(self.sql.run(self.data(&self.workspace.reader().await?).source(), sql).await)
    }

    /// Runs a statement that may become the answer.
    pub async fn run(&self, sql: &str) -> Result<Outcome<Table>> {
        self.run_on(None, sql).await
    }

    /// The same on another outside database, if one is named.
    pub async fn run_on(&self, source: Option<&str>, sql: &str) -> Result<Outcome<Table>> {
        let started = Instant::now();
        let table = match source {
            None => self.read(sql).await?,
            // That it is down is no reason to end the turn.
            Some(name) => async { self.sql.run(&*self.workspace.open_source(name).await?, sql).await }.await,
        };
        let trace = Trace::of_call(RUN_QUERY, sql, started, table.as_ref().map(|table| table.rows.len()), "rows");
        self.meter.record(Trace { source: source.map(|name| format!("{name:.64}")), ..trace });
        self.meter.enter(Scenario::DataQuery);
        Ok(table)
    }

    /// Traces a call that cannot be made.
    pub fn refuse(&self, name: &str, arguments: &str, error: Error) -> Error {
        self.meter.record(Trace::of_call(name, arguments, Instant::now(), Err(&error), ""));
        error
    }

    pub async fn call(&mut self, name: &str, arguments: Json) -> Result<Outcome<Json>> {
        let tool = self.server_tools().into_iter().find(|tool| tool.name == name);
        let stands_alone = tool.as_ref().is_some_and(|own| own.stands_alone);
        let adds_operations = name == PROPOSE_SQL || self.operations.iter().any(|plugin| plugin.name == name);
        if stands_alone && !self.proposal.is_empty() || adds_operations && self.has_lone_step {
            let refusal =
                Error::invalid("An undo needs a card of its own; ask for the rest once this one is confirmed");
            return Ok(Err(self.refuse(name, &arguments.to_string(), refusal)));
        }
        if name == PROPOSE_SQL {
            return self.propose_sql(arguments).await;
        }
        if let Some(tool) = self.read_tools.iter().copied().find(|tool| tool.name == name) {
            return self.call_read_tool(tool, arguments).await;
        }
        let Some(plugin) = self.operations.iter().find(|plugin| plugin.name == name) else {
            let (started, input) = (Instant::now(), arguments.to_string());
            let result = match &tool {
                Some(_) => self.workspace.call_server_tool(name, arguments, self.language).await,
                None => read::call(&*self.workspace.reader().await?, name, arguments).await,
            };
            self.meter.record(Trace::of_call(name, &input, started, result.as_ref().map(count), "found"));
            self.meter.enter(tool.map_or(Scenario::DataQuery, |tool| tool.scenarios[0]));
            self.has_lone_step |= stands_alone && result.is_ok();
            return outcome(result);
        };
        self.meter.enter(plugin.scenario);
        self.propose(plugin.name, arguments).await
    }
}

/// What a model is told of an operation that it has proposed.
pub(super) fn receipt(Proposed { temp_id, description, warnings, effects, result, .. }: &Proposed) -> Json {
    let status = "proposed, and not applied until the user confirms";
    let mut receipt = json!({"status": status, "tempId": temp_id, "description": description});
    if let Some(result) = result {
        receipt["result"] = result.clone();
    }
    if !warnings.is_empty() {
        receipt["warnings"] = warnings.iter().map(ToString::to_string).collect();
    }
    if !effects.is_empty() {
        let effect = |own: &Change| json!({"of": own.name, "property": own.property, "becomes": own.after});
        receipt["effects"] = effects.iter().take(TOLD_EFFECTS).map(effect).collect();
    }
    receipt
}
