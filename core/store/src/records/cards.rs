//! Confirmation cards: proposals that wait in the database for their person.

use abiline_engine::internal::Proposed;
use abiline_engine::{Id, Result, Risk};
use bson::{Document, doc};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::apis::ApiChange;
use super::collection::Collection;
use super::json_text::JsonText;
use super::tasks::DescribedTask;
use crate::collections::CARDS;
use crate::database::Database;
use crate::stamps::{now, stamp};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CardStatus {
    Pending,
    /// It is being applied. If that is cut short, a server finishes it in the background.
    Confirming,
    Confirmed,
    Rejected,
    Replaced,
    Expired,
    Undone,
    /// It was confirmed, and an operation failed. Only an agent is told this, and others read its `outcome`.
    Failed,
}

/// What a card would do.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Proposal {
    #[schemars(with = "Vec<Proposed>")]
    pub operations: Vec<Json>,
    /// A change to the published APIs, which is applied after the operations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub api: Option<ApiChange>,
    /// What is done last, in this order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<DescribedTask>,
}

impl Proposal {
    pub fn with_operations(self, operations: &[Proposed]) -> Self {
        Self { operations: operations.iter().map(|operation| serde_json::json!(operation)).collect(), ..self }
    }

    /// Its API and its tasks, as a model is reminded of them.
    pub fn other_steps(&self) -> impl Iterator<Item = Json> {
        let api = self.api.iter().map(|change| match &change.after {
            Some(after) => serde_json::json!({"op": "publish_api", "api": after.api, "replaces": change.before.as_ref().map(|own| &own.id)}),
            None => serde_json::json!({"op": "delete_api", "_id": change.before.as_ref().map(|own| &own.id)}),
        });
        api.chain(self.tasks.iter().map(|own| serde_json::json!(own)))
    }

    /// How many steps it has.
    pub fn len(&self) -> usize {
        self.operations.len() + usize::from(self.api.is_some()) + self.tasks.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// `Expired`, `Undone` and `Failed` are never stored. They follow from the time and from the card's execution.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredCard {
    #[serde(rename = "_id")]
    pub id: String,
    pub user: String,
    #[serde(rename = "session")]
    pub conversation: Option<String>,
    pub agent: Option<String>,
    /// Its agent was revoked while it waited.
    #[serde(default)]
    pub agent_revoked: bool,
    pub status: CardStatus,
    pub risk: Risk,
    pub created_at: String,
    pub expires_at: String,
    pub proposal: JsonText<Proposal>,
    pub outcome: Option<JsonText<Json>>,
    /// Whether its confirmation asked for all of its operations or none.
    #[serde(default)]
    pub atomic: bool,
    /// How often a server has tried to finish its confirmation.
    #[serde(default)]
    pub retries: i32,
}

/// A card must fit every field that is set.
#[derive(Clone, Copy, Default)]
pub struct CardFilter<'a> {
    pub id: Option<&'a str>,
    pub conversation: Option<&'a str>,
    pub agent: Option<&'a str>,
    /// Left by an agent, and not in a conversation.
    pub in_inbox: bool,
    /// Pending, and not yet expired.
    pub is_waiting: bool,
    pub is_confirmed: bool,
}

impl CardFilter<'_> {
    fn to_document(self) -> Document {
        let named = [("_id", self.id), ("session", self.conversation), ("agent", self.agent)].into_iter();
        let mut filter: Document = named.filter_map(|(field, value)| Some((field.to_owned(), value?.into()))).collect();
        if self.in_inbox {
            filter.extend(doc! {"session": null});
        }
        if self.is_waiting {
            filter.extend(doc! {"status": "pending", "expiresAt": {"$gt": now()}});
        }
        if self.is_confirmed {
            filter.insert("status", "confirmed");
        }
        filter
    }

    fn of_person(self, person: Id) -> Document {
        let mut filter = self.to_document();
        filter.insert("user", person.to_string());
        filter
    }
}

