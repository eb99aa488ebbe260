//! Asking a member for their consent, and recording it.
//!
//! A faulty request is shown to the person and never redirected, since anybody can register any address.

use std::net::IpAddr;
use std::sync::Arc;

use abiline_engine::Id;
use abiline_store::key_digest;
use abiline_store::records::{Agent, Consent, ConsentFilter, stamp};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::client::{Client, is_loopback};
use super::refusal::Refusal;
use super::resource::{canonical, code_in};
use super::seal::Purpose;
use crate::agents::catalogue::{self, GET_PROPOSAL, OfferedTool};
use crate::auth;
use crate::consents::host_of;
use crate::error::{Error, ErrorKind, Result};
use crate::member::Member;
use crate::server_tools::{self, ServerTools};
use crate::service::Service;
use crate::token::Use;

const CODE_LIFETIME: SignedDuration = SignedDuration::from_mins(5);
/// For one person in one database.
const MAX_CONSENTS: usize = 50;

/// Any `scope` is ignored, since the person picks the tools.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AuthorizationRequest {
    /// `code`.
    response_type: String,
    client_id: String,
    redirect_uri: String,
    code_challenge: String,
    /// `S256`.
    code_challenge_method: String,
    /// The agent's address.
    resource: String,
    state: String,
}

/// Who has opened the consent page, and where.
pub struct Visitor<'a> {
    pub token: &'a str,
    pub address: IpAddr,
    /// The address at which this server is reached.
    pub server: &'a str,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConsentQuestion {
    /// What the client calls itself, which nobody has checked.
    client: String,
    /// Where the answer goes.
    host: String,
    /// That is the person's own computer.
    is_local: bool,
    database: String,
    /// Those that the person can pick.
    tools: Vec<OfferedTool>,
    /// Where to send the browser if they decline.
    decline_url: String,
}

/// A request that is in order, from a member of its agent's database.
struct Checked {
    client: Client,
    redirect_uri: String,
    /// The redirect URI, with all that every answer has.
    answer: Url,
    resource: String,
    agent: Agent,
    member: Member,
    /// The API key with which they have signed in.
    key: Option<Id>,
}

impl Checked {
    async fn of(service: &Service, visitor: &Visitor<'_>, request: &AuthorizationRequest) -> Result<Self> {
        let claims = service.signer.verify(visitor.token, visitor.address)?;
        let client = Client::with_id(service, &request.client_id)?;
        let redirect_uri = client.redirect(&request.redirect_uri)?;
        if request.response_type != "code" {
            return Err(Refusal::ResponseType.because("The client has to ask for the response_type `code`"));
        }
        let is_digest = BASE64_URL_SAFE_NO_PAD.decode(&request.code_challenge).is_ok_and(|bytes| bytes.len() == 32);
        if !is_digest || request.code_challenge_method != "S256" {
            return Err(Refusal::Request.because("The client has to send a code_challenge, by the method S256"));
        }
        let resource = canonical(&request.resource).unwrap_or_default();
        let code = code_in(&resource, visitor.server).ok_or_else(|| {
            let message = format!("The client has to name an agent's address at {} as its resource", visitor.server);
            Refusal::Target.because(message)
        })?;
        // Another database's agent is answered as a missing one is.
        let agent = service.store.agents().get(code).await?.filter(|agent| claims.person(&agent.database).is_ok());
        let agent = agent.ok_or_else(|| {
            Refusal::Target.because(format!("No database that you are signed in to has the agent `{code}`"))
        })?;
        let member = auth::member(service, visitor.token, &agent.database, visitor.address, Use::Access).await?;
        Member::creator(&service.store, &agent.database, &agent.creator).await.map_err(|error| match error.kind() {
            ErrorKind::Forbidden => Refusal::Target.because("This agent has stopped, since its creator has left"),
            _ => error,
        })?;
        let mut answer = Url::parse(&redirect_uri).map_err(Error::internal)?;
        let state = Some(("state", request.state.as_str())).filter(|(_, state)| !state.is_empty());
        answer.query_pairs_mut().append_pair("iss", visitor.server).extend_pairs(state);
        Ok(Self { client, redirect_uri, answer, resource, key: claims.key(&agent.database), agent, member })
    }

