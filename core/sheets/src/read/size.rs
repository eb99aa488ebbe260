//! The limits on a file. They are counted before its cells are kept, so that a refusal takes little memory.

use abiline_engine::{Error, Result};

pub const MAX_FILE_BYTES: usize = 64 << 20;
/// Of a workbook once it is unpacked.
pub const MAX_UNPACKED_BYTES: u64 = 512 << 20;
pub const MAX_COLUMNS: usize = 200;
pub const MAX_SHEETS: usize = 50;
/// Of one cell of a workbook or a database, and of one row of a CSV file.
pub const MAX_CELL_BYTES: usize = 1 << 20;
pub const MAX_LINE_BYTES: usize = 4 << 20;
pub const MAX_ROWS: usize = 500_000;
pub const MAX_CELLS: usize = 5_000_000;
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
    pub fn add_text(&mut self, bytes: usize) -> Result<()> {
        self.text += bytes;
        if self.text > MAX_TEXT_BYTES { Err(over(MAX_TEXT_BYTES, "bytes of text")) } else { Ok(()) }
    }

    pub fn add_cells(&mut self, count: usize) -> Result<()> {
        self.cells += count;
        if self.cells > MAX_CELLS { Err(over(MAX_CELLS, "cells")) } else { Ok(()) }
    }

    /// `width` reaches to its last cell that is not empty.
    pub fn add_row(&mut self, width: usize) -> Result<()> {
        self.rows += usize::from(width > 0);
        match () {
            _ if width > MAX_COLUMNS => Err(over(MAX_COLUMNS, "columns")),
            // Each sheet has a header too.
            _ if self.rows > MAX_ROWS + MAX_SHEETS => Err(over(MAX_ROWS, "rows")),
            _ => self.add_cells(width),
        }
    }
}
