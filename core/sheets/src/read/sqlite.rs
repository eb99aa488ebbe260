//! A SQLite file's tables, with their keys.

use std::io::Write;
use std::time::{Duration, Instant};

use abiline_engine::{Error, ErrorKind, Result};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};

use super::size::{MAX_SHEETS, Size, over};
use crate::cell::Cell;
use crate::sheet::{ForeignKey, Sheet};

/// A generated column is an expression of the file's own, so its time and its size are limited.
const TIME_LIMIT: Duration = Duration::from_secs(30);
const MAX_CELL_BYTES: i32 = 16 << 20;
/// The place in the file's header that tells how it is written to.
const JOURNAL_BYTE: usize = 18;
const WRITE_AHEAD_LOG: u8 = 2;

fn unreadable(cause: rusqlite::Error) -> Error {
    Error::invalid(format!("The SQLite file cannot be read ({cause})"))
}

fn cell(stored: ValueRef<'_>, is_boolean: bool) -> Cell {
    match stored {
        ValueRef::Null => Cell::Empty,
        ValueRef::Integer(number @ 0..=1) if is_boolean => Cell::Boolean(number == 1),
        // As text, it is refused as a number and not rounded.
        ValueRef::Integer(number) if number.unsigned_abs() > 1 << 53 => Cell::of_text(&number.to_string()),
        ValueRef::Integer(number) => Cell::Number(number as f64),
        ValueRef::Real(number) => Cell::Number(number),
        ValueRef::Text(bytes) => Cell::of_text(&String::from_utf8_lossy(bytes)),
        ValueRef::Blob(_) => Cell::Empty,
    }
}

/// Views and virtual tables are left out, and so is binary data.
pub fn read(bytes: &[u8]) -> Result<Vec<Sheet>> {
    let no_room = |error| Error::new(ErrorKind::Unavailable, format!("The server cannot hold the file ({error})"));
    let folder = tempfile::tempdir().map_err(no_room)?;
    let path = folder.path().join("upload.sqlite");
    std::fs::File::create(&path).and_then(|mut file| file.write_all(bytes)).map_err(no_room)?;
    let mut connection = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(unreadable)?;
    let started = Instant::now();
    connection.progress_handler(10_000, Some(move || started.elapsed() > TIME_LIMIT)).map_err(unreadable)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_CELL_BYTES).map_err(unreadable)?;
    connection.pragma_update(None, "trusted_schema", false).map_err(unreadable)?;

    let listing =
        "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY 1";
    let names = all(&connection, listing, [], |row| row.get::<_, String>(0))?;
    if names.len() > MAX_SHEETS {
        return Err(over(MAX_SHEETS, "tables"));
    }
    let mut size = Size::default();
    let mut sheets =
        names.into_iter().map(|name| read_table(&connection, name, &mut size)).collect::<Result<Vec<_>>>()?;
    if let Some(first) = sheets.first_mut().filter(|_| bytes.get(JOURNAL_BYTE) == Some(&WRITE_AHEAD_LOG)) {
        first.left_out.push("any changes that were still in a -wal file beside the database".to_owned());
    }
    Ok(sheets)
}

fn all<T>(
    connection: &Connection,
    sql: &str,
    values: impl rusqlite::Params,
    read: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    connection.prepare(sql).and_then(|mut statement| statement.query_map(values, read)?.collect()).map_err(unreadable)
}

fn read_table(connection: &Connection, name: String, size: &mut Size) -> Result<Sheet> {
    let described = "SELECT name, upper(type) LIKE 'BOOL%', pk > 0 FROM pragma_table_xinfo(?1)";
    let described: Vec<(String, bool, bool)> = all(connection, described, [&name], |row| row.try_into())?;
    let columns: Vec<String> = described.iter().map(|(name, ..)| name.clone()).collect();
    // A key of several columns is no reference.
    let keys = r#"SELECT "from", "table", coalesce("to", (SELECT name FROM pragma_table_info("table") WHERE pk = 1), '')
                  FROM pragma_foreign_key_list(?1) GROUP BY id HAVING count(*) = 1"#;
    let keys: Vec<(String, String, String)> = all(connection, keys, [&name], |row| row.try_into())?;
    let key = |(from, sheet, target_column): (String, String, String)| {
        Some(ForeignKey {
            column: columns.iter().position(|name| name.eq_ignore_ascii_case(&from))?,
            sheet,
            target_column,
        })
    };

    let mut statement =
        connection.prepare(&format!("SELECT * FROM \"{}\"", name.replace('"', "\"\""))).map_err(unreadable)?;
    let (mut stored, mut rows, mut number, mut has_binary) = (statement.raw_query(), Vec::new(), 0, false);
    while let Some(row) = stored.next().map_err(unreadable)? {
        let values =
            (0..columns.len()).map(|place| row.get_ref(place)).collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
        has_binary |= values.iter().any(|value| matches!(value, ValueRef::Blob(_)));
        number += 1;
        size.add(
            &mut rows,
            number,
            values.into_iter().zip(&described).map(|(value, own)| cell(value, own.1)).collect(),
        )?;
    }
    Ok(Sheet {
        primary_key: (0..columns.len()).filter(|&place| described[place].2).collect(),
        foreign_keys: keys.into_iter().filter_map(key).collect(),
        left_out: Vec::from_iter(has_binary.then(|| "binary data".to_owned())),
        is_from_database: true,
        decimal: Some(crate::spelling::Decimal::Point),
        name,
        columns,
        rows,
        ..Sheet::default()
    })
}
