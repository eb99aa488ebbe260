//! Confirmation cards: proposals that wait in the database for their person.

use abiline_engine::host::{Plan, Proposed, Registry};
use abiline_engine::{Error, Id, Result, Risk, Scenario};
use abiline_store::records::{CARDS, Packed, Record, stamp};
use abiline_store::{Call, CallKind, Database, ExecuteOptions, Fate, Via};
use axum::http::StatusCode;
use bson::{Document, doc};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::app::App;
use crate::calls;
use crate::http::{ApiError, Executed};
use crate::member::Member;
use crate::published::ApiChange;

/// How many cards of one agent may wait at once.
const MAX_WAITING: u64 = 100;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "CardStatus")]
pub enum Status {
    Pending,
    /// It is being applied. If its server has died, confirming it again finishes that.
    Confirming,
    Confirmed,
    Rejected,
    Replaced,
    Expired,
    Undone,
}

/// What a card would do.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Proposal {
    #[schemars(with = "Vec<Proposed>")]
    pub operations: Vec<Json>,
    /// A change to the published APIs, which is applied after the operations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    api: Option<ApiChange>,
}

impl Proposal {
    pub fn new(operations: &[Proposed], api: Option<ApiChange>) -> Self {
        Self { operations: operations.iter().map(|operation| json!(operation)).collect(), api }
    }

    pub fn is_empty(&self) -> bool {
        self.operations.is_empty() && self.api.is_none()
    }

