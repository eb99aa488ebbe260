//! A table of a file: finding its header, and the rows that are no data.

use std::collections::HashSet;

use abiline_engine::{Error, Result};

use crate::cell::Cell;
use crate::spelling::{Decimal, is_data_like, read_number};

/// How far down a header is looked for.
const HEADER_WITHIN: usize = 30;
const TOTALS: [&str; 7] = ["total", "totals", "sum", "kokku", "summa", "summe", "gesamt"];
/// Unlike those, these are nobody's name, so they count in any row.
const SUBTOTALS: [&str; 4] = ["subtotal", "grand total", "vahesumma", "zwischensumme"];

#[derive(Debug, Clone)]
pub struct Row {
    /// As a spreadsheet shows it, from 1.
    pub number: u32,
    /// Without the empty ones at its end.
    pub cells: Vec<Cell>,
}

#[derive(Debug, Clone)]
pub struct ForeignKey {
    pub column: usize,
    pub sheet: String,
    pub target_column: String,
}

#[derive(Debug, Clone, Default)]
pub struct Sheet {
    /// Empty for a CSV file.
    pub name: String,
    /// No two are the same.
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// The number of the header's row, or 0 if there is none.
    pub header_row: u32,
    /// What the file has that is in no row, such as a title above the header.
    pub left_out: Vec<String>,
    /// A cell of the header, if that may be a record.
    pub doubtful_heading: Option<String>,
    /// In a database, a text is text even if it reads as a number.
    pub is_from_database: bool,
    /// What the form of the file tells of its numbers.
    pub decimal: Option<Decimal>,
    pub primary_key: Vec<usize>,
    pub foreign_keys: Vec<ForeignKey>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &Cell {
        self.cells.get(column).unwrap_or(&Cell::Empty)
    }

    /// Whether its first cell is one of these words, and a number or a date follows.
    fn is_called(&self, words: &[&str]) -> bool {
        let first = self.cells.iter().find(|cell| !cell.is_empty()).and_then(Cell::as_text);
        first.is_some_and(|text| words.iter().any(|word| text.trim_end_matches(':').eq_ignore_ascii_case(word)))
            && self.cells.iter().any(is_data_like)
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// The first row that is about as full as the fullest. A title is shorter, or has an empty row after it.
fn find_header(rows: &[Row]) -> usize {
    let top = &rows[..rows.len().min(HEADER_WITHIN)];
    let widest = top.iter().map(Row::filled).max().unwrap_or(0);
    let is_header = |place: &usize| {
        let (row, next) = (&top[*place], top.get(place + 1));
        let is_all_words = |row: &Row| row.cells.iter().all(|cell| !is_data_like(cell));
        let is_set_apart = next.is_some_and(|next| next.number > row.number + 1 && is_all_words(next));
        let is_title = row.filled() < widest && (is_set_apart || !is_all_words(row));
        row.filled() * 2 > widest && !is_title
    };
    (0..top.len()).find(is_header).unwrap_or(0)
}

impl Sheet {
    /// `rows` has no empty one. With `header_row`, the header is not looked for.
    pub(crate) fn new(name: &str, mut rows: Vec<Row>, header_row: Option<u32>) -> Result<Self> {
        let place = match header_row {
            Some(0) => None,
            Some(number) => {
                let missing = || Error::invalid(format!("Row {number} is empty, and cannot be the header"));
                Some(rows.iter().position(|row| row.number == number).ok_or_else(missing)?)
            }
            None => Some(find_header(&rows)).filter(|_| !rows.is_empty()),
        };
        let mut above: Vec<Row> = rows.drain(..place.map_or(0, |place| place + 1)).collect();
        let header = above.pop().unwrap_or(Row { number: 0, cells: Vec::new() });
        let widest = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let mut taken = HashSet::new();
        let heading = |column: usize| {
            let text = header.cell(column).text().split_whitespace().collect::<Vec<_>>().join(" ");
            let text = if text.is_empty() { format!("Column {}", column + 1) } else { format!("{text:.200}") };
            let mut numbered = (1..).map(|n| if n == 1 { text.clone() } else { format!("{text} {n}") });
            numbered.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
        };
        let is_year = |cell: &&Cell| cell.text().parse::<u16>().is_ok_and(|year| (1900..2100).contains(&year));
        let doubtful = header.cells.iter().filter(|cell| !is_year(cell)).find(|cell| is_data_like(cell));
        // In a table of words alone, what was taken for a title may be the header, with a record right under it.
        let may_be_record = above.last().is_some_and(|row| row.number + 1 == header.number)
            && !rows.iter().take(HEADER_WITHIN).flat_map(|row| &row.cells).any(is_data_like);
        let doubtful = doubtful.or(header.cells.iter().find(|cell| may_be_record && !cell.is_empty()));
        let title = |row: &Row| row.cells.iter().map(Cell::text).collect::<Vec<_>>().join(" ").trim().to_owned();
        Ok(Self {
            name: name.to_owned(),
            columns: (0..if place.is_some() { header.cells.len() } else { widest }).map(heading).collect(),
            header_row: header.number,
            left_out: above.iter().map(|row| format!("row {}, \"{:.80}\"", row.number, title(row))).collect(),
            doubtful_heading: doubtful.filter(|_| header_row.is_none()).map(|cell| cell.text().into_owned()),
            rows,
            ..Self::default()
        })
    }

    /// Those of one column that are not empty.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &Cell> + Clone {
        self.rows.iter().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty())
    }

    /// Why a row is no record of this table, with the remedy.
    pub fn flaw_of(&self, place: usize) -> Option<(&'static str, &'static str)> {
        let row = &self.rows[place];
        let is_header = || self.columns.iter().enumerate().all(|(at, name)| row.cell(at).as_text() == Some(name));
        match place {
            _ if self.is_from_database => None,
            _ if row.cells.len() > self.columns.len() => Some((
                "The row has more cells than the header",
                "name that column, put quotes around a text that has the separator in it, or give the right `headerRow`",
            )),
            _ if self.columns.len() > 1 && is_header() => Some(("The row repeats the header", "skip it")),
            _ if row.is_called(&SUBTOTALS) => Some(("The row holds the totals of those above it", "skip it")),
            _ if place > 1 && place + 1 == self.rows.len() && (row.is_called(&TOTALS) || self.ends_in_totals()) => {
                Some(("The row holds the totals of those above it", "skip it, or move it up if it is a record"))
            }
            _ => None,
        }
    }

    /// The last row is sparser than most above it, and has the sum of a column.
    fn ends_in_totals(&self) -> bool {
        let [above @ .., last] = &self.rows[..] else { return false };
        let is_sum = |column: usize, decimal: Decimal| {
            let number = |cell: &Cell| match cell {
                Cell::Number(number) => Some(*number),
                cell => read_number(cell.as_text()?, decimal),
            };
            let Some(total) = number(last.cell(column)).filter(|total| *total != 0.0) else { return false };
            let parts: Vec<f64> =
                above.iter().filter_map(|row| number(row.cell(column))).filter(|n| *n != 0.0).collect();
            parts.len() > 1 && (parts.iter().sum::<f64>() - total).abs() < 0.005
        };
        let is_sparse = above.iter().filter(|row| row.filled() > last.filled()).count() * 2 > above.len();
        is_sparse
            && (0..self.columns.len()).any(|column| is_sum(column, Decimal::Point) || is_sum(column, Decimal::Comma))
    }
}
