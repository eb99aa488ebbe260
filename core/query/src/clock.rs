//! SQLite's date functions in the caller's time zone.
//!
//! Cells hold local time already. So `'now'` is made local too, and `'localtime'` and `'utc'`, which would bring in the
//! host's zone, do nothing. `datetime` writes a `T` as the cells do, so that the two compare. The rest is left to the
//! original functions, on a connection that still has them.

use std::sync::{Arc, Mutex, PoisonError};

use jiff::civil::DateTime;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::Value;
use rusqlite::{Connection, Result, params_from_iter};

/// Each function, the one that does its work, and how many arguments it has up to its time.
pub(crate) const FUNCTIONS: [(&str, &str, usize); 10] = [
    ("date", "date", 1),
    ("time", "time", 1),
    ("datetime", "datetime", 1),
    ("julianday", "julianday", 1),
    ("unixepoch", "unixepoch", 1),
    ("strftime", "strftime", 2),
    ("timediff", "timediff", 2),
    ("current_date", "date", 1),
    ("current_time", "time", 1),
    ("current_timestamp", "datetime", 1),
];

pub(crate) fn install(connection: &Connection, now: DateTime) -> Result<()> {
    let originals = Arc::new(Mutex::new(Connection::open_in_memory()?));
    for (name, original, least) in FUNCTIONS {
        let (originals, now) = (Arc::clone(&originals), Value::from(format!("{now:.0}")));
        let function = move |context: &mut Context<'_>| {
            let mut arguments = Vec::new();
            for place in 0..context.len() {
                let is = |word: &str| context.get_raw(place).as_str().is_ok_and(|text| text.eq_ignore_ascii_case(word));
                if !is("localtime") && !is("utc") {
                    arguments.push(if is("now") { now.clone() } else { context.get(place)? });
                }
            }
            arguments.resize(arguments.len().max(least), now.clone());
            let call = format!("{original}({})", vec!["?"; arguments.len()].join(","));
            let call = match original {
                "datetime" => format!("SELECT replace({call}, ' ', 'T')"),
                _ => format!("SELECT {call}"),
            };
            let originals = originals.lock().unwrap_or_else(PoisonError::into_inner);
            originals.prepare_cached(&call)?.query_row(params_from_iter(arguments), |row| row.get::<_, Value>(0))
        };
        connection.create_scalar_function(name, -1, FunctionFlags::SQLITE_DETERMINISTIC, function)?;
    }
    Ok(())
}