    async fn apply(&self, member: &Member, atomic: bool, call: Call) -> Result<Executed, ApiError> {
        let mut executed = Executed::default();
        if !self.operations.is_empty() {
            let options = ExecuteOptions { atomic, idempotency_key: None, call: Some(call.clone()) };
            executed = Executed::run(member, Plan::check(&json!(self.operations))?, options).await?;
        }
        if let Some(change) = self.api.as_ref().filter(|_| !executed.has_failed()) {
            let applied = match change.apply(member).await {
                Err(error) if error.is_storage() => return Err(error.into()),
                applied => applied,
            };
            let proposal = (applied.is_ok() && self.operations.is_empty()).then_some(Fate::Confirmed);
            let call =
                Call { id: Id::generate().to_string(), scenario: Some(Scenario::ApiDevelopment), proposal, ..call };
            calls::record(
                &member.database,
                vec![call.end(applied.as_ref().map(|()| 1).map_err(|error| error.code().to_owned()))],
            )
            .await;
            let name = if change.after.is_some() { "publish_api" } else { "delete_api" };
            executed.add(name, applied.map(|()| change.subject().map(|subject| subject.id.clone())));
        }
        Ok(executed)
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredCard {
    #[serde(rename = "_id")]
    pub id: String,
    user: String,
    pub session: Option<String>,
    agent: Option<String>,
    status: Status,
    risk: Risk,
    created_at: String,
    expires_at: String,
    proposal: Packed<Proposal>,
    outcome: Option<Packed<Json>>,
}

impl Record for StoredCard {
    const COLLECTION: &str = CARDS;
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Card {
    #[serde(rename = "_id")]
    pub id: String,
    pub status: Status,
    risk: Risk,
    /// The code of the agent that left it.
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<String>,
    created_at: String,
    expires_at: String,
    #[serde(flatten)]
    pub proposal: Proposal,
    /// What executing it gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Executed>")]
    pub outcome: Option<Json>,
}

impl From<StoredCard> for Card {
    fn from(card: StoredCard) -> Self {
        let StoredCard { id, agent, status, risk, created_at, expires_at, proposal, outcome, .. } = card;
        let status =
            if status == Status::Pending && expires_at <= stamp(Timestamp::now()) { Status::Expired } else { status };
        Self {
            id,
            status,
            risk,
            agent,
            created_at,
            expires_at,
            proposal: proposal.0,
            outcome: outcome.map(|outcome| outcome.0),
        }
    }
}

pub enum Place<'a> {
    Session(&'a str),
    Agent(&'a str),
}

/// Narrows a filter to the cards that can still be decided on.
pub fn waiting_and(mut filter: Document) -> Document {
    filter.extend(doc! {"status": "pending", "expiresAt": {"$gt": stamp(Timestamp::now())}});
    filter
}

/// Stores a card. In a conversation it replaces the one that was waiting.
pub async fn leave(app: &App, member: &Member, place: Place<'_>, proposal: Proposal) -> Result<Card> {
    let (registry, now, cards) = (Registry::get()?, Timestamp::now(), member.database.records::<StoredCard>());
    let risks = proposal.operations.iter().filter_map(|operation| registry.operation(operation["op"].as_str()?));
    let (session, agent) = match place {
        Place::Session(id) => (Some(id.to_owned()), None),
        Place::Agent(code) => (None, Some(code.to_owned())),
    };
    if let Some(session) = &session {
        let waiting = waiting_and(doc! {"session": session});
        cards.change_all(waiting, doc! {"$set": {"status": "replaced"}}).await?;
    }
    let waiting = waiting_and(doc! {"user": member.person.to_string(), "agent": &agent});
    if agent.is_some() && cards.count(waiting).await? >= MAX_WAITING {
        return Err(Error::invalid(format!("{MAX_WAITING} of this agent's cards are waiting already")));
    }
    let card = StoredCard {
        id: Id::generate().to_string(),
        user: member.person.to_string(),
        session,
        agent,
        status: Status::Pending,
        risk: risks
            .map(|plugin| plugin.risk)
            .chain(proposal.api.as_ref().map(|_| Risk::High))
            .max()
            .unwrap_or_default(),
        created_at: stamp(now),
        expires_at: stamp(now + SignedDuration::from_secs(app.settings.card_timeout.into())),
        proposal: Packed(proposal),
        outcome: None,
    };
    cards.add(vec![card.clone()]).await?;
    Ok(card.into())
}

/// The member's cards that the filter finds, newest first.
pub async fn stored(member: &Member, mut filter: Document, skip: u32, limit: u32) -> Result<Vec<StoredCard>> {
    filter.insert("user", member.person.to_string());
    member.database.records().page(filter, doc! {"createdAt": -1}, skip, limit).await
}

/// The operations of the card that waits in a conversation.
pub async fn waiting(member: &Member, session: &str) -> Result<Vec<Proposed>> {
    let cards = stored(member, waiting_and(doc! {"session": session}), 0, 1).await?;
    let operations = cards.iter().flat_map(|card| &card.proposal.0.operations);
    // A request's description is ignored, so it is not read with the rest.
    let read = |operation: &Json| {
        let description = operation["description"].as_str().map(str::to_owned);
        Some(Proposed { description, ..Proposed::deserialize(operation).ok()? })
    };
    Ok(operations.filter_map(read).collect())
}

/// As they are now: an execution may have been undone since.
pub async fn current(database: &Database, stored: Vec<StoredCard>) -> Result<Vec<Card>> {
    let mut cards: Vec<Card> = stored.into_iter().map(Card::from).collect();
    let execution = |card: &Card| card.outcome.as_ref()?["executionId"].as_str()?.parse().ok();
    let undone = database.undone_among(&cards.iter().filter_map(execution).collect::<Vec<_>>()).await?;
    for card in cards.iter_mut().filter(|card| execution(card).is_some_and(|id| undone.contains(&id))) {
        card.status = Status::Undone;
    }
    Ok(cards)
}

/// A card after a decision, and whether this request is the one that settled it.
pub struct Decided {
    pub card: Card,
    pub is_first: bool,
}

impl StoredCard {
    pub fn is_undecided(&self) -> bool {
        matches!(self.status, Status::Pending | Status::Confirming)
    }

    fn call(&self, member: &Member, kind: CallKind) -> Call {
        let via = if self.agent.is_some() { Via::Agent } else { Via::Session };
        Call::begin(member.person, kind, via, self.session.clone().or(self.agent.clone()))
    }

    /// Changes the stored card if it is still waiting, or else returns it as it is.
    async fn claim(&self, member: &Member, status: &str) -> Result<Result<Self, Self>> {
        let (cards, waiting) = (member.database.records(), waiting_and(doc! {"_id": &self.id}));
        Ok(match cards.change(waiting, doc! {"$set": {"status": status}}, false).await? {
            Some(claimed) => Ok(claimed),
            None => Err(cards.get(doc! {"_id": &self.id}).await?.unwrap_or_else(|| self.clone())),
        })
    }

    fn too_late(self) -> ApiError {
        let status = json!(Card::from(self).status);
        ApiError::new(
            StatusCode::CONFLICT,
            "card_not_pending",
            format!("The card is {}", status.as_str().unwrap_or_default()),
        )
    }

    /// Any number of requests may get as far as executing: the operations' `proposalId` has them applied once.
    pub async fn confirm(self, member: &Member, atomic: bool) -> Result<Decided, ApiError> {
        match self.claim(member, "confirming").await? {
            Err(card) if card.status == Status::Confirmed => return Ok(Decided { card: card.into(), is_first: false }),
            Err(card) if card.status != Status::Confirming => return Err(card.too_late()),
            _ => {}
        }
        let outcome = json!(self.proposal.0.apply(member, atomic, self.call(member, CallKind::Execution)).await?);
        let settle = doc! {"$set": {"status": "confirmed", "outcome": outcome.to_string()}};
        let settled = member
            .database
            .records::<Self>()
            .change(doc! {"_id": &self.id, "status": "confirming"}, settle, false)
            .await?;
        let card = Self { status: Status::Confirmed, outcome: Some(Packed(outcome)), ..self };
        Ok(Decided { card: card.into(), is_first: settled.is_some() })
    }

    pub async fn reject(self, member: &Member) -> Result<Decided, ApiError> {
        match self.claim(member, "rejected").await? {
            Err(card) if card.status == Status::Rejected => Ok(Decided { card: card.into(), is_first: false }),
            Err(card) => Err(card.too_late()),
            Ok(card) => {
                let call = Call { proposal: Some(Fate::Rejected), ..self.call(member, CallKind::Rejection) };
                calls::record(&member.database, vec![call.end(Ok(self.proposal.0.operations.len()))]).await;
                Ok(Decided { card: card.into(), is_first: true })
            }
        }
    }
}
