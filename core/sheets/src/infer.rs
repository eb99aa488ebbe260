//! What a whole column shows of its kind and its spelling.

use abiline_engine::Kind;
use abiline_engine::internal::is_code;

use crate::cell::{Cell, list_parts};
use crate::sheet::Sheet;
use crate::spelling::{CURRENCIES, DateOrder, Decimal, has_short_year, has_time, read_boolean, read_date, read_number};

const ORDERS: [DateOrder; 3] = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
const DECIMALS: [Decimal; 2] = [Decimal::Point, Decimal::Comma];
/// Longer than this, a column is prose.
const MAX_STRING: usize = 500;

/// What a column shows of how it is written.
#[derive(Debug, Clone, PartialEq)]
pub enum Reading<T> {
    /// Some cell can be read in this way only.
    Shown(T),
    /// Every way gives the same.
    Indifferent,
    /// This cell comes out differently in two ways, and no other cell decides between them.
    Ambiguous(String),
    /// This date has a year of two digits, so not even another column can tell which day it is.
    Incomplete(String),
}

fn texts(sheet: &Sheet, column: usize) -> impl Iterator<Item = &str> + Clone {
    sheet.cells(column).filter_map(Cell::as_text)
}

/// The way in which the most cells can be read.
fn best_way<'a, W: Copy, T: PartialEq, const N: usize>(
    cells: impl Iterator<Item = &'a str> + Clone,
    ways: [W; N],
    read: impl Fn(&str, W) -> Option<T>,
) -> Reading<W> {
    let counts = ways.map(|way| cells.clone().filter(|text| read(text, way).is_some()).count());
    let best: Vec<W> =
        ways.into_iter().zip(counts).filter(|(_, own)| Some(own) == counts.iter().max()).map(|(way, _)| way).collect();
    let differs = |text: &&str| best.iter().any(|&way| read(text, way) != read(text, best[0]));
    match cells.clone().find(differs) {
        Some(text) => Reading::Ambiguous(text.to_owned()),
        None if best.len() == N => Reading::Indifferent,
        None => Reading::Shown(best[0]),
    }
}

pub fn decimal_of(sheet: &Sheet, column: usize) -> Reading<Decimal> {
    best_way(texts(sheet, column).flat_map(list_parts).filter(|text| text.contains(['.', ','])), DECIMALS, read_number)
}

pub fn date_order_of(sheet: &Sheet, column: usize) -> Reading<DateOrder> {
    let mut cells = texts(sheet, column)
        .flat_map(list_parts)
        .filter(|text| !text.bytes().take(4).all(|byte| byte.is_ascii_digit()));
    let has_dots = |text: &str| text.split([' ', 'T']).next().is_some_and(|day| day.contains('.'));
    match best_way(cells.clone(), [DateOrder::Dmy, DateOrder::Mdy], read_date) {
        _ if let Some(short) = cells.clone().find(|text| has_short_year(text)) => Reading::Incomplete(short.to_owned()),
        // Nobody puts the month first and then a dot.
        Reading::Ambiguous(_) if cells.all(has_dots) => Reading::Shown(DateOrder::Dmy),
        reading => reading,
    }
}

/// A column is of a kind if most of its cells are, so that a slip is reported and does not make all of it text.
pub fn kind_of(sheet: &Sheet, column: usize) -> Kind {
    let (cells, count) = (sheet.cells(column), sheet.cells(column).count());
    let allowed = if sheet.is_from_database { 0 } else { count.saturating_sub(1) / 2 };
    let are_mostly =
        |fits: &dyn Fn(&Cell) -> bool| count > 0 && cells.clone().filter(|cell| !fits(cell)).nth(allowed).is_none();
    let is_number = |cell: &Cell| match cell {
        Cell::Text(text) => !sheet.is_from_database && DECIMALS.iter().any(|&way| read_number(text, way).is_some()),
        cell => matches!(cell, Cell::Number(_)),
    };
    let is_date = |cell: &Cell| match cell {
        Cell::Text(text) => ORDERS.iter().any(|&order| read_date(text, order).is_some()),
        cell => matches!(cell, Cell::Date(_) | Cell::Moment(_)),
    };
    let is_boolean = |cell: &Cell| matches!(cell, Cell::Boolean(_)) || cell.as_text().and_then(read_boolean).is_some();
    let is_timed = |cell: &Cell| matches!(cell, Cell::Moment(_)) || cell.as_text().is_some_and(has_time);
    let is_one_currency = || {
        let mut signs = texts(sheet, column)
            .flat_map(str::chars)
            .filter(|&sign| !sign.is_ascii_digit() && CURRENCIES.contains(sign));
        signs.next().is_none_or(|first| signs.all(|other| other == first))
    };
    // A column with nothing but NO is as likely to be of countries.
    if are_mostly(&is_number) && !texts(sheet, column).any(is_code) && is_one_currency() {
        Kind::Number
    } else if are_mostly(&is_date) {
        if cells.clone().any(is_timed) { Kind::Datetime } else { Kind::Date }
    } else if are_mostly(&is_boolean) && !cells.clone().all(|cell| cell.as_text() == Some("NO")) {
        Kind::Boolean
    } else if texts(sheet, column).any(|text| text.len() > MAX_STRING || text.contains('\n')) {
        Kind::Text
    } else {
        Kind::String
    }
}

/// Whether a column of numbers could be dates that have lost their format: all are whole, and in the years 2000 to 2050.
pub fn may_be_day_numbers(sheet: &Sheet, column: usize) -> bool {
    let is_day = |cell: &Cell| cell.text().parse::<u32>().is_ok_and(|number| (36_526..55_154).contains(&number));
    !sheet.is_from_database && sheet.cells(column).next().is_some() && sheet.cells(column).all(is_day)
}
