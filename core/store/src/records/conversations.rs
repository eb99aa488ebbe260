//! Stored conversations. `M` is a message, whose fields are no business of this crate.

use abiline_engine::{Id, Result, Scenario};
use bson::doc;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cards::Cards;
use super::collection::{Collection, Record};
use super::json_text::JsonText;
use super::lease::Lease;
use crate::collections::{CONVERSATIONS, MESSAGES};
use crate::database::Database;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Conversation")]
pub struct StoredConversation {
    #[serde(rename = "_id")]
    pub id: String,
    pub user: String,
    /// Unless one is given, the start of the first message.
    pub title: Option<String>,
    /// For the messages that name none.
    pub scenario: Option<Scenario>,
    /// The source that its messages are about, unless they name another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    pub created_at: String,
    pub updated_at: String,
    /// A turn is under way if this is still to come. Its server keeps moving it.
    pub busy_until: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "M: Record")]
struct MessageRecord<M> {
    #[serde(rename = "_id")]
    id: String,
    #[serde(rename = "session")]
    conversation: String,
    at: String,
    #[serde(rename = "said")]
    message: JsonText<M>,
}

pub struct Conversations<M> {
    conversations: Collection<StoredConversation>,
    messages: Collection<MessageRecord<M>>,
    cards: Cards,
}

impl Database {
    pub fn conversations<M: Record>(&self) -> Conversations<M> {
        let (conversations, messages) = (self.collection(CONVERSATIONS), self.collection(MESSAGES));
        Conversations { conversations, messages, cards: self.cards() }
    }
}

impl<M: Record> Conversations<M> {
    pub async fn add(&self, conversation: StoredConversation) -> Result<()> {
        self.conversations.add(vec![conversation]).await
    }

    pub async fn get(&self, person: Id, id: Id) -> Result<Option<StoredConversation>> {
        self.conversations.get(doc! {"_id": id.to_string(), "user": person.to_string()}).await
    }

    /// The last used first.
    pub async fn page(&self, person: Id, skip: u32, limit: u32) -> Result<Vec<StoredConversation>> {
        self.conversations.page(doc! {"user": person.to_string()}, doc! {"updatedAt": -1}, skip, limit).await
    }

    /// With its cards and messages.
    pub async fn remove(&self, id: &str) -> Result<()> {
        self.conversations.remove(doc! {"_id": id}).await?;
        self.cards.remove_of_conversation(id).await?;
        self.messages.remove(doc! {"session": id}).await.map(drop)
    }

    pub async fn add_message(&self, id: &str, message_id: String, at: String, message: M) -> Result<()> {
        let touch = doc! {"$set": {"updatedAt": &at}};
        let record = MessageRecord { id: message_id, conversation: id.to_owned(), at, message: JsonText(message) };
        self.messages.add(vec![record]).await?;
        // It may have been deleted while the model worked, and must then leave nothing behind.
        match self.conversations.change(doc! {"_id": id}, touch).await? {
            Some(_) => Ok(()),
            None => self.remove(id).await,
        }
    }

    pub async fn count_messages(&self, id: &str) -> Result<u64> {
        self.messages.count(doc! {"session": id}).await
    }

    /// The newest `limit` messages, oldest first.
    pub async fn last_messages(&self, id: &str, limit: u32) -> Result<Vec<M>> {
        let newest = self.messages.page(doc! {"session": id}, doc! {"at": -1, "_id": -1}, 0, limit).await?;
        Ok(newest.into_iter().rev().map(|record| record.message.0).collect())
    }

    /// Marks it as busy for one turn, unless it is.
    pub async fn lease(&self, id: &str, title: &str) -> Result<Option<Lease>> {
        Lease::take(self.conversations.untyped(), id, Some(doc! {"title": title})).await
    }

    /// Whichever server runs its turn learns of this when it next renews the lease.
    pub async fn request_stop(&self, id: &str) -> Result<()> {
        self.conversations.change_all(doc! {"_id": id}, doc! {"$set": {"stop": true}}).await
    }
}
