//! Carrying out one of the model's calls.

use std::collections::HashMap;
use std::time::Instant;

use abiline_engine::internal::{digest, schema_of};
use abiline_engine::{Error, Scenario, closest};
use abiline_llm::ToolCall;
use abiline_sql::Schema;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::review::Evidence;
use super::{query, repair, times, values};
use crate::conversation::Conversation;
use crate::error::Result;
use crate::meter::{Stage, Trace};
use crate::outcome::Outcome;
use crate::tools::{GET_HISTORY, PROPOSE_SQL, RUN_QUERY, Tool, Toolbox, history, history_tool, parse};

const REVISE: &str = "revise_operation";
const GET_FORMULA_REFERENCE: &str = "get_formula_reference";

/// Gives the fields and operators of formulas. Read it before you write one.
#[derive(JsonSchema)]
struct GetFormulaReference {}

/// Withdraws a write that you have proposed in this turn or, given `params`, replaces its arguments.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Revise {
    temp_id: String,
    params: Option<Map<String, Json>>,
}

pub(super) struct CallRunner<'a, 'w> {
    pub toolbox: &'a mut Toolbox<'w>,
    /// Those of the turn's scenario.
    pub tools: Vec<Tool>,
    pub evidence: Evidence,
    /// Whether it has called a tool that writes, with success or not.
    pub has_tried_to_write: bool,
    conversation: &'a Conversation,
    schema: Schema,
    /// The model's, in tokens.
    context: usize,
    /// The calls that have succeeded, each with the tempId that it got. Two equal calls in one step may well be meant,
    /// so the step's own stand apart.
    made_earlier: HashMap<String, Json>,
    made_now: HashMap<String, Json>,
}

impl<'a, 'w> CallRunner<'a, 'w> {
    pub fn new(toolbox: &'a mut Toolbox<'w>, conversation: &'a Conversation, schema: Schema, context: usize) -> Self {
        let mut tools = toolbox.tools();
        tools
            .iter_mut()
            .filter(|tool| tool.name == RUN_QUERY)
            .for_each(|tool| query::extend(&mut tool.schema, toolbox));
        let reads_data = matches!(toolbox.scenario, None | Some(Scenario::DataQuery | Scenario::DataEditing));
        let designs = toolbox.offered().iter().any(|plugin| plugin.scenario == Scenario::SchemaDesign);
        tools.extend(designs.then(|| Tool { name: GET_FORMULA_REFERENCE, schema: schema_of::<GetFormulaReference>() }));
        tools.extend((reads_data && toolbox.workspace.source().is_none()).then(history_tool));
        let writes = toolbox.operations.iter().any(|plugin| toolbox.offers(plugin));
        tools.extend(writes.then(|| Tool { name: REVISE, schema: schema_of::<Revise>() }));
        let evidence = Evidence::of(conversation, &schema);
        let (made_earlier, made_now) = Default::default();
        Self {
            toolbox,
            tools,
            evidence,
            has_tried_to_write: false,
            conversation,
            schema,
            context,
            made_earlier,
            made_now,
        }
    }

    /// After a note on a proposal's outcome there is nothing to write, whatever the model makes of it.
    fn offered_tools(&self) -> impl Iterator<Item = &Tool> {
        self.tools.iter().filter(|tool| self.conversation.asks_something() || !self.is_write(tool.name))
    }

    pub fn is_write(&self, name: &str) -> bool {
        [REVISE, PROPOSE_SQL].contains(&name)
            || self.toolbox.operations.iter().any(|plugin| plugin.name == name)
            || self.toolbox.workspace.server_tools().iter().any(|tool| tool.name == name && tool.writes)
    }

    pub fn declarations(&self) -> Vec<Json> {
        self.offered_tools().map(|tool| times::described(tool.declaration())).collect()
    }

    pub fn begin_step(&mut self) {
        self.made_earlier.extend(self.made_now.drain());
    }

