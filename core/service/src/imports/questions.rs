//! How each column's numbers and dates are written, or else what to ask.

use abiline_engine::Kind;
use abiline_sheets::{Reading, Sheet, date_order_of, decimal_of, may_be_day_numbers};

use super::shapes::ColumnMapping;

/// The way in which the other columns are written, if they agree.
fn consensus<T: Copy + PartialEq>(readings: &[Reading<T>]) -> Option<T> {
    let mut shown = readings.iter().filter_map(|own| if let Reading::Shown(way) = own { Some(*way) } else { None });
    shown.next().filter(|first| shown.all(|other| other == *first))
}

/// `chosen` is the person's answer. Returns the way, or else the cell to ask about.
fn settle<T: Copy>(chosen: Option<T>, reading: &Reading<T>, elsewhere: Option<T>) -> Result<Option<T>, &str> {
    match reading {
        _ if chosen.is_some() => Ok(chosen),
        Reading::Shown(way) => Ok(Some(*way)),
        Reading::Indifferent => Ok(None),
        Reading::Ambiguous(cell) => elsewhere.map(Some).ok_or(cell),
        Reading::Incomplete(cell) => Err(cell),
    }
}

pub(super) fn settle_spellings(sheet: &Sheet, columns: &mut [ColumnMapping]) {
    let is_read_as =
        |at: usize, kinds: &[Kind]| columns[at].kind.is_some_and(|kind| kinds.contains(&kind)) && !columns[at].ignored;
    let decimal = |at| if is_read_as(at, &[Kind::Number]) { decimal_of(sheet, at) } else { Reading::Indifferent };
    let order = |at| {
        if is_read_as(at, &[Kind::Date, Kind::Datetime]) { date_order_of(sheet, at) } else { Reading::Indifferent }
    };
    let (decimals, orders): (Vec<_>, Vec<_>) = (0..columns.len()).map(|at| (decimal(at), order(at))).unzip();
    for (at, column) in columns.iter_mut().enumerate() {
        if column.new && column.kind == Some(Kind::Number) && may_be_day_numbers(sheet, at) {
            column.note =
                Some("These numbers could be dates that have lost their format. If so, make its kind date".to_owned());
        }
        let name = &column.name;
        // The file's separator tells of a point, and nothing of a comma that stands in quotes.
        let by_form =
            sheet.decimal.filter(|_| !matches!(&decimals[at], Reading::Ambiguous(cell) if cell.contains(',')));
        match settle(column.decimal, &decimals[at], consensus(&decimals).or(by_form)) {
            Ok(way) => column.decimal = way,
            Err(cell) => {
                column.question = Some(format!(
                    "In \"{name}\", {cell} could be thousands or a fraction. Which mark comes before a fraction? Give `decimal` as point or comma"
                ))
            }
        }
        let century = if matches!(orders[at], Reading::Incomplete(_)) {
            " The years 00 to 29 are taken as 2000 to 2029, and the others as in the 1900s."
        } else {
            ""
        };
        match settle(column.date_order, &orders[at], consensus(&orders)) {
            Ok(way) => column.date_order = way,
            Err(cell) => {
                column.question = Some(format!(
                    "In \"{name}\", {cell} could be more than one day.{century} In which order are its parts? Give `dateOrder` as dmy, mdy or ymd"
                ))
            }
        }
    }
}
