//! What code does with SQL that somebody else has written: it finds faults in a query, repairs a few and maps its names,
//! and it compiles a change to operations.
//!
//! A [`Statement`] is written for a [`Schema`], whose tables look like those of any SQL database. The analysis is
//! partial. Where it does not understand a construct it says nothing, and the construct runs as it was written. This
//! crate knows no model, and stores nothing.

mod change;
mod compile;
mod conventions;
mod data;
mod finding;
mod literal;
mod lower;
mod outline;
mod parameters;
mod rename;
mod rules;
mod schema;
mod scope;
mod statement;
mod text;
mod tree;
mod walk;

pub use change::{
    Alteration, Assignment, Change, NewColumn, Redefinition, Selection, Term, Way, quote_keywords, split,
};
pub use compile::{Compiled, Compiler, Verb};
pub use data::{Data, External, add_changes, widen};
pub use finding::Finding;
pub use literal::Literal;
pub use lower::{lower, map_names};
pub use outline::outline;
pub use parameters::{Parameter, Sort, parameters};
pub use rules::{Context, Question, Review, Rules, compared_texts};
pub use schema::{Column, Keys, Place, Role, Schema, Stored, Table};
pub use statement::Statement;
pub use text::{capitalised, fold, has_words, is_derived, is_slip, is_variant, numerals, typed_words, words};
