//! The data: rows, the entities derived from them, and the types that describe both.

mod catalogue;
mod definition;
mod entity;
mod id;
mod search;
mod value;
mod view;

pub use catalogue::{Catalogue, EntityType};
pub(crate) use catalogue::{DATABASE, ENTITY, PROPERTY};
pub use definition::{Definition, Kind, Translation};
pub use entity::{Caller, Entity, Properties, Right, Row, Sharing, Stamp, is_protected};
pub(crate) use entity::{NO_ACCESS, is_credential, values};
pub use id::Id;
pub use search::Search;
pub(crate) use search::{TERM_LENGTH, search_words};
pub use value::{Value, json_number, number_text};
pub(crate) use value::{day_of, instant_text};
pub use view::View;
pub(crate) use view::mask;
