//! Dates and times as people type them. Whatever could mean two days is refused.

use std::fmt;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use regex::Regex;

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

const MONTHS: [[&str; 2]; 12] = [
    ["january", "jaanuar"],
    ["february", "veebruar"],
    ["march", "märts"],
    ["april", "aprill"],
    ["may", "mai"],
    ["june", "juuni"],
    ["july", "juuli"],
    ["august", "august"],
    ["september", "september"],
    ["october", "oktoober"],
    ["november", "november"],
    ["december", "detsember"],
];

/// A month by its name, its abbreviation or, in Estonian, a case form such as `märtsini`.
fn month(word: &str) -> Option<i16> {
    static ENDING: LazyLock<Regex> = LazyLock::new(|| Regex::new("^i?(l|ni|ks|st|s)?$").expect("a valid pattern"));
    let matches = |[english, estonian]: &[&str; 2]| {
        let inflected_stem = estonian.replace("toober", "toobr").replace("ber", "br");
        let abbreviates = word.chars().count() >= 3 && (english.starts_with(word) || estonian.starts_with(word));
        abbreviates || word.strip_prefix(&inflected_stem).is_some_and(|ending| ENDING.is_match(ending))
    };
    MONTHS.iter().position(matches).map(|index| index as i16 + 1)
}

/// Splits off a trailing time of day, with its offset if it has one.
fn split_time(text: &str) -> (&str, Option<(&str, &str)>) {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(?:t|,?\s+(?:at\s+|kell\s+)?)([0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?)\s*(z|[+-][0-9:]{2,5})?$")
            .expect("a valid pattern")
    });
    let Some(found) = TIME.captures(text) else { return (text, None) };
    let part = |index| found.get(index).map_or("", |part| part.as_str());
    (&text[..text.len() - part(0).len()], Some((part(1), part(2))))
}

/// Reads a day. A time after it is ignored, so the day is the one written.
pub fn parse_date(text: &str) -> Result<Date, DateError> {
    let quoted = || excerpt(text);
    let day = split_time(text.trim()).0.to_lowercase();
    let parts: Vec<&str> = day
        .split(|c: char| c.is_whitespace() || ".,/-".contains(c))
        .filter(|part| !["", "of"].contains(part))
        .collect();
    let [first, second, third] = parts[..] else { return Err(DateError::Unreadable(quoted())) };
    let small = |part: &str| {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|suffix| part.strip_suffix(suffix)).unwrap_or(part);
        digits.parse::<i16>().ok().filter(|_| digits.len() <= 2)
    };
    let year = |part: &str| part.parse::<i16>().ok().filter(|_| part.len() == 4);
    // Each reading is a year, a month and a day.
    let readings = if year(first).is_some() {
        vec![(year(first), small(second).or(month(second)), small(third))]
    } else if month(first).is_some() {
        vec![(year(third), month(first), small(second))]
    } else if month(second).is_some() || day.contains('.') {
        vec![(year(third), small(second).or(month(second)), small(first))]
    } else {
        vec![(year(third), small(second), small(first)), (year(third), small(first), small(second))]
    };
    let complete: Option<Vec<_>> = readings.into_iter().map(|(y, m, d)| Some((y?, m? as i8, d? as i8))).collect();
    let complete = complete.ok_or_else(|| DateError::Unreadable(quoted()))?;
    let mut real: Vec<Date> = complete.into_iter().filter_map(|(y, m, d)| Date::new(y, m, d).ok()).collect();
    real.dedup();
    match real[..] {
        [date] => Ok(date),
        [one, other] => Err(DateError::Ambiguous(quoted(), [one, other])),
        _ => Err(DateError::Unreal(quoted())),
    }
}

/// Reads an instant. Without an offset it is in `zone`, and without a time it is the day's start.
pub fn parse_datetime(text: &str, zone: &TimeZone) -> Result<Timestamp, DateError> {
    let date = parse_date(text)?;
    let instant = match split_time(text.trim()).1 {
        None => zone.to_timestamp(date.into()),
        Some((time, offset)) => {
            let padding = if time.find(':') == Some(1) { "0" } else { "" };
            format!("{padding}{time}").parse::<Time>().and_then(|time| match offset {
                "" => zone.to_timestamp(date.to_datetime(time)),
                offset => format!("{date}T{time}{offset}").parse(),
            })
        }
    };
    let is_at_the_end = date >= jiff::civil::date(9999, 12, 30);
    instant
        .map_err(|_| if is_at_the_end { DateError::TooLate(excerpt(text)) } else { DateError::Unreal(excerpt(text)) })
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
    }
}
