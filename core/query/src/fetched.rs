//! The rows that a running statement has fetched from its server, and when it fetches more.
//!
//! Rows come a batch at a time, as SQLite reads them, so a `LIMIT` ends the fetching. In a join, SQLite asks for the
//! matches of one row after another. Those are looked up in MongoDB at first, which is cheap for a few. Meanwhile all the
//! rows that could match are fetched too, for a time in proportion to that of the lookups. So whichever is cheaper sets the cost.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use rusqlite::types::{Value, ValueRef};
use rusqlite::{Error, Result, ffi};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::conditions::Conditions;
use crate::guard::MAX_MEMORY_MIB;
use crate::tables::Layout;

/// Lookups that take no longer than this have nothing fetched beside them.
const HEAD_START: Duration = Duration::from_millis(20);
/// The time for fetching all rows, as a multiple of the time of the lookups.
const SHARE: u32 = 3;

/// What a statement asks its server for.
#[derive(Serialize, Deserialize)]
pub(crate) struct Wanted {
    /// Counts up from 0. The same number again asks for the next batch.
    pub number: usize,
    /// Places in the statement's layouts, and in that one's columns.
    pub table: usize,
    pub columns: Vec<usize>,
    pub conditions: Conditions,
}

/// None once there are no more.
pub(crate) type Batch = Option<Vec<Vec<Json>>>;
pub(crate) type Server = Box<dyn FnMut(&Wanted) -> std::io::Result<Batch> + Send>;

/// The rows of one table that meet some conditions, as far as they have come.
struct Fetch {
    wanted: Wanted,
    /// Row after row.
    cells: Vec<Value>,
    is_whole: bool,
    spent: Duration,
    /// For some columns, the rows by the [`key`] of those.
    indexes: HashMap<Vec<usize>, HashMap<u64, Vec<usize>>>,
}

/// One place in a statement where a table is read.
#[derive(Default)]
pub(crate) struct Reading {
    /// The conditions that each of its searches has had.
    common: Option<Conditions>,
    /// On fetching for it.
    spent: Duration,
}

/// Where a search stands.
#[derive(Default)]
pub(crate) struct Position {
    fetch: usize,
    /// The rows that are left to try, last first, if an index has given them.
    candidates: Option<Vec<usize>>,
    /// None at the end.
    row: Option<usize>,
}

pub(crate) struct Fetched {
    server: Server,
    /// Tests bring their own clock, since time decides what is fetched.
    now: fn() -> Instant,
    /// For each table, whether each column is used.
    used: Vec<Vec<bool>>,
    /// Likewise, whether it holds numbers.
    numeric: Vec<Vec<bool>>,
    fetches: Vec<Fetch>,
    numbers: HashMap<(usize, Conditions), usize>,
    rowids: HashMap<(usize, String), i64>,
    counted: HashMap<usize, i64>,
    bytes: usize,
}

pub(crate) fn to_cell(json: Json) -> Value {
    match json {
        Json::String(text) => text.into(),
        Json::Bool(truth) => truth.into(),
        other => other.as_i64().map(Value::from).or(other.as_f64().map(Value::from)).unwrap_or(Value::Null),
    }
}

/// The same for all values that SQLite could find equal, under any affinity and collation.
pub(crate) fn key<'v>(values: impl Iterator<Item = ValueRef<'v>>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for value in values {
        let text = value.as_str().ok().map(str::trim);
        let number = value.as_i64().map(|whole| whole as f64).or(value.as_f64()).ok();
        match number.or_else(|| text?.parse().ok()) {
            Some(number) => (number + 0.0).to_bits().hash(&mut hasher),
            None => text.map(|text| text.chars().map(crate::letter_case::fold).collect::<String>()).hash(&mut hasher),
        }
    }
    hasher.finish()
}

impl Fetch {
    fn len(&self) -> usize {
        self.cells.len() / self.wanted.columns.len()
    }

    fn cell(&self, row: usize, column: usize) -> &Value {
        let columns = &self.wanted.columns;
        columns.binary_search(&column).map_or(&Value::Null, |place| &self.cells[row * columns.len() + place])
    }

