//! An agent's tools: the assistant's own, behind a whitelist, with a separate grant for writing.

use std::sync::Arc;

use abiline_assistant::{PROPOSE_SQL, RUN_QUERY, Workspace, decode_nested, read, read_tools};
use abiline_engine::internal::{Language, Plan, Registry};
use abiline_engine::{Scenario, async_trait};
use abiline_query::Arguments;
use abiline_store::records::{Call, CallKind, Proposal, ProposalEvent, Via, Whitelist};
use abiline_store::{ExecuteOptions, key_digest};
use serde_json::{Value as Json, json};

use super::catalogue::{self, GET_PROPOSAL, GetProposal};
use super::oauth::{self, Admitted};
use crate::auth::wrong_key;
use crate::calls::{logged, without_secrets};
use crate::cards::{self, Origin};
use crate::consents;
use crate::error::{Error, Result};
use crate::member::Member;
use crate::rows::Rows;
use crate::server_tools::{self, ServerTools, parse_arguments};
use crate::service::Service;
use crate::tools::{ToolDescription, Tools};
use crate::{executions, published, sources};

/// JSON inside a text has escaped the limit on the items of a body.
const MAX_DECODED_BYTES: usize = 1 << 20;
const SHOWN_ROWS: usize = 1_000;

pub struct AgentTools {
    service: Arc<Service>,
    whitelist: Whitelist,
    /// The agent's creator, or whoever has consented.
    member: Member,
}

#[async_trait]
impl Tools for AgentTools {
    async fn list(&self) -> Result<Vec<ToolDescription>> {
        let mut tools = catalogue::all()?;
        let draft = self.member.draft().await?;
        tools.retain(|tool| {
            self.whitelist.tools.contains(&tool.name) && catalogue::is_available(&tool.name, &draft).unwrap_or(false)
        });
        for tool in tools.iter_mut().filter(|tool| tool.writes) {
            tool.is_destructive = self.is_granted(&tool.name);
            tool.description += match tool.is_destructive {
                true => "\n\nThe change is applied at once.",
                false => {
                    "\n\nNothing is changed: a person gets a card to confirm. Ask `get_proposal` what became of it."
                }
            };
        }
        Ok(tools)
    }

    async fn call(&self, name: &str, given: Arguments) -> Result<Json> {
        let (mut given, plugin) = (Json::from(given), Registry::get()?.operation(name));
        if let Some(tool) = catalogue::all()?.iter().find(|tool| tool.name == name)
            && given.to_string().len() <= MAX_DECODED_BYTES
        {
            decode_nested(&mut given, &tool.schema);
        }
        let server_tool = server_tools::all().into_iter().find(|tool| tool.name == name);
        let scenario = plugin.map(|plugin| plugin.scenario).or(server_tool.map(|tool| tool.scenarios[0]));
        let scenario = scenario.or((name == PROPOSE_SQL).then_some(Scenario::DataEditing));
        let kind = if name == RUN_QUERY { CallKind::Sql } else { CallKind::Tool };
        let call = Call {
            name: Some(format!("{name:.64}")),
            scenario: scenario.or(Some(Scenario::DataQuery)),
            data_source: given["source"].as_str().map(|name| format!("{name:.64}").to_lowercase()),
            input: Some(without_secrets(given["sql"].as_str().unwrap_or(&given.to_string()))),
            ..Call::begin(self.member.person, kind, Via::Agent, Some(self.whitelist.code.clone()))
        };
        let outcome = match plugin {
            _ if !self.whitelist.tools.iter().any(|listed| listed == name) => {
                Err(Error::not_found("There is no such tool"))
            }
            Some(_) => match Plan::check(&json!([{"op": name, "params": given}])) {
                Ok(plan) if self.is_granted(name) => {
                    let call = Some(Call { kind: CallKind::Execution, ..call });
                    let options = ExecuteOptions { call, ..ExecuteOptions::default() };
                    return Ok(json!(executions::run(&self.member, plan, options).await?));
                }
                Ok(plan) => self.propose(plan).await,
                Err(error) => Err(error.into()),
            },
            None => self.run(name, given).await,
        };
        let has_left_card = name != GET_PROPOSAL && outcome.as_ref().is_ok_and(|result| result["status"] == "pending");
        let call = Call { proposal: has_left_card.then_some(ProposalEvent::Proposed), ..call };
        let count =
            |result: &Json| result["rows"].as_array().map_or(result["count"].as_u64().unwrap_or(1) as usize, Vec::len);
        logged(&self.member, call, outcome, count).await
    }
}

