//! Confirming and rejecting a card.

use std::sync::Arc;

use abiline_engine::internal::Plan;
use abiline_engine::{Id, Scenario, async_trait};
use abiline_query::SOURCE_UNAVAILABLE;
use abiline_store::records::{
    Call, CallKind, CardFilter, CardStatus, JsonText, Proposal, ProposalEvent, StoredCard, Via,
};
use abiline_store::{Database, ExecuteOptions, JobKind};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::cards::{self, Card, is_undecided};
use crate::error::{Error, ErrorKind, Result};
use crate::executions::{self, ExecutionResult};
use crate::member::Member;
use crate::runner::{Again, Job};
use crate::service::Service;
use crate::{calls, conversations, published, tasks};

/// A confirmation that has taken longer is taken for interrupted. If it is only slow, repeating it does no harm.
const CONFIRMING_TIME: SignedDuration = SignedDuration::from_secs(10);
/// After so long the person has moved on, and must confirm it again.
const FINISH_WITHIN: SignedDuration = SignedDuration::from_hours(24);
/// Then the card waits for its person again.
const MAX_RETRIES: i32 = 3;

#[derive(Clone, Copy)]
pub enum Decision {
    /// With `atomic`, no operation is applied if one fails.
    Confirm {
        atomic: bool,
    },
    Reject,
}

pub async fn on_card(service: &Arc<Service>, member: Member, id: Id, decision: Decision) -> Result<Card> {
    let card = stored(&member, &id.to_string()).await?;
    decide(service, member, card.ok_or_else(|| Error::not_found(format!("Card {id} not found")))?, decision).await
}

/// Decides on a conversation's newest card or, if the client names the card that the person saw, on that one.
pub async fn in_conversation(
    service: &Arc<Service>,
    member: Member,
    conversation: Id,
    seen: Option<&str>,
    decision: Decision,
) -> Result<Card> {
    let conversation = conversations::open(&member, conversation).await?.id;
    let filter = CardFilter { id: seen, conversation: Some(&conversation), ..CardFilter::default() };
    let card = member.database.cards().newest(member.person, filter).await?;
    let card = card.filter(|card| seen.is_some() || is_undecided(card.status));
    decide(service, member, card.ok_or_else(|| not_pending("The conversation has no such pending card"))?, decision)
        .await
}

/// Finishes a confirmation that a failure of the database or of a server has cut short.
pub(crate) struct FinishConfirmation(pub Arc<Service>);

impl FinishConfirmation {
    pub async fn schedule(database: &Database, card: &str) -> Result<()> {
        Ok(database.schedule(JobKind::Confirmation, card, Timestamp::now() + CONFIRMING_TIME).await?)
    }
}

#[async_trait]
impl Job for FinishConfirmation {
    fn kind(&self) -> JobKind {
        JobKind::Confirmation
    }

    fn limits(&self) -> (usize, usize) {
        (8, 2)
    }

    async fn run(&self, database: &Database, card: &str) -> Result<Again> {
        // It may be the card's own long change, which is no failure.
        if !database.is_pinned().await? {
            let Some(card) = database.cards().retry(card, Timestamp::now() - FINISH_WITHIN).await? else {
                return Ok(None);
            };
            let (member, atomic) = (Member::new(database.clone(), card.user.parse()?), card.atomic);
            if !member.is_active().await? {
                return Ok(database.cards().wait_again(&card.id).await.map(|_| None)?);
            }
            let Err(error) = decide(&self.0, member, card, Decision::Confirm { atomic }).await else { return Ok(None) };
            tracing::warn!(database = database.name(), %error, "a confirmed card cannot be finished");
        }
        Ok(Some(Timestamp::now() + CONFIRMING_TIME))
    }
}

fn not_pending(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Conflict, "card_not_pending", message)
}

pub(crate) async fn stored(member: &Member, id: &str) -> Result<Option<StoredCard>> {
    Ok(member.database.cards().newest(member.person, CardFilter { id: Some(id), ..CardFilter::default() }).await?)
}

/// It runs to its end even if the client leaves.
async fn decide(service: &Arc<Service>, member: Member, card: StoredCard, decision: Decision) -> Result<Card> {
    let own = Arc::clone(service);
    let work = async move {
        let conversation = card.conversation.clone();
        let (card, is_first) = match decision {
            Decision::Confirm { atomic } => confirm(&own, &member, card, atomic).await?,
            Decision::Reject => reject(&member, card).await?,
        };
        // A repeat may come after an undo. One that has overtaken the first may be the only one to have a key.
        let has_key = card.outcome.as_ref().is_some_and(|own| {
            own.0["results"].as_array().is_some_and(|all| all.iter().any(|own| own["key"].is_string()))
        });
        let card = if is_first || has_key { Card::from(card) } else { cards::get(&member, &card.id).await? };
        if let Some(conversation) = conversation.filter(|_| is_first) {
            conversations::note_outcome(&member, conversation.parse()?, &card).await?;
        }
        Ok(card)
    };
    service.detach(work).await.map_err(Error::internal)?
}