pub struct Cards(Collection<StoredCard>);

impl Database {
    pub fn cards(&self) -> Cards {
        Cards(self.collection(CARDS))
    }
}

impl Cards {
    pub async fn add(&self, card: StoredCard) -> Result<()> {
        self.0.add(vec![card]).await
    }

    /// Newest first.
    pub async fn page(&self, person: Id, filter: CardFilter<'_>, skip: u32, limit: u32) -> Result<Vec<StoredCard>> {
        self.0.page(filter.of_person(person), doc! {"createdAt": -1}, skip, limit).await
    }

    pub async fn newest(&self, person: Id, filter: CardFilter<'_>) -> Result<Option<StoredCard>> {
        Ok(self.page(person, filter, 0, 1).await?.pop())
    }

    pub async fn count(&self, person: Id, filter: CardFilter<'_>) -> Result<u64> {
        self.0.count(filter.of_person(person)).await
    }

    /// Marks the card that waits in a conversation as replaced.
    pub async fn replace_waiting(&self, conversation: &str) -> Result<()> {
        let waiting = CardFilter { conversation: Some(conversation), is_waiting: true, ..CardFilter::default() };
        self.0.change_all(waiting.to_document(), doc! {"$set": {"status": "replaced"}}).await
    }

    pub async fn note_revoked(&self, agent: &str) -> Result<()> {
        let waiting = CardFilter { agent: Some(agent), is_waiting: true, ..CardFilter::default() };
        self.0.change_all(waiting.to_document(), doc! {"$set": {"agentRevoked": true}}).await
    }

    /// Says whether the card was still waiting. Of several requests, only one finds that.
    pub async fn begin_confirming(&self, id: &str, atomic: bool) -> Result<bool> {
        self.stop_waiting(id, doc! {"status": "confirming", "attemptedAt": now(), "retries": 0, "atomic": atomic}).await
    }

    /// Says whether the card was still waiting.
    pub async fn reject(&self, id: &str) -> Result<bool> {
        self.stop_waiting(id, doc! {"status": "rejected"}).await
    }

    /// Says whether the card was still waiting.
    pub async fn replace(&self, id: &str) -> Result<bool> {
        self.stop_waiting(id, doc! {"status": "replaced"}).await
    }

    async fn stop_waiting(&self, id: &str, fields: Document) -> Result<bool> {
        let waiting = CardFilter { id: Some(id), is_waiting: true, ..CardFilter::default() };
        Ok(self.0.change(waiting.to_document(), doc! {"$set": fields}).await?.is_some())
    }

    /// Counts another attempt at a card whose confirmation is unfinished, unless the last one was before `oldest`.
    pub async fn retry(&self, id: &str, oldest: Timestamp) -> Result<Option<StoredCard>> {
        let unfinished = doc! {"_id": id, "status": "confirming", "attemptedAt": {"$gt": stamp(oldest)}};
        self.0.change(unfinished, doc! {"$set": {"attemptedAt": now()}, "$inc": {"retries": 1}}).await
    }

    pub async fn unfinished(&self) -> Result<Vec<StoredCard>> {
        self.0.page(doc! {"status": "confirming"}, doc! {}, 0, u32::MAX).await
    }

    /// For a card whose confirmation keeps failing.
    pub async fn wait_again(&self, id: &str) -> Result<()> {
        self.0.change_all(doc! {"_id": id, "status": "confirming"}, doc! {"$set": {"status": "pending"}}).await
    }

    /// Says whether this request is the first to finish.
    pub async fn finish_confirming(&self, id: &str, outcome: &Json) -> Result<bool> {
        let finish = doc! {"$set": {"status": "confirmed", "outcome": outcome.to_string()}};
        Ok(self.0.change(doc! {"_id": id, "status": "confirming"}, finish).await?.is_some())
    }

    pub(super) async fn remove_of_conversation(&self, conversation: &str) -> Result<()> {
        self.0.remove(doc! {"session": conversation}).await.map(drop)
    }
}