impl AgentTools {
    /// Reads the agent anew for each request, so that a revoked key stops at once on every server.
    pub async fn with_key(service: Arc<Service>, code: &str, key: &str) -> Result<Self> {
        let agent = service.store.agents().with_key(&code.to_lowercase(), &key_digest(key.trim())).await?;
        let agent = agent.ok_or_else(wrong_key)?;
        let member = Member::creator(&service.store, &agent.database, &agent.creator).await?;
        Ok(Self { service, whitelist: agent.whitelist, member })
    }

    /// For an OAuth client, which has those of the picked tools that the agent still has, and never a grant. Nothing if
    /// the token is not good for this agent.
    pub async fn with_token(service: Arc<Service>, code: &str, token: &str) -> Result<Option<Self>> {
        let admitted = oauth::admit(&service, &code.to_lowercase(), token).await?;
        Ok(admitted.map(|Admitted { consent, agent, member }| {
            let (code, mut tools) = (consents::name_of(&consent), consent.tools);
            tools.retain(|name| name == GET_PROPOSAL || agent.whitelist.tools.contains(name));
            Self { service, whitelist: Whitelist { code, tools, write_grants: Vec::new() }, member }
        }))
    }

    fn is_granted(&self, name: &str) -> bool {
        self.whitelist.write_grants.iter().any(|granted| granted == name)
    }

    async fn leave_card(&self, proposal: Proposal) -> Result<Json> {
        Ok(json!(cards::leave(&self.service, &self.member, Origin::Agent(&self.whitelist.code), proposal).await?))
    }

    async fn propose(&self, plan: Plan) -> Result<Json> {
        let run = self.member.preview(&plan).await?.succeeded()?;
        self.leave_card(Proposal::default().with_operations(&plan.proposal(run, Language::English))).await
    }

    /// Any tool that is no operation.
    async fn run(&self, name: &str, given: Json) -> Result<Json> {
        let (member, zone) = (&self.member, self.service.zone(&self.member, None).await?);
        match name {
            RUN_QUERY => {
                let sql = given["sql"].as_str().ok_or_else(|| Error::invalid("Give the statement as `sql`"))?;
                let source = sources::open_or_entities(&self.service, member, given["source"].as_str()).await?;
                let table = self.service.sql(zone, Language::English).run(&*source, sql).await?;
                Ok(json!(Rows::from(table.cut(SHOWN_ROWS))))
            }
            PROPOSE_SQL => {
                let sql = given["sql"].as_str().ok_or_else(|| Error::invalid("Give the statements as `sql`"))?;
                match &executions::preview_sql(&self.service, member, sql, None, Language::English).await?.operations[..]
                {
                    [] => Err(Error::invalid("The statements change nothing")),
                    operations => self.leave_card(Proposal::default().with_operations(operations)).await,
                }
            }
            GET_PROPOSAL => {
                let GetProposal { id } = parse_arguments(given)?;
                Ok(json!(cards::of_agent(member, &self.whitelist.code, &id).await?))
            }
            _ if Registry::get()?.read_tool(name).is_some() => {
                Ok(json!(crate::read_tools::run_unlogged(member, name, given, "en").await?))
            }
            _ if read_tools().iter().any(|tool| tool.name == name) => {
                Ok(read(&*member.reader().await?, name, given).await?)
            }
            _ => {
                let tools = ServerTools::open(Arc::clone(&self.service), member.clone(), zone, None).await?;
                let result = tools.call(name, given, Language::English).await?;
                let proposal = std::mem::take(&mut *tools.proposed());
                match &proposal.api {
                    Some(change) if self.is_granted(name) => {
                        published::apply(member, change).await?;
                        Ok(json!({"status": "applied", "api": change}))
                    }
                    _ if proposal.is_empty() => Ok(result),
                    _ => self.leave_card(proposal).await,
                }
            }
        }
    }
}
