//! Numbers, dates and truth values as people write them.

use std::borrow::Cow;
use std::sync::LazyLock;

use abiline_engine::internal::{parse_date, parse_datetime, refuse_inexact};
use abiline_engine::{Kind, Value};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use regex::{Captures, Regex};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::cell::Cell;

const MAX_TEXT: usize = 100_000;
/// As in spreadsheets, a two-digit year below this is in the 2000s.
const CENTURY_TURN: u16 = 30;
pub(crate) const CURRENCIES: &str = "$€£¥₹";
/// What a spreadsheet shows, and saves, where a formula has failed.
const ERRORS: [&str; 7] = ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"];
const TRUE: [&str; 9] = ["true", "yes", "jah", "tõene", "ja", "wahr", "oui", "vrai", "sí"];
const FALSE: [&str; 8] = ["false", "no", "ei", "väär", "nein", "falsch", "non", "faux"];

/// The mark before a number's fraction.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    Point,
    Comma,
}

/// The order of day, month and year in a date that is all digits.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

/// How one column is written.
#[derive(Debug, Clone)]
pub struct Spelling {
    pub decimal: Decimal,
    pub date_order: DateOrder,
    /// For a time that has no offset.
    pub zone: TimeZone,
}

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// It may have groups of thousands, a currency's sign, and a minus as accountants write it.
pub(crate) fn read_number(text: &str, decimal: Decimal) -> Option<f64> {
    let is_currency = |c: char| CURRENCIES.contains(c) || c.is_whitespace();
    // Full-width digits are digits too.
    let plain: Cow<'_, str> =
        if text.contains(|c| ('\u{FF01}'..='\u{FF5E}').contains(&c)) { text.nfkc().collect() } else { text.into() };
    let text = plain.trim_matches(is_currency);
    // An accountant's zero.
    if text == "-" && plain.contains(|sign| CURRENCIES.contains(sign)) {
        return Some(0.0);
    }
    let negated = text
        .strip_prefix(['-', '\u{2212}'])
        .or(text.strip_suffix('-'))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    let digits = negated.unwrap_or(text.strip_prefix('+').unwrap_or(text)).trim_matches(is_currency);
    let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (digits, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, "0"));
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole.split(|c: char| c == other || c.is_whitespace() || "'’".contains(c)).collect();
    let is_grouped = match &groups[..] {
        // India has groups of two before the last three.
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && middle.iter().all(|group| group.len() == 3 || group.len() == 2 && whole.contains(','))
        }
        _ => true,
    };
    let whole = groups.concat();
    let is_plain = is_grouped && whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    let number: f64 = format!("{whole}.{fraction}e{exponent}").parse().ok().filter(|_| is_plain)?;
    let is_exact = number.is_finite() && refuse_inexact(&whole).is_ok();
    is_exact.then_some(if negated.is_some() { -number } else { number })
}

/// As a spreadsheet saves a barcode that it has taken for a number: `4.00638E+12`.
pub(crate) fn is_shortened(text: &str) -> bool {
    static SHORTENED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[0-9][.,][0-9]{4,5}E\+1[1-9]$"));
    SHORTENED.is_match(text)
}

pub(crate) fn read_boolean(text: &str) -> Option<bool> {
    let word = text.to_lowercase();
    (TRUE.contains(&word.as_str()) || FALSE.contains(&word.as_str())).then(|| TRUE.contains(&word.as_str()))
}

fn full_year(year: &str) -> String {
    match year.parse::<u16>() {
        Ok(short) if year.len() == 2 => (short + if short < CENTURY_TURN { 2000 } else { 1900 }).to_string(),
        _ => year.to_owned(),
    }
}

fn date_parts(text: &str) -> Option<Captures<'_>> {
    static PARTS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^([0-9]{1,4})[./ -] ?([0-9]{1,2}|\p{L}{3,})[./ -] ?([0-9]{1,4})\.?([T, ].*)?$"));
    PARTS.captures(text)
}

pub(crate) fn has_short_year(text: &str) -> bool {
    date_parts(text).is_some_and(|parts| parts[1].len() < 4 && parts[3].len() < 4)
}

/// The same with the year first and a 24-hour clock, which the engine reads in one way only.
fn unambiguous(text: &str, order: DateOrder) -> String {
    static HALF_DAY: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)\b(1[0-2]|0?[1-9])((?::[0-9]{2}){1,2}) ?([ap])\.?m\.?$"));
    let text = HALF_DAY.replace(text, |time: &Captures<'_>| {
        let hour = time[1].parse::<u8>().unwrap_or(0) % 12 + if time[3].eq_ignore_ascii_case("p") { 12 } else { 0 };
        format!("{hour}{}", &time[2])
    });
    let Some(parts) = date_parts(&text) else { return text.into_owned() };
    let (first, second, third) = (&parts[1], &parts[2], &parts[3]);
    let [year, month, day] = match order {
        _ if first.len() == 4 => [first, second, third],
        DateOrder::Ymd if third.len() < 4 => [first, second, third],
        DateOrder::Mdy if second.starts_with(|c: char| c.is_ascii_digit()) => [third, first, second],
        _ => [third, second, first],
    };
    format!("{}-{month}-{day}{}", full_year(year), parts.get(4).map_or("", |time| time.as_str()))
}

