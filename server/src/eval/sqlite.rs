//! A SQLite file as a suite's database: each table becomes a type, and each foreign key a reference.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use abiline_engine::internal::{MAX_OPERATIONS, is_protected};
use abiline_engine::{EntityType, Id, Kind};
use abiline_query::{SqliteFile, Table};
use abiline_service::Member;
use abiline_service::executions::execute_unlogged;
use anyhow::{Context, Result};
use jiff::civil::{DateTime, Time};
use serde_json::{Value as Json, json};

/// A table, on its way to becoming a type.
struct Sheet {
    name: String,
    type_name: String,
    table: Table,
    /// For each column: its property's name and kind.
    properties: Vec<(String, Kind)>,
    /// For the columns that refer to a table: the places of that one, and of its column.
    targets: HashMap<usize, (usize, usize)>,
}

pub fn find(folder: &Path) -> Option<SqliteFile> {
    let files = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    files.filter(|path| path.extension().is_some_and(|end| end == "sqlite" || end == "db")).min().map(SqliteFile::new)
}

fn read_sheets(file: &SqliteFile) -> Result<Vec<Sheet>> {
    let (mut sheets, mut type_names) = (Vec::new(), HashSet::from(["person".to_owned()]));
    for name in file.table_names()? {
        let table = file.query(&format!("SELECT * FROM \"{}\"", name.replace('"', "\"\"")))?;
        let mut taken = HashSet::new();
        let property =
            |(place, name): (usize, &String)| (free_name(name, &mut taken, is_protected), kind_of(&table, place));
        let properties = table.columns.iter().enumerate().map(property).collect();
        let type_name = free_name(&name, &mut type_names, EntityType::is_reserved);
        sheets.push(Sheet { name, type_name, table, properties, targets: HashMap::new() });
    }
    for own in 0..sheets.len() {
        for key in file.foreign_keys(&sheets[own].name)? {
            let place =
                |sheet: &Sheet, name: &str| sheet.table.columns.iter().position(|c| c.eq_ignore_ascii_case(name));
            let target = sheets.iter().position(|sheet| sheet.name.eq_ignore_ascii_case(&key.target_table));
            let target = target.and_then(|target| Some((target, place(&sheets[target], &key.target_column)?)));
            // A key to a column whose values repeat is no reference, since it names no single row.
            let is_unique = |&(sheet, column): &(usize, usize)| {
                let mut known = HashSet::new();
                sheets[sheet].table.rows.iter().all(|row| row[column].is_null() || known.insert(&row[column]))
            };
            let target = target.filter(is_unique);
            if let (Some(column), Some(target)) = (place(&sheets[own], &key.column), target) {
                sheets[own].properties[column].1 = Kind::Reference;
                sheets[own].targets.insert(column, target);
            }
        }
    }
    Ok(sheets)
}

pub async fn load(file: &SqliteFile, member: &Member) -> Result<()> {
    let sheets = read_sheets(file).with_context(|| format!("cannot read {}", file.path().display()))?;
    let types = sheets
        .iter()
        .map(|sheet| operation("create_entity_type", json!({"name": sheet.type_name, "label": sheet.name})));
    apply(member, types.chain(sheets.iter().flat_map(|sheet| sheet.definitions(&sheets))).collect()).await?;

    let mut ids: HashMap<((usize, usize), String), Id> = HashMap::new();
    let (mut waiting, mut later): (Vec<usize>, _) = ((0..sheets.len()).collect(), Vec::new());
    while !waiting.is_empty() {
        let is_ready = |&own: &usize| sheets[own].targets.values().all(|(to, _)| *to == own || !waiting.contains(to));
        let own = waiting.remove(waiting.iter().position(is_ready).unwrap_or(0));
        let sheet = &sheets[own];
        let create = |row: &Vec<Json>| {
            let values: Vec<Json> = (0..row.len()).filter_map(|column| sheet.value(row, column, &ids)).collect();
            operation("create_entity", json!({"type": sheet.type_name, "properties": values}))
        };
        let made = apply(member, sheet.table.rows.iter().map(create).collect()).await;
        let made = made.with_context(|| format!("in the table {}", sheet.name))?;
        for (row, id) in sheet.table.rows.iter().zip(&made) {
            let unknown = sheet.targets.keys().filter(|&&column| sheet.value(row, column, &ids).is_none());
            later.extend(unknown.map(|&column| (*id, sheet, row, column)));
        }
        for &key in sheets.iter().flat_map(|other| other.targets.values()).filter(|(to, _)| *to == own) {
            ids.extend(sheet.table.rows.iter().zip(&made).map(|(row, id)| ((key, key_text(&row[key.1])), *id)));
        }
    }
    let updates = later.into_iter().filter_map(|(id, sheet, row, column)| {
        Some(operation("update_entity", json!({"_id": id, "properties": [sheet.value(row, column, &ids)?]})))
    });
    apply(member, updates.collect()).await.map(drop)
}

