//! What a model is told of a database and of a message. All of it is read as the person who asks, and none of it
//! depends on the message's language.

mod ddl;
mod hints;
mod layout;
mod sample;
mod schema;
mod text;

pub(crate) use hints::{Hints, similar_examples};
pub(crate) use layout::data_types;
pub(crate) use schema::{Column, Place, Role, Schema};
pub(crate) use text::{fold, inert, normalise, numbers, words};
