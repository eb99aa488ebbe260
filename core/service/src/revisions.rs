//! Reading all of a waiting card's diff, and correcting the card by hand.

use abiline_engine::Id;
use abiline_engine::internal::{Change, Language, Plan, Purpose};
use abiline_store::records::{CardStatus, StoredCard};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::cards::{self, Card, Origin};
use crate::conversations;
use crate::decisions::{stored, too_late};
use crate::error::{Error, Result};
use crate::member::Member;
use crate::service::Service;

#[derive(Serialize, JsonSchema)]
pub struct ChangePage {
    /// All those of the page's entities.
    changes: Vec<Change>,
    /// How many entities the operation changes.
    count: usize,
}

async fn waiting(member: &Member, id: Id) -> Result<StoredCard> {
    let card =
        stored(member, &id.to_string()).await?.ok_or_else(|| Error::not_found(format!("Card {id} not found")))?;
    if Card::from(card.clone()).status == CardStatus::Pending { Ok(card) } else { Err(too_late(card)) }
}

/// The card has only a sample of a bulk diff, so the rest is previewed anew. That fails if it would no longer be the same.
pub async fn changes(member: &Member, id: Id, operation: usize, skip: usize, limit: usize) -> Result<ChangePage> {
    let operations = waiting(member, id).await?.proposal.0.operations;
    let needed = operations
        .get(..=operation)
        .ok_or_else(|| Error::not_found(format!("The card has no operation {operation}")))?;
    let mut draft = member.draft().await?.frozen().await?;
    let mut run = Plan::check(&json!(needed))?.run(&mut draft, &[], Purpose::Inspection).await?.succeeded()?;
    let mut changes = run.applied.pop().and_then(|applied| applied.diff).unwrap_or_default().changes;
    let mut places = std::collections::HashMap::new();
    for change in &changes {
        let next = places.len();
        places.entry(change.entity.clone()).or_insert(next);
    }
    changes.retain(|change| (skip..skip.saturating_add(limit)).contains(&places[&change.entity]));
    changes.sort_by_key(|change| places[&change.entity]);
    Ok(ChangePage { changes, count: places.len() })
}

/// Previews the operations, and leaves them as a new card in place of this one. If they fail, this one stays.
pub async fn revise(service: &Service, member: &Member, id: Id, operations: &Json, language: Language) -> Result<Card> {
    let (card, plan) = (waiting(member, id).await?, Plan::check(operations)?.unapproved());
    let run = member.database.preview(member.person, &plan).await?.succeeded()?;
    let proposal = card.proposal.0.clone().with_operations(&plan.proposal(run, language));
    if !member.database.cards().replace(&card.id).await? {
        return Err(too_late(stored(member, &card.id).await?.unwrap_or(card)));
    }
    let new = cards::leave(service, member, Origin::Revision(&card), proposal).await?;
    if let Some(conversation) = &card.conversation {
        conversations::note_revision(member, conversation, &new, language).await?;
    }
    Ok(new)
}
