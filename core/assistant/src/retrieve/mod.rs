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
mod schema;
mod text;

pub(crate) use data::Data;
pub(crate) use doubt::Doubt;
pub(crate) use external::External;
pub(crate) use hints::{Hints, resemblance, similar_examples, tables_by_resemblance};
pub(crate) use schema::{Column, Place, Role, Schema, Stored, Table};
pub(crate) use text::{capitalised, days, fold, inert, normalise, numbers, numerals, spelling_in, words};
