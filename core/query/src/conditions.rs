//! SQL's comparisons as filters, so that MongoDB can leave out the rows that a statement does not need.
//!
//! A filter passes every row that meets its comparison, and may pass more. SQLite checks each row that it gets.

use std::collections::BTreeSet;

use abiline_engine::internal::number_text;
use abiline_engine::{Id, Kind, Query};
use jiff::ToSpan;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use rusqlite::types::ValueRef;
use serde::{Deserialize, Serialize};

use crate::tables::{CHANGED, Column};

/// As many as one filter takes.
pub(crate) const MAX_CHOICES: usize = 1_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Comparison {
    OneOf,
    AtLeast,
    AtMost,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Condition {
    /// A place in its table's columns.
    pub column: usize,
    pub comparison: Comparison,
    pub operands: Vec<String>,
}

/// All of them hold.
pub(crate) type Conditions = BTreeSet<Condition>;

/// The value as a filter has it. Nothing if SQLite might convert it, or compare it in another way than MongoDB.
pub(crate) fn operand(column: &Column, comparison: Comparison, value: ValueRef<'_>) -> Option<String> {
    use Comparison::{AtLeast, AtMost, OneOf};
    let day =
        || value.as_str().ok()?.get(..10).and_then(|text| text.parse::<Date>().ok().filter(|d| d.to_string() == text));
    Some(match (column.kind, value, comparison) {
        _ if column.is_list => return None,
        (Kind::Number, ValueRef::Integer(number), _) => number.to_string(),
        (Kind::Number, ValueRef::Real(number), _) => number_text(number),
        (Kind::Boolean, ValueRef::Integer(truth @ (0 | 1)), OneOf) => (truth == 1).to_string(),
        (Kind::String | Kind::Text | Kind::Counter | Kind::Reference, ValueRef::Text(_), OneOf) => {
            value.as_str().ok()?.to_owned()
        }
        (Kind::Date, ValueRef::Text(_), _) => day()?.to_string(),
        (_, ValueRef::Text(_), AtLeast) if column.name == CHANGED => {
            let text = value.as_str().ok()?.get(..19);
            let exact = text.filter(|text| text.parse::<DateTime>().is_ok_and(|own| own.to_string() == *text));
            exact.map_or(day()?.to_string(), str::to_owned)
        }
        // Wide enough for any time zone.
        (Kind::Datetime, ValueRef::Text(_), AtLeast) => day()?.checked_sub(2.days()).ok()?.to_string(),
        (Kind::Datetime, ValueRef::Text(_), AtMost) => day()?.checked_add(3.days()).ok()?.to_string(),
        _ => return None,
    })
}

/// The entities that the conditions name by their ids, if they do.
pub(crate) fn ids(conditions: &Conditions) -> Option<Vec<Id>> {
    let by_id = conditions.iter().find(|condition| condition.column == 0)?;
    Some(by_id.operands.iter().filter_map(|id| id.parse().ok()).collect())
}

/// A condition that is no valid filter is left to SQLite.
pub(crate) fn narrow(mut query: Query, columns: &[Column], conditions: &Conditions, zone: &TimeZone) -> Query {
    for Condition { column, comparison, operands } in conditions {
        let Column { name, kind, .. } = &columns[*column];
        let operands: Vec<&str> = operands.iter().map(String::as_str).collect();
        let key = format!("{name}.{}.{}", kind.field().unwrap_or("string"), ["in", "gte", "lte"][*comparison as usize]);
        if !name.starts_with(CHANGED) {
            query = query.clone().filter_any(&key, &operands).unwrap_or(query);
        } else if name == CHANGED && *comparison == Comparison::AtLeast {
            let earliest = |time| zone.to_ambiguous_timestamp(time).earlier().ok();
            query.rebuilt_since = operands[0].parse::<DateTime>().ok().and_then(earliest);
        }
    }
    query
}
