//! Dates and times as people type them. Whatever could mean two days is refused.

use std::fmt;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{AmbiguousTimestamp, Offset, TimeZone};
use regex::{Captures, Regex};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::locales::{is_weekday, month};
use crate::error::{Error, excerpt};

#[derive(Debug, Clone, PartialEq)]
pub enum DateError {
    /// Not written as a date at all.
    Unreadable(String),
    /// Written as a date that the calendar lacks, such as 30 February.
    Unreal(String),
    /// A time in the last hours of the year 9999, which a `Timestamp` cannot hold.
    TooLate(String),
    /// Day first or month first.
    Ambiguous(String, [Date; 2]),
}

impl fmt::Display for DateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(text) => write!(f, "`{text}` is not a date"),
            Self::Unreal(text) => write!(f, "`{text}` is not a real date"),
            Self::TooLate(text) => write!(f, "`{text}` is after 9999-12-30T22:00Z, the last time that can be stored"),
            Self::Ambiguous(text, [one, other]) => write!(f, "`{text}` could be {one} or {other}"),
        }
    }
}

impl From<DateError> for Error {
    fn from(error: DateError) -> Self {
        Self::invalid(format!("{error}; write it as YYYY-MM-DD"))
    }
}

/// The order of day, month and year in a date that is all digits.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

/// A date as it is written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moment {
    /// It is midnight if no time is written.
    pub clock: DateTime,
    pub offset: Option<Offset>,
    pub has_short_year: bool,
}

/// A time of day at the end of a text: its hour, minute, second, fraction, half of the day, UTC's name, and offset.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]{1,9})[0-9]*)?)?(?:\s*([ap])\.?\s?m\.?)?";
    let zone = r"\s*(z|utc|gmt)?\s*([+−-][0-9]{1,2}(?::?[0-9]{2})?)?(?:\s+utc)?";
    Regex::new(&format!(r"(?i)(?:t|,?\s+(?:at\s+|kell\s+)?){clock}{zone}$")).expect("a valid pattern")
});

/// Nothing for one that no clock shows.
fn read_time(found: &Captures<'_>) -> Option<(Time, Option<Offset>)> {
    let part = |index| found.get(index).map_or("", |part| part.as_str());
    let [hour, minute, second] = [1, 2, 3].map(|index| part(index).parse::<i8>().unwrap_or(0));
    let hour = match part(5) {
        "" => hour,
        _ if hour > 12 => return None,
        half => hour % 12 + if half.eq_ignore_ascii_case("p") { 12 } else { 0 },
    };
    // A leap second counts as the one before it.
    let time =
        Time::new(hour, minute, second - i8::from(second == 60), format!("{:0<9}", part(4)).parse().ok()?).ok()?;
    let digits: String = part(7).chars().filter(char::is_ascii_digit).collect();
    let Ok(number) = digits.parse::<i32>() else { return Some((time, found.get(6).map(|_| Offset::UTC))) };
    let minutes = if digits.len() > 2 { number / 100 * 60 + number % 100 } else { number * 60 };
    // `10:00-12:00` is from one time to another.
    let is_bare = !part(0).starts_with(['T', 't']) && part(3).is_empty() && part(6).is_empty();
    if is_bare
        && !part(7).starts_with('+')
        && part(7).contains(':')
        && minutes > i32::from(hour) * 60 + i32::from(minute)
    {
        return None;
    }
    let sign = if part(7).starts_with('+') { 60 } else { -60 };
    Some((time, Some(Offset::from_seconds(sign * minutes).ok()?)))
}

/// With whether its year has two digits, which only a given order allows.
fn read_day(day: &str, order: Option<DateOrder>, quoted: impl Fn() -> String) -> Result<(Date, bool), DateError> {
    /// As in spreadsheets, a two-digit year below this is in the 2000s.
    const CENTURY_TURN: i16 = 30;
    let day = day.to_lowercase();
    let parts: Vec<&str> = day
        .split(|c: char| c.is_whitespace() || ".,/-".contains(c))
        .filter(|part| !["", "of", "de"].contains(part))
        .collect();
    let (first, second, third) = match parts[..] {
        [first, second, third] => (first, second, third),
        [weekday, first, second, third] if is_weekday(weekday) => (first, second, third),
        _ => return Err(DateError::Unreadable(quoted())),
    };
    let small = |part: &str| {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|suffix| part.strip_suffix(suffix)).unwrap_or(part);
        digits.parse::<i8>().ok().filter(|_| digits.len() <= 2)
    };
    let year = |part: &str| match (part.len(), part.parse::<i16>().ok()?) {
        (4, year) => Some(year),
        (2, short) if order.is_some() => Some(short + if short < CENTURY_TURN { 2000 } else { 1900 }),
        _ => None,
    };
    // Each reading is a year, a month and a day.
    let (dmy, mdy) = ([third, second, first], [third, first, second]);
    let readings = match order {
        _ if first.len() == 4 && year(first).is_some() => vec![[first, second, third]],
        _ if month(first).is_some() => vec![mdy],
        Some(DateOrder::Ymd) if third.len() < 4 => vec![[first, second, third]],
        _ if month(second).is_some() => vec![dmy],
        Some(DateOrder::Mdy) => vec![mdy],
        None if !day.contains('.') => vec![dmy, mdy],
        _ => vec![dmy],
    };
    let complete = readings.iter().map(|[y, m, d]| Some((year(y)?, small(m).or_else(|| month(m))?, small(d)?)));
    let complete: Vec<_> = complete.collect::<Option<_>>().ok_or_else(|| DateError::Unreadable(quoted()))?;
    let mut real: Vec<Date> = complete.into_iter().filter_map(|(y, m, d)| Date::new(y, m, d).ok()).collect();
    real.dedup();
    match real[..] {
        [date] => Ok((date, readings[0][0].len() == 2)),
        [one, other] => Err(DateError::Ambiguous(quoted(), [one, other])),
        _ => Err(DateError::Unreal(quoted())),
    }
}