    fn candidates(&mut self, columns: &[usize], keys: &[u64]) -> Vec<usize> {
        if !self.indexes.contains_key(columns) {
            let mut index: HashMap<u64, Vec<usize>> = HashMap::new();
            for row in 0..self.len() {
                index.entry(key(columns.iter().map(|&column| self.cell(row, column).into()))).or_default().push(row);
            }
            self.indexes.insert(columns.to_vec(), index);
        }
        let keys: HashSet<&u64> = keys.iter().collect();
        let mut rows: Vec<usize> =
            keys.into_iter().filter_map(|key| self.indexes[columns].get(key)).flatten().copied().collect();
        rows.sort_unstable_by(|a, b| b.cmp(a));
        rows
    }
}

impl Fetched {
    pub fn new(layouts: &[Layout], server: Server) -> Self {
        let each = |is_it: fn(&crate::tables::Column) -> bool| {
            layouts.iter().map(|layout| layout.columns.iter().map(is_it).collect()).collect()
        };
        let (used, numeric) = (each(|column| column.name == "_id"), each(|column| column.holds_numbers()));
        let (numbers, rowids, counted) = Default::default();
        Self { server, now: Instant::now, used, numeric, fetches: Vec::new(), numbers, rowids, counted, bytes: 0 }
    }

    /// `mask` has a bit for each of the first 63 columns, and one for all the others.
    pub fn will_use(&mut self, table: usize, mask: u64) {
        self.used[table].iter_mut().enumerate().for_each(|(place, is_used)| *is_used |= mask >> place.min(63) & 1 == 1);
    }

    fn fetch_of(&mut self, table: usize, conditions: Conditions) -> usize {
        *self.numbers.entry((table, conditions)).or_insert_with_key(|(_, conditions)| {
            let (number, columns) =
                (self.fetches.len(), (0..self.used[table].len()).filter(|&place| self.used[table][place]).collect());
            let wanted = Wanted { number, table, columns, conditions: conditions.clone() };
            self.fetches.push(Fetch {
                wanted,
                cells: Vec::new(),
                is_whole: false,
                spent: Duration::ZERO,
                indexes: HashMap::new(),
            });
            number
        })
    }

    /// Returns how long that took.
    fn fetch_more(&mut self, number: usize) -> Result<Duration> {
        let (fetch, started) = (&mut self.fetches[number], (self.now)());
        let batch = (self.server)(&fetch.wanted).map_err(|error| Error::ModuleError(error.to_string()))?;
        fetch.is_whole = batch.is_none();
        for (cell, &column) in batch.into_iter().flatten().flatten().zip(fetch.wanted.columns.iter().cycle()) {
            // A formula that is declared as a number may give one as text.
            let as_number = cell
                .as_str()
                .filter(|_| self.numeric[fetch.wanted.table][column])
                .and_then(|text| text.trim().parse().ok());
            self.bytes += size_of::<Value>() + cell.as_str().map_or(0, str::len);
            fetch
                .cells
                .push(as_number.filter(|number: &f64| number.is_finite()).map_or_else(|| to_cell(cell), Value::Real));
        }
        if self.bytes >> 20 > MAX_MEMORY_MIB {
            return Err(Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_NOMEM), None));
        }
        let spent = (self.now)() - started;
        fetch.spent += spent;
        Ok(spent)
    }

    /// The first row that may meet the conditions, and may have values with one of these [`key`]s in the `keyed` columns.
    pub fn search(
        &mut self,
        table: usize,
        reading: &mut Reading,
        conditions: Conditions,
        keyed: &[usize],
        keys: &[u64],
    ) -> Result<Position> {
        let is_repeated = reading.common.is_some();
        let common = reading.common.get_or_insert_with(|| conditions.clone());
        common.retain(|condition| conditions.contains(condition));
        let (is_narrower, all) = (common.len() < conditions.len(), self.fetch_of(table, common.clone()));
        let time = match is_narrower {
            true => reading.spent.saturating_sub(HEAD_START) * SHARE,
            // No filter tells these searches apart, so only an index can.
            false if is_repeated && !keyed.is_empty() => Duration::MAX,
            false => Duration::ZERO,
        };
        while !self.fetches[all].is_whole && self.fetches[all].spent < time {
            self.fetch_more(all)?;
        }
        let fetch = if self.fetches[all].is_whole { all } else { self.fetch_of(table, conditions) };
        let own = &mut self.fetches[fetch];
        let candidates = (own.is_whole && !keyed.is_empty()).then(|| own.candidates(keyed, keys));
        let mut position = Position { fetch, candidates, row: None };
        self.advance(&mut position, reading).map(|()| position)
    }

    pub fn advance(&mut self, position: &mut Position, reading: &mut Reading) -> Result<()> {
        if let Some(candidates) = &mut position.candidates {
            position.row = candidates.pop();
            return Ok(());
        }
        let next = position.row.map_or(0, |row| row + 1);
        while next >= self.fetches[position.fetch].len() && !self.fetches[position.fetch].is_whole {
            reading.spent += self.fetch_more(position.fetch)?;
        }
        position.row = (next < self.fetches[position.fetch].len()).then_some(next);
        Ok(())
    }

    pub fn cell(&self, position: &Position, column: usize) -> &Value {
        position.row.map_or(&Value::Null, |row| self.fetches[position.fetch].cell(row, column))
    }

    /// An entity has one, by whichever search it is found.
    pub fn rowid(&mut self, table: usize, position: &Position) -> i64 {
        let id = ValueRef::from(self.cell(position, 0)).as_str().unwrap_or_default().to_owned();
        let count = self.counted.entry(table).or_default();
        *self.rowids.entry((table, id)).or_insert_with(|| {
            *count += 1;
            *count
        })
    }
}

