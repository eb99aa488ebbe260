//! Stored conversations.

mod names;
mod stream;

use abiline_assistant::{Message, Role, Trace};
use abiline_engine::{Error, Id, Result, Scenario};
use abiline_store::records::{MESSAGES, Packed, Record, SESSIONS, stamp};
use bson::{Document, doc};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use std::collections::BTreeMap;

pub use stream::{Asking, Event, ask};

use crate::cards::{self, Card, Status, StoredCard};
use crate::http::{Answer, ApiError};
use crate::member::Member;

pub const MAX_MESSAGES: u32 = 400;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Conversation")]
pub struct Session {
    #[serde(rename = "_id")]
    pub id: String,
    user: String,
    /// Unless one is given, the start of the first message.
    title: Option<String>,
    /// For the messages that name none.
    scenario: Option<Scenario>,
    created_at: String,
    updated_at: String,
    /// A turn is under way if this is still to come. Its server keeps moving it.
    busy_until: Option<String>,
}

impl Record for Session {
    const COLLECTION: &str = SESSIONS;
}

/// A message, with what came with it.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ConversationMessage")]
pub struct Said {
    #[serde(rename = "_id")]
    pub id: String,
    at: String,
    role: Role,
    /// A user's message in square brackets is the server's note of what became of a card.
    content: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    scenario: Option<Scenario>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    result: Option<Answer>,
    /// The id of each entity that it names, by that name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    entities: BTreeMap<String, String>,
    /// The id of the card that it brought, or that it is the note of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    card: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    trace: Vec<Trace>,
    /// Why the turn gave no reply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<ApiError>")]
    error: Option<Json>,
}

#[derive(Serialize, Deserialize)]
struct StoredMessage {
    #[serde(rename = "_id")]
    id: String,
    session: String,
    at: String,
    said: Packed<Said>,
}

impl Record for StoredMessage {
    const COLLECTION: &str = MESSAGES;
}

impl Said {
    fn new(role: Role, content: String) -> Self {
        let (id, at) = (Id::generate().to_string(), stamp(Timestamp::now()));
        Self {
            id,
            at,
            role,
            content,
            scenario: None,
            result: None,
            entities: BTreeMap::new(),
            card: None,
            trace: Vec::new(),
            error: None,
        }
    }

    /// As a model reads it. A turn that failed has nothing to say.
    fn for_model(&self) -> Option<Message> {
        self.error.is_none().then(|| Message { role: self.role, content: format!("{:.8000}", self.content) })
    }
}

fn own(member: &Member, id: Id) -> Document {
    doc! {"_id": id.to_string(), "user": member.person.to_string()}
}

impl Session {
    pub async fn create(member: &Member, title: Option<String>, scenario: Option<Scenario>) -> Result<Self> {
        let (id, user, now) = (Id::generate().to_string(), member.person.to_string(), stamp(Timestamp::now()));
        let session = Self { id, user, title, scenario, created_at: now.clone(), updated_at: now, busy_until: None };
        member.database.records().add(vec![session.clone()]).await.map(|()| session)
    }

    /// The member's own, the last used first.
    pub async fn list(member: &Member, skip: u32, limit: u32) -> Result<Vec<Self>> {
        member
            .database
            .records()
            .page(doc! {"user": member.person.to_string()}, doc! {"updatedAt": -1}, skip, limit)
            .await
    }

    /// Another person's answers as a missing one.
    pub async fn open(member: &Member, id: Id) -> Result<Self> {
        member
            .database
            .records()
            .get(own(member, id))
            .await?
            .ok_or_else(|| Error::not_found(format!("Conversation {id} not found")))
    }

    pub async fn delete(&self, member: &Member) -> Result<()> {
        member.database.records::<Self>().remove(doc! {"_id": &self.id}).await?;
        member.database.records::<StoredCard>().remove(doc! {"session": &self.id}).await?;
        member.database.records::<StoredMessage>().remove(doc! {"session": &self.id}).await.map(drop)
    }

    pub fn is_busy(&self) -> bool {
        self.busy_until > Some(stamp(Timestamp::now()))
    }

    /// Asks whichever server runs its turn to give that up.
    pub async fn stop(&self, member: &Member) -> Result<()> {
        member.database.records::<Self>().change_all(doc! {"_id": &self.id}, doc! {"$set": {"stop": true}}).await
    }

    /// The newest `limit` messages, oldest first.
    pub async fn messages(&self, member: &Member, limit: u32) -> Result<Vec<Said>> {
        let newest = member
            .database
            .records::<StoredMessage>()
            .page(doc! {"session": &self.id}, doc! {"at": -1, "_id": -1}, 0, limit)
            .await?;
        Ok(newest.into_iter().rev().map(|message| message.said.0).collect())
    }

    async fn add(&self, member: &Member, said: Said) -> Result<()> {
        let message =
            StoredMessage { id: said.id.clone(), session: self.id.clone(), at: said.at.clone(), said: Packed(said) };
        let touch = doc! {"$set": {"updatedAt": &message.at}};
        member.database.records().add(vec![message]).await?;
        // It may have been deleted while the model worked, and must then leave nothing behind.
        match member.database.records::<Self>().change(doc! {"_id": &self.id}, touch, false).await? {
            Some(_) => Ok(()),
            None => self.delete(member).await,
        }
    }

    /// An execution is undone outside its conversation, so the note of its card learns of that only when it is read.
    async fn note_undos(&self, member: &Member, messages: &mut [Said]) -> Result<()> {
        let confirmed = doc! {"session": &self.id, "status": "confirmed"};
        let stored = cards::stored(member, confirmed, 0, messages.len() as u32 + 1).await?;
        for card in cards::current(&member.database, stored).await?.iter().filter(|c| c.status == Status::Undone) {
            let is_note = |said: &&mut Said| said.role == Role::User && said.card.as_ref() == Some(&card.id);
            for note in messages.iter_mut().filter(is_note) {
                note.content = "[The proposal was applied, and later undone]".to_owned();
            }
        }
        Ok(())
    }

    /// Makes what became of a card a part of the conversation, in the form that Entu's client uses.
    pub async fn note(&self, member: &Member, card: &Card) -> Result<()> {
        let outcome = card.outcome.clone().unwrap_or_default();
        let applied = outcome["results"].as_array().map_or(0, Vec::len);
        let text = match (card.status, outcome["error"]["statusMessage"].as_str()) {
            (Status::Rejected, _) => "[The proposal was declined]".to_owned(),
            (_, None) => "[The proposal was confirmed and applied]".to_owned(),
            (_, Some(cause)) => format!(
                "[The proposal was confirmed. Applied {applied} of {}: {cause}]",
                card.proposal.operations.len()
            ),
        };
        self.add(member, Said { card: Some(card.id.clone()), ..Said::new(Role::User, text) }).await
    }
}
