//! The queue of events for webhooks and listeners. An event is stored in the transaction of its change.

use abiline_engine::internal::{Notice, Recipient, Registry, ServerDraft, Webhook};
use abiline_engine::{EventKind, Id, Result};
use bson::doc;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::collection::Collection;
use crate::collections::DELIVERIES;
use crate::connection::Connection;
use crate::database::Database;
use crate::stamps::{now, stamp};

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
    pub attempts: u32,
    /// When it is tried next. There is none once it has arrived, or has been given up.
    pub due_at: Option<String>,
    /// Why its last attempt has failed.
    pub failure: Option<String>,
}

impl Delivery {
    /// `added` are the database's [`Webhooks`](super::Webhooks).
    pub(crate) async fn of_changes(draft: &ServerDraft, added: &[Webhook]) -> Result<Vec<Self>> {
        let (user, at) = (draft.caller(), stamp(draft.now()));
        let delivery = |Notice { recipient, kind: event, entity }| {
            let (to, url, maker) = match recipient {
                Recipient::Webhook(Webhook { id, url, maker, .. }) => (id.to_string(), Some(url), maker),
                Recipient::Listener(name) => (name.to_owned(), None, None),
            };
            let (id, due_at) = (Id::generate(), Some(at.clone()));
            Self { id, to, url, maker, event, entity, user, at: at.clone(), attempts: 0, due_at, failure: None }
        };
        let registry = Registry::get()?;
        let notices = draft.notices(added, |entity_type, kind| registry.listeners_to(entity_type, kind)).await?;
        Ok(notices.into_iter().map(delivery).collect())
    }
}

impl Connection {
    /// For storing with the draft.
    pub(crate) async fn deliveries_of(&self, draft: &ServerDraft) -> Result<Vec<Delivery>> {
        Delivery::of_changes(draft, &self.webhooks().all().await?).await
    }
}

pub struct Deliveries(Collection<Delivery>);

impl Database {
    pub fn deliveries(&self) -> Deliveries {
        Deliveries(self.collection(DELIVERIES))
    }
}

impl Deliveries {
    /// Those who have one that is due.
    pub async fn recipients(&self) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Group {
            #[serde(rename = "_id")]
            to: String,
        }
        let due = vec![doc! {"$match": {"dueAt": {"$lte": now()}}}, doc! {"$group": {"_id": "$to"}}];
        Ok(self.0.aggregate::<Group>(due).await?.into_iter().map(|group| group.to).collect())
    }

    /// Counts an attempt at one that is due, and keeps it from other servers until then.
    pub async fn claim(&self, to: &str, until: Timestamp) -> Result<Option<Delivery>> {
        let claim = doc! {"$set": {"dueAt": stamp(until)}, "$inc": {"attempts": 1}};
        self.0.change_first(doc! {"to": to, "dueAt": {"$lte": now()}}, doc! {"dueAt": 1}, claim).await
    }

    /// Records how an attempt has ended, unless another server has taken the delivery over.
    pub async fn settle(&self, claimed: &Delivery, failure: Option<String>, retry_at: Option<Timestamp>) -> Result<()> {
        let own = doc! {"_id": claimed.id.to_string(), "attempts": claimed.attempts};
        self.0.change(own, doc! {"$set": {"failure": failure, "dueAt": retry_at.map(stamp)}}).await.map(drop)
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