impl Position {
    pub fn is_at_end(&self) -> bool {
        self.row.is_none()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use serde_json::json;

    use super::*;
    use crate::conditions::{Comparison, Condition};

    thread_local!(static CLOCK: Cell<Instant> = Cell::new(Instant::now()));

    /// Finds books by id, one after another as a join does, and gives the lookups and the rows that this took.
    /// The server needs `lookup_ms` for one book, and 10 ms for a batch of 100.
    fn join(matches: usize, books: usize, lookup_ms: u64) -> (usize, usize) {
        let (mut answered, mut unsent) = (HashSet::new(), 0..books);
        let server = move |wanted: &Wanted| {
            let (ms, rows): (_, Vec<_>) = match wanted.conditions.first() {
                Some(by_id) if answered.insert(wanted.number) => (lookup_ms, vec![vec![json!(by_id.operands[0])]]),
                Some(_) => (0, Vec::new()),
                None => (10, unsent.by_ref().take(100).map(|book| vec![json!(format!("b{book}"))]).collect()),
            };
            CLOCK.set(CLOCK.get() + Duration::from_millis(ms));
            Ok((!rows.is_empty()).then_some(rows))
        };
        let id_column =
            json!({"name": "_id", "kind": abiline_engine::Kind::Reference, "is_list": false, "affinity": "TEXT"});
        let layout = serde_json::from_value(json!({"name": "book", "columns": [id_column]})).unwrap();
        let mut fetched = Fetched { now: || CLOCK.get(), ..Fetched::new(&[layout], Box::new(server)) };
        let mut reading = Reading::default();
        for id in (0..matches).map(|book| format!("b{book}")) {
            let by_id = Condition { column: 0, comparison: Comparison::OneOf, operands: vec![id.clone()] };
            let keys = [key([ValueRef::from(id.as_str())].into_iter())];
            let mut position = fetched.search(0, &mut reading, [by_id].into(), &[0], &keys).unwrap();
            assert_eq!(fetched.cell(&position, 0), &Value::Text(id));
            fetched.advance(&mut position, &mut reading).unwrap();
            assert!(position.is_at_end());
        }
        let lookups = fetched.fetches.iter().filter(|fetch| !fetch.wanted.conditions.is_empty()).count();
        (lookups, fetched.fetches.iter().map(Fetch::len).sum())
    }

    #[test]
    fn a_join_of_few_rows_fetches_only_their_matches() {
        assert_eq!(join(5, 200_000, 1), (5, 5));
    }

    #[test]
    fn slow_lookups_fetch_no_more_of_a_large_table_than_of_a_small_one() {
        // The last lookup starts 60 ms past the head start, which pays for 18 batches.
        assert_eq!(join(5, 20_000, 20), (5, 1_805));
        assert_eq!(join(5, 200_000, 20), (5, 1_805));
    }

    #[test]
    fn a_join_of_many_rows_fetches_the_table_once_and_stops_looking_up() {
        let (lookups, rows) = join(4_000, 4_000, 1);
        assert!(lookups < 200, "{lookups}");
        assert_eq!(rows, 4_000 + lookups);
    }
}
