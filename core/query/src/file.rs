//! Reading a SQLite file.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use abiline_engine::internal::json_number;
use abiline_engine::{Error, Result};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde_json::Value as Json;

use crate::result::Table;

const TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct SqliteFile(PathBuf);

impl SqliteFile {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The statement can neither write nor open another file, nor run for ever.
    pub fn query(&self, sql: &str) -> Result<Table> {
        self.read(sql).map_err(|error| Error::invalid(error.to_string()))
    }

    fn read(&self, sql: &str) -> rusqlite::Result<Table> {
        let mut connection = Connection::open_with_flags(&self.0, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        let started = Instant::now();
        connection.progress_handler(1_000, Some(move || started.elapsed() > TIME_LIMIT))?;
        let mut statement = connection.prepare(sql)?;
        let columns: Vec<String> = statement.column_names().map(str::to_owned).collect();
        let cell = |cell: ValueRef<'_>| match cell {
            ValueRef::Null | ValueRef::Blob(_) => Json::Null,
            ValueRef::Integer(number) => number.into(),
            ValueRef::Real(number) => json_number(number),
            ValueRef::Text(bytes) => String::from_utf8_lossy(bytes).into(),
        };
        let rows =
            statement.query_map([], |row| (0..columns.len()).map(|place| row.get_ref(place).map(cell)).collect())?;
        let rows = rows.collect::<rusqlite::Result<_>>()?;
        Ok(Table { sql: sql.to_owned(), columns, rows, ..Table::default() })
    }
}
