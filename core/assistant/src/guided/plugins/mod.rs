//! How a small model finds what a plugin offers, and fills it in from its schema and its examples.

mod arguments;
mod callable;
mod entities;
mod guards;
mod route;
mod times;

pub(super) use arguments::Filler;
pub(super) use callable::Callable;
pub use callable::OWN_EXAMPLE;
pub(super) use entities::Finder;
pub(super) use guards::guards_of;
pub(super) use route::{route, route_among};
pub(super) use times::monday_of;
