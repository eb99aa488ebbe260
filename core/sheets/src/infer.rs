//! What a whole column shows of its spelling.

use std::borrow::Cow;

use abiline_engine::internal::{Amount, DateOrder, Decimal, Moment, Unit};

use crate::cell::Cell;
use crate::list::list_parts;
use crate::sheet::Sheet;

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

fn parts(sheet: &Sheet, column: usize) -> impl Iterator<Item = Cow<'_, str>> + Clone {
    sheet.texts(column).flat_map(list_parts)
}

/// The way in which the most cells can be read.
fn best_way<'a, W: Copy, T: PartialEq>(
    cells: impl Iterator<Item = Cow<'a, str>>,
    ways: [W; 2],
    read: impl Fn(&str, W) -> Option<T>,
) -> Reading<W> {
    let (mut counts, mut differing) = ([0, 0], None);
    for text in cells {
        let [one, other] = ways.map(|way| read(&text, way));
        counts = [counts[0] + usize::from(one.is_some()), counts[1] + usize::from(other.is_some())];
        differing = differing.or((one != other).then_some(text));
    }
    match differing {
        None => Reading::Indifferent,
        Some(text) if counts[0] == counts[1] => Reading::Ambiguous(text.into_owned()),
        Some(_) => Reading::Shown(ways[usize::from(counts[1] > counts[0])]),
    }
}

pub fn decimal_of(sheet: &Sheet, column: usize) -> Reading<Decimal> {
    best_way(parts(sheet, column).filter(|text| text.contains(['.', ','])), Decimal::BOTH, Amount::read)
}

pub fn date_order_of(sheet: &Sheet, column: usize) -> Reading<DateOrder> {
    let cells = parts(sheet, column).filter(|text| !text.bytes().take(4).all(|byte| byte.is_ascii_digit()));
    let read = |text: &str, order| Moment::read(text, Some(order)).ok();
    let orders = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
    let is_short =
        |text: &str| orders.into_iter().find_map(|order| read(text, order)).is_some_and(|own| own.has_short_year);
    if let Some(short) = cells.clone().find(|text| is_short(text)) {
        return Reading::Incomplete(short.into_owned());
    }
    let has_dots = |text: Cow<'_, str>| text.split([' ', 'T']).next().is_some_and(|day| day.contains('.'));
    match best_way(cells.clone(), [DateOrder::Dmy, DateOrder::Mdy], read) {
        // Nobody puts the month first and then a dot.
        Reading::Ambiguous(_) if cells.filter(|text| read(text, DateOrder::Dmy).is_some()).all(has_dots) => {
            Reading::Shown(DateOrder::Dmy)
        }
        reading => reading,
    }
}

/// The different units of a column's numbers, in their order. `None` stands for the numbers that have none.
pub fn units_of(sheet: &Sheet, column: usize) -> Vec<Option<Unit>> {
    let is_bare = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let typed = sheet.cells(column).filter_map(|cell| match cell {
        Cell::Number(_) => Some(None),
        Cell::Amount(_, unit) => Some(Some(*unit)),
        _ => None,
    });
    let written = parts(sheet, column)
        .filter_map(|text| if is_bare(&text) { Some(None) } else { Some(Amount::read_any(&text)?.unit) });
    let mut units: Vec<Option<Unit>> = Vec::new();
    for unit in typed.chain(written) {
        if !units.contains(&unit) {
            units.push(unit);
        }
    }
    units
}

/// Two that cannot be the same.
pub fn rival_units(units: impl Iterator<Item = Unit> + Clone) -> Option<(Unit, Unit)> {
    units.clone().find_map(|one| Some((one, units.clone().find(|other| !other.agrees_with(one))?)))
}

/// The one in which the most cells are dates.
pub fn likeliest_order(sheet: &Sheet, column: usize) -> DateOrder {
    let fitting =
        |order: &DateOrder| parts(sheet, column).filter(|text| Moment::read(text, Some(*order)).is_ok()).count();
    [DateOrder::Ymd, DateOrder::Mdy, DateOrder::Dmy].into_iter().max_by_key(fitting).unwrap_or(DateOrder::Dmy)
}
