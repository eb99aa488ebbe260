//! Excel's workbooks. A formula gives the result that was saved with it.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use abiline_engine::{Error, Result};
use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use jiff::Unit;
use jiff::civil::DateTime;

use super::size::{MAX_COLUMNS, MAX_SHEETS, MAX_UNPACKED_BYTES, Size, over};
use crate::cell::Cell;
use crate::sheet::Sheet;

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("The file cannot be read as an .xlsx workbook ({cause})"))
}

/// A time of day or a duration is no moment, so it is taken as it reads.
fn moment(stored: &ExcelDateTime) -> Cell {
    if stored.is_duration() || stored.as_f64() < 1.0 {
        let seconds = (stored.as_f64() * 86_400.0).round() as i64;
        return Cell::of_text(&format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60));
    }
    let (year, month, day, hour, minute, second, milli) = stored.to_ymd_hms_milli();
    let moment = DateTime::new(
        year as i16,
        month as i8,
        day as i8,
        hour as i8,
        minute as i8,
        second as i8,
        i32::from(milli) * 1_000_000,
    );
    moment.and_then(|moment| moment.round(Unit::Second)).map_or(Cell::Number(stored.as_f64()), Cell::of_moment)
}

fn cell(stored: &DataRef<'_>) -> Cell {
    match stored {
        DataRef::Empty => Cell::Empty,
        DataRef::Int(number) => Cell::Number(*number as f64),
        DataRef::Float(number) => Cell::Number(*number),
        DataRef::Bool(truth) => Cell::Boolean(*truth),
        DataRef::DateTime(stored) => moment(stored),
        DataRef::SharedString(text) => Cell::of_text(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => Cell::of_text(text),
        DataRef::Error(error) => Cell::of_text(&error.to_string()),
    }
}

/// By unpacking it, since an archive need not tell its size, or tell it truly.
fn refuse_oversize(bytes: &[u8]) -> Result<()> {
    let (mut archive, mut unpacked) = (zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?, 0);
    for place in 0..archive.len() {
        let mut entry = archive.by_index(place).map_err(unreadable)?.take(MAX_UNPACKED_BYTES + 1 - unpacked);
        unpacked += std::io::copy(&mut entry, &mut std::io::sink()).map_err(unreadable)?;
        if unpacked > MAX_UNPACKED_BYTES {
            return Err(over(MAX_UNPACKED_BYTES >> 20, "MiB once it is unpacked"));
        }
    }
    Ok(())
}

/// A hidden sheet is left out.
pub fn read(bytes: &[u8], header_rows: &BTreeMap<String, u32>) -> Result<Vec<Sheet>> {
    refuse_oversize(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let all = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let (shown, hidden): (Vec<_>, Vec<_>) = all.partition(|sheet| sheet.visible == SheetVisible::Visible);
    let names: Vec<String> = shown.iter().map(|sheet| sheet.name.clone()).collect();
    let hidden: Vec<String> =
        hidden.iter().take(MAX_SHEETS).map(|sheet| format!("the hidden sheet \"{:.80}\"", sheet.name)).collect();
    if names.len() > MAX_SHEETS {
        return Err(over(MAX_SHEETS, "sheets"));
    }
    let (mut size, mut sheets) = (Size::default(), Vec::new());
    for name in names {
        // Cell by cell, because a range would take memory for every empty one too.
        let mut stored = workbook.worksheet_cells_reader(&name).map_err(unreadable)?;
        let (mut rows, mut cells, mut number) = (Vec::new(), Vec::new(), 0);
        while let Some(next) = stored.next_cell().map_err(unreadable)? {
            let ((row, column), value) = (next.get_position(), cell(next.get_value()));
            if row + 1 != number {
                size.add(&mut rows, std::mem::replace(&mut number, row + 1), std::mem::take(&mut cells))?;
            }
            match column as usize {
                _ if value.is_empty() => {}
                MAX_COLUMNS.. => return Err(over(MAX_COLUMNS, "columns")),
                column => {
                    cells.resize(cells.len().max(column + 1), Cell::Empty);
                    cells[column] = value;
                }
            }
        }
        size.add(&mut rows, number, cells)?;
        sheets.push(Sheet::new(&name, rows, header_rows.get(&name).copied())?);
    }
    if let Some(first) = sheets.iter_mut().find(|sheet| !sheet.columns.is_empty()) {
        first.left_out.extend(hidden);
    }
    Ok(sheets)
}
