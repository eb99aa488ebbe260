//! The hour that comes twice when the clocks are put back.

use std::collections::HashSet;

use jiff::civil::DateTime;
use jiff::tz::AmbiguousOffset;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::sheet::Sheet;
use crate::spelling::Spelling;

/// Which of the two instants a time in that hour is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RepeatedHour {
    First,
    Second,
}

/// The places of the rows whose time is in the second of the two hours. Only a column in the order of time, which steps back
/// once in that hour, tells this. For any other, the error is a time to ask about.
pub fn repeated_hours(sheet: &Sheet, column: usize, spelling: &Spelling) -> Result<HashSet<usize>, DateTime> {
    let moments =
        sheet.rows.iter().enumerate().filter_map(|(place, row)| Some((place, spelling.moment(row.cell(column))?)));
    let is_repeated = |offset| matches!(offset, AmbiguousOffset::Fold { .. });
    let mut times: Vec<(usize, DateTime, bool)> =
        moments.map(|(place, own)| (place, own.clock, is_repeated(own.in_zone(&spelling.zone).offset()))).collect();
    let Some(&(_, doubtful, _)) = times.iter().find(|own| own.2) else { return Ok(HashSet::new()) };
    if times[0].1 > times[times.len() - 1].1 {
        times.reverse();
    }
    let mut second = HashSet::new();
    for run in times.chunk_by(|a, b| a.2 == b.2).filter(|run| run[0].2) {
        let [_, later] = run.chunk_by(|a, b| a.1 < b.1).collect::<Vec<_>>()[..] else { return Err(doubtful) };
        second.extend(later.iter().map(|own| own.0));
    }
    // Where other times repeat, two that are equal may well be one instant.
    let is_in_order = times.windows(2).all(|pair| pair[0].1 < pair[1].1 || pair[0].2 && pair[1].2);
    if is_in_order && times.iter().any(|own| !own.2) { Ok(second) } else { Err(doubtful) }
}
