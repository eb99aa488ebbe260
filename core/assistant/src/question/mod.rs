//! Answering a question. The model writes a query, and code runs it, checks it and says how sure it is.

mod baseline;
mod inquiry;
mod kind;
mod prompt;
mod reading;
mod rows;
mod sentence;
mod structure;
mod wording;

pub(crate) use baseline::answer_plainly;
pub(crate) use inquiry::Inquiry;
pub use inquiry::SENTENCE;
pub(crate) use kind::Kind;
pub(crate) use prompt::start;
pub(crate) use reading::Runner;
pub(crate) use structure::describe;
pub(crate) use wording::Wording;
