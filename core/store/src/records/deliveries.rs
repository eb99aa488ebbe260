//! The queue of events for webhooks and listeners. An event is stored in the transaction of its change.

use std::collections::BTreeSet;

use abiline_engine::internal::{Notice, Occurrence, Recipient, ServerDraft, Webhook, notices};
use abiline_engine::{EventKind, Id, Result};
use bson::doc;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::collection::Collection;
use super::json_text::JsonText;
use crate::batch::WriteBatch;
use crate::collections::DELIVERIES;
use crate::connection::Connection;
use crate::database::Database;
use crate::stamps::stamp;
use crate::tickets::JobKind;

/// One event for one recipient.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    #[serde(rename = "_id")]
    pub id: Id,
    /// A webhook's id, or a listener's name.
    pub to: String,
    /// Only a webhook has one.
    pub url: Option<String>,
    /// As [`Webhook::maker`].
    pub maker: Option<Id>,
    pub event: EventKind,
    pub entity: Id,
    /// Who has made the change, unless it was the operator.
    pub user: Option<Id>,
    pub at: String,
    /// For a listener, until the event has arrived.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub occurrence: Option<JsonText<Occurrence>>,
    pub attempts: u32,
    /// When it is tried next. There is none once it has arrived, or has been given up.
    pub due_at: Option<String>,
    /// Why its last attempt has failed.
    pub failure: Option<String>,
}

impl Delivery {
    /// `added` are the database's [`Webhooks`](super::Webhooks).
    pub(crate) async fn of_changes(draft: &ServerDraft, added: &[Webhook]) -> Result<Vec<Self>> {
        let (user, at) = (draft.author(), stamp(draft.now()));
        let delivery = |Notice { recipient, kind: event, entity }| {
            let (to, url, maker, occurrence) = match recipient {
                Recipient::Webhook(Webhook { id, url, maker, .. }) => (id.to_string(), Some(url), maker, None),
                Recipient::Listener(name, own) => (name.to_owned(), None, None, Some(JsonText(own))),
            };
            let (id, due_at) = (Id::generate(), Some(at.clone()));
            Self {
                id,
                to,
                url,
                maker,
                event,
                entity,
                user,
                at: at.clone(),
                occurrence,
                attempts: 0,
                due_at,
                failure: None,
            }
        };
        Ok(notices(draft, added).await?.into_iter().map(delivery).collect())
    }
}

impl Connection {
    /// For storing with the draft.
    pub(crate) async fn deliveries_of(&self, draft: &ServerDraft) -> Result<Vec<Delivery>> {
        Delivery::of_changes(draft, &self.webhooks().all().await?).await
    }
}

impl WriteBatch {
    pub(crate) fn deliver(&self, deliveries: &[Delivery]) -> Result<()> {
        for to in deliveries.iter().map(|own| &own.to).collect::<BTreeSet<_>>() {
            self.schedule(JobKind::Delivery, to, Timestamp::now());
        }
        self.record(DELIVERIES, deliveries)
    }
}

pub struct Deliveries(Collection<Delivery>);

impl Database {
    pub fn deliveries(&self) -> Deliveries {
        Deliveries(self.collection(DELIVERIES))
    }
}

impl Deliveries {
    /// Those who have one that waits.
    pub async fn recipients(&self) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Group {
            #[serde(rename = "_id")]
            to: String,
        }
        let waiting = vec![doc! {"$match": {"dueAt": {"$type": "string"}}}, doc! {"$group": {"_id": "$to"}}];
        Ok(self.0.aggregate::<Group>(waiting).await?.into_iter().map(|group| group.to).collect())
    }

    /// The one that is due first, now or later.
    pub async fn next(&self, to: &str) -> Result<Option<Delivery>> {
        Ok(self.0.page(doc! {"to": to, "dueAt": {"$type": "string"}}, doc! {"dueAt": 1}, 0, 1).await?.pop())
    }

    /// Records how an attempt has ended.
    pub async fn settle(&self, tried: &Delivery, failure: Option<String>, retry_at: Option<Timestamp>) -> Result<()> {
        let mut outcome = doc! {"$set": {"failure": failure, "dueAt": retry_at.map(stamp)}, "$inc": {"attempts": 1}};
        if retry_at.is_none() {
            outcome.insert("$unset", doc! {"occurrence": true});
        }
        self.0.change(doc! {"_id": tried.id.to_string(), "attempts": tried.attempts}, outcome).await.map(drop)
    }

    /// Newest first, and how many there are in all.
    pub async fn page(&self, to: Option<&str>, skip: u32, limit: u32) -> Result<(Vec<Delivery>, u64)> {
        let filter = to.map(|to| doc! {"to": to}).unwrap_or_default();
        Ok((self.0.page(filter.clone(), doc! {"at": -1}, skip, limit).await?, self.0.count(filter).await?))
    }

    pub async fn remove_to(&self, to: &str) -> Result<()> {
        self.0.remove(doc! {"to": to}).await.map(drop)
    }

    pub async fn remove_before(&self, oldest: Timestamp) -> Result<()> {
        self.0.remove(doc! {"at": {"$lt": stamp(oldest)}, "dueAt": null}).await.map(drop)
    }
}
