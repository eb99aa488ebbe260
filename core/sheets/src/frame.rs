//! Where the table is among a sheet's rows.

use std::collections::HashSet;

use abiline_engine::{Error, Result};

use crate::footer::{Footer, find_footer, is_rule};
use crate::header::{HEADER_WITHIN, Merge, find_header, headings, is_odd_heading};
use crate::row::Row;
use crate::sheet::Sheet;

/// How many of the rows that are left out are quoted.
const MAX_QUOTED: usize = 20;

/// What a person has said of it. The rest is looked for.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    /// It is 0 if there is no header.
    pub header_row: Option<u32>,
    pub last_row: Option<u32>,
}

/// A column with no heading is named by its place, and a heading that is repeated gets a number.
fn distinct(headings: Vec<String>) -> Vec<String> {
    let mut taken = HashSet::new();
    let heading = |(column, text): (usize, String)| {
        let text = if text.is_empty() { format!("Column {}", column + 1) } else { format!("{text:.200}") };
        let mut numbered = (1..).map(|n| if n == 1 { text.clone() } else { format!("{text} {n}") });
        numbered.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    headings.into_iter().enumerate().map(heading).collect()
}

/// A cell of the header, if that may be a record.
fn doubtful_heading(rows: &[Row], first: usize, last: usize) -> Option<String> {
    // In a table of words alone, what was taken for a title may be the header, with a record right under it.
    // So may what was taken for the groups of its columns.
    let may_be_record = (first < last || first > 0 && rows[first - 1].number + 1 == rows[last].number)
        && !rows[last + 1..].iter().take(HEADER_WITHIN).flat_map(|row| &row.cells).any(|cell| cell.is_data_like());
    let cells = || rows[last].cells.iter();
    let cell = cells().find(|cell| is_odd_heading(cell)).or(cells().find(|cell| may_be_record && !cell.is_empty()));
    cell.map(|cell| cell.text().into_owned())
}

impl Frame {
    /// `rows` has no empty one.
    pub(crate) fn sheet(self, name: &str, mut rows: Vec<Row>, merges: &[Merge]) -> Result<Sheet> {
        let mut left_out: Vec<Row> = rows.extract_if(.., |row| is_rule(row)).collect();
        let last = match self.header_row {
            Some(0) => None,
            Some(number) => {
                let missing = || Error::invalid(format!("Row {number} is empty, and cannot be the header"));
                Some(rows.iter().position(|row| row.number == number).ok_or_else(missing)?)
            }
            None => (!rows.is_empty()).then(|| find_header(&rows, merges)),
        };
        let mut sheet = Sheet { name: name.to_owned(), ..Sheet::default() };
        if let Some(last) = last {
            let (mut columns, first) = headings(&rows, last, merges);
            // A CSV file's last heading may be empty, as any other may.
            let used = rows[last..].iter().filter(|row| row.width == rows[last].width && row.width.is_some());
            columns.resize(used.map(|row| row.cells.len()).fold(columns.len(), usize::max), String::new());
            sheet.other_header_row = if first < last { rows[first].number } else { 0 };
            (sheet.columns, sheet.header_row) = (distinct(columns), rows[last].number);
            sheet.doubtful_heading = doubtful_heading(&rows, first, last).filter(|_| self.header_row.is_none());
            left_out.extend(rows.drain(..=last).take(first));
        } else {
            sheet.columns = distinct(vec![String::new(); rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)]);
        }
        let footer = match self.last_row {
            Some(number) => Footer::Sure(rows.partition_point(|row| row.number <= number)),
            None => find_footer(&rows, sheet.columns.len()),
        };
        if let Footer::Sure(start) = footer {
            left_out.extend(rows.drain(start..));
        }
        sheet.rows = rows;
        // A row of totals is refused, and needs no question too.
        if let Footer::Doubtful(start) = footer
            && (start..sheet.rows.len()).any(|place| sheet.flaw_of(place).is_none())
        {
            sheet.doubtful_footer = Some(start);
        }
        let gaps: Vec<u32> = sheet
            .rows
            .windows(2)
            .filter(|pair| pair[1].number > pair[0].number + 1)
            .map(|pair| pair[1].number)
            .take(2)
            .collect();
        if let ([after], None) = (&gaps[..], sheet.doubtful_footer) {
            sheet.notes.push(format!("The rows from {after} on stand apart, and are taken as a part of the same table. If they are not, give `lastRow`"));
        }
        left_out.sort_by_key(|row| row.number);
        sheet.left_out = left_out.iter().take(MAX_QUOTED).map(Row::quoted).collect();
        if let [next, .., last] | [next @ last] = &left_out[MAX_QUOTED.min(left_out.len())..] {
            sheet.left_out.push(format!("more such rows, from {} to {}", next.number, last.number));
        }
        Ok(sheet)
    }
}
