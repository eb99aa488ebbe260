//! What the operations, the rule and the read tool all need to know of hires.

use abiline_engine::jiff::civil::Date;
use abiline_engine::{Query, Result, View};

pub const MAX_HIRES: usize = 10_000;

/// Those that have not come back.
pub fn open() -> Result<Query> {
    Ok(Query::of_type("hire").filter("returned.date.exists", "false")?.limit(MAX_HIRES))
}

/// Whether an open hire has its tools on one of these days. One that is overdue has them until today at least.
pub fn takes_up(hire: &View, first: Date, last: Date, today: Date) -> bool {
    hire.day("start").is_some_and(|start| start <= last) && hire.day("due").is_some_and(|due| first <= due.max(today))
}
