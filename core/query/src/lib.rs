//! Read-only SQL over one caller's view of the entities, the semantic layer, and charts.
//!
//! SQLite runs the statements. This crate knows no HTTP, no MongoDB driver and no model: it reads through the engine.

mod chart;
mod clock;
mod file;
mod guard;
mod probe;
mod result;
mod run;
mod semantics;
mod tables;

pub use chart::{Chart, ChartKind};
pub use file::{ForeignKey, SqliteFile};
pub use result::Table;
pub use run::{Arguments, Sql};
pub use semantics::{Entry, Example, Metric, Term};
pub use tables::{describe, holds_list, identifier, is_usable, literal};
