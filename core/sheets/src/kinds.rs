//! What kind of values a column holds.

use std::collections::HashSet;

use abiline_engine::Kind;
use abiline_engine::internal::{Amount, DateOrder, Moment, Unit, is_code, truth_word};

use crate::cell::Cell;
use crate::infer::{rival_units, units_of};
use crate::sheet::Sheet;

/// Longer than this, a column is prose.
const MAX_STRING: usize = 500;

/// Why a column may be of another kind than it is taken for.
#[derive(Debug, Clone, PartialEq)]
pub enum KindDoubt {
    /// Numbers that could be dates which have lost their format.
    DayNumbers,
    /// Numbers of which this one, such as `1.10`, could be a section's.
    MayBeSections(String),
    /// Text, since this one would not stay what it is as a number.
    NotAllNumbers(String),
    Percentages,
    Currencies,
    /// Text in a database, which reads as this kind.
    Declared(Kind),
}

/// Those that tell something of the kind.
fn telling(sheet: &Sheet, column: usize) -> impl Iterator<Item = &Cell> + Clone {
    sheet.cells(column).filter(|cell| !cell.is_placeholder() && cell.fault().is_none())
}

fn text_kind(sheet: &Sheet, column: usize) -> Kind {
    if sheet.texts(column).any(|text| text.len() > MAX_STRING || text.contains('\n')) {
        Kind::Text
    } else {
        Kind::String
    }
}

/// A cell such as `1.10` in a column that may be of sections or versions, and whether it surely is.
fn section_like(sheet: &Sheet, column: usize) -> Option<(&str, bool)> {
    fn pair(text: &str) -> Option<(u32, u32)> {
        let (major, minor) = text.split_once('.').unwrap_or((text, "0"));
        (minor == "0" || !minor.starts_with('0')).then_some((major.parse().ok()?, minor.parse().ok()?))
    }
    let texts = || telling(sheet, column).filter_map(Cell::as_text);
    texts().find(|text| pair(text).is_some_and(|(_, minor)| minor == 10))?;
    let pairs: Vec<(u32, u32)> =
        texts().filter(|text| text.matches('.').count() < 2).map(pair).collect::<Option<_>>()?;
    // Amounts that have a zero at their end have as many decimals as the others.
    let majors: HashSet<u32> =
        pairs.iter().filter(|(_, minor)| (1..10).contains(minor)).map(|(major, _)| *major).collect();
    let tenth = texts().find(|text| pair(text).is_some_and(|(major, minor)| minor == 10 && majors.contains(&major)))?;
    let (major, _) = pair(tenth)?;
    Some((tenth, pairs.is_sorted() || pairs.contains(&(major, 1))))
}

/// For a column that is mostly numbers.
fn of_numbers(sheet: &Sheet, column: usize, misfits: &[&Cell]) -> (Kind, Option<KindDoubt>) {
    let (cells, units) = (telling(sheet, column), units_of(sheet, column));
    let is_digits = |cell: &Cell| cell.text().bytes().all(|byte| byte.is_ascii_digit());
    let has_digits = |cell: &&&Cell| cell.text().contains(|c: char| c.is_ascii_digit());
    let is_written = cells.clone().all(|cell| !matches!(cell, Cell::Amount(..)));
    // Whole numbers may be codes, of which any share has letters. Among amounts, whatever else is a slip.
    let count = cells.clone().count();
    let are_codes = (misfits.len() > (count / 10).max(1) || misfits.iter().filter(has_digits).count() > 1)
        && cells.clone().filter(|cell| is_digits(cell)).count() + misfits.len() >= count;
    let is_day = |cell: &Cell| cell.text().parse::<u32>().is_ok_and(|number| (36_526..55_154).contains(&number));
    let is_long =
        |cell: &&Cell| cell.as_text().is_some() || !sheet.is_from_database && matches!(cell, Cell::Number(1e15..));
    let as_text = |doubt| (text_kind(sheet, column), Some(doubt));
    match section_like(sheet, column) {
        _ if let Some(code) = cells.clone().filter(is_long).map(Cell::text).find(|text| is_code(text)) => {
            as_text(KindDoubt::NotAllNumbers(code.into()))
        }
        _ if are_codes => as_text(KindDoubt::NotAllNumbers(misfits[0].text().into())),
        _ if is_written && units.contains(&Some(Unit::PERCENT)) => as_text(KindDoubt::Percentages),
        _ if is_written && rival_units(units.iter().flatten().copied()).is_some() => as_text(KindDoubt::Currencies),
        Some((tenth, true)) => as_text(KindDoubt::NotAllNumbers(tenth.into())),
        Some((tenth, false)) => (Kind::Number, Some(KindDoubt::MayBeSections(tenth.into()))),
        None => (Kind::Number, (!sheet.is_from_database && cells.clone().all(is_day)).then_some(KindDoubt::DayNumbers)),
    }
}