/// Returns the card, and whether this request is the one that settled it. Any number of requests may get as far as
/// executing: the operations' `proposalId` has them applied once.
async fn confirm(service: &Service, member: &Member, card: StoredCard, atomic: bool) -> Result<(StoredCard, bool)> {
    let cards = member.database.cards();
    if card.status == CardStatus::Pending {
        FinishConfirmation::schedule(&member.database, &card.id).await?;
    }
    if !cards.begin_confirming(&card.id, atomic).await? {
        let current = stored(member, &card.id).await?.unwrap_or_else(|| card.clone());
        match current.status {
            CardStatus::Confirmed => return Ok((current, false)),
            CardStatus::Confirming => {}
            _ => return Err(too_late(current)),
        }
    }
    let mut result =
        match apply(service, member, &card.proposal.0, atomic, begin_call(member, &card, CallKind::Execution)).await {
            Ok(result) => result,
            // The change may have been stored, so the card is left for `FinishConfirmation`.
            Err(error) if error.kind() == ErrorKind::Unavailable && card.retries < MAX_RETRIES => return Err(error),
            Err(error) => {
                cards.wait_again(&card.id).await?;
                return Err(error);
            }
        };
    let outcome = json!(result);
    result.forget_keys();
    let is_first = cards.finish_confirming(&card.id, &json!(result)).await?;
    Ok((StoredCard { status: CardStatus::Confirmed, outcome: Some(JsonText(outcome)), ..card }, is_first))
}

async fn reject(member: &Member, card: StoredCard) -> Result<(StoredCard, bool)> {
    if !member.database.cards().reject(&card.id).await? {
        let current = stored(member, &card.id).await?.unwrap_or(card);
        return if current.status == CardStatus::Rejected { Ok((current, false)) } else { Err(too_late(current)) };
    }
    let call = Call { proposal: Some(ProposalEvent::Rejected), ..begin_call(member, &card, CallKind::Rejection) };
    calls::record(member, vec![call.end(Ok(card.proposal.0.operations.len()))]).await;
    Ok((StoredCard { status: CardStatus::Rejected, ..card }, true))
}

pub(crate) fn too_late(card: StoredCard) -> Error {
    not_pending(format!("The card is {}", json!(Card::from(card).status).as_str().unwrap_or_default()))
}

fn begin_call(member: &Member, card: &StoredCard, kind: CallKind) -> Call {
    let via = if card.agent.is_some() { Via::Agent } else { Via::Session };
    Call::begin(member.person, kind, via, card.conversation.clone().or(card.agent.clone()))
}

async fn apply(
    service: &Service,
    member: &Member,
    proposal: &Proposal,
    atomic: bool,
    call: Call,
) -> Result<ExecutionResult> {
    let mut result = ExecutionResult::default();
    if !proposal.operations.is_empty() {
        let options = ExecuteOptions { atomic, idempotency_key: None, call: Some(call.clone()) };
        result = executions::run(member, Plan::check(&json!(proposal.operations))?, options).await?;
    }
    let logged = async |scenario, is_first: bool, applied: Result<Option<String>>| {
        let event = (applied.is_ok() && is_first).then_some(ProposalEvent::Confirmed);
        let call = Call { id: Id::generate().to_string(), scenario: Some(scenario), proposal: event, ..call.clone() };
        match applied {
            Err(error) if error.kind() == ErrorKind::Unavailable && error.reason() != SOURCE_UNAVAILABLE => Err(error),
            applied => Ok(calls::logged(member, call, applied, |_| 1).await),
        }
    };
    if let Some(change) = proposal.api.as_ref().filter(|_| !result.has_failed()) {
        let applied = published::apply(member, change).await.map(|()| None).map_err(Error::from);
        let applied = logged(Scenario::ApiDevelopment, proposal.operations.is_empty(), applied).await?;
        let name = if change.after.is_some() { "publish_api" } else { "delete_api" };
        result.add(name, change.subject().map(|subject| subject.id.clone()), applied);
    }
    for (place, own) in proposal.tasks.iter().enumerate() {
        if result.has_failed() {
            break;
        }
        let is_first = place == 0 && proposal.tasks.len() == proposal.len();
        let applied = logged(tasks::scenario(&own.task), is_first, tasks::apply(service, member, own).await).await?;
        result.add(own.task.name(), Some(own.id.clone()), applied);
    }
    Ok(result)
}
