//! Webhooks, and the queue that they share with listeners.

mod deliver;
mod manage;
mod signature;

pub use deliver::{Courier, Post};
pub(crate) use deliver::{Deliver, KEPT};
pub use manage::{DeliveryPage, NewWebhook, ShownWebhook, WebhookState, add, deliveries, list, remove, set_state};
