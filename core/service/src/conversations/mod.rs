//! Stored conversations, which the API calls sessions. Each belongs to one person.

mod answer;
mod manage;
mod message;
mod names;
mod notes;

pub use abiline_store::records::StoredConversation;
pub use answer::{Event, NewMessage, ask};
pub(crate) use manage::open;
pub use manage::{WholeConversation, create, delete, get, list, stop};
pub(crate) use notes::note_outcome;
