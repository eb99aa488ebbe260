//! Adding, listing, pausing and removing webhooks, and reading their deliveries.

use std::collections::HashSet;

use abiline_engine::internal::{ServerDraft, Webhook, plugin_webhooks};
use abiline_engine::{EventKind, Id};
use abiline_store::records::{Delivery, StoredWebhook, Webhooks};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::deliver::Courier;
use super::signature::Secret;
use crate::error::{Error, Result};
use crate::member::Administrator;
use crate::service::Service;

const MAX_URL_BYTES: usize = 2_000;

#[derive(Deserialize, JsonSchema)]
pub struct NewWebhook {
    /// The name of the type whose entities it is told of.
    #[serde(rename = "type")]
    entity_type: String,
    #[schemars(length(min = 1))]
    events: Vec<EventKind>,
    url: String,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Webhook")]
pub struct ShownWebhook {
    #[serde(rename = "_id")]
    id: String,
    /// Null if the type is hidden from the caller, or deleted.
    #[serde(rename = "type")]
    entity_type: Option<String>,
    events: Vec<EventKind>,
    /// Only its maker is shown this and the secret, or for a `plugin` entity whoever can read that.
    url: Option<String>,
    /// With which a receiver checks `webhook-signature`.
    secret: Option<String>,
    /// The id of the person whose rights it has. Null if it is told of everything, as in Entu.
    maker: Option<String>,
    /// It is a `plugin` entity with this id, and is changed as one.
    plugin: bool,
    /// It is sent nothing, and the events of that time are not sent later.
    paused: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct WebhookState {
    paused: bool,
}

async fn shown(
    service: &Service,
    admin: &Administrator,
    reader: &ServerDraft,
    webhook: Webhook,
    plugin: bool,
) -> Result<ShownWebhook> {
    let Webhook { id, entity_type, events, url, maker } = webhook;
    let is_open = if plugin {
        reader.entity(id).await.is_ok_and(|own| own.string("url").is_some())
    } else {
        maker == reader.caller()
    };
    let secret = Secret::of(&service.signer, reader.database_name(), &id.to_string())?.text();
    let (url, secret) = is_open.then_some((url, secret)).unzip();
    let entity_type = reader.catalogue().get(entity_type).map(|own| own.name.clone());
    Ok(ShownWebhook {
        id: id.to_string(),
        entity_type,
        events,
        url,
        secret,
        maker: maker.map(|id| id.to_string()),
        plugin,
        paused: admin.database.is_webhook_paused(id).await?,
    })
}

pub async fn list(service: &Service, admin: &Administrator) -> Result<Vec<ShownWebhook>> {
    let (reader, mut all) = (admin.draft().await?, Vec::new());
    for (webhooks, plugin) in [(admin.database.webhooks().all().await?, false), (plugin_webhooks(&reader).await?, true)]
    {
        for webhook in webhooks {
            all.push(shown(service, admin, &reader, webhook, plugin).await?);
        }
    }
    Ok(all)
}

pub async fn add(
    service: &Service,
    courier: &dyn Courier,
    admin: &Administrator,
    new: NewWebhook,
) -> Result<ShownWebhook> {
    let (reader, url, mut events) = (admin.draft().await?, new.url.trim().to_owned(), new.events);
    let entity_type = reader.entity_type(new.entity_type.trim())?.id;
    events.sort();
    events.dedup();
    if events.is_empty() {
        return Err(Error::at("/events", "The webhook has no event", "give one or more of add, edit and delete"));
    }
    if url.len() > MAX_URL_BYTES {
        return Err(Error::at("/url", "The URL is too long", format!("give at most {MAX_URL_BYTES} bytes")));
    }
    courier.check(&url).await.map_err(Error::invalid)?;
    let webhooks = admin.database.webhooks();
    if webhooks.all().await?.len() >= Webhooks::MAX as usize {
        return Err(Error::invalid(format!("A database has at most {} webhooks", Webhooks::MAX)));
    }
    let stored = StoredWebhook { id: Id::generate(), entity_type, events, url, maker: admin.person };
    webhooks.add(stored.clone()).await?;
    shown(service, admin, &reader, stored.into(), false).await
}

pub async fn set_state(service: &Service, admin: &Administrator, id: Id, state: WebhookState) -> Result<ShownWebhook> {
    let webhook = list(service, admin).await?.into_iter().find(|own| own.id == id.to_string());
    let webhook = webhook.ok_or_else(|| Error::not_found(format!("Webhook {id} not found")))?;
    admin.database.set_webhook_paused(id, state.paused).await?;
    Ok(ShownWebhook { paused: state.paused, ..webhook })
}

/// With its deliveries, also those that wait.
pub async fn remove(admin: &Administrator, id: Id) -> Result<()> {
    if !admin.database.webhooks().remove(id).await? {
        return Err(Error::not_found(format!("Webhook {id} not found")));
    }
    admin.database.set_webhook_paused(id, false).await?;
    Ok(admin.database.deliveries().remove_to(&id.to_string()).await?)
}

#[derive(Serialize, JsonSchema)]
pub struct DeliveryPage {
    deliveries: Vec<ShownDelivery>,
    count: u64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum DeliveryStatus {
    Waiting,
    Delivered,
    Failed,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Delivery")]
struct ShownDelivery {
    /// Its `webhook-id`.
    #[serde(rename = "_id")]
    id: String,
    /// A webhook's id, or a listener's name.
    to: String,
    event: EventKind,
    /// Null if the caller cannot see it, unless the webhook is theirs.
    entity: Option<String>,
    at: String,
    status: DeliveryStatus,
    attempts: u32,
    /// When it is tried next.
    due_at: Option<String>,
    /// Why its last attempt has failed.
    failure: Option<String>,
}

/// Newest first.
pub async fn deliveries(admin: &Administrator, to: Option<&str>, skip: u32, limit: u32) -> Result<DeliveryPage> {
    let (page, count) = admin.database.deliveries().page(to, skip, limit).await?;
    let entities = admin.database.latest().entities(&page.iter().map(|own| own.entity).collect::<Vec<_>>()).await?;
    let seen: HashSet<Id> = entities.iter().filter_map(|entity| Some(entity.view(admin.caller())?.id())).collect();
    let shown = |Delivery { id, to, maker, event, entity, at, attempts, due_at, failure, .. }| {
        let status = match (&due_at, &failure) {
            (Some(_), _) => DeliveryStatus::Waiting,
            (None, None) => DeliveryStatus::Delivered,
            (None, Some(_)) => DeliveryStatus::Failed,
        };
        let entity = (seen.contains(&entity) || maker == Some(admin.person)).then(|| entity.to_string());
        ShownDelivery { id: id.to_string(), to, event, entity, at, status, attempts, due_at, failure }
    };
    Ok(DeliveryPage { deliveries: page.into_iter().map(shown).collect(), count })
}
