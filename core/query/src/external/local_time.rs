//! Local time on a MySQL server that has no tables of time zones.
//!
//! Such a server knows only fixed offsets, so its session gets the zone's present one, which is right for `now()`. What
//! depends on the zone at another moment is corrected in the statement, which lists the changes of the clocks.

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use crate::source::{ColumnInfo, TableInfo};

/// The range of a `TIMESTAMP` in MariaDB. MySQL's ends earlier.
const LAST_SECOND: i64 = u32::MAX as i64;
/// What `to_seconds` gives for the start of 1970.
const EPOCH: i64 = 62_167_219_200;

pub(super) struct LocalTime {
    zone: TimeZone,
    session: TimeZone,
}

fn changes(zone: &TimeZone) -> impl Iterator<Item = Timestamp> {
    let all = zone.following(Timestamp::UNIX_EPOCH).map(|change| change.timestamp());
    all.take_while(|moment| moment.as_second() <= LAST_SECOND)
}

/// An expression for what the clocks of `to` show when those of `from` show `time`.
fn shift(time: &str, from: &TimeZone, to: &TimeZone) -> String {
    let offset = |zone: &TimeZone, moment| i64::from(zone.to_offset(moment).seconds());
    let mut moments: Vec<Timestamp> = changes(from).chain(changes(to)).collect();
    moments.sort();
    moments.dedup();
    let mut before = offset(from, Timestamp::UNIX_EPOCH);
    let (mut bounds, mut steps) = (Vec::new(), vec![offset(to, Timestamp::UNIX_EPOCH) - before]);
    for moment in moments {
        // An hour that comes twice is taken for its first time, as the server would.
        let bound = EPOCH + moment.as_second() + before.max(offset(from, moment));
        before = offset(from, moment);
        bounds.push(bounds.last().map_or(bound, |last| bound.max(*last)));
        steps.push(offset(to, moment) - before);
    }
    let list = |numbers: &[i64]| numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
    let seconds = match bounds.is_empty() {
        true => list(&steps),
        false => format!("CAST(elt(interval(to_seconds({time}),{}) + 1,{}) AS SIGNED)", list(&bounds), list(&steps)),
    };
    format!("timestampadd(SECOND, {seconds}, {time})")
}

/// As `convert_tz` takes one: a name, or an offset such as `+02:00`.
fn parse_zone(text: &str) -> Option<TimeZone> {
    let Some((hours, minutes)) = text.strip_prefix(['+', '-']).and_then(|rest| rest.split_once(':')) else {
        return TimeZone::get(text).ok();
    };
    let seconds = i32::from(hours.parse::<u8>().ok()?) * 3_600 + i32::from(minutes.parse::<u8>().ok()?) * 60;
    Some(TimeZone::fixed(Offset::from_seconds(if text.starts_with('-') { -seconds } else { seconds }).ok()?))
}

impl LocalTime {
    pub const FUNCTIONS: [&str; 3] = ["from_unixtime", "unix_timestamp", "convert_tz"];

    pub fn new(zone: &TimeZone) -> Self {
        Self { zone: zone.clone(), session: TimeZone::fixed(zone.to_offset(Timestamp::now())) }
    }

    /// If not, the session's offset is right for every moment.
    pub fn has_changes(&self) -> bool {
        changes(&self.zone).next().is_some()
    }

    /// A `DATETIME` is shown as it is stored, and only a `TIMESTAMP` in the session's zone.
    pub fn is_zoned(column: &ColumnInfo) -> bool {
        column.declared.starts_with("timestamp")
    }

    pub fn concerns(&self, table: &TableInfo) -> bool {
        self.has_changes() && table.columns.iter().any(Self::is_zoned)
    }

    /// The local time of a `TIMESTAMP` column.
    pub fn of_column(&self, column: &str) -> String {
        shift(column, &self.session, &self.zone)
    }

    /// What stands for a call, if the server would get it wrong. `text` gives the text that an argument is.
    pub fn of_call<'t>(
        &self,
        name: &str,
        arguments: &[String],
        text: impl Fn(&str) -> Option<&'t str>,
    ) -> Option<String> {
        let local = |seconds| self.of_column(&format!("from_unixtime({seconds})"));
        match (name, arguments) {
            ("convert_tz", [time, from, to]) => {
                let names = [text(from)?, text(to)?];
                let has_name = names.iter().any(|name| !name.starts_with(['+', '-']));
                has_name.then_some(shift(time, &parse_zone(names[0])?, &parse_zone(names[1])?))
            }
            _ if !self.has_changes() => None,
            ("from_unixtime", [seconds]) => Some(local(seconds)),
            ("from_unixtime", [seconds, format]) => Some(format!("date_format({}, {format})", local(seconds))),
            // The session's offset also tells which of the two it is, in an hour that comes twice.
            ("unix_timestamp", [time]) if time.eq_ignore_ascii_case("now()") => None,
            ("unix_timestamp", [time]) => Some(format!("unix_timestamp({})", shift(time, &self.zone, &self.session))),
            _ => None,
        }
    }
}
