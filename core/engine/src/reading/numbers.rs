//! Numbers, with their thousands set apart, their currency or their percent sign.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::locales::CURRENCIES;
use crate::error::{Error, Result, excerpt};
use crate::model::{number_text, refuse_inexact};

/// The mark before a number's fraction.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    pub const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    pub fn write(self, number: f64) -> String {
        if self == Self::Comma { number_text(number).replace('.', ",") } else { number_text(number) }
    }
}

/// The percent sign, or a currency's sign or code.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Unit(u8);

static UNITS: LazyLock<Vec<&str>> =
    LazyLock::new(|| ["%"].into_iter().chain(CURRENCIES.iter().flatten().map(String::as_str)).collect());

impl Unit {
    pub const PERCENT: Self = Self(0);

    pub fn named(text: &str) -> Option<Self> {
        let text = text.trim().trim_end_matches('.');
        UNITS.iter().position(|own| *own == text).map(|place| Self(place as u8))
    }

    /// Whether they may be the same, as `€` and `EUR` are.
    pub fn agrees_with(self, other: Self) -> bool {
        let both = [self, other].map(|unit| UNITS[usize::from(unit.0)]);
        self == other || CURRENCIES.iter().any(|pair| both.iter().all(|unit| pair.iter().any(|own| own == unit)))
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(UNITS[usize::from(self.0)])
    }
}

/// A number as it is written, so that of `15%` is 15.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Amount {
    pub number: f64,
    pub unit: Option<Unit>,
}

/// Takes a unit off either end. One of letters needs a space, or `EUR100` could be a code.
fn split_unit(text: &str) -> (&str, Option<Unit>) {
    let is_of_number = |c: char| c.is_ascii_digit() || "+-−–()".contains(c);
    let (start, end) = (text.find(is_of_number).unwrap_or(0), text.rfind(is_of_number).unwrap_or(0));
    let (before, after) = (text[..start].trim_end_matches(['.', ',']), text.get(end + 1..).unwrap_or_default());
    match (before, after) {
        ("", "") => (text, None),
        ("", unit) if !unit.starts_with(char::is_alphabetic) && Unit::named(unit).is_some() => {
            (text[..=end].trim_end(), Unit::named(unit))
        }
        (unit, _) if !unit.ends_with(char::is_alphabetic) && Unit::named(unit).is_some() => {
            (text[unit.len()..].trim_start(), Unit::named(unit))
        }
        _ => (text, None),
    }
}

/// Digits, which may be in groups of thousands, with their fraction and their exponent.
fn unsigned(digits: &str, decimal: Decimal) -> Option<f64> {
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
    let number: f64 = is_plain.then(|| format!("{whole}.{fraction}e{exponent}"))?.parse().ok()?;
    (number.is_finite() && refuse_inexact(&whole).is_ok()).then_some(number)
}

impl Amount {
    /// It may have groups of thousands, a unit, and a minus as accountants write it.
    pub fn read(text: &str, decimal: Decimal) -> Option<Self> {
        const MINUS: [char; 3] = ['-', '−', '–'];
        // Full-width digits are digits too.
        let is_wide = |c| ('\u{FF01}'..='\u{FFE6}').contains(&c);
        let plain: Cow<'_, str> = if text.contains(is_wide) { text.nfkc().collect() } else { text.into() };
        let (text, outer) = split_unit(plain.trim());
        // An accountant's zero.
        if text == "-" && outer.is_some_and(|unit| unit != Unit::PERCENT) {
            return Some(Self { number: 0.0, unit: outer });
        }
        let negated =
            text.strip_prefix(MINUS).or(text.strip_suffix('-')).or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
        let digits = negated.unwrap_or(text.strip_prefix('+').unwrap_or(text)).trim();
        let (digits, unit) = if outer.is_some() { (digits, outer) } else { split_unit(digits) };
        let number = unsigned(digits, decimal)?;
        Some(Self { number: if negated.is_some() { -number } else { number }, unit })
    }

    /// With whichever mark it can be read, and with a point if with both.
    pub fn read_any(text: &str) -> Option<Self> {
        Decimal::BOTH.into_iter().find_map(|decimal| Self::read(text, decimal))
    }

    /// As a spreadsheet holds it, so that `15%` is 0.15. The point is moved, since a division would add noise.
    pub fn value(self) -> f64 {
        if self.unit == Some(Unit::PERCENT) { moved(self.number, -2) } else { self.number }
    }