/// A column is of a kind if most of its cells are, so that a slip is reported and does not make all of it text.
fn by_cells(sheet: &Sheet, column: usize) -> Option<(Kind, Option<KindDoubt>)> {
    let cells = telling(sheet, column);
    let allowed = cells.clone().count().checked_sub(1)? / 2;
    let misfits = |fits: &dyn Fn(&Cell) -> bool| {
        let found: Vec<&Cell> = cells.clone().filter(|cell| !fits(cell)).take(allowed + 1).collect();
        (found.len() <= if sheet.is_from_database { 0 } else { allowed }).then_some(found)
    };
    let is_number = |cell: &Cell| match cell {
        Cell::Text(text) => Amount::read_any(text).is_some(),
        cell => matches!(cell, Cell::Number(_) | Cell::Amount(..)),
    };
    let moment = |text: &str| {
        let orders = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
        let may_be_one = (6..80).contains(&text.len()) && text.contains(|c: char| c.is_ascii_digit());
        may_be_one.then(|| orders.into_iter().find_map(|order| Moment::read(text, Some(order)).ok()))?
    };
    let is_date =
        |cell: &Cell| matches!(cell, Cell::Date(_) | Cell::Moment(_)) || cell.as_text().and_then(moment).is_some();
    let is_timed = |cell: &Cell| {
        matches!(cell, Cell::Moment(_))
            || cell.as_text().filter(|text| text.contains(':')).and_then(moment).is_some_and(|own| own.has_time())
    };
    let is_boolean = |cell: &Cell| matches!(cell, Cell::Boolean(_)) || cell.as_text().and_then(truth_word).is_some();
    // A column with nothing but NO is as likely to be of countries, and one with `checked` among other words is of states.
    let is_of_words = |misfits: Vec<&Cell>| {
        cells.clone().all(|cell| cell.as_text() == Some("NO")) || misfits.len() > (allowed / 5).max(1)
    };
    Some(if let Some(misfits) = misfits(&is_number) {
        of_numbers(sheet, column, &misfits)
    } else if misfits(&is_date).is_some() {
        (if cells.clone().any(is_timed) { Kind::Datetime } else { Kind::Date }, None)
    } else if misfits(&is_boolean).is_some_and(|misfits| !is_of_words(misfits)) {
        (Kind::Boolean, None)
    } else {
        (text_kind(sheet, column), None)
    })
}

/// Nothing for a column that has no value to tell by.
pub fn kind_of(sheet: &Sheet, column: usize) -> Option<(Kind, Option<KindDoubt>)> {
    let found = by_cells(sheet, column);
    let (own, text) = (found.as_ref().map(|(kind, _)| *kind), text_kind(sheet, column));
    match (sheet.declared.get(&column).copied(), own) {
        (Some(Kind::String), Some(own @ (Kind::Date | Kind::Datetime))) => Some((text, Some(KindDoubt::Declared(own)))),
        (Some(Kind::String), _) => Some((text, None)),
        // SQLite lets a column hold whatever it is declared as.
        (Some(Kind::Date), Some(Kind::Datetime)) | (Some(Kind::Number), Some(_)) => found,
        (Some(declared), _) => Some((declared, None)),
        (None, Some(Kind::Number)) if sheet.is_from_database && sheet.texts(column).next().is_some() => {
            Some((text, None))
        }
        // The formulas are to be refused, and not passed over with their column. `NA` alone may well be a region.
        (None, None) if sheet.cells(column).any(|cell| cell.fault().is_some() || cell.as_text() == Some("NA")) => {
            Some((text, None))
        }
        (None, _) => found,
    }
}
