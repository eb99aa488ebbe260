//! What a statement gives.

use std::io::Write;

use abiline_engine::internal::{json_number, number_text};
use abiline_sheets::{Cell, Format, Writer};
use rusqlite::Statement;
use rusqlite::types::ValueRef;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// Where a result is cut.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct ResultLimit {
    rows: usize,
    bytes: usize,
}

impl ResultLimit {
    pub const USUAL: Self = Self { rows: 10_000, bytes: 8 << 20 };
    /// As many rows as a workbook's sheet holds.
    pub const FOR_A_FILE: Self = Self { rows: 1_000_000, bytes: 64 << 20 };
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Table {
    pub sql: String,
    pub columns: Vec<String>,
    /// Each cell is a string, a number or null.
    pub rows: Vec<Vec<Json>>,
    /// There are more rows than these.
    pub truncated: bool,
}

fn to_json(cell: ValueRef<'_>) -> Json {
    match cell {
        ValueRef::Null => Json::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => json_number(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
    }
}

fn to_digits(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}

/// Every digit, unless the last ones are only the noise of binary arithmetic, as in 0.30000000000000004.
fn without_noise(number: f64) -> f64 {
    // The difference of two close numbers, such as 19.99 − 19.98, has more noise.
    let digits = if number.abs() < 1e6 { 12 } else { 15 };
    let rounded = to_digits(number, digits);
    let is_noisy = number != to_digits(number, 14) && number.abs() < 1e12 && rounded == to_digits(number, digits - 2);
    if is_noisy { rounded } else { number }
}

/// A fraction that does not end, such as a third, is cut to 12 digits, but never to fewer than two decimals.
fn for_reading(number: f64) -> f64 {
    match without_noise(number) {
        short if short == to_digits(short, 14) => short,
        _ if number.abs() < 1e10 => to_digits(number, 12),
        _ => format!("{number:.2}").parse().unwrap_or(number),
    }
}

impl Table {
    pub(crate) fn read(mut statement: Statement<'_>, sql: String, limit: ResultLimit) -> rusqlite::Result<Self> {
        let columns = statement.column_names().map(str::to_owned).collect();
        let (mut table, mut bytes) = (Self { sql, columns, ..Self::default() }, 0);
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next()? {
            let cells = (0..table.columns.len()).map(|place| row.get_ref(place)).collect::<Result<Vec<_>, _>>()?;
            bytes += cells.iter().map(|cell| cell.as_bytes().map_or(0, <[u8]>::len) + 8).sum::<usize>();
            table.truncated = table.rows.len() == limit.rows || bytes > limit.bytes;
            if table.truncated {
                break;
            }
            table.rows.push(cells.into_iter().map(to_json).collect());
        }
        Ok(table)
    }

    /// Keeps the first rows only.
    pub fn cut(mut self, rows: usize) -> Self {
        self.truncated |= self.rows.len() > rows;
        self.rows.truncate(rows);
        self
    }

    /// A cell as a person reads it.
    pub fn text(cell: &Json) -> String {
        match cell {
            Json::Null => String::new(),
            Json::String(text) => text.clone(),
            Json::Number(number) if number.is_f64() => number_text(for_reading(number.as_f64().unwrap_or_default())),
            other => other.to_string(),
        }
    }

    pub fn write(&self, format: Format, out: impl Write + Send) -> abiline_engine::Result<()> {
        let cell = |cell: &Json| match cell {
            Json::String(text) => Cell::Text(text.as_str().into()),
            // Beyond this a float would change its last digits.
            Json::Number(whole) if whole.as_i64().is_some_and(|whole| whole.unsigned_abs() > 1 << 53) => {
                Cell::of_text(&whole.to_string())
            }
            other => other.as_f64().map_or(Cell::Empty, |number| Cell::Number(without_noise(number))),
        };
        let mut writer = Writer::new(format, out, "result", &self.columns)?;
        self.rows.iter().try_for_each(|row| writer.write(&row.iter().map(cell).collect::<Vec<_>>()))?;
        writer.finish()
    }
}
