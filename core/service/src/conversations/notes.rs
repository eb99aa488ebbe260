//! What became of a card, as a message in its conversation. The square brackets are the form that Entu's client uses.

use abiline_assistant::Role;
use abiline_engine::Id;
use abiline_store::records::{CardFilter, CardStatus};

use super::manage::open;
use super::message::StoredMessage;
use crate::cards::{self, Card};
use crate::error::Result;
use crate::member::Member;

pub(crate) async fn note_outcome(member: &Member, conversation: Id, card: &Card) -> Result<()> {
    let outcome = card.outcome.clone().unwrap_or_default();
    let (applied, all) = (outcome["results"].as_array().map_or(0, Vec::len), card.proposal.operations.len());
    let text = match (card.status, outcome["error"]["statusMessage"].as_str()) {
        (CardStatus::Rejected, _) => "[The proposal was declined]".to_owned(),
        (_, None) => "[The proposal was confirmed and applied]".to_owned(),
        (_, Some(cause)) => format!("[The proposal was confirmed. Applied {applied} of {all}: {cause}]"),
    };
    let note = StoredMessage { card: Some(card.id.clone()), ..StoredMessage::new(Role::User, text) };
    note.add_to(member, &open(member, conversation).await?.id).await
}

/// An execution is undone outside its conversation, so the note of its card learns of that only when it is read.
pub(super) async fn mark_undone(member: &Member, conversation: &str, messages: &mut [StoredMessage]) -> Result<()> {
    let confirmed = CardFilter { conversation: Some(conversation), is_confirmed: true, ..CardFilter::default() };
    let cards = cards::page(member, confirmed, 0, messages.len() as u32 + 1).await?;
    for card in cards.iter().filter(|card| card.status == CardStatus::Undone) {
        let is_note = |note: &&mut StoredMessage| note.role == Role::User && note.card.as_ref() == Some(&card.id);
        for note in messages.iter_mut().filter(is_note) {
            note.content = "[The proposal was applied, and later undone]".to_owned();
        }
    }
    Ok(())
}
