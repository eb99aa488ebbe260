//! A cell as a value, given how its column is written.

use std::sync::LazyLock;

use abiline_engine::internal::{Amount, DateOrder, Decimal, Moment, Unit, parse_boolean};
use abiline_engine::{Kind, Value};
use jiff::civil::Date;
use jiff::tz::{AmbiguousOffset, TimeZone};
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cell::Cell;

const MAX_TEXT: usize = 100_000;

/// What `15%` is stored as.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Percent {
    /// As 0.15, which is what a spreadsheet holds.
    Fraction,
    /// As 15.
    Whole,
}

/// How one column is written.
#[derive(Debug, Clone)]
pub struct Spelling {
    pub decimal: Decimal,
    pub percent: Percent,
    /// A number with another is refused.
    pub unit: Option<Unit>,
    pub date_order: DateOrder,
    /// For a time that has no offset.
    pub zone: TimeZone,
}

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// As a spreadsheet saves a barcode that it has taken for a number: `4.00638E+12`.
fn is_shortened(text: &str) -> bool {
    static SHORTENED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[0-9][.,][0-9]{4,5}E\+1[1-9]$"));
    SHORTENED.is_match(text)
}

/// A date as a spreadsheet keeps it, which is the days since 30 December 1899, or else as `20270315`. With five digits or
/// eight it cannot be taken for a year.
fn numbered_day(text: &str) -> Option<Date> {
    match text.parse::<i32>().ok()? {
        days @ 10_000..100_000 => jiff::civil::date(1899, 12, 30).checked_add(jiff::Span::new().days(days)).ok(),
        19_000_000..21_000_000 => text.parse().ok(),
        _ => None,
    }
}

impl Spelling {
    pub fn moment(&self, cell: &Cell) -> Option<Moment> {
        let clock = match cell {
            Cell::Moment(clock) => *clock,
            Cell::Date(day) => (*day).into(),
            cell if let Some(day) = numbered_day(&cell.text()) => day.into(),
            cell => return Moment::read(&cell.text(), Some(self.date_order)).ok(),
        };
        Some(Moment { clock, offset: None, has_short_year: false })
    }

    fn number(&self, cell: &Cell) -> Result<f64, String> {
        let mark = if self.decimal == Decimal::Point { "point" } else { "comma" };
        let (value, amount) = match cell {
            Cell::Number(number) if number.is_finite() => return Ok(*number),
            Cell::Amount(value, unit) => (*value, Amount::of_value(*value, *unit)),
            cell => Amount::read(&cell.text(), self.decimal)
                .map(|amount| (amount.value(), amount))
                .ok_or_else(|| format!("is not a number of up to 15 digits, with a decimal {mark}"))?,
        };
        match amount.unit.zip(self.unit) {
            Some((own, usual)) if !own.agrees_with(usual) => Err(format!("is in {own}, and its column in {usual}")),
            _ => Ok(if self.percent == Percent::Whole { amount.number } else { value }),
        }
    }

    fn instant(&self, cell: &Cell, is_second_hour: bool) -> Result<Value, String> {
        let unreal = || "is not a real date and time, such as 2027-03-15 14:30".to_owned();
        let moment = self.moment(cell).ok_or_else(unreal)?;
        let instant = moment.in_zone(&self.zone);
        match instant.offset() {
            AmbiguousOffset::Gap { .. } if moment.has_time() => Err(format!(
                "is in the hour that the clocks skip in {}, so the file may be in another `timeZone`",
                self.zone.iana_name().unwrap_or_default()
            )),
            _ => if is_second_hour { instant.later() } else { instant.compatible() }
                .map(Value::from)
                .map_err(|_| unreal()),
        }
    }

    /// A cell as a value of this kind, or else what is wrong with it. `n/a` and the like give none, except as text.
    pub fn read(&self, cell: &Cell, kind: Kind, is_second_hour: bool) -> Result<Option<Value>, String> {
        let refuse = |fault: &str| Err(fault.to_owned());
        Ok(Some(match (kind, cell) {
            _ if let Some(fault) = cell.fault() => return refuse(fault),
            (_, Cell::Text(text)) if is_shortened(text) => {
                return refuse("is not whole, since a spreadsheet has cut its last digits off");
            }
            (Kind::Number | Kind::Boolean | Kind::Date | Kind::Datetime, cell) if cell.is_placeholder() => {
                return Ok(None);
            }
            (Kind::Number, cell) => self.number(cell)?.into(),
            (Kind::Boolean, cell) => parse_boolean(&cell.text()).map_err(|_| "is not yes or no")?.into(),
            (Kind::Date, cell) => {
                self.moment(cell).ok_or("is not a real date, such as 2027-03-15")?.clock.date().into()
            }
            (Kind::Datetime, cell) => self.instant(cell, is_second_hour)?,
            (_, Cell::Text(text)) if text.chars().nth(MAX_TEXT).is_some() => {
                return refuse("is not a text of up to 100,000 characters");
            }
            (_, cell) => cell.text().into_owned().into(),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        let spelling = Spelling {
            decimal: Decimal::Point,
            percent: Percent::Fraction,
            unit: None,
            date_order: DateOrder::Mdy,
            zone: TimeZone::UTC,
        };
        for text in
            ["3/4/2027 1:05 PM", "03/04/27 13:05:00", "2027-03-04T15:05+02:00", "4-Mar-27 13:05", "March 4, 2027 13:05"]
        {
            let read = spelling.read(&Cell::of_text(text), Kind::Datetime, false).unwrap().unwrap();
            assert_eq!(read.to_string(), "2027-03-04T13:05:00.000Z", "{text}");
        }
    }
}
