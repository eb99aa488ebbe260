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
    pub(crate) rows: usize,
    pub(crate) bytes: usize,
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
    /// Computed values were still being renewed after a large change, so it may have old ones.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub behind: bool,
}

/// Beyond this a float, and so most readers of JSON, would change the last digits.
const MAX_EXACT_INTEGER: u64 = 1 << 53;

pub(crate) fn plain_cell(cell: ValueRef<'_>) -> Json {
    match cell {
        ValueRef::Null => Json::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => json_number(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
    }
}

/// A cell of a SQLite file, which may hold what entities cannot.
pub(crate) fn exact_cell(cell: ValueRef<'_>) -> Json {
    match cell {
        ValueRef::Integer(number) => decimal_cell(&number.to_string()),
        ValueRef::Blob(bytes) => binary_cell(bytes),
        other => plain_cell(other),
    }
}

/// An integer or a decimal, as the nearest number. It stays text only where that would change even its whole part, as
/// with a 64-bit id.
pub(crate) fn decimal_cell(text: &str) -> Json {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    match whole.parse::<i64>() {
        Ok(whole) if whole.unsigned_abs() > MAX_EXACT_INTEGER => text.into(),
        Ok(whole) if fraction.bytes().all(|digit| digit == b'0') => whole.into(),
        Ok(_) => float_cell(text),
        Err(_) => text.into(),
    }
}

/// `NaN` and `Infinity` stay text.
pub(crate) fn float_cell(text: &str) -> Json {
    text.parse().ok().filter(|number: &f64| number.is_finite()).map_or_else(|| text.into(), json_number)
}

pub(crate) fn binary_cell(bytes: &[u8]) -> Json {
    format!("\\x{}", hex::encode(bytes)).into()
}

/// A result as its rows arrive.
pub(crate) struct Collector {
    pub table: Table,
    left: ResultLimit,
}

impl Collector {
    pub fn new(columns: Vec<String>, limit: ResultLimit) -> Self {
        Self { table: Table { columns, ..Table::default() }, left: limit }
    }

    /// False if the row is past the limit, and so no more are wanted.
    pub fn add(&mut self, row: Vec<Json>) -> bool {
        let bytes: usize = row.iter().map(|cell| cell.as_str().map_or(0, str::len) + 8).sum();
        match self.left.rows.checked_sub(1).zip(self.left.bytes.checked_sub(bytes)) {
            Some((rows, bytes)) => {
                self.left = ResultLimit { rows, bytes };
                self.table.rows.push(row);
            }
            None => self.table.truncated = true,
        }
        !self.table.truncated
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

/// A result has no kinds, so a date is told by being written exactly as SQL writes one.
fn date_cell(text: &str) -> Option<Cell> {
    match text.len() {
        10 => text.parse().ok().map(Cell::Date),
        19 => text.parse().ok().map(Cell::Moment),
        _ => None,
    }
    .filter(|_| text.as_bytes()[4] == b'-' && text.bytes().all(|byte| byte.is_ascii_digit() || b"-: T".contains(&byte)))
}

impl Table {
    pub(crate) fn read(
        mut statement: Statement<'_>,
        limit: ResultLimit,
        cell: fn(ValueRef<'_>) -> Json,
    ) -> rusqlite::Result<Self> {
        let mut result = Collector::new(statement.column_names().map(str::to_owned).collect(), limit);
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next()? {
            let cells = (0..result.table.columns.len()).map(|place| row.get_ref(place).map(cell));
            if !result.add(cells.collect::<Result<_, _>>()?) {
                break;
            }
        }
        Ok(result.table)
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
            Json::String(text)
                if format == Format::Xlsx
                    && let Some(date) = date_cell(text) =>
            {
                date
            }
            Json::String(text) => Cell::Text(text.as_str().into()),
            Json::Number(whole) if whole.as_i64().is_some_and(|whole| whole.unsigned_abs() > MAX_EXACT_INTEGER) => {
                Cell::of_text(&whole.to_string())
            }
            other => other.as_f64().map_or(Cell::Empty, |number| Cell::Number(without_noise(number))),
        };
        let mut writer = Writer::new(format, out, "result", &self.columns)?;
        self.rows.iter().try_for_each(|row| writer.write(&row.iter().map(cell).collect::<Vec<_>>()))?;
        writer.finish()
    }
}
