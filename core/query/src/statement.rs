//! One statement in SQLite: checked and run. Both happen in a sandbox.

use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use serde::{Deserialize, Serialize};

use crate::fetched::{Server, to_cell};
use crate::guard::{self, explain};
use crate::refusal::Refusal;
use crate::result::{ResultLimit, Table, exact_cell, plain_cell};
use crate::source::Arguments;
use crate::tables::Layout;
use crate::{clock, file_clock, letter_case, maths, sums, virtual_table};

#[derive(Serialize, Deserialize)]
pub(crate) struct Statement {
    pub sql: String,
    pub arguments: Arguments,
    pub limit: ResultLimit,
    pub layouts: Vec<Layout>,
    /// In the caller's time zone.
    pub now: DateTime,
}

impl Statement {
    pub fn run(&self, server: Server) -> Result<Table, Refusal> {
        let open = || {
            let connection = guard::limited(Connection::open_in_memory()?)?;
            virtual_table::install(&connection, &self.sql, &self.layouts, server)?;
            clock::install(&connection, self.now)?;
            letter_case::install(&connection)?;
            maths::install(&connection)?;
            sums::install(&connection)?;
            connection.pragma_update(None, "query_only", true).map(|()| connection)
        };
        let mut connection = open().map_err(explain)?;
        guard::inspect(&mut connection, &self.sql, &self.layouts)?;
        let table =
            self.bind(&connection).and_then(|bound| Table::read(bound, self.limit, plain_cell)).map_err(explain)?;
        Ok(Table { sql: self.sql.clone(), ..table })
    }

    fn bind<'c>(&self, connection: &'c Connection) -> rusqlite::Result<rusqlite::Statement<'c>> {
        let mut bound = connection.prepare(&self.sql)?;
        for place in 1..=bound.parameter_count() {
            let name = bound.parameter_name(place).unwrap_or("?");
            let given =
                self.arguments.get(&name[1..]).ok_or_else(|| rusqlite::Error::InvalidParameterName(name.to_owned()))?;
            bound.raw_bind_parameter(place, to_cell(given.clone()))?;
        }
        Ok(bound)
    }
}

/// A statement on a SQLite file, which has its rows already.
#[derive(Serialize, Deserialize)]
pub(crate) struct FileStatement {
    pub path: PathBuf,
    pub sql: String,
    pub limit: ResultLimit,
    /// The name of the caller's time zone.
    pub zone: String,
}

impl FileStatement {
    pub fn run(&self) -> Result<Table, Refusal> {
        let read = || {
            let connection =
                guard::limited(Connection::open_with_flags(&self.path, OpenFlags::SQLITE_OPEN_READ_ONLY)?)?;
            connection.execute_batch("PRAGMA query_only = ON; PRAGMA trusted_schema = OFF")?;
            file_clock::install(&connection, TimeZone::get(&self.zone).unwrap_or(TimeZone::UTC), Timestamp::now())?;
            letter_case::install_like(&connection)?;
            maths::install(&connection)?;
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