    fn answer_with(&self, name: &str, value: &str) -> String {
        let mut url = self.answer.clone();
        url.query_pairs_mut().append_pair(name, value);
        url.into()
    }

    /// The agent's tools, without those about the server that this member could not use.
    async fn choices(&self, service: &Arc<Service>) -> Result<Vec<OfferedTool>> {
        let zone = service.zone(&self.member, None).await?;
        let usable = ServerTools::open(Arc::clone(service), self.member.clone(), zone, None).await?.offered();
        let mut withheld: Vec<&str> = server_tools::all().iter().map(|tool| tool.name).collect();
        withheld.retain(|name| usable.iter().all(|tool| tool.name != *name));
        withheld.push(GET_PROPOSAL);
        let mut tools = catalogue::offered()?;
        tools.retain(|tool| self.agent.whitelist.tools.contains(&tool.name) && !withheld.contains(&tool.name.as_str()));
        Ok(tools)
    }
}

/// What the consent page shows. It stores nothing.
pub async fn ask(
    service: &Arc<Service>,
    visitor: &Visitor<'_>,
    request: &AuthorizationRequest,
) -> Result<ConsentQuestion> {
    let checked = Checked::of(service, visitor, request).await?;
    Ok(ConsentQuestion {
        host: host_of(&checked.redirect_uri),
        is_local: is_loopback(&checked.answer),
        tools: checked.choices(service).await?,
        decline_url: checked.answer_with("error", "access_denied"),
        client: checked.client.name,
        database: checked.agent.database,
    })
}

/// Returns where to send the browser, with the code.
pub async fn allow(
    service: &Arc<Service>,
    visitor: &Visitor<'_>,
    request: &AuthorizationRequest,
    picked: &[String],
) -> Result<String> {
    let checked = Checked::of(service, visitor, request).await?;
    let mut choices = checked.choices(service).await?;
    if picked.is_empty() || !picked.iter().all(|name| choices.iter().any(|tool| tool.name == *name)) {
        return Err(Error::at("/tools", "Pick one or more of the tools on offer", "GET this route for them"));
    }
    choices.retain(|tool| picked.contains(&tool.name));
    // Whoever leaves a card can ask what became of it.
    let follow_up = choices.iter().any(|tool| tool.writes).then(|| GET_PROPOSAL.to_owned());
    let (consents, person) = (service.store.consents(), checked.member.person);
    let own = ConsentFilter { database: &checked.agent.database, person: Some(person), agent: None };
    if consents.all(own).await?.len() >= MAX_CONSENTS {
        return Err(Error::conflict(format!("You have connected {MAX_CONSENTS} clients already; revoke one first")));
    }
    let (id, now) = (Id::generate(), Timestamp::now());
    let url = checked.answer_with("code", &Purpose::Code.seal(service, &format!("{id}.0"))?);
    let consent = Consent {
        id,
        database: checked.agent.database,
        person,
        key: checked.key,
        agent: checked.agent.whitelist.code,
        agent_created_at: checked.agent.created_at,
        tools: choices.into_iter().map(|tool| tool.name).chain(follow_up).collect(),
        client_name: checked.client.name,
        client_digest: key_digest(&request.client_id),
        redirect_uri: checked.redirect_uri,
        resource: checked.resource,
        code_challenge: request.code_challenge.clone(),
        created_at: stamp(now),
        serial: 0,
        renewed_at: stamp(now),
        until: stamp(now + CODE_LIFETIME),
    };
    consents.add(consent).await?;
    // A password reset at this very moment has ended the visitor's token, but may have missed this consent.
    let database = checked.member.database.name();
    if let Err(refusal) = auth::member(service, visitor.token, database, visitor.address, Use::Access).await {
        consents.remove(id).await?;
        return Err(refusal);
    }
    Ok(url)
}
