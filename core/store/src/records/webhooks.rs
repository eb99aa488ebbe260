//! The webhooks that administrators have added. Entu's own are `plugin` entities.

use abiline_engine::internal::Webhook;
use abiline_engine::{EventKind, Id, Result};
use bson::{Document, doc};
use serde::{Deserialize, Serialize};

use super::collection::Collection;
use crate::collections::{PAUSED_WEBHOOKS, WEBHOOKS};
use crate::connection::Connection;
use crate::database::Database;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredWebhook {
    #[serde(rename = "_id")]
    pub id: Id,
    pub entity_type: Id,
    pub events: Vec<EventKind>,
    pub url: String,
    pub maker: Id,
}

impl From<StoredWebhook> for Webhook {
    fn from(StoredWebhook { id, entity_type, events, url, maker }: StoredWebhook) -> Self {
        Self { id, entity_type, events, url, maker: Some(maker) }
    }
}

pub struct Webhooks(Collection<StoredWebhook>);

impl Database {
    pub fn webhooks(&self) -> Webhooks {
        self.connection().webhooks()
    }

    /// `id` is that of an added webhook, or of a `plugin` entity.
    pub async fn is_webhook_paused(&self, id: Id) -> Result<bool> {
        Ok(self.collection::<Document>(PAUSED_WEBHOOKS).get(doc! {"_id": id.to_string()}).await?.is_some())
    }

    pub async fn set_webhook_paused(&self, id: Id, is_paused: bool) -> Result<()> {
        let (paused, record) = (self.collection(PAUSED_WEBHOOKS), doc! {"_id": id.to_string()});
        if is_paused {
            paused.replace_or_add(record.clone(), record).await
        } else {
            paused.remove(record).await.map(drop)
        }
    }
}

impl Connection {
    pub(crate) fn webhooks(&self) -> Webhooks {
        Webhooks(self.collection(WEBHOOKS))
    }
}

impl Webhooks {
    pub const MAX: u32 = 100;

    /// Oldest first.
    pub async fn all(&self) -> Result<Vec<Webhook>> {
        // Administrators who add theirs at the same moment can pass the limit.
        Ok(self.0.page(doc! {}, doc! {"_id": 1}, 0, 2 * Self::MAX).await?.into_iter().map(Into::into).collect())
    }

    pub async fn add(&self, webhook: StoredWebhook) -> Result<()> {
        self.0.add(vec![webhook]).await
    }

    /// Says whether there was one.
    pub async fn remove(&self, id: Id) -> Result<bool> {
        self.0.remove(doc! {"_id": id.to_string()}).await
    }
}
