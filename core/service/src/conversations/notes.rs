//! What became of a card, as a message in its conversation. The square brackets are the form that Entu's client uses.

use abiline_assistant::Role;
use abiline_engine::internal::Language;
use abiline_engine::{Id, say};
use abiline_store::records::{CardFilter, CardStatus};

use super::manage::open;
use super::message::StoredMessage;
use crate::cards::{self, Card};
use crate::error::Result;
use crate::member::Member;

pub const CONFIRMED: &str = "[The proposal was confirmed and applied]";
pub const DECLINED: &str = "[The proposal was declined]";

pub(crate) async fn note_outcome(member: &Member, conversation: Id, card: &Card) -> Result<()> {
    let outcome = card.outcome.clone().unwrap_or_default();
    let (applied, all) = (outcome["results"].as_array().map_or(0, Vec::len), card.proposal.len());
    let text = match (card.status, outcome["error"]["statusMessage"].as_str()) {
        (CardStatus::Rejected, _) => DECLINED.to_owned(),
        (_, None) => CONFIRMED.to_owned(),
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

/// A card that its person has corrected by hand is shown, and told to the model, as a reply of its own.
pub(crate) async fn note_revision(member: &Member, conversation: &str, card: &Card, language: Language) -> Result<()> {
    let lines: String =
        card.operations().iter().flat_map(|each| &each.description).map(|line| format!("\n- {line}")).collect();
    let text = format!("{}{lines}\n\n{}", say!(language, "revised"), say!(language, "not-applied"));
    StoredMessage { card: Some(card.id.clone()), ..StoredMessage::new(Role::Assistant, text) }
        .add_to(member, conversation)
        .await
}
