//! An agent's tools: the assistant's own, behind a whitelist, with a separate grant for writing.

use std::sync::Arc;

use abiline_assistant::{RUN_QUERY, Tool, Workspace, read, read_tools};
use abiline_engine::host::{Language, Plan, Registry, schema_of};
use abiline_engine::{Error, Result, Scenario, async_trait};
use abiline_query::Arguments;
use abiline_store::{Call, CallKind, ExecuteOptions, Fate, Via};
use bson::doc;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Offer, Tools};
use crate::agents::Whitelist;
use crate::app::App;
use crate::calls::{logged, without_secrets};
use crate::cards::{self, Place, Proposal};
use crate::desk::{self, Desk, arguments};
use crate::http::{ApiError, Executed};
use crate::member::Member;
use crate::published::call::Rows;

pub const GET_PROPOSAL: &str = "get_proposal";
const SHOWN_ROWS: usize = 1_000;

/// Tells what became of a confirmation card that a write tool has left: pending, confirmed, rejected, expired or undone.
#[derive(Deserialize, JsonSchema)]
struct GetProposal {
    #[serde(rename = "_id")]
    id: String,
}

impl Offer {
    /// Every tool that an agent can be given.
    pub fn all() -> Result<Vec<Self>> {
        let reads = read_tools()
            .into_iter()
            .chain([Tool { name: GET_PROPOSAL, schema: schema_of::<GetProposal>() }])
            .map(|tool| (tool, false));
        let services = desk::services()
            .into_iter()
            .map(|service| (Tool { name: service.name, schema: service.schema }, service.writes));
        let operations = Registry::get()?
            .operations
            .iter()
            .map(|plugin| (Tool { name: plugin.name, schema: plugin.schema.clone() }, true));
        let offer = |(tool, writes): (Tool, bool)| {
            let (description, schema) = tool.for_others();
            let description = description.as_ref().and_then(Json::as_str).unwrap_or_default().to_owned();
            Self { name: tool.name.to_owned(), description, schema, writes, is_destructive: writes }
        };
        Ok(reads.chain(services).chain(operations).map(offer).collect())
    }
}

pub struct AgentTools {
    pub app: Arc<App>,
    pub whitelist: Whitelist,
    pub member: Member,
}

#[async_trait]
impl Tools for AgentTools {
    async fn list(&self) -> Result<Vec<Offer>> {
        let mut offers = Offer::all()?;
        offers.retain(|offer| self.whitelist.tools.contains(&offer.name));
        for offer in offers.iter_mut().filter(|offer| offer.writes) {
            offer.is_destructive = self.is_granted(&offer.name);
            offer.description += match offer.is_destructive {
                true => "\n\nThe change is applied at once.",
                false => {
                    "\n\nNothing is changed: a person gets a card to confirm. Ask `get_proposal` what became of it."
                }
            };
        }
        Ok(offers)
    }

    async fn call(&self, name: &str, given: Arguments) -> Result<Json, ApiError> {
        let (given, plugin) = (Json::from(given), Registry::get()?.operation(name));
        let service = desk::services().into_iter().find(|service| service.name == name);
        let scenario = plugin.map(|plugin| plugin.scenario).or(service.map(|service| service.scenario));
        let kind = if name == RUN_QUERY { CallKind::Sql } else { CallKind::Tool };
        let call = Call {
            name: Some(format!("{name:.64}")),
            scenario: scenario.or(Some(Scenario::DataQuery)),
            input: Some(without_secrets(given["sql"].as_str().unwrap_or(&given.to_string()))),
            ..Call::begin(self.member.person, kind, Via::Agent, Some(self.whitelist.code.clone()))
        };
        let outcome = match plugin {
            _ if !self.whitelist.tools.iter().any(|listed| listed == name) => {
                Err(Error::not_found("There is no such tool").into())
            }
            Some(_) => match Plan::check(&json!([{"op": name, "params": given}])) {
                Ok(plan) if self.is_granted(name) => {
                    let options = ExecuteOptions {
                        call: Some(Call { kind: CallKind::Execution, ..call }),
                        ..ExecuteOptions::default()
                    };
                    return Ok(json!(Executed::run(&self.member, plan, options).await?));
                }
                Ok(plan) => self.propose(plan).await,
                Err(error) => Err(error.into()),
            },
            None => self.run(name, given).await,
        };
        let has_left_card = name != GET_PROPOSAL && outcome.as_ref().is_ok_and(|result| result["status"] == "pending");
        let count =
            |result: &Json| result["rows"].as_array().map_or(result["count"].as_u64().unwrap_or(1) as usize, Vec::len);
        logged(
            &self.member.database,
            Call { proposal: has_left_card.then_some(Fate::Proposed), ..call },
            outcome,
            count,
        )
        .await
    }
}

impl AgentTools {
    fn is_granted(&self, name: &str) -> bool {
        self.whitelist.write_grants.iter().any(|granted| granted == name)
    }

    async fn leave(&self, proposal: Proposal) -> Result<Json, ApiError> {
        Ok(json!(cards::leave(&self.app, &self.member, Place::Agent(&self.whitelist.code), proposal).await?))
    }

    async fn propose(&self, plan: Plan) -> Result<Json, ApiError> {
        let mut run = self.member.preview(&plan).await?;
        if let Some(failure) = run.failure.take() {
            return Err(failure.error.into());
        }
        self.leave(Proposal::new(&plan.proposal(run, Language::English), None)).await
    }

    async fn run(&self, name: &str, given: Json) -> Result<Json, ApiError> {
        let (member, zone) = (&self.member, self.app.zone(&self.member.database, None).await?);
        match name {
            RUN_QUERY => {
                let sql = given["sql"].as_str().ok_or_else(|| Error::invalid("Give the statement as `sql`"))?;
                let table = self.app.assistant.sql(zone, Language::English).run(&member.reader().await?, sql).await?;
                Ok(json!(Rows::from(table.cut(SHOWN_ROWS))))
            }
            GET_PROPOSAL => {
                let own = doc! {"_id": arguments::<GetProposal>(given)?.id, "agent": &self.whitelist.code};
                let card = cards::current(&member.database, cards::stored(member, own, 0, 1).await?).await?.pop();
                Ok(json!(card.ok_or_else(|| Error::not_found("This agent has left no such card"))?))
            }
            _ if read_tools().iter().any(|tool| tool.name == name) => {
                Ok(read(&*member.reader().await?, name, given).await?)
            }
            _ => {
                let desk = Desk::new(&self.app, member.clone(), zone).with_services().await?;
                let result = desk.serve(name, given, Language::English).await?;
                match desk.take_proposal() {
                    Some(change) if self.is_granted(name) => {
                        Ok(change.apply(member).await.map(|()| json!({"status": "applied", "api": change}))?)
                    }
                    Some(change) => self.leave(Proposal::new(&[], Some(change))).await,
                    None => Ok(result),
                }
            }
        }
    }
}
