//! Read-only SQL over one caller's view of the entities, the semantic layer, and charts.
//!
//! SQLite runs the statements. This crate knows no HTTP, no MongoDB driver and no model: it reads through the engine.

mod chart;
mod clock;
mod file;
mod guard;
mod letter_case;
mod probe;
mod refusal;
mod result;
mod run;
mod sandbox;
mod semantics;
mod slots;
mod statement;
mod sums;
mod tables;

pub use chart::{Chart, ChartKind};
pub use file::{ForeignKey, SqliteFile};
pub use result::{ResultLimit, Table};
pub use run::Sql;
pub use sandbox::serve_if_sandbox;
pub use semantics::{Entry, Example, Metric, Term};
pub use statement::Arguments;
pub use tables::{describe, holds_list, identifier, is_usable, literal};