    /// The reverse of [`Amount::value`].
    pub fn of_value(value: f64, unit: Unit) -> Self {
        Self { number: if unit == Unit::PERCENT { moved(value, 2) } else { value }, unit: Some(unit) }
    }
}

fn moved(number: f64, places: i32) -> f64 {
    format!("{number}e{places}").parse().unwrap_or(number)
}

/// For a text such as `1,250` or `1.250`: the number as thousands, and as a fraction.
pub fn rival_readings(text: &str) -> Option<[f64; 2]> {
    let [point, comma] = Decimal::BOTH.map(|decimal| Some(Amount::read(text, decimal)?.number));
    let (point, comma) = point.zip(comma).filter(|(point, comma)| point != comma)?;
    Some(if point.abs() > comma.abs() { [point, comma] } else { [comma, point] })
}

/// Reads a number that stands alone. If `1,250` or `1.250` does not have the `usual` mark, it is refused as ambiguous.
pub fn typed_amount(text: &str, usual: Option<Decimal>) -> Result<Amount> {
    let text = text.trim();
    refuse_inexact(text)?;
    let amount = usual.and_then(|decimal| Amount::read(text, decimal)).or_else(|| Amount::read_any(text));
    let amount = amount.ok_or_else(|| Error::invalid(format!("`{}` is not a number", excerpt(text))))?;
    match rival_readings(text) {
        Some([thousands, fraction]) if usual.is_none() || amount.number != fraction => {
            let [thousands, fraction] = [thousands, fraction].map(|own| usual.unwrap_or(Decimal::Point).write(own));
            Err(Error::invalid(format!("`{text}` could be {thousands} or {fraction}; write one of those")))
        }
        _ => Ok(amount),
    }
}

/// For a filter, a statement or a setting, where a point is a decimal point and nothing says what a percentage is of.
pub fn parse_number(text: &str) -> Result<f64> {
    match typed_amount(text, Some(Decimal::Point))? {
        Amount { unit: Some(Unit::PERCENT), .. } => Err(Error::invalid(format!("`{}` is not a number", excerpt(text)))),
        amount => Ok(amount.number),
    }
}

/// Digits that would lose something as a number: a zero or a plus before them, an E between them, the end of a long code,
/// or the dots of a network address.
pub fn is_code(text: &str) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ');
    text.strip_prefix('0')
        .is_some_and(|rest| rest.split(['.', ',']).next().is_some_and(|own| is_digits(own.trim_end())))
        || text.split_once(['e', 'E']).is_some_and(|(before, after)| is_digits(before) && is_digits(after))
        || text.strip_prefix('+').is_some_and(|rest| rest.len() > 6 && is_digits(rest))
        || text.len() > 15 && is_digits(text)
        || text.split('.').count() == 4 && text.split('.').all(|part| part.parse::<u8>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_number_agree() {
        let read = |text, decimal| Amount::read(text, decimal).map(Amount::value);
        for text in
            ["-1234.5", "-1,234.50", "−1 234.5", "($1,234.50)", "1'234.5-", "-€1234.5", "-1.2345E+3", "－１２３４.５"]
        {
            assert_eq!(read(text, Decimal::Point), Some(-1234.5), "{text}");
        }
        for text in ["1234,5", "1.234,50 €", "1\u{a0}234,5", "+1234,5", "EUR 1234,5", "1 234,50 kr.", "R$ 1.234,50"] {
            assert_eq!(read(text, Decimal::Comma), Some(1234.5), "{text}");
        }
        for (text, number) in [("$ -", 0.0), ("$.5", 0.5), ("1.1 %", 0.011), ("$(2)", -2.0), ("5.", 5.0)] {
            assert_eq!(read(text, Decimal::Point), Some(number), "{text}");
        }
        for text in
            ["1,5", "12 34", "", "-", ".", "1e", "inf", "9007199254740993", "1.2.3", "0,123", "EUR100", "$5 €", "5−"]
        {
            assert_eq!(read(text, Decimal::Point), None, "{text}");
        }
    }

    #[test]
    fn a_number_alone_is_refused_if_it_could_be_two() {
        assert_eq!([" 0,125", "19,90", "1.234"].map(|text| parse_number(text).unwrap()), [0.125, 19.9, 1.234]);
        assert!(parse_number("1,234").unwrap_err().to_string().contains("1234 or 1.234"));
        assert!(parse_number("NaN").is_err() && parse_number("5%").is_err() && typed_amount("1.234", None).is_err());
        assert_eq!(typed_amount("1,234", Some(Decimal::Comma)).unwrap().number, 1.234);
    }
}
