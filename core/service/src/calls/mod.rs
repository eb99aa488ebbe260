//! The call log: writing to it, reading it, and its report.

mod days;
mod read;
mod report;
mod write;

pub(crate) use read::page_in_zone;
pub use read::{LogFilter, LogPage, page};
pub(crate) use report::report_in_zone;
pub use report::{Period, Report, report};
pub(crate) use write::{logged, logged_if_failed, record, without_secrets};
