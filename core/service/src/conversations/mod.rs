//! Stored conversations, which the API calls sessions. Each belongs to one person.

mod answer;
mod manage;
mod message;
mod names;
mod notes;
mod state;

pub use abiline_store::records::StoredConversation;
pub use answer::{Event, NewMessage, ask};
pub(crate) use manage::open;
pub use manage::{WholeConversation, create, delete, get, list, stop};
pub use notes::{CONFIRMED, DECLINED};
pub(crate) use notes::{note_outcome, note_revision};