pub(crate) fn read_date(text: &str, order: DateOrder) -> Option<Date> {
    let may_be_one = (6..50).contains(&text.len()) && text.contains(|c: char| c.is_ascii_digit());
    let iso = || text.parse().ok().filter(|_| text.len() == 10 && text.as_bytes()[4] == b'-');
    may_be_one.then(|| iso().or_else(|| parse_date(&unambiguous(text, order)).ok()))?
}

/// A date as a spreadsheet keeps it: the days since 30 December 1899. With five digits it cannot be taken for a year.
fn numbered_day(text: &str) -> Option<Date> {
    let days = text.parse::<i32>().ok().filter(|days| (10_000..100_000).contains(days))?;
    jiff::civil::date(1899, 12, 30).checked_add(jiff::Span::new().days(days)).ok()
}

/// Whether a date comes with another time than midnight, or with an offset.
pub(crate) fn has_time(text: &str) -> bool {
    static TIME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)[T ](0?0:00(:00(\.0+)?)?|12:00(:00)? ?am)$"));
    text.contains(':') && !TIME.is_match(text)
}

/// Whether it is a number or a date, as a heading seldom is.
pub(crate) fn is_data_like(cell: &Cell) -> bool {
    let Some(text) = cell.as_text() else { return !cell.is_empty() };
    [Decimal::Point, Decimal::Comma].iter().any(|&decimal| read_number(text, decimal).is_some())
        || [DateOrder::Dmy, DateOrder::Mdy].iter().any(|&order| read_date(text, order).is_some())
}

impl Spelling {
    /// A cell as a value of this kind, or else what it should be.
    pub fn read(&self, cell: &Cell, kind: Kind) -> Result<Value, &'static str> {
        let in_zone = |moment| self.zone.to_timestamp(moment).ok().map(Value::from);
        match (kind, cell) {
            (Kind::Number, Cell::Number(number)) => {
                number.is_finite().then(|| (*number).into()).ok_or("a finite number")
            }
            (_, Cell::Text(text)) if is_shortened(text) => {
                Err("whole, since a spreadsheet has cut its last digits off")
            }
            (Kind::Number, cell) => {
                read_number(&cell.text(), self.decimal).map(Value::from).ok_or(match self.decimal {
                    Decimal::Point => "a number of up to 15 digits, with a decimal point",
                    Decimal::Comma => "a number of up to 15 digits, with a decimal comma",
                })
            }
            (Kind::Boolean, cell) => match cell.text().to_lowercase().as_str() {
                "1" | "y" | "x" => Ok(true.into()),
                "0" | "n" => Ok(false.into()),
                word => read_boolean(word).map(Value::from).ok_or("yes or no"),
            },
            (Kind::Date, cell) if let Some(day) = numbered_day(&cell.text()) => Ok(day.into()),
            (Kind::Date, cell) => {
                read_date(&cell.text(), self.date_order).map(Value::from).ok_or("a real date, such as 2027-03-15")
            }
            (Kind::Datetime, Cell::Moment(moment)) => in_zone(*moment).ok_or("a real time"),
            (Kind::Datetime, cell) => parse_datetime(&unambiguous(&cell.text(), self.date_order), &self.zone)
                .map(Value::from)
                .map_err(|_| "a real date and time, such as 2027-03-15 14:30"),
            (_, Cell::Text(text)) if text.chars().nth(MAX_TEXT).is_some() => Err("a text of up to 100,000 characters"),
            (_, Cell::Text(text)) if ERRORS.contains(&&**text) => {
                Err("a value, but the mark of a formula that has failed")
            }
            (_, cell) => Ok(cell.text().into_owned().into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_number_agree() {
        for text in
            ["-1234.5", "-1,234.50", "−1 234.5", "($1,234.50)", "1'234.5-", "-€1234.5", "-1.2345E+3", "－１２３４.５"]
        {
            assert_eq!(read_number(text, Decimal::Point), Some(-1234.5), "{text}");
        }
        for text in ["1234,5", "1.234,50 €", "1\u{a0}234,5", "+1234,5"] {
            assert_eq!(read_number(text, Decimal::Comma), Some(1234.5), "{text}");
        }
        assert_eq!(read_number("$ -", Decimal::Point), Some(0.0));
        for text in ["1,5", "12 34", "", "-", ".", "1e", "5%", "inf", "9007199254740993", "1.2.3", "0,123"] {
            assert_eq!(read_number(text, Decimal::Point), None, "{text}");
        }
    }

    #[test]
    fn spellings_of_one_moment_agree() {
        let spelling = Spelling { decimal: Decimal::Point, date_order: DateOrder::Mdy, zone: TimeZone::UTC };
        for text in
            ["3/4/2027 1:05 PM", "03/04/27 13:05:00", "2027-03-04T15:05+02:00", "4-Mar-27 13:05", "March 4, 2027 13:05"]
        {
            let read = spelling.read(&Cell::of_text(text), Kind::Datetime).map(|value| value.to_string());
            assert_eq!(read.as_deref(), Ok("2027-03-04T13:05:00.000Z"), "{text}");
        }
    }
}
