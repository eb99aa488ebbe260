//! Sources: outside databases that can be asked questions, and never changed.

mod access;
mod cipher;
mod hiding;
mod manage;
mod names;

pub use abiline_store::records::SourceAccess;
pub use access::{OfferedSource, SourceColumn, SourceTable, describe, list};
pub(crate) use access::{find, open, open_or_entities};
pub use manage::{ManagedSource, NewSource, SourceChoices, SourceDetails, Sources};
