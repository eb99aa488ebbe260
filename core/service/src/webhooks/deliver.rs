//! The job that takes events to webhooks and listeners, outside the write lock.

use std::sync::Arc;

use abiline_engine::internal::{Caller, ListenerEntry, Registry, ServerDraft, plugin_webhooks, run_listener};
use abiline_engine::{Id, async_trait};
use abiline_store::records::Delivery;
use abiline_store::{Database, JobKind};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::signature::Secret;
use crate::error::{Error, Result};
use crate::member::Member;
use crate::runner::{Again, Job};
use crate::service::Service;
use crate::token::Use;

const SHORTEST_PAUSE: SignedDuration = SignedDuration::from_secs(1);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_hours(1);
/// With those pauses, about three days.
const MAX_ATTEMPTS: u32 = 80;
/// How long a delivery that has ended is listed.
pub(crate) const KEPT: SignedDuration = SignedDuration::from_hours(7 * 24);

pub struct Post<'a> {
    pub url: &'a str,
    pub headers: [(&'static str, String); 3],
    /// JSON.
    pub body: String,
}

/// What speaks HTTP to a webhook, and decides which addresses it may reach. A failure is a sentence for an administrator.
#[async_trait]
pub trait Courier: Send + Sync {
    /// Refuses a URL to which nothing could be sent now.
    async fn check(&self, url: &str) -> Result<(), String>;
    async fn send(&self, post: Post<'_>) -> Result<(), String>;
}

/// Each recipient is a job of its own, so a slow one holds up no other.
pub(crate) struct Deliver {
    pub service: Arc<Service>,
    pub courier: Arc<dyn Courier>,
}

fn listener_named(name: &str) -> Option<&'static ListenerEntry> {
    Registry::get().ok()?.listeners.iter().find(|listener| listener.name == name).copied()
}

#[async_trait]
impl Job for Deliver {
    fn kind(&self) -> JobKind {
        JobKind::Delivery
    }

    fn limits(&self) -> (usize, usize) {
        (256, 128)
    }

    /// Another server's program may have that listener.
    fn can_run(&self, to: &str) -> bool {
        listener_named(to).is_some() || to.parse::<Id>().is_ok()
    }

    /// It ends at the first failure, so a recipient that is down is tried once a second, however much waits for it.
    async fn run(&self, database: &Database, to: &str) -> Result<Again> {
        let (queue, soon) = (database.deliveries(), || Some(Timestamp::now() + SHORTEST_PAUSE));
        while let Some(delivery) = queue.next(to).await? {
            let due = delivery.due_at.as_deref().and_then(|due| due.parse().ok());
            if due > Some(Timestamp::now()) {
                return Ok(due);
            }
            // The events of a long change wait until it can be seen, and are dropped if it is taken back.
            if database.is_pinned().await? {
                return Ok(soon());
            }
            let outcome = match listener_named(to) {
                Some(listener) => run(listener, database, &delivery).await,
                None => post(&self.service, &*self.courier, database, &delivery).await,
            };
            match outcome {
                Ok(()) => queue.settle(&delivery, None, None).await?,
                Err(Failure::Final(cause)) => queue.settle(&delivery, Some(cause.to_owned()), None).await?,
                Err(Failure::Passing(cause)) => {
                    tracing::warn!(database = database.name(), to, cause, "an event was not delivered");
                    let attempts = delivery.attempts + 1;
                    let pause = SignedDuration::from_secs(1 << attempts.min(20)).min(LONGEST_PAUSE);
                    let retry_at = (attempts < MAX_ATTEMPTS).then(|| Timestamp::now() + pause);
                    queue.settle(&delivery, Some(format!("{cause:.300}")), retry_at).await?;
                    return Ok(soon());
                }
            }
        }
        Ok(None)
    }
}

enum Failure {
    Passing(String),
    Final(&'static str),
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Passing(error.into().to_string())
    }
}

async fn run(listener: &'static ListenerEntry, database: &Database, delivery: &Delivery) -> Result<(), Failure> {
    let draft = ServerDraft::open(database.latest(), delivery.user.map_or(Caller::Operator, Caller::Person)).await?;
    let Delivery { id, event, entity, at, occurrence, .. } = delivery.clone();
    // An event that an earlier release has stored tells only of its entity.
    let occurrence = occurrence.map(|own| own.0).unwrap_or_default();
    let event = occurrence.into_event(id, event, entity, database.name(), at.parse().unwrap_or(draft.now()));
    Ok(run_listener(listener, event, draft).await?)
}

async fn post(
    service: &Service,
    courier: &dyn Courier,
    database: &Database,
    delivery: &Delivery,
) -> Result<(), Failure> {
    let Delivery { id, to, url, maker, event, entity, user, .. } = delivery;
    let mut current = database.webhooks().all().await?;
    if current.iter().all(|webhook| webhook.id.to_string() != *to) {
        current = plugin_webhooks(&ServerDraft::open(database.latest(), Caller::Operator).await?).await?;
    }
    let webhook =
        current.iter().find(|own| (&own.id.to_string(), Some(&own.url), &own.maker) == (to, url.as_ref(), maker));
    let webhook = webhook.ok_or(Failure::Final("The webhook or its maker's rights have changed, or it is removed"))?;
    if database.is_webhook_paused(webhook.id).await? {
        return Err(Failure::Final("The webhook was paused"));
    }
    let usage = if maker.is_none() && service.settings.webhook_full_tokens { Use::Access } else { Use::Read };

    let holder = maker.or(*user).map(|person| Member::new(database.clone(), person));
    let token = match &holder {
        Some(holder) if holder.is_active().await? => Some(service.signer.token_for_webhook(holder, usage)?),
        Some(_) if maker.is_some() => return Err(Failure::Final("Its maker is disabled or deleted")),
        _ => None,
    };
    let body = json!({"db": database.name(), "plugin": event.plugin_type(), "entity": {"_id": entity}, "token": token})
        .to_string();
    let headers =
        Secret::of(&service.signer, database.name(), to)?.headers(&id.to_string(), Timestamp::now().as_second(), &body);
    courier.send(Post { url: &webhook.url, headers, body }).await.map_err(Failure::Passing)
}
