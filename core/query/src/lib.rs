//! Read-only SQL over a [`Source`], the semantic layer, and charts.
//!
//! One source is a caller's view of the entities, which it reads through the engine and SQLite runs statements on. The
//! others are PostgreSQL, MySQL and SQLite databases. This crate knows no HTTP, no MongoDB driver and no model.

mod chart;
mod clock;
mod conditions;
mod dialect;
mod entities;
mod external;
mod fetched;
mod file;
mod file_clock;
mod guard;
mod letter_case;
mod likeness;
mod maths;
mod refusal;
mod result;
mod sandbox;
mod semantics;
mod slots;
mod source;
mod statement;
mod sums;
mod tables;
mod virtual_table;

pub use chart::{Chart, ChartKind};
pub use dialect::Dialect;
pub use entities::{data_types, may_name};
pub use external::{Address, ExternalSource, Grant, Withheld, qualify};
pub use file::SqliteFile;
pub use refusal::SOURCE_UNAVAILABLE;
pub use result::{ResultLimit, Table};
pub use sandbox::serve_if_sandbox;
pub use semantics::{Entry, Example, Metric, Term};
pub use slots::download_slot;
pub use source::{Arguments, ColumnInfo, Rows, Source, Sql, TableInfo};
pub use tables::{CHANGES, describe, holds_list, identifier, is_usable, literal};
