//! One row of a sheet.

use crate::cell::Cell;

#[derive(Debug, Clone, Default)]
pub struct Row {
    /// As a spreadsheet shows it, from 1.
    pub number: u32,
    /// In a CSV file, how many cells its line has, empty or not.
    pub width: Option<u16>,
    /// Without the empty ones at its end.
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &Cell {
        self.cells.get(column).unwrap_or(&Cell::Empty)
    }

    /// Whether its line ends before this column, and so says nothing of it.
    pub fn lacks(&self, column: usize) -> bool {
        self.width.is_some_and(|width| usize::from(width) <= column)
    }

    pub fn set(&mut self, column: usize, cell: Cell) {
        self.cells.resize(self.cells.len().max(column + 1), Cell::Empty);
        self.cells[column] = cell;
        self.width = self.width.map(|width| width.max(column as u16 + 1));
        self.cells.truncate(self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    }

    pub(crate) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    pub(crate) fn first_text(&self) -> Option<&str> {
        self.cells.iter().find(|cell| !cell.is_empty()).and_then(Cell::as_text)
    }

    /// As it is named in a report.
    pub fn quoted(&self) -> String {
        let cells = self.cells.iter().filter(|cell| !cell.is_empty()).map(|cell| format!("{:.80}", cell.text()));
        format!("row {}, \"{:.80}\"", self.number, cells.collect::<Vec<_>>().join(" "))
    }
}
