//! Starting, reading, stopping and deleting a conversation.

use abiline_engine::{Id, Scenario};
use abiline_store::records::{CardFilter, StoredConversation, now};
use schemars::JsonSchema;
use serde::Serialize;

use super::message::{MAX_MESSAGES, StoredMessage, conversations};
use crate::cards::{self, Card, is_undecided};
use crate::error::{Error, Result};
use crate::member::Member;
use crate::sources;

#[derive(Serialize, JsonSchema)]
pub struct WholeConversation {
    #[serde(flatten)]
    conversation: StoredConversation,
    /// Whether a turn is under way.
    busy: bool,
    messages: Vec<StoredMessage>,
    /// The card that waits for a decision.
    pending: Option<Card>,
    /// All of its cards, newest first.
    cards: Vec<Card>,
}

pub async fn create(
    member: &Member,
    title: Option<String>,
    scenario: Option<Scenario>,
    source: Option<String>,
) -> Result<StoredConversation> {
    let source = match source {
        Some(name) => Some(sources::find(member, &name).await?.name),
        None => None,
    };
    let now = now();
    let conversation = StoredConversation {
        id: Id::generate().to_string(),
        user: member.person.to_string(),
        title: title.map(|title| format!("{title:.200}")),
        scenario,
        source,
        created_at: now.clone(),
        updated_at: now,
        busy_until: None,
    };
    conversations(member).add(conversation.clone()).await?;
    Ok(conversation)
}

/// The member's own, the last used first.
pub async fn list(member: &Member, skip: u32, limit: u32) -> Result<Vec<StoredConversation>> {
    Ok(conversations(member).page(member.person, skip, limit).await?)
}

/// Another person's answers as a missing one.
pub(crate) async fn open(member: &Member, id: Id) -> Result<StoredConversation> {
    let found = conversations(member).get(member.person, id).await?;
    found.ok_or_else(|| Error::not_found(format!("Conversation {id} not found")))
}

pub async fn get(member: &Member, id: Id) -> Result<WholeConversation> {
    let conversation = open(member, id).await?;
    // Notes and the last reply may take it past the limit.
    let messages = conversations(member).last_messages(&conversation.id, 2 * MAX_MESSAGES).await?;
    let own = CardFilter { conversation: Some(&conversation.id), ..CardFilter::default() };
    let cards = cards::page(member, own, 0, MAX_MESSAGES).await?;
    let pending = cards.first().filter(|card| is_undecided(card.status)).cloned();
    Ok(WholeConversation { busy: conversation.busy_until > Some(now()), conversation, messages, pending, cards })
}

pub async fn delete(member: &Member, id: Id) -> Result<()> {
    Ok(conversations(member).remove(&open(member, id).await?.id).await?)
}

/// Asks whichever server runs its turn to give that up.
pub async fn stop(member: &Member, id: Id) -> Result<StoredConversation> {
    let conversation = open(member, id).await?;
    conversations(member).request_stop(&conversation.id).await?;
    Ok(conversation)
}
