//! What a model is told of a database and of a message. All of it is read as the person who asks, and none of it
//! depends on the message's language.

mod changes;
mod data;
mod ddl;
mod doubt;
mod external;
mod hints;
mod layout;
mod phrases;
mod sample;
mod tables;
mod text;

pub(crate) use changes::add_changes;
pub(crate) use data::Data;
pub(crate) use ddl::{annotated_tables, examples, plain_tables};
pub(crate) use doubt::Doubt;
pub(crate) use external::External;
pub(crate) use hints::{Hints, resemblance, similar_examples, tables_by_resemblance};
pub(crate) use tables::{MAX_NAMES, Tables, widen};
pub(crate) use text::{capitalised, days, inert, normalise, numbers, spelling_in};
