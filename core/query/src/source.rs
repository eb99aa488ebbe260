//! Something that can be asked in SQL, and how a caller's statements are run on it.

use std::borrow::Cow;
use std::time::Duration;

use abiline_engine::internal::Language;
use abiline_engine::{Kind, Result, async_trait};
use jiff::tz::TimeZone;
use serde_json::Value as Json;

use crate::dialect::Dialect;
use crate::result::{ResultLimit, Table};

/// The values of a statement's parameters, by name.
pub type Arguments = serde_json::Map<String, Json>;

/// Longer text is prose, which nobody names whole.
const SAMPLED_CHARACTERS: usize = 201;

#[derive(Debug, Clone, Default)]
pub struct TableInfo {
    /// With its schema before it, unless a statement finds it without.
    pub name: String,
    /// Its schema, if it has one, and its own name.
    pub path: Vec<String>,
    /// What else people call it.
    pub labels: Vec<String>,
    pub comment: Option<String>,
    pub columns: Vec<ColumnInfo>,
    /// It has further columns, which the caller may not read.
    pub hides_columns: bool,
}

#[derive(Debug, Clone)]
pub struct ColumnInfo {
    pub name: String,
    /// Its type in the source's own words.
    pub declared: String,
    /// None for what is no text, number, truth or date, such as a UUID, an enum or JSON.
    pub kind: Option<Kind>,
    /// It holds an array of that kind.
    pub is_list: bool,
    pub comment: Option<String>,
    /// It is the primary key, or a part of it.
    pub is_key: bool,
    /// The names of a table and of its column.
    pub references: Option<(String, String)>,
    /// The values of an enum.
    pub allowed: Vec<String>,
}

/// What a statement runs on.
#[derive(Clone, Copy, PartialEq)]
pub enum Rows {
    Stored,
    /// Empty tables, which shows whether it can run at all.
    None,
}

/// One caller's view of some tables.
#[async_trait]
pub trait Source: Send + Sync {
    fn dialect(&self) -> Dialect;

    fn tables(&self) -> Cow<'_, [TableInfo]>;

    /// Refuses anything but one query on those tables. Dropping the future stops the work.
    async fn run(&self, settings: &Sql, sql: &str, arguments: &Arguments, rows: Rows) -> Result<Table>;

    /// These columns of a table's first rows, with long texts cut short. A list is a JSON array.
    async fn sample(&self, settings: &Sql, table: &TableInfo, columns: &[&ColumnInfo], rows: usize) -> Result<Table> {
        let dialect = self.dialect();
        let cell = |column: &&ColumnInfo| match dialect.identifier(&column.name) {
            name if column.is_list && dialect == Dialect::Postgres => format!("to_json({name}[1:20])"),
            name if column.declared == "money" => format!("CAST({name} AS NUMERIC)"),
            name if column.is_list || column.kind == Some(Kind::Number) => name,
            name => format!("substr({}, 1, {SAMPLED_CHARACTERS})", dialect.as_text(&name)),
        };
        let (cells, from) = (columns.iter().map(cell).collect::<Vec<_>>().join(", "), table.in_sql(dialect));
        // The same rows each time keep a model's prompt the same, and only an index makes that cheap.
        let keys = table.columns.iter().filter(|column| column.is_key);
        let keys: Vec<String> = keys.map(|key| format!("t.{}", dialect.identifier(&key.name))).collect();
        let order = if keys.is_empty() { String::new() } else { format!(" ORDER BY {}", keys.join(", ")) };
        let sql = format!("SELECT {cells} FROM {from} t{order} LIMIT {rows}");
        self.run(settings, &sql, &Arguments::new(), Rows::Stored).await
    }
}

impl TableInfo {
    /// As a statement names it.
    pub fn in_sql(&self, dialect: Dialect) -> String {
        match self.path.last() {
            Some(own) if *own != self.name => {
                self.path.iter().map(|part| dialect.identifier(part)).collect::<Vec<_>>().join(".")
            }
            _ => dialect.identifier(&self.name),
        }
    }

    /// Its columns, each as `table.column`.
    pub fn full_names(&self) -> impl Iterator<Item = String> + Clone {
        self.columns.iter().map(|own| format!("{}.{}", self.name, own.name))
    }

    /// The column's part of a `table.column` that names this table, whether or not it has that column.
    pub fn column_in<'n>(&self, full: &'n str) -> Option<&'n str> {
        full.strip_prefix(&self.name)?.strip_prefix('.')
    }

    pub fn column(&self, name: &str) -> Option<&ColumnInfo> {
        named(&self.columns, name, |column| &column.name)
    }

    pub fn find<'t>(tables: &'t [Self], name: &str) -> Option<&'t Self> {
        named(tables, name, |table| &table.name)
    }

    /// In one line, for a model that writes the source's own dialect.
    pub fn describe(&self, dialect: Dialect) -> String {
        let note = |comment: &Option<String>| comment.as_ref().map(|text| format!(" /* {text:.120} */"));
        let column = |column: &ColumnInfo| {
            let mut text = format!("{} {:.200}", dialect.identifier(&column.name), column.declared);
            let choices: Vec<String> = column.allowed.iter().take(20).map(|choice| dialect.literal(choice)).collect();
            text.extend((!choices.is_empty()).then(|| format!(" in ({})", choices.join(", "))));
            text.extend(column.is_key.then_some(" key"));
            text.extend(column.references.iter().map(|(table, column)| format!(" references {table}({column})")));
            text + &note(&column.comment).unwrap_or_default()
        };
        let columns = self.columns.iter().map(column).collect::<Vec<_>>().join(", ");
        format!("{}({columns}){}", self.in_sql(dialect), note(&self.comment).unwrap_or_default())
    }
}

/// The one with exactly this name, or else with it in another letter case.
fn named<'t, T>(all: &'t [T], name: &str, name_of: impl Fn(&T) -> &String) -> Option<&'t T> {
    let lower = name.to_lowercase();
    let exact = all.iter().find(|each| name_of(each) == name);
    exact.or_else(|| all.iter().find(|each| name_of(each).to_lowercase() == lower))
}

/// How one caller's statements are run.
#[derive(Debug, Clone)]
pub struct Sql {
    /// Decides the day and the month of an instant, and what `'now'` is.
    pub zone: TimeZone,
    /// Decides which value of a multilingual property is shown.
    pub language: Language,
    pub time_limit: Duration,
    pub result_limit: ResultLimit,
}

impl Sql {
    pub(crate) fn zone_name(&self) -> &str {
        self.zone.iana_name().unwrap_or("UTC")
    }

    pub async fn run(&self, source: &dyn Source, sql: &str) -> Result<Table> {
        self.run_with(source, sql, &Arguments::new()).await
    }

    /// With a value for each of its parameters, such as `:year`.
    pub async fn run_with(&self, source: &dyn Source, sql: &str, arguments: &Arguments) -> Result<Table> {
        source.run(self, sql, arguments, Rows::Stored).await
    }

    pub async fn rehearse(&self, source: &dyn Source, sql: &str, arguments: &Arguments) -> Result<Table> {
        source.run(self, sql, arguments, Rows::None).await
    }
}
