//! Reading CSV, XLSX and SQLite files as people save them, and writing CSV and XLSX.
//!
//! This crate says what a file holds, or what is ambiguous about it. It knows nothing of a database.

mod cell;
mod clock_change;
mod footer;
mod frame;
mod header;
mod infer;
mod kinds;
mod list;
mod names;
mod read;
mod row;
mod sheet;
mod spelling;
mod write;

pub use cell::Cell;
pub use clock_change::{RepeatedHour, repeated_hours};
pub use frame::Frame;
pub use infer::{Reading, date_order_of, decimal_of, likeliest_order, rival_units, units_of};
pub use kinds::{KindDoubt, kind_of};
pub use list::{list_parts, list_text};
pub use names::{fold, free_name, name_for, signs_of, tidy};
pub use read::{MAX_FILE_BYTES, ReadOptions, read, sqlite_with_log};
pub use row::Row;
pub use sheet::{ForeignKey, Sheet};
pub use spelling::{Percent, Spelling};
pub use write::{Format, Writer};
