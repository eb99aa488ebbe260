//! What code does with a query that somebody else has written: it finds faults, repairs a few, and maps the names.
//!
//! A [`Statement`] is written for a [`Schema`], whose tables look like those of any SQL database. The analysis is
//! partial. Where it does not understand a construct it says nothing, and the construct runs as it was written. This
//! crate knows no model, and runs nothing itself.

mod conventions;
mod finding;
mod lower;
mod outline;
mod rules;
mod schema;
mod scope;
mod statement;
mod text;
mod tree;
mod walk;

pub use finding::Finding;
pub use lower::{lower, map_names};
pub use outline::outline;
pub use rules::{Context, Question, Review, Rules, compared_texts};
pub use schema::{Column, Place, Role, Schema, Stored, Table};
pub use statement::Statement;
pub use text::{fold, has_words, is_derived, is_slip, is_variant, numerals, typed_words, words};
