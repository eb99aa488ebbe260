//! A PostgreSQL, MySQL or SQLite database as a source.
//!
//! It is read-only twice over. [`guard`] lets only one harmless query on the granted tables through, and a driver then
//! runs that in a read-only transaction. Nothing is kept between requests, so a changed table is seen at once.

mod address;
mod catalogue;
mod corrections;
mod definition;
mod driver;
mod formula;
mod functions;
mod grant;
mod guard;
mod lineage;
mod local_time;
mod mysql;
mod postgres;
mod postgres_catalogue;
mod source;
mod sqlite;
mod tls;
mod tokens;

pub use address::Address;
pub use formula::qualify;
pub use grant::{Grant, Withheld};
pub use source::ExternalSource;
