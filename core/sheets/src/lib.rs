//! Reading CSV, XLSX and SQLite files as people save them, and writing CSV and XLSX.
//!
//! This crate says what a file holds, or what is ambiguous about it. It knows nothing of a database.

mod cell;
mod infer;
mod names;
mod read;
mod sheet;
mod spelling;
mod write;

pub use cell::{Cell, list_parts};
pub use infer::{Reading, date_order_of, decimal_of, kind_of, may_be_day_numbers};
pub use names::{fold, free_name, name_for};
pub use read::{MAX_FILE_BYTES, ReadOptions, read};
pub use sheet::{ForeignKey, Row, Sheet};
pub use spelling::{DateOrder, Decimal, Spelling};
pub use write::{Format, Writer};