impl Moment {
    /// With no `order`, a date that could be two days is refused.
    pub fn read(text: &str, order: Option<DateOrder>) -> Result<Self, DateError> {
        let (text, quoted) = (text.trim(), || excerpt(text));
        if let Some(day) = (text.len() == 10 && text.as_bytes()[4] == b'-').then(|| text.parse::<Date>().ok()).flatten()
        {
            return Ok(Self { clock: day.into(), offset: None, has_short_year: false });
        }
        let time = text.contains(':').then(|| TIME.captures(text)).flatten();
        let day = &text[..text.len() - time.as_ref().map_or(0, |found| found[0].len())];
        let (day, has_short_year) = read_day(day, order, quoted)?;
        let time = time.map_or(Some((Time::MIN, None)), |found| read_time(&found));
        let (time, offset) = time.ok_or_else(|| DateError::Unreal(quoted()))?;
        Ok(Self { clock: day.to_datetime(time), offset, has_short_year })
    }

    /// Whether it says more than a day.
    pub fn has_time(&self) -> bool {
        self.clock.time() != Time::MIN || self.offset.is_some()
    }

    /// Where the clocks are changed, a time with no offset may be two instants or none.
    pub fn in_zone(&self, zone: &TimeZone) -> AmbiguousTimestamp {
        match self.offset {
            Some(offset) => TimeZone::fixed(offset).to_ambiguous_timestamp(self.clock),
            None => zone.to_ambiguous_timestamp(self.clock),
        }
    }
}

/// Reads a day. A time after it is ignored, so the day is the one written.
pub fn parse_date(text: &str) -> Result<Date, DateError> {
    Ok(Moment::read(text, None)?.clock.date())
}

/// Reads an instant. Without an offset it is in `zone`, and without a time it is the day's start.
pub fn parse_datetime(text: &str, zone: &TimeZone) -> Result<Timestamp, DateError> {
    Moment::read(text, None)?.in_zone(zone).compatible().map_err(|_| DateError::TooLate(excerpt(text)))
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn spellings_of_one_day_agree() {
        for text in [
            "2027-03-15",
            " 2027/3/15 ",
            "15.03.2027",
            "15/03/2027",
            "03/15/2027",
            "15 March 2027",
            "MARCH 15th, 2027",
            "15th of mar 2027",
            "15. märtsini 2027",
            "Montag, 15. März 2027",
            "15 de marzo de 2027",
            "2027-03-15T23:30:00.000-05:00",
        ] {
            assert_eq!(parse_date(text), Ok(date(2027, 3, 15)), "{text}");
        }
        assert_eq!(parse_date("1. oktoobril 2026"), Ok(date(2026, 10, 1)));
    }

    #[test]
    fn doubtful_dates_are_refused_with_the_cause() {
        assert!(matches!(parse_date("2026-02-30"), Err(DateError::Unreal(_))));
        assert!(matches!(parse_date("Book 7"), Err(DateError::Unreadable(_))));
        assert!(parse_date("5 out of 1000").is_err() && parse_date("15.03.2026 10:00-12:00").is_err());
        assert!(matches!(parse_date("15.03.27"), Err(DateError::Unreadable(_))));
        assert_eq!(parse_date("03/04/2026").unwrap_err().to_string(), "`03/04/2026` could be 2026-04-03 or 2026-03-04");
        assert_eq!(parse_date("04/04/2026"), Ok(date(2026, 4, 4)));
    }

    #[test]
    fn a_time_is_in_its_offset_or_else_the_zone() {
        let plus_two = TimeZone::fixed(jiff::tz::offset(2));
        let read = |text| parse_datetime(text, &plus_two).map(|instant| instant.to_string());
        assert_eq!(read("2026-03-01T12:00:00Z").unwrap(), "2026-03-01T12:00:00Z");
        assert_eq!(read("1.3.2026 9:30").unwrap(), "2026-03-01T07:30:00Z");
        assert_eq!(read("2026-03-01").unwrap(), "2026-02-28T22:00:00Z");
        assert!(read("2026-03-01T25:00").is_err());
        for text in [
            "6/13/2026 1:05:00 PM GMT+3",
            "6/13/2026, 12:05\u{202F}PM",
            "Sat, 13 Jun 2026 10:05:00 GMT",
            "2026-06-13 04:35 -0530",
        ] {
            assert_eq!(read(text).unwrap(), "2026-06-13T10:05:00Z", "{text}");
        }
    }
}
