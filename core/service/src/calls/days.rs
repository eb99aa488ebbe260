//! The days that the log is asked about.

use abiline_engine::internal::parse_date;
use abiline_engine::{Error, Result};
use abiline_store::records::Interval;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;

pub(super) fn parse_day(text: Option<&str>) -> Result<Option<Date>> {
    text.map(|text| parse_date(text).map_err(Error::from)).transpose()
}

/// The last day is included.
pub(super) fn between(first: Option<Date>, last: Option<Date>, zone: &TimeZone) -> Interval {
    let start = |day: Date| zone.to_timestamp(day.to_datetime(Time::MIN)).ok();
    Interval { start: first.and_then(start), end: last.and_then(|day| start(day.tomorrow().ok()?)) }
}
