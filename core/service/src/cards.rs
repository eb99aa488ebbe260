//! Confirmation cards: proposals that wait in the database for their person. [`crate::decisions`] settles them.

use abiline_engine::internal::{Proposed, Registry};
use abiline_engine::{Id, Risk};
use abiline_store::records::{CardFilter, CardStatus, JsonText, Proposal, StoredCard, now, stamp};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::error::{Error, Result};
use crate::executions::ExecutionResult;
use crate::member::Member;
use crate::service::Service;

/// How many cards of one agent may wait at once.
const MAX_WAITING: u64 = 100;

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Card {
    #[serde(rename = "_id")]
    pub(crate) id: String,
    pub(crate) status: CardStatus,
    risk: Risk,
    /// The code of the agent that left it.
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<String>,
    /// That agent was revoked while the card waited. The card can still be confirmed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    agent_revoked: bool,
    created_at: String,
    expires_at: String,
    #[serde(flatten)]
    pub(crate) proposal: Proposal,
    /// What executing it gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<ExecutionResult>")]
    pub outcome: Option<Json>,
}

impl From<StoredCard> for Card {
    fn from(card: StoredCard) -> Self {
        let StoredCard { id, agent, agent_revoked, status, risk, created_at, expires_at, proposal, outcome, .. } = card;
        let status = if status == CardStatus::Pending && expires_at <= now() { CardStatus::Expired } else { status };
        let (proposal, outcome) = (proposal.0, outcome.map(|outcome| outcome.0));
        Self { id, status, risk, agent, agent_revoked, created_at, expires_at, proposal, outcome }
    }
}

impl Card {
    pub(crate) fn operations(&self) -> Vec<Proposed> {
        // A request's description is ignored, so it is not read with the rest.
        let read = |operation: &Json| {
            let description = operation["description"].as_str().map(str::to_owned);
            Some(Proposed { description, ..Proposed::deserialize(operation).ok()? })
        };
        self.proposal.operations.iter().filter_map(read).collect()
    }
}

pub(crate) fn is_undecided(status: CardStatus) -> bool {
    matches!(status, CardStatus::Pending | CardStatus::Confirming)
}

/// Where a card comes from: a conversation by its id, an agent by its code, or the card that it corrects.
pub(crate) enum Origin<'a> {
    Conversation(&'a str),
    Agent(&'a str),
    Revision(&'a StoredCard),
}

/// Stores a card. In a conversation it replaces the one that was waiting.
pub(crate) async fn leave(service: &Service, member: &Member, origin: Origin<'_>, proposal: Proposal) -> Result<Card> {
    let (now, cards) = (Timestamp::now(), member.database.cards());
    let (conversation, agent) = match origin {
        Origin::Conversation(id) => {
            cards.replace_waiting(id).await?;
            (Some(id.to_owned()), None)
        }
        Origin::Agent(code) => {
            let waiting = CardFilter { agent: Some(code), is_waiting: true, ..CardFilter::default() };
            if cards.count(member.person, waiting).await? >= MAX_WAITING {
                return Err(Error::invalid(format!("{MAX_WAITING} of this agent's cards are waiting already")));
            }
            (None, Some(code.to_owned()))
        }
        Origin::Revision(old) => (old.conversation.clone(), old.agent.clone()),
    };
    let card = StoredCard {
        id: Id::generate().to_string(),
        user: member.person.to_string(),
        conversation,
        agent,
        agent_revoked: matches!(origin, Origin::Revision(old) if old.agent_revoked),
        status: CardStatus::Pending,
        risk: risk_of(&proposal)?,
        created_at: stamp(now),
        expires_at: stamp(now + service.settings.card_lifetime),
        proposal: JsonText(proposal),
        outcome: None,
        atomic: false,
        retries: 0,
    };
    cards.add(card.clone()).await?;
    Ok(card.into())
}

fn risk_of(proposal: &Proposal) -> Result<Risk> {
    let registry = Registry::get()?;
    let plugins = proposal.operations.iter().filter_map(|operation| registry.operation(operation["op"].as_str()?));
    let has_risky_step = proposal.api.is_some() || proposal.tasks.iter().any(|own| own.task.is_risky());
    Ok(plugins.map(|plugin| plugin.risk).chain(has_risky_step.then_some(Risk::High)).max().unwrap_or_default())
}

/// The cards that agents have left for the member, newest first.
pub async fn inbox(member: &Member, only_waiting: bool, skip: u32, limit: u32) -> Result<Vec<Card>> {
    page(member, CardFilter { in_inbox: true, is_waiting: only_waiting, ..CardFilter::default() }, skip, limit).await
}

pub(crate) async fn of_agent(member: &Member, code: &str, id: &str) -> Result<Card> {
    let own = CardFilter { id: Some(id), agent: Some(code), ..CardFilter::default() };
    let card =
        page(member, own, 0, 1).await?.pop().ok_or_else(|| Error::not_found("This agent has left no such card"))?;
    // A model reads the status alone, and would report a change that was not made.
    let has_failed =
        card.status == CardStatus::Confirmed && card.outcome.as_ref().is_some_and(|own| own["error"].is_object());
    Ok(if has_failed { Card { status: CardStatus::Failed, ..card } } else { card })
}

/// One of the member's own, as it is now.
pub async fn get(member: &Member, id: &str) -> Result<Card> {
    let found = page(member, CardFilter { id: Some(id), ..CardFilter::default() }, 0, 1).await?.pop();
    found.ok_or_else(|| Error::not_found(format!("Card {id} not found")))
}

/// Newest first, and as they are now: an execution may have been undone since.
pub(crate) async fn page(member: &Member, filter: CardFilter<'_>, skip: u32, limit: u32) -> Result<Vec<Card>> {
    let stored = member.database.cards().page(member.person, filter, skip, limit).await?;
    let mut cards: Vec<Card> = stored.into_iter().map(Card::from).collect();
    let execution = |card: &Card| card.outcome.as_ref()?["executionId"].as_str()?.parse().ok();
    let undone = member.database.undone_among(&cards.iter().filter_map(execution).collect::<Vec<_>>()).await?;
    for card in cards.iter_mut().filter(|card| execution(card).is_some_and(|id| undone.contains(&id))) {
        card.status = CardStatus::Undone;
    }
    Ok(cards)
}
