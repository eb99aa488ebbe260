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
use crate::tables::literal;

const TIME_LIMIT: Duration = Duration::from_secs(10);
const TABLES: &str = "FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'";

pub struct SqliteFile(PathBuf);

/// Of one column.
pub struct ForeignKey {
    pub column: String,
    pub target_table: String,
    pub target_column: String,
}

impl SqliteFile {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The statement may be a model's, so it can neither write nor open another file, nor run for ever.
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
        Ok(Table { sql: sql.to_owned(), columns, rows, truncated: false })
    }

    fn texts(&self, sql: &str) -> Result<Vec<Vec<String>>> {
        Ok(self.query(sql)?.rows.iter().map(|row| row.iter().map(Table::text).collect()).collect())
    }

    /// Its own `CREATE TABLE` statements, each on a line.
    pub fn definitions(&self) -> Result<String> {
        let statements = self.texts(&format!("SELECT sql {TABLES}"))?.concat();
        Ok(statements.iter().map(|sql| sql.split_whitespace().collect::<Vec<_>>().join(" ") + ";\n").collect())
    }

    pub fn table_names(&self) -> Result<Vec<String>> {
        Ok(self.texts(&format!("SELECT name {TABLES}"))?.concat())
    }

    /// A key of several columns is left out.
    pub fn foreign_keys(&self, table: &str) -> Result<Vec<ForeignKey>> {
        let sql = format!(
            "SELECT \"from\", \"table\", coalesce(\"to\", (SELECT name FROM pragma_table_info(\"table\") WHERE pk = 1)) \
             FROM pragma_foreign_key_list({}) GROUP BY id HAVING count(*) = 1",
            literal(table)
        );
        let key = |row: Vec<String>| {
            let [column, target_table, target_column] = row.try_into().ok()?;
            Some(ForeignKey { column, target_table, target_column })
        };
        Ok(self.texts(&sql)?.into_iter().filter_map(key).collect())
    }
}