    /// Nothing if it repeats a call of an earlier step.
    pub async fn call(&mut self, call: &ToolCall) -> Result<Option<Outcome<Json>>> {
        self.has_tried_to_write |= self.is_write(&call.name);
        let (name, mut arguments) = match self.arguments(call).await? {
            Ok(arguments) => (call.name.as_str(), arguments),
            Err(error) => return Ok(Some(Err(self.toolbox.refuse(&call.name, &call.arguments, error)))),
        };
        let identity = digest(&(name, &arguments));
        if self.made_earlier.contains_key(&identity) {
            return Ok(None);
        }
        times::add_offsets(&mut arguments, &self.conversation.zone);
        self.toolbox.begin(if self.is_write(name) { Stage::Previewing } else { Stage::Reading });
        self.evidence.note_call(&arguments);
        let mut result = match name {
            REVISE => self.revise(arguments).await?,
            RUN_QUERY => {
                query::run(self.toolbox, &mut self.schema, arguments, self.conversation.today(), self.context / 4)
                    .await?
            }
            GET_HISTORY => history(self.toolbox, arguments).await?,
            GET_FORMULA_REFERENCE => Ok(include_str!("formulas.txt").into()),
            _ => self.toolbox.call(name, arguments).await?,
        };
        if let Ok(result) = &mut result {
            // The same in words, for guided mode.
            result.as_object_mut().map(|fields| fields.shift_remove("text"));
            match result["tempId"].as_str() {
                Some(temp_id) if let Some(warning) = self.evidence.warning(self.toolbox, temp_id) => {
                    result["check"] = warning.into();
                }
                None if !self.is_write(name) => self.evidence.add(result),
                // An API that has been proposed anew gives other rows for the same call.
                None if result["address"].is_string() => self.made_earlier.retain(|_, temp_id| !temp_id.is_null()),
                _ => {}
            }
            self.made_now.insert(identity, result["tempId"].clone());
        }
        Ok(Some(result))
    }

    async fn revise(&mut self, arguments: Json) -> Result<Outcome<Json>> {
        let (started, input) = (Instant::now(), arguments.to_string());
        let temp_id = arguments["tempId"].clone();
        let revised = match parse(arguments) {
            Ok(Revise { temp_id, params }) => self.toolbox.revise(&temp_id, params.map(Json::from)).await?,
            Err(error) => Err(error),
        };
        let count = revised.as_ref().map(|_| self.toolbox.proposal().len());
        self.toolbox.meter.record(Trace::of_call(REVISE, &input, started, count, "operations proposed"));
        if revised.is_ok() {
            // What has been withdrawn may be proposed again.
            [&mut self.made_earlier, &mut self.made_now]
                .into_iter()
                .for_each(|made| made.retain(|_, own| *own != temp_id));
        }
        Ok(revised)
    }

    async fn arguments(&self, call: &ToolCall) -> Result<Outcome<Json>> {
        let Some(tool) = self.offered_tools().find(|tool| tool.name == call.name) else {
            let similar = closest(&call.name, self.offered_tools().map(|tool| tool.name));
            let hint = similar.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
            return Ok(Err(Error::invalid(format!("There is no tool `{:.60}` in this turn{hint}", call.name))));
        };
        let text = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
        let mut arguments = match text.parse() {
            Ok(arguments) => arguments,
            Err(error) => return Ok(Err(Error::invalid(format!("The arguments are not JSON: {error}")))),
        };
        self.repair(&mut arguments, tool).await?;
        let revised =
            self.toolbox.proposal().iter().find(|each| each.temp_id.as_deref() == arguments["tempId"].as_str());
        if let Some(own) = revised.and_then(|revised| self.tools.iter().find(|tool| tool.name == revised.op))
            && let Some(params) = arguments.get_mut("params").filter(|_| tool.name == REVISE)
        {
            self.repair(params, own).await?;
        }
        Ok(Ok(arguments))
    }

    async fn repair(&self, arguments: &mut Json, tool: &Tool) -> Result<()> {
        repair::decode_nested(arguments, &tool.schema);
        if self.toolbox.operations.iter().any(|plugin| plugin.name == tool.name) {
            values::spell_out(arguments, &tool.schema, &*self.toolbox.workspace.reader().await?).await?;
            // A number that was given as text now stands where the schema wants a number.
            repair::decode_nested(arguments, &tool.schema);
        }
        Ok(())
    }
}
