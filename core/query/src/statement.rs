//! One statement in SQLite: checked, given its rows, and run. All of this happens in a sandbox.

use std::path::PathBuf;

use jiff::civil::DateTime;
use rusqlite::types::Value;
use rusqlite::{Connection, ErrorCode, OpenFlags, params_from_iter};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::guard::{self, explain};
use crate::probe::{self, Need};
use crate::refusal::Refusal;
use crate::result::{ResultLimit, Table, exact_cell, plain_cell};
use crate::source::Arguments;
use crate::tables::{Layout, quoted};
use crate::{clock, letter_case, sums};

#[derive(Serialize, Deserialize)]
pub(crate) struct Statement {
    pub sql: String,
    pub arguments: Arguments,
    pub limit: ResultLimit,
    pub layouts: Vec<Layout>,
    /// In the caller's time zone.
    pub now: DateTime,
}

/// A statement that only reads, with empty tables.
pub(crate) struct Prepared {
    statement: Statement,
    connection: Connection,
    pub needs: Vec<Need>,
}

fn to_cell(json: &Json) -> Value {
    match json {
        Json::String(text) => text.clone().into(),
        Json::Bool(truth) => (*truth).into(),
        other => other.as_i64().map(Value::from).or(other.as_f64().map(Value::from)).unwrap_or(Value::Null),
    }
}

impl Statement {
    pub fn prepare(self) -> Result<Prepared, Refusal> {
        let mut connection = guard::open(&self.layouts).map_err(explain)?;
        clock::install(&connection, self.now).map_err(explain)?;
        letter_case::install(&connection).map_err(explain)?;
        sums::install(&connection).map_err(explain)?;
        let reads = guard::inspect(&mut connection, &self.sql, &self.layouts)?;
        // The planner tells of constants only. SQLite can write the values into the text, but may round a fraction.
        let spelt = self.bind(&connection).map_err(explain)?.expanded_sql().filter(|_| {
            self.arguments.values().filter_map(Json::as_f64).all(|number| number.fract() == 0.0 && number.abs() < 1e15)
        });
        let needs = probe::needs(spelt.as_deref().unwrap_or(&self.sql), &self.layouts, &reads);
        Ok(Prepared { statement: self, connection, needs })
    }

    fn bind<'c>(&self, connection: &'c Connection) -> rusqlite::Result<rusqlite::Statement<'c>> {
        let mut bound = connection.prepare(&self.sql)?;
        for place in 1..=bound.parameter_count() {
            let name = bound.parameter_name(place).unwrap_or("?");
            let given =
                self.arguments.get(&name[1..]).ok_or_else(|| rusqlite::Error::InvalidParameterName(name.to_owned()))?;
            bound.raw_bind_parameter(place, to_cell(given))?;
        }
        Ok(bound)
    }
}

impl Prepared {
    /// `need` is a place in `needs`.
    pub fn insert(&self, need: usize, rows: &[Vec<Json>]) -> rusqlite::Result<()> {
        let Need { table, columns, .. } = &self.needs[need];
        let names: Vec<String> = columns.iter().map(|column| quoted(&column.name)).collect();
        let values = match names.len() {
            0 => "DEFAULT VALUES".to_owned(),
            count => format!("({}) VALUES ({})", names.join(","), vec!["?"; count].join(",")),
        };
        let transaction = self.connection.unchecked_transaction()?;
        let mut insert = self.connection.prepare(&format!("INSERT INTO {} {values}", quoted(table)))?;
        for row in rows {
            insert.execute(params_from_iter(row.iter().map(to_cell)))?;
        }
        transaction.commit()
    }

    pub fn run(self) -> rusqlite::Result<Table> {
        for Need { table, .. } in
            self.needs.iter().filter(|need| need.columns.iter().any(|column| column.name == "_id"))
        {
            let index = format!("CREATE INDEX {} ON {} (_id)", quoted(&format!("{table} id")), quoted(table));
            self.connection.execute_batch(&index)?;
        }
        self.connection.pragma_update(None, "query_only", true)?;
        let table = Table::read(self.statement.bind(&self.connection)?, self.statement.limit, plain_cell)?;
        Ok(Table { sql: self.statement.sql, ..table })
    }
}

/// A statement on a SQLite file, which has its rows already.
#[derive(Serialize, Deserialize)]
pub(crate) struct FileStatement {
    pub path: PathBuf,
    pub sql: String,
    pub limit: ResultLimit,
}

impl FileStatement {
    pub fn run(&self) -> Result<Table, Refusal> {
        let read = || {
            let connection =
                guard::limited(Connection::open_with_flags(&self.path, OpenFlags::SQLITE_OPEN_READ_ONLY)?)?;
            connection.execute_batch("PRAGMA query_only = ON; PRAGMA trusted_schema = OFF")?;
            Table::read(connection.prepare(&self.sql)?, self.limit, exact_cell)
        };
        read().map_err(|error| match error.sqlite_error_code() {
            Some(ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                Refusal::unavailable("has no file that can be read")
            }
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
                Refusal::unavailable("is no SQLite database, or a damaged one")
            }
            Some(ErrorCode::DatabaseBusy) => Refusal::unavailable("is locked by another program"),
            _ => explain(error),
        })
    }
}
