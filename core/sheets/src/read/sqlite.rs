//! A SQLite file's tables, with their keys.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use abiline_engine::internal::Decimal;
use abiline_engine::{Error, ErrorKind, Kind, Result};
use jiff::Timestamp;
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};

use super::size::{MAX_CELL_BYTES, MAX_COLUMNS, MAX_SHEETS, Size, over};
use crate::cell::Cell;
use crate::row::Row;
use crate::sheet::{ForeignKey, Sheet};

/// A generated column is an expression of the file's own, so its time and its size are limited.
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// The place in the file's header that tells how it is written to.
const JOURNAL_BYTE: usize = 18;
const WRITE_AHEAD_LOG: u8 = 2;

fn unreadable(cause: rusqlite::Error) -> Error {
    Error::invalid(format!("The SQLite file cannot be read ({cause})"))
}

fn no_room(cause: std::io::Error) -> Error {
    Error::new(ErrorKind::Unavailable, format!("There is no room for a copy of the file ({cause})"))
}

/// The database at this path as one file, with the changes that are still in its `-wal` file.
pub fn sqlite_with_log(path: &Path) -> Result<tempfile::NamedTempFile> {
    let copy = tempfile::NamedTempFile::new().map_err(no_room)?;
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(unreadable)?;
    connection.execute("VACUUM INTO ?1", [copy.path().to_string_lossy()]).map_err(unreadable)?;
    Ok(copy)
}

/// By the same parts of a type's name as SQLite goes by.
fn declared_kind(name: &str) -> Option<Kind> {
    let kinds: [(&[&str], Kind); 5] = [
        (&["BOOL"], Kind::Boolean),
        (&["DATETIME", "TIMESTAMP"], Kind::Datetime),
        (&["DATE"], Kind::Date),
        (&["CHAR", "CLOB", "TEXT"], Kind::String),
        (&["INT", "REAL", "FLOA", "DOUB", "NUM", "DEC"], Kind::Number),
    ];
    kinds.into_iter().find(|(parts, _)| parts.iter().any(|part| name.contains(part))).map(|(_, kind)| kind)
}

/// SQLite keeps a time as text, as seconds since 1970, or as a Julian day. Some programs write milliseconds.
fn instant(number: f64) -> Option<Timestamp> {
    const JULIAN_1970: f64 = 2_440_587.5;
    let milliseconds = match number {
        2e6..3e6 => (number - JULIAN_1970) * 86_400_000.0,
        1e8..1e10 => number * 1000.0,
        1e11..1e13 => number,
        _ => return None,
    };
    Timestamp::from_millisecond(milliseconds.round() as i64).ok()
}

fn cell(stored: ValueRef<'_>, declared: Option<Kind>) -> Cell {
    let as_instant = |number| instant(number).filter(|_| matches!(declared, Some(Kind::Date | Kind::Datetime)));
    match stored {
        ValueRef::Null => Cell::Empty,
        ValueRef::Integer(number @ 0..=1) if declared == Some(Kind::Boolean) => Cell::Boolean(number == 1),
        ValueRef::Integer(number) if let Some(at) = as_instant(number as f64) => Cell::of_text(&at.to_string()),
        ValueRef::Real(number) if let Some(at) = as_instant(number) => Cell::of_text(&at.to_string()),
        // As text, it is refused as a number and not rounded.
        ValueRef::Integer(number) if number.unsigned_abs() > 1 << 53 => Cell::of_text(&number.to_string()),
        ValueRef::Integer(number) => Cell::Number(number as f64),
        ValueRef::Real(number) => Cell::Number(number),
        ValueRef::Text(bytes) => {
            str::from_utf8(bytes).map_or(Cell::Fault("is not text in UTF-8".into()), Cell::of_text)
        }
        ValueRef::Blob(_) => Cell::Empty,
    }
}

/// Views and virtual tables are left out, and so is binary data.
pub fn read(bytes: &[u8]) -> Result<Vec<Sheet>> {
    let folder = tempfile::tempdir().map_err(no_room)?;
    let path = folder.path().join("upload.sqlite");
    std::fs::File::create(&path).and_then(|mut file| file.write_all(bytes)).map_err(no_room)?;
    let mut connection = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(unreadable)?;
    let started = Instant::now();
    connection.progress_handler(10_000, Some(move || started.elapsed() > TIME_LIMIT)).map_err(unreadable)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_CELL_BYTES as i32).map_err(unreadable)?;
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
    if let Some(first) = sheets.first_mut() {
        let others = "SELECT printf('the %s \"%.80s\"', replace(type, 'virtual', 'virtual table'), name)
                      FROM pragma_table_list WHERE type IN ('view', 'virtual') LIMIT 50";
        first.left_out.extend(all(&connection, others, [], |row| row.get::<_, String>(0))?);
        if bytes.get(JOURNAL_BYTE) == Some(&WRITE_AHEAD_LOG) {
            first.left_out.push("any changes that were still in a -wal file beside the database".to_owned());
        }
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
    let described = "SELECT name, upper(type), pk > 0 FROM pragma_table_xinfo(?1)";
    let described: Vec<(String, String, bool)> = all(connection, described, [&name], |row| row.try_into())?;
    let columns: Vec<String> = described.iter().map(|(name, ..)| name.clone()).collect();
    let kinds: Vec<Option<Kind>> = described.iter().map(|(_, declared, _)| declared_kind(declared)).collect();
    if columns.len() > MAX_COLUMNS {
        return Err(over(MAX_COLUMNS, "columns"));
    }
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

    // Binary data is not even loaded, so it may be of any size.
    let quoted = |name: &String| format!("\"{}\"", name.replace('"', "\"\""));
    let cells = columns.iter().map(quoted).map(|own| format!("iif(typeof({own}) = 'blob', x'', {own})"));
    let select = format!("SELECT {} FROM {}", cells.collect::<Vec<_>>().join(", "), quoted(&name));
    let mut statement = connection.prepare(&select).map_err(unreadable)?;
    let (mut stored, mut rows, mut binary) = (statement.raw_query(), Vec::new(), BTreeSet::new());
    let mut number = 0;
    while let Some(values) = stored.next().map_err(unreadable)? {
        number += 1;
        let mut row = Row { number, ..Row::default() };
        for (at, kind) in kinds.iter().enumerate().rev() {
            let value = values.get_ref(at).map_err(unreadable)?;
            binary.extend(matches!(value, ValueRef::Blob(_)).then_some(at));
            size.add_text(value.as_bytes().map_or(0, <[u8]>::len))?;
            row.set(at, cell(value, *kind));
        }
        size.add_row(row.cells.len())?;
        rows.extend((!row.cells.is_empty()).then_some(row));
    }
    Ok(Sheet {
        primary_key: (0..columns.len()).filter(|&place| described[place].2).collect(),
        foreign_keys: keys.into_iter().filter_map(key).collect(),
        left_out: binary.into_iter().map(|at| format!("the binary data in \"{:.80}\"", columns[at])).collect(),
        declared: kinds.iter().enumerate().filter_map(|(at, kind)| Some((at, (*kind)?))).collect(),
        is_from_database: true,
        decimal: Some(Decimal::Point),
        name,
        columns,
        rows,
        ..Sheet::default()
    })
}
