//! A workbook's cell as it is shown.

use calamine::{DataRef, ExcelDateTime};
use jiff::civil::{DateTime, date};
use jiff::{SignedDuration, Unit};

use super::format::NumberFormat;
use crate::cell::Cell;

/// A time of day or a duration is no moment, so it is taken as it reads.
fn duration(days: f64) -> Cell {
    let (sign, milliseconds) = (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400_000.0).round() as i64);
    let (seconds, fraction) = (milliseconds / 1000, format!(".{:03}", milliseconds % 1000));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    Cell::of_text(&format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60))
}

fn moment(stored: &ExcelDateTime, counts_from_1904: bool) -> Option<DateTime> {
    // Excel has no day before its first, and other programs count back from there.
    if stored.as_f64() < 0.0 {
        let start = if counts_from_1904 { date(1904, 1, 1) } else { date(1899, 12, 30) };
        let since = SignedDuration::try_from_secs_f64(stored.as_f64() * 86_400.0).ok()?;
        return DateTime::from(start).checked_add(since).ok();
    }
    const LAST_DAY: f64 = 2_958_466.0;
    let (year, month, day, hour, minute, second, milli) =
        (stored.as_f64() < LAST_DAY).then(|| stored.to_ymd_hms_milli())?;
    let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(|part| part as i8);
    DateTime::new(year as i16, month, day, hour, minute, second, i32::from(milli) * 1_000_000).ok()
}

pub(super) fn cell(stored: &DataRef<'_>, format: &NumberFormat, counts_from_1904: bool) -> Cell {
    let number = |number: f64| match format {
        NumberFormat::Unit(unit) if number.is_finite() => Cell::Amount(number, *unit),
        format => format.code(number).map_or(Cell::Number(number), |code| Cell::of_text(&code)),
    };
    match stored {
        DataRef::Empty => Cell::Empty,
        DataRef::Int(whole) => number(*whole as f64),
        DataRef::Float(float) => number(*float),
        DataRef::Bool(truth) => Cell::Boolean(*truth),
        DataRef::DateTime(stored)
            if stored.is_duration()
                || matches!(format, NumberFormat::Time) && stored.as_f64() < 366.0
                || (0.0..1.0).contains(&stored.as_f64()) =>
        {
            duration(stored.as_f64())
        }
        DataRef::DateTime(stored) => moment(stored, counts_from_1904)
            .and_then(|own| own.round(Unit::Second).ok())
            .map_or(Cell::Fault("is shown as a date that the calendar lacks".into()), Cell::of_moment),
        DataRef::SharedString(text) => Cell::of_text(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => Cell::of_text(text),
        DataRef::Error(error) => {
            Cell::Fault(format!("has a formula that has failed with {:.40}", error.to_string()).into())
        }
    }
}
