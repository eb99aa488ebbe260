//! The tools that are about the server and not about entities. With them the assistant, or an agent, does what its person
//! can do by hand. One that writes only adds to the turn's proposal.

mod apis;
mod catalogue;
mod keys;
mod lookups;
mod proposing;
mod session;

pub(crate) use catalogue::all;
pub(crate) use session::{LastQuery, ServerTools, parse_arguments};
