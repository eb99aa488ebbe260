//! The data: values, rows, the entities derived from them, and a caller's view of one.

mod entity;
mod event;
mod id;
mod rights;
mod search;
mod value;
mod view;

pub use entity::{API_KEY, CREDENTIALS, ENTU_USER, SUPPORT_UNTIL};
pub use entity::{Entity, Properties, Row, Stamp, is_protected};
pub(crate) use entity::{is_credential, values};
pub use event::EventKind;
pub use id::Id;
pub use rights::DISABLED;
pub use rights::ROLE_MARK;
pub use rights::{Caller, Right, Sharing};
pub(crate) use rights::{NO_ACCESS, ROLE_HOLDER};
pub use search::Search;
pub(crate) use search::{TERM_LENGTH, estimate_terms, search_words};
pub use value::{Value, json_number, number_text, refuse_inexact};
pub(crate) use value::{day_of, instant_text};
pub use view::View;
pub(crate) use view::mask;
