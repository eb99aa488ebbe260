//! A conversation as a turn sees it: its last messages, and the card that waits.

use std::time::Duration;

use abiline_assistant::{Conversation, Message, Role, Routing};
use abiline_store::records::{CardFilter, CardStatus};
use jiff::tz::TimeZone;

use super::message::{StoredMessage, conversations};
use super::notes;
use crate::cards;
use crate::error::Result;
use crate::server_tools::LastQuery;
use crate::workspace::MemberWorkspace;

/// How many earlier messages the model gets.
const REMEMBERED: u32 = 39;
/// For a card that is being applied, so that the turn reads the data after it.
const PAUSES: [Duration; 50] = [Duration::from_millis(100); 50];

/// What stays the same however often a turn reads its conversation.
pub(super) struct Question {
    pub conversation_id: String,
    pub message: StoredMessage,
    pub zone: TimeZone,
    pub routing: Routing,
}

pub(super) struct State {
    pub conversation: Conversation,
    /// The id of the card whose operations the conversation has as waiting.
    pub card: Option<String>,
    pub last_query: Option<LastQuery>,
}

impl Question {
    pub async fn state(&self, workspace: &MemberWorkspace) -> Result<State> {
        let (member, id, source) = (&workspace.member, self.conversation_id.as_str(), workspace.source_name());
        let newest = async || {
            member
                .database
                .cards()
                .newest(member.person, CardFilter { conversation: Some(id), ..CardFilter::default() })
                .await
        };
        let (mut card, mut pauses) = (newest().await?, PAUSES.into_iter());
        while let Some(pause) =
            pauses.next().filter(|_| card.as_ref().is_some_and(|own| own.status == CardStatus::Confirming))
        {
            tokio::time::sleep(pause).await;
            card = newest().await?;
        }
        let card = card.map(cards::Card::from).filter(|own| own.status == CardStatus::Pending && source.is_none());
        let mut history = conversations(member).last_messages(id, REMEMBERED).await?;
        // What was said of other tables would mislead the model.
        history.retain(|message| message.source == source && message.id != self.message.id);
        notes::mark_undone(member, id, &mut history).await?;
        let question = Message::new(Role::User, self.message.content.clone());
        let conversation = Conversation {
            messages: history.iter().filter_map(StoredMessage::for_model).chain([question]).collect(),
            zone: self.zone.clone(),
            routing: self.routing,
            waiting: card.as_ref().map(cards::Card::operations).unwrap_or_default(),
            waiting_steps: card.iter().flat_map(|own| own.proposal.other_steps()).collect(),
        };
        Ok(State { conversation, card: card.map(|own| own.id), last_query: last_query(&history) })
    }
}

fn last_query(history: &[StoredMessage]) -> Option<LastQuery> {
    history.windows(2).rev().find_map(|pair| {
        if let Some(api) = pair[1].tried_api.clone() {
            return Some(LastQuery::of_draft(pair[0].content.clone(), api));
        }
        let (question, result) = (pair[0].content.clone(), pair[1].result.as_ref()?);
        Some(LastQuery {
            question,
            sql: result.table.sql.clone(),
            source: result.source.clone().or(pair[1].source.clone()),
            parameters: Vec::new(),
        })
    })
}
