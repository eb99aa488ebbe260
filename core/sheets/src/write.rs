//! Writing rows as CSV or XLSX, in little memory. Text stays text in both.

use std::io::Write;

use abiline_engine::{Error, Result};
use jiff::civil::DateTime;
use rust_xlsxwriter::{ExcelDateTime, Workbook, Worksheet, XlsxError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::cell::{Cell, looks_like_formula};

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "FileFormat")]
pub enum Format {
    #[default]
    Csv,
    Xlsx,
}

impl Format {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv => "text/csv; charset=utf-8",
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        }
    }

    pub fn extension(self) -> &'static str {
        if self == Self::Csv { "csv" } else { "xlsx" }
    }
}

/// A CSV file goes out row by row. A workbook's rows wait in a temporary file until it is finished.
pub struct Writer<W: Write + Send>(Target<W>);

enum Target<W: Write + Send> {
    Csv(Box<csv::Writer<W>>),
    Xlsx { out: W, workbook: Box<Workbook>, row: u32 },
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("The file cannot be written: {cause}"))
}

/// A text that a spreadsheet would run as a formula gets an apostrophe before it, which an import takes off again.
fn csv_field(cell: &Cell) -> String {
    // Such a number is text only to keep its digits.
    let is_long_number = |text: &str| text.len() > 15 && text.starts_with('-') && text.parse::<f64>().is_ok();
    match cell {
        Cell::Text(text) if looks_like_formula(text) && !is_long_number(text) => format!("'{text}"),
        cell => cell.text().into_owned(),
    }
}

fn write_cell(sheet: &mut Worksheet, row: u32, column: u16, cell: &Cell) -> Result<(), XlsxError> {
    let in_excel = |at: DateTime| {
        let day = ExcelDateTime::from_ymd(at.year() as u16, at.month() as u8, at.day() as u8)
            .ok()
            .filter(|_| at.year() >= 1900)?;
        day.and_hms(at.hour() as u16, at.minute() as u8, at.second()).ok()
    };
    let shown_as = |pattern| rust_xlsxwriter::Format::new().set_num_format(pattern);
    match cell {
        Cell::Empty => return Ok(()),
        Cell::Number(number) | Cell::Amount(number, _) => sheet.write_number(row, column, *number),
        Cell::Boolean(truth) => sheet.write_boolean(row, column, *truth),
        Cell::Date(day) if let Some(day) = in_excel((*day).into()) => {
            sheet.write_datetime_with_format(row, column, day, &shown_as("yyyy-mm-dd"))
        }
        Cell::Moment(moment) if let Some(moment) = in_excel(*moment) => {
            sheet.write_datetime_with_format(row, column, moment, &shown_as("yyyy-mm-dd hh:mm:ss"))
        }
        // Excel has no dates before 1900.
        cell => sheet.write_string(row, column, cell.text()),
    }
    .map(drop)
}

impl<W: Write + Send> Writer<W> {
    /// `name` is the sheet's, in a workbook.
    pub fn new(format: Format, out: W, name: &str, headings: &[String]) -> Result<Self> {
        Self::with_separator(format, out, name, headings, b',')
    }

    pub fn with_separator(format: Format, mut out: W, name: &str, headings: &[String], separator: u8) -> Result<Self> {
        let mut writer = Self(match format {
            Format::Csv => {
                // The byte order mark is how Excel knows UTF-8.
                out.write_all("\u{FEFF}".as_bytes()).map_err(failed)?;
                let mut builder = csv::WriterBuilder::new();
                Target::Csv(Box::new(
                    builder
                        .delimiter(separator)
                        .quote_style(csv::QuoteStyle::NonNumeric)
                        .flexible(true)
                        .from_writer(out),
                ))
            }
            Format::Xlsx => {
                let mut workbook = Box::new(Workbook::new());
                let sheet = workbook.add_worksheet_with_constant_memory().map_err(failed)?;
                sheet.set_name(format!("{name:.31}")).map_err(failed)?.set_freeze_panes(1, 0).map_err(failed)?;
                sheet.set_column_range_width(0, headings.len().saturating_sub(1) as u16, 20).map_err(failed)?;
                Target::Xlsx { out, workbook, row: 0 }
            }
        });
        writer.write(&headings.iter().map(|heading| Cell::Text(heading.as_str().into())).collect::<Vec<_>>())?;
        Ok(writer)
    }

    pub fn write(&mut self, cells: &[Cell]) -> Result<()> {
        match &mut self.0 {
            Target::Csv(writer) => writer.write_record(cells.iter().map(csv_field)).map_err(failed),
            Target::Xlsx { workbook, row, .. } => {
                let sheet = workbook.worksheet_from_index(0).map_err(failed)?;
                *row += 1;
                let written = (0..).zip(cells).try_for_each(|(column, cell)| write_cell(sheet, *row - 1, column, cell));
                written.map_err(|error| failed(format!("in row {row}: {error} Use CSV")))
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        match self.0 {
            Target::Csv(mut writer) => writer.flush().map_err(failed),
            Target::Xlsx { mut out, mut workbook, .. } => {
                workbook.save_to_writer(&mut out).map_err(failed)?;
                out.flush().map_err(failed)
            }
        }
    }
}
