//! A database's tables, from the rows of its own catalogue.

use std::collections::HashMap;

use abiline_engine::Kind;
use serde_json::Value as Json;

use crate::result::Table;
use crate::source::{ColumnInfo, TableInfo};

fn text(cell: &Json) -> Option<String> {
    Some(Table::text(cell)).filter(|text| !text.is_empty())
}

fn kind_of(declared: &str) -> Option<Kind> {
    let word = declared.split(|c: char| !c.is_ascii_alphabetic() && c != '_').next().unwrap_or_default();
    Some(match word {
        _ if declared == "tinyint(1)" => Kind::Boolean,
        _ if declared.contains("range") => return None,
        "bool" | "boolean" => Kind::Boolean,
        "int" | "integer" | "tinyint" | "smallint" | "mediumint" | "bigint" | "unsigned" | "year" => Kind::Number,
        "numeric" | "number" | "decimal" | "real" | "double" | "float" | "money" => Kind::Number,
        "timestamp" | "datetime" => Kind::Datetime,
        "date" => Kind::Date,
        "char" | "character" | "varchar" | "nchar" | "nvarchar" | "clob" => Kind::String,
        "text" | "tinytext" | "mediumtext" | "longtext" | "citext" => Kind::String,
        _ => return None,
    })
}

/// PostgreSQL's catalogue gives a JSON array, and MySQL's the type itself, as in `enum('a','b')`.
fn allowed(labels: &Json, declared: &str) -> Vec<String> {
    match declared.strip_prefix("enum('").and_then(|rest| rest.strip_suffix("')")) {
        Some(list) => list.split("','").map(|label| label.replace("''", "'")).collect(),
        None => labels.as_str().and_then(|list| serde_json::from_str(list).ok()).unwrap_or_default(),
    }
}

fn column(row: &[Json]) -> ColumnInfo {
    let declared = Table::text(&row[5]);
    let (allowed, is_array) = (allowed(&row[8], &declared), declared.ends_with("[]"));
    let kind =
        kind_of(&declared.to_lowercase()).filter(|kind| allowed.is_empty() && (!is_array || *kind == Kind::String));
    ColumnInfo {
        name: Table::text(&row[4]),
        is_list: is_array && kind.is_some(),
        declared: if declared.starts_with("enum(") { "enum".to_owned() } else { declared },
        kind,
        comment: text(&row[6]),
        is_key: row[7] == 1,
        references: None,
        allowed,
    }
}

/// A row of `columns` has: the schema, the table, whether it is found without the schema, its comment, the column, its
/// type, its comment, whether it is in the primary key, and an enum's values. A table's rows stand together. A row of
/// `foreign_keys` has a schema, a table and a column, and then the same three that they refer to.
pub(super) fn read(columns: &Table, foreign_keys: &Table) -> Vec<TableInfo> {
    let path = |row: &[Json]| -> Vec<String> { row[..2].iter().filter_map(text).collect() };
    let table = |rows: &[Vec<Json>]| {
        let (first, path) = (&rows[0], path(&rows[0]));
        let name = if first[2] == 1 { Table::text(&first[1]) } else { path.join(".") };
        let columns = rows.iter().map(|row| column(row)).collect();
        TableInfo { name, path, comment: text(&first[3]), columns, ..TableInfo::default() }
    };
    let mut tables: Vec<TableInfo> = columns.rows.chunk_by(|one, other| one[..2] == other[..2]).map(table).collect();
    // The guard refuses a name with a backslash, which databases and the parser read in different ways.
    tables.retain(|table| !table.path.concat().contains('\\'));
    for table in &mut tables {
        table.hides_columns = table.columns.extract_if(.., |column| column.name.contains('\\')).count() > 0;
    }

    // SQLite spells a foreign key's names as its author did.
    let key = |path: &[String]| path.join(".").to_lowercase();
    let places: HashMap<String, usize> =
        tables.iter().zip(0..).map(|(table, place)| (key(&table.path), place)).collect();
    for row in &foreign_keys.rows {
        let find = |cells: &[Json]| {
            let place = *places.get(&key(&path(cells)))?;
            Some((place, tables[place].column(&text(&cells[2])?)?.name.clone()))
        };
        let Some(((own, name), (target, target_column))) = find(&row[..3]).zip(find(&row[3..])) else { continue };
        let target = (tables[target].name.clone(), target_column);
        if let Some(column) = tables[own].columns.iter_mut().find(|column| column.name == name) {
            column.references = Some(target);
        }
    }
    tables
}
