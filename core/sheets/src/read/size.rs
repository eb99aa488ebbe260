//! The limits on a file, which are checked while it is read.

use abiline_engine::{Error, Result};

use crate::cell::Cell;
use crate::sheet::Row;

pub const MAX_FILE_BYTES: usize = 64 << 20;
/// Of a workbook once it is unpacked.
pub const MAX_UNPACKED_BYTES: u64 = 512 << 20;
pub const MAX_COLUMNS: usize = 200;
pub const MAX_SHEETS: usize = 50;
const MAX_ROWS: usize = 500_000;
const MAX_CELLS: usize = 5_000_000;
/// A workbook or a database can repeat a long text without storing it again.
const MAX_TEXT_BYTES: usize = 128 << 20;

pub fn over(limit: impl std::fmt::Display, things: &str) -> Error {
    Error::invalid(format!("The file has over {limit} {things}; split it"))
}

/// What all the sheets of a file hold so far.
#[derive(Default)]
pub struct Size {
    rows: usize,
    cells: usize,
    text: usize,
}

impl Size {
    /// Adds a row to `rows`, unless it is empty.
    pub fn add(&mut self, rows: &mut Vec<Row>, number: u32, mut cells: Vec<Cell>) -> Result<()> {
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        cells.shrink_to_fit();
        // A sheet's first row is its headings.
        self.rows += usize::from(!cells.is_empty() && !rows.is_empty());
        self.cells += cells.len();
        self.text += cells.iter().filter_map(Cell::as_text).map(str::len).sum::<usize>();
        let limits = [
            (cells.len(), MAX_COLUMNS, "columns"),
            (self.rows, MAX_ROWS, "rows"),
            (self.cells, MAX_CELLS, "cells"),
            (self.text, MAX_TEXT_BYTES, "bytes of text"),
        ];
        if let Some((_, limit, things)) = limits.iter().find(|(count, limit, _)| count > limit) {
            return Err(over(limit, things));
        }
        rows.extend((!cells.is_empty()).then_some(Row { number, cells }));
        Ok(())
    }
}