impl Sheet {
    fn definitions(&self, all: &[Self]) -> Vec<Json> {
        let define = |(place, (name, kind)): (usize, &(String, Kind))| {
            let is_name = *kind == Kind::String && (name.ends_with("name") || name == "title");
            let mut params = json!({"entityType": self.type_name, "name": name, "type": kind, "ordinal": place + 1, "search": is_name});
            if let Some((target, _)) = self.targets.get(&place) {
                params["referenceQuery"] = format!("_type.string={}", all[*target].type_name).into();
            }
            operation("add_property_definition", params)
        };
        self.properties.iter().enumerate().map(define).collect()
    }

    /// Nothing for an empty cell, or for a key that no entity has so far.
    fn value(&self, row: &[Json], column: usize, ids: &HashMap<((usize, usize), String), Id>) -> Option<Json> {
        let ((name, kind), cell) =
            (&self.properties[column], Some(&row[column]).filter(|cell| !key_text(cell).is_empty())?);
        let value = match kind {
            Kind::Reference => json!(ids.get(&(self.targets[&column], key_text(cell)))?),
            Kind::Number => cell.clone(),
            Kind::Date => json!(moment(cell)?.date()),
            Kind::Datetime => json!(format!("{}Z", moment(cell)?)),
            _ => Table::text(cell).into(),
        };
        Some(json!({"type": name, kind.field()?: value}))
    }
}

fn operation(name: &str, params: Json) -> Json {
    json!({"op": name, "params": params})
}

/// Returns the entity of each operation.
async fn apply(member: &Member, operations: Vec<Json>) -> Result<Vec<Id>> {
    let mut entities = Vec::new();
    for batch in operations.chunks(MAX_OPERATIONS) {
        let run = execute_unlogged(member, &json!(batch)).await?;
        if let Some(failure) = run.failure {
            return Err(failure.error.into());
        }
        entities.extend(run.applied.iter().filter_map(|applied| applied.receipt.entity));
    }
    Ok(entities)
}

fn key_text(cell: &Json) -> String {
    Table::text(cell).trim().to_owned()
}

fn moment(cell: &Json) -> Option<DateTime> {
    cell.as_str().filter(|text| text.contains('-'))?.parse().ok()
}

fn kind_of(table: &Table, column: usize) -> Kind {
    let cells = || table.rows.iter().map(|row| &row[column]).filter(|cell| !key_text(cell).is_empty());
    match cells().map(moment).collect::<Option<Vec<_>>>() {
        _ if cells().next().is_none() => Kind::String,
        _ if cells().all(Json::is_number) => Kind::Number,
        Some(moments) if moments.iter().all(|moment| moment.time() == Time::MIN) => Kind::Date,
        Some(_) => Kind::Datetime,
        None if cells().any(|cell| key_text(cell).len() > 500) => Kind::Text,
        None => Kind::String,
    }
}

/// `UnitPrice` is `unit_price`. A name that Abiline does not allow gets `the_` before it.
fn free_name(original: &str, taken: &mut HashSet<String>, is_reserved: fn(&str) -> bool) -> String {
    let mut spaced = String::new();
    for letter in original.chars() {
        spaced.extend((letter.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
        spaced.push(letter);
    }
    let parts: Vec<&str> = spaced.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).collect();
    let mut name = parts.join("_").to_lowercase();
    while is_reserved(&name) || !name.starts_with(char::is_alphabetic) || !taken.insert(name.clone()) {
        name.insert_str(0, "the_");
    }
    name
}
