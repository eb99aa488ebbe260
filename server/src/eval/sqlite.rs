//! A SQLite file as a suite's database: each table becomes a type, and each foreign key a reference.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use abiline_engine::host::{MAX_OPERATIONS, Plan, is_protected, json_number};
use abiline_engine::{EntityType, Id, Kind};
use abiline_query::{Table, literal};
use abiline_store::ExecuteOptions;
use anyhow::{Context, Result};
use jiff::civil::{DateTime, Time};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde_json::{Value as Json, json};

use crate::member::Member;

const TIME_LIMIT: Duration = Duration::from_secs(10);
const TABLES: &str = "FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'";

pub struct SqliteFile(PathBuf);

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

impl SqliteFile {
    pub fn find(folder: &Path) -> Option<Self> {
        let files = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
        files.filter(|path| path.extension().is_some_and(|end| end == "sqlite" || end == "db")).min().map(Self)
    }

    /// The statement may be a model's, so it can neither write nor open another file, nor run for ever.
    pub fn query(&self, sql: &str) -> Result<Table> {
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
        let rows = rows.collect::<Result<_, _>>()?;
        Ok(Table { sql: sql.to_owned(), columns, rows, truncated: false })
    }

    fn texts(&self, sql: &str) -> Result<Vec<Vec<String>>> {
        Ok(self.query(sql)?.rows.iter().map(|row| row.iter().map(Table::text).collect()).collect())
    }

    /// Its own `CREATE TABLE` statements, each on a line.
    pub fn tables(&self) -> Result<String> {
        let statements = self.texts(&format!("SELECT sql {TABLES}"))?.concat();
        Ok(statements.iter().map(|sql| sql.split_whitespace().collect::<Vec<_>>().join(" ") + ";\n").collect())
    }

    fn sheets(&self) -> Result<Vec<Sheet>> {
        let (mut sheets, mut type_names) = (Vec::new(), HashSet::from(["person".to_owned()]));
        for name in self.texts(&format!("SELECT name {TABLES}"))?.concat() {
            let table = self.query(&format!("SELECT * FROM \"{}\"", name.replace('"', "\"\"")))?;
            let mut taken = HashSet::new();
            let property =
                |(place, name): (usize, &String)| (free_name(name, &mut taken, is_protected), kind_of(&table, place));
            let properties = table.columns.iter().enumerate().map(property).collect();
            let type_name = free_name(&name, &mut type_names, EntityType::is_reserved);
            sheets.push(Sheet { name, type_name, table, properties, targets: HashMap::new() });
        }
        for own in 0..sheets.len() {
            // A key of several columns is no reference, so they stay as they are.
            let keys = format!(
                "SELECT \"from\", \"table\", coalesce(\"to\", (SELECT name FROM pragma_table_info(\"table\") WHERE pk = 1)) \
                 FROM pragma_foreign_key_list({}) GROUP BY id HAVING count(*) = 1",
                literal(&sheets[own].name)
            );
            for key in self.texts(&keys)? {
                let place =
                    |sheet: &Sheet, name: &str| sheet.table.columns.iter().position(|c| c.eq_ignore_ascii_case(name));
                let target = sheets.iter().position(|sheet| sheet.name.eq_ignore_ascii_case(&key[1]));
                let target = target.and_then(|target| Some((target, place(&sheets[target], &key[2])?)));
                // Nor is one to a column whose values repeat, since it names no single row.
                let is_unique = |&(sheet, column): &(usize, usize)| {
                    let mut known = std::collections::HashSet::new();
                    sheets[sheet].table.rows.iter().all(|row| row[column].is_null() || known.insert(&row[column]))
                };
                let target = target.filter(is_unique);
                if let (Some(column), Some(target)) = (place(&sheets[own], &key[0]), target) {
                    sheets[own].properties[column].1 = Kind::Reference;
                    sheets[own].targets.insert(column, target);
                }
            }
        }
        Ok(sheets)
    }

    pub async fn load(&self, member: &Member) -> Result<()> {
        let sheets = self.sheets().with_context(|| format!("cannot read {}", self.0.display()))?;
        let types = sheets
            .iter()
            .map(|sheet| operation("create_entity_type", json!({"name": sheet.type_name, "label": sheet.name})));
        apply(member, types.chain(sheets.iter().flat_map(|sheet| sheet.definitions(&sheets))).collect()).await?;

        let mut ids: HashMap<((usize, usize), String), Id> = HashMap::new();
        let (mut waiting, mut later): (Vec<usize>, _) = ((0..sheets.len()).collect(), Vec::new());
        while !waiting.is_empty() {
            let is_ready =
                |&own: &usize| sheets[own].targets.values().all(|(to, _)| *to == own || !waiting.contains(to));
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
        let run =
            member.database.execute(member.person, Plan::check(&json!(batch))?, ExecuteOptions::default()).await?.run;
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
