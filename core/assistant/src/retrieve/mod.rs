//! What a model is told of a database and of a message. All of it is read as the person who asks, and none of it
//! depends on the message's language.

mod ddl;
mod doubt;
mod hints;
mod partial;
mod phrases;
mod tables;
mod text;

pub(crate) use ddl::{annotated_tables, plain_tables};
pub(crate) use doubt::Doubt;
pub(crate) use hints::{Hints, resemblance, similar_examples, tables_by_resemblance};
pub(crate) use tables::{MAX_NAMES, Tables};
pub(crate) use text::{days, inert, normalise, numbers, spelling_in};
