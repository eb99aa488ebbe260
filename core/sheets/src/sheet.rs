//! A table of a file, and the rows in it that are no records.

use std::collections::BTreeMap;

use abiline_engine::Kind;
use abiline_engine::internal::{Amount, Decimal};

use crate::cell::Cell;
use crate::row::Row;

const TOTALS: [&str; 7] = ["total", "totals", "sum", "kokku", "summa", "summe", "gesamt"];
const AVERAGES: [&str; 4] = ["average", "mean", "keskmine", "durchschnitt"];
/// Unlike those, these are nobody's name, so they count in any row.
const SUBTOTALS: [&str; 4] = ["subtotal", "grand total", "vahesumma", "zwischensumme"];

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
    /// If that is a record, the row of the header above it, or 0 if there is none.
    pub other_header_row: u32,
    /// The place of the first of its last rows, if those may be notes.
    pub doubtful_footer: Option<usize>,
    /// What a person should know of how it is read, such as that hidden rows are imported too.
    pub notes: Vec<String>,
    /// By the column, where the file itself says what kind it is of.
    pub declared: BTreeMap<usize, Kind>,
    /// In a database, a text is text even if it reads as a number.
    pub is_from_database: bool,
    /// What the form of the file tells of its numbers.
    pub decimal: Option<Decimal>,
    pub primary_key: Vec<usize>,
    pub foreign_keys: Vec<ForeignKey>,
}

/// Whether its first cell is one of these words, and a number or a date follows.
fn is_called(row: &Row, words: &[&str]) -> bool {
    row.first_text().is_some_and(|text| words.iter().any(|word| text.trim_end_matches(':').eq_ignore_ascii_case(word)))
        && row.cells.iter().any(Cell::is_data_like)
}

/// Whether its first text begins or ends with one of these words.
fn has_word(row: &Row, words: &[&str]) -> bool {
    let mut own =
        row.first_text().unwrap_or_default().split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    [own.next(), own.next_back()]
        .into_iter()
        .flatten()
        .any(|own| words.iter().any(|word| own.eq_ignore_ascii_case(word)))
}

fn number(cell: &Cell, decimal: Decimal) -> Option<f64> {
    match cell {
        Cell::Number(number) | Cell::Amount(number, _) => Some(*number),
        cell => Amount::read(cell.as_text()?, decimal).map(Amount::value),
    }
}

impl Sheet {
    /// Those of one column that are not empty.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &Cell> + Clone {
        self.rows.iter().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty())
    }

    pub(crate) fn texts(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.cells(column).filter_map(Cell::as_text)
    }

    /// The place of the row with this number.
    pub fn place_of(&self, number: u32) -> Option<usize> {
        self.rows.binary_search_by_key(&number, |row| row.number).ok()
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
            _ if is_called(row, &SUBTOTALS) || self.sums_up(place) => {
                Some(("The row holds the totals of those above it", "skip it"))
            }
            _ if place > 1 && place + 1 == self.rows.len() && (is_called(row, &TOTALS) || self.ends_in_totals()) => {
                Some(("The row holds the totals of those above it", "skip it, or move it up if it is a record"))
            }
            _ => None,
        }
    }

    /// A row such as `North Total` or `Average`, whose number is what it says of the rows beside it.
    fn sums_up(&self, place: usize) -> bool {
        let is_average = has_word(&self.rows[place], &AVERAGES);
        if !is_average && !has_word(&self.rows[place], &TOTALS) {
            return false;
        }
        let is_record = |row: &&Row| !has_word(row, &TOTALS) && !has_word(row, &AVERAGES);
        let above = self.rows[..place].iter().rev();
        let run: Vec<&Row> = match place {
            0 => self.rows[1..].iter().filter(is_record).collect(),
            _ if place + 3 >= self.rows.len() && is_average => above.filter(is_record).collect(),
            _ => above.take_while(is_record).collect(),
        };
        let fits = |(column, decimal): (usize, Decimal)| {
            let Some(own) = number(self.rows[place].cell(column), decimal).filter(|own| *own != 0.0) else {
                return false;
            };
            let parts: Vec<f64> = run.iter().filter_map(|row| number(row.cell(column), decimal)).collect();
            let (wanted, slack) = match is_average {
                true => (parts.iter().sum::<f64>() / parts.len() as f64, 0.051),
                false => (parts.iter().sum(), 0.005),
            };
            // One row with the same number is too little to go by, unless this one is sparser.
            (wanted - own).abs() < slack
                && (parts.len() > 1 || run.iter().any(|row| row.filled() > self.rows[place].filled()))
        };
        (0..self.columns.len()).flat_map(|column| Decimal::BOTH.map(|decimal| (column, decimal))).any(fits)
    }

    /// The last row is sparser than most above it, and has the sum of a column.
    fn ends_in_totals(&self) -> bool {
        let [above @ .., last] = &self.rows[..] else { return false };
        let is_sum = |column: usize, decimal: Decimal| {
            let number = |cell| number(cell, decimal);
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
