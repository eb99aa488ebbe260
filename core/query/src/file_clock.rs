//! SQLite's date functions on a file, in the caller's time zone.
//!
//! `'now'` is local time, and `'localtime'` and `'utc'` convert with the caller's zone and not the host's. As in SQLite,
//! neither converts a time that is known to be so already. The seconds since 1970 of `'now'` stay the true ones, since
//! they are compared with stored ones. The rest is left to the original functions, on a connection that still has them.

use std::sync::{Arc, Mutex, PoisonError};

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use rusqlite::functions::{Context, FunctionFlags, SubType};
use rusqlite::types::Value;
use rusqlite::{Connection, Result, params_from_iter};

use crate::clock::FUNCTIONS;

struct Clock {
    originals: Connection,
    zone: TimeZone,
    now: Timestamp,
}

/// What a time is known to be.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Nothing,
    Utc,
    Local,
    /// Local, though the statement has not asked for that.
    Now,
}

/// SQLite passes a result's subtype on to the function around it, as in `unixepoch(datetime('now'))`.
const NOW_SUBTYPE: u32 = b'N' as u32;

fn is(value: &Value, words: &[&str]) -> bool {
    matches!(value, Value::Text(text) if words.iter().any(|word| text.eq_ignore_ascii_case(word)))
}

fn asks_for_fraction(value: &Value) -> bool {
    is(value, &["subsec", "subsecond"])
}

fn has_offset(value: &Value) -> bool {
    let Value::Text(text) = value else { return false };
    text.split_once(':').is_some_and(|(_, rest)| rest.contains(['z', 'Z', '+', '-']))
}

/// What the clocks at that offset show.
fn written(moment: Timestamp, offset: Offset) -> Value {
    format!("{:.3}", offset.to_datetime(moment)).into()
}

impl Clock {
    fn original(&self, function: &str, arguments: &[Value]) -> Result<Value> {
        let call = format!("SELECT {function}({})", vec!["?"; arguments.len()].join(","));
        self.originals.prepare_cached(&call)?.query_row(params_from_iter(arguments), |row| row.get(0))
    }

    fn local_now(&self) -> Value {
        written(self.now, self.zone.to_offset(self.now))
    }

    /// An inner call leaves out the fraction of the second.
    fn is_present(&self, time: &Value) -> bool {
        let second = self.zone.to_datetime(self.now).strftime("%F %T").to_string();
        matches!(time, Value::Text(text) if text.replacen('T', " ", 1).starts_with(&second))
    }

    /// A time with its modifiers, as one in the other zone. `Utc` is where it goes to, or else it comes from there.
    fn converted(&self, time: &[Value], to: Known) -> Result<Vec<Value>> {
        let seconds = self.original("unixepoch", &[time, &["subsec".to_owned().into()]].concat())?;
        let Value::Real(seconds) = seconds else { return Ok(vec![Value::Null]) };
        let Ok(moment) = Timestamp::from_millisecond((seconds * 1e3).round() as i64) else {
            return Ok(vec![Value::Null]);
        };
        let offset = match self.zone.to_ambiguous_timestamp(Offset::UTC.to_datetime(moment)).offset() {
            _ if to != Known::Utc => self.zone.to_offset(moment),
            // The present hour may be one that comes twice.
            AmbiguousOffset::Fold { after, .. }
                if self.is_present(&time[0]) && after == self.zone.to_offset(self.now) =>
            {
                -after
            }
            AmbiguousOffset::Unambiguous { offset } => -offset,
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => -before,
        };
        Ok([written(moment, offset)]
            .into_iter()
            .chain(time.iter().find(|own| asks_for_fraction(own)).cloned())
            .collect())
    }

    /// A time and its modifiers, without what depends on the host's zone. `is_from_now` says that an inner call has
    /// made the time out of `'now'`.
    fn settled(&self, given: &[Value], is_from_now: bool, is_for_epoch: bool) -> Result<(Vec<Value>, Known)> {
        let (first, mut known, modifiers) = match given {
            [first, rest @ ..] if is(first, &["now"]) => (self.local_now(), Known::Now, rest),
            [first @ Value::Text(_), rest @ ..] if is_from_now => (first.clone(), Known::Now, rest),
            [first, rest @ ..] if !asks_for_fraction(first) => {
                (first.clone(), if has_offset(first) { Known::Utc } else { Known::Nothing }, rest)
            }
            _ => (self.local_now(), Known::Now, given),
        };
        let mut time = vec![first];
        for modifier in modifiers {
            let (wanted, is_so) = match modifier {
                _ if is(modifier, &["localtime"]) => (Known::Local, matches!(known, Known::Local | Known::Now)),
                _ if is(modifier, &["utc"]) => (Known::Utc, known == Known::Utc),
                other => {
                    time.push(other.clone());
                    continue;
                }
            };
            time = if is_so { time } else { self.converted(&time, wanted)? };
            known = wanted;
        }
        if is_for_epoch && known == Known::Now {
            Ok((self.converted(&time, Known::Utc)?, Known::Utc))
        } else {
            Ok((time, known))
        }
    }

