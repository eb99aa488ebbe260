//! From a file's bytes to its sheets.

mod csv;
mod size;
mod sqlite;
mod xlsx;

use std::collections::BTreeMap;

use abiline_engine::{Error, Result};
pub use size::MAX_FILE_BYTES;
pub use sqlite::sqlite_with_log;

use crate::frame::Frame;
use crate::sheet::Sheet;

#[derive(Default)]
pub struct ReadOptions {
    /// Of a CSV file, as a browser names it. With none it is UTF-8, or what a byte order mark says.
    pub encoding: Option<String>,
    /// By the name of the sheet.
    pub frames: BTreeMap<String, Frame>,
}

/// The kind of file is told by its first bytes. A sheet with no header is left out.
pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Vec<Sheet>> {
    let mut sheets = match bytes {
        _ if bytes.len() > MAX_FILE_BYTES => {
            Err(Error::invalid(format!("A file has at most {} MiB", MAX_FILE_BYTES >> 20)))
        }
        _ if bytes.starts_with(b"SQLite format 3\0") => sqlite::read(bytes),
        [b'P', b'K', 3, 4, ..] => xlsx::read(bytes, &options.frames),
        [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            Err(Error::invalid("This is an .xls file, or a workbook with a password; save it as .xlsx without one"))
        }
        _ => csv::read(bytes, options.encoding.as_deref(), options.frames.get("").copied().unwrap_or_default())
            .map(|sheet| vec![sheet]),
    }?;
    if sheets.iter().map(|sheet| sheet.rows.len()).sum::<usize>() > size::MAX_ROWS {
        return Err(size::over(size::MAX_ROWS, "rows"));
    }
    sheets.retain(|sheet| !sheet.columns.is_empty());
    if sheets.is_empty() { Err(Error::invalid("The file is empty")) } else { Ok(sheets) }
}
