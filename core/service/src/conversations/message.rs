//! A message of a stored conversation.

use std::collections::BTreeMap;

use abiline_assistant::{Memory, Message, Role, Trace};
use abiline_engine::{Id, Scenario};
use abiline_store::records::{Conversations, now};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::error::{ErrorBody, Result};
use crate::member::Member;
use crate::queries::Answer;

pub(super) const MAX_MESSAGES: u32 = 400;

pub(super) fn conversations(member: &Member) -> Conversations<StoredMessage> {
    member.database.conversations()
}

/// A message, with what came with it.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ConversationMessage")]
pub(super) struct StoredMessage {
    #[serde(rename = "_id")]
    pub id: String,
    pub at: String,
    pub role: Role,
    /// A user's message in square brackets is the server's note of what became of a card.
    pub content: String,
    /// The content without what `result` has: the rows, and how they were got.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lead: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<Scenario>,
    /// The source that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Answer>,
    /// Those that are shown before `result`.
    #[serde(default, rename = "earlierResults", skip_serializing_if = "Vec::is_empty")]
    pub earlier_results: Vec<Answer>,
    /// It is a reply with no card, whatever its text claims.
    #[serde(default, rename = "changesNothing", skip_serializing_if = "std::ops::Not::not")]
    pub changes_nothing: bool,
    /// The id of each entity that it names, by that name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub entities: BTreeMap<String, String>,
    /// The id of the card that it brought, or that it is the note of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub card: Option<String>,
    /// What later turns are told of it.
    #[serde(default, skip_serializing_if = "is_blank")]
    pub memory: Memory,
    /// The draft of an API that it has tried.
    #[serde(default, rename = "triedApi", skip_serializing_if = "Option::is_none")]
    pub tried_api: Option<abiline_store::records::Api>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<Trace>,
    /// Why the turn gave no reply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<ErrorBody>")]
    pub error: Option<Json>,
}

fn is_blank(memory: &Memory) -> bool {
    *memory == Memory::default()
}

impl StoredMessage {
    pub fn new(role: Role, content: String) -> Self {
        let (id, at) = (Id::generate().to_string(), now());
        Self {
            id,
            at,
            role,
            content,
            lead: None,
            scenario: None,
            source: None,
            result: None,
            earlier_results: Vec::new(),
            changes_nothing: false,
            entities: BTreeMap::new(),
            card: None,
            memory: Memory::default(),
            tried_api: None,
            trace: Vec::new(),
            error: None,
        }
    }

    /// As a model reads it. A turn that failed has nothing to say.
    pub fn for_model(&self) -> Option<Message> {
        self.error.is_none().then(|| Message {
            role: self.role,
            content: format!("{:.8000}", self.content),
            memory: self.memory.clone(),
        })
    }

    pub async fn add_to(self, member: &Member, conversation: &str) -> Result<()> {
        Ok(conversations(member).add_message(conversation, self.id.clone(), self.at.clone(), self).await?)
    }
}