    fn call(&self, function: &str, given: &[Value], is_from_now: bool) -> Result<(Value, SubType)> {
        let (arguments, known) = match (function, given) {
            ("timediff", _) => {
                let times = given.iter().map(|own| if is(own, &["now"]) { self.local_now() } else { own.clone() });
                (times.collect(), Known::Nothing)
            }
            ("strftime", []) => (Vec::new(), Known::Nothing),
            ("strftime", [format, time @ ..]) => {
                let (time, known) =
                    self.settled(time, is_from_now, matches!(format, Value::Text(text) if text == "%s"))?;
                ([vec![format.clone()], time].concat(), known)
            }
            _ => self.settled(given, is_from_now, function == "unixepoch")?,
        };
        Ok((self.original(function, &arguments)?, (known == Known::Now).then_some(NOW_SUBTYPE)))
    }
}

pub(crate) fn install(connection: &Connection, zone: TimeZone, now: Timestamp) -> Result<()> {
    let clock = Arc::new(Mutex::new(Clock { originals: Connection::open_in_memory()?, zone, now }));
    // The file's own views and indexes may call only functions with both.
    let flags = FunctionFlags::SQLITE_DETERMINISTIC | FunctionFlags::SQLITE_INNOCUOUS;
    let flags = flags | FunctionFlags::SQLITE_SUBTYPE | FunctionFlags::SQLITE_RESULT_SUBTYPE;
    for (name, original, _) in FUNCTIONS {
        let clock = Arc::clone(&clock);
        connection.create_scalar_function(name, -1, flags, move |context: &mut Context<'_>| {
            let given = (0..context.len()).map(|place| context.get(place)).collect::<Result<Vec<Value>>>()?;
            let is_from_now = (0..context.len()).any(|place| context.get_subtype(place) == NOW_SUBTYPE);
            clock.lock().unwrap_or_else(PoisonError::into_inner).call(original, &given, is_from_now)
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn now_is_local_and_its_seconds_are_the_true_ones() {
        let connection = Connection::open_in_memory().unwrap();
        // In Tallinn it is half past three for the second time that night.
        install(&connection, TimeZone::get("Europe/Tallinn").unwrap(), "2025-10-26T01:30:00Z".parse().unwrap())
            .unwrap();
        for (expression, right) in [
            ("datetime('now')", "2025-10-26 03:30:00"),
            ("current_timestamp", "2025-10-26 03:30:00"),
            ("datetime('now', 'localtime')", "2025-10-26 03:30:00"),
            ("datetime('now', 'utc')", "2025-10-26 01:30:00"),
            ("datetime(current_timestamp, 'localtime')", "2025-10-26 03:30:00"),
            ("strftime('%s', current_timestamp)", "1761442200"),
            ("unixepoch(datetime('now', '-1 day'))", "1761352200"),
            ("unixepoch('2025-10-26 03:30:00')", "1761449400"),
            ("time('subsec')", "03:30:00.000"),
            ("unixepoch()", "1761442200"),
            ("strftime('%s', 'now', 'start of day')", "1761426000"),
            ("datetime(1751409000, 'unixepoch', 'localtime')", "2025-07-02 01:30:00"),
            ("date('2025-01-31 22:30', 'localtime', 'start of month')", "2025-02-01"),
            ("datetime('2025-07-02 01:30', 'utc')", "2025-07-01 22:30:00"),
            ("datetime('2025-07-01T22:30Z', 'utc')", "2025-07-01 22:30:00"),
            ("datetime('2025-07-01 22:30')", "2025-07-01 22:30:00"),
            ("coalesce(date('soon', 'localtime'), 'none')", "none"),
        ] {
            let got: String =
                connection.query_row(&format!("SELECT CAST({expression} AS TEXT)"), [], |row| row.get(0)).unwrap();
            assert_eq!(got, right, "{expression}");
        }
    }
}
