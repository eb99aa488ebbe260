//! Tables as `CREATE TABLE` statements, the form in which a model has seen the most schemas.

use std::fmt;

use abiline_engine::Kind;
use abiline_query::{Dialect, identifier, literal};
use abiline_sql::{Column, Keys, Role, Schema, Table};

use super::text::inert;

/// Stored text is shown only if it is this short, which leaves room for a value and little for an instruction.
const MAX_SHOWN: usize = 24;
const MAX_COMMENT: usize = 80;
/// A column with more values than this is shown with one of them.
const FEW_VALUES: usize = 4;
const MAX_SEEN: usize = 6;
const MAX_ALLOWED: usize = 12;

fn sql_type(column: &Column) -> &'static str {
    match column.kind {
        Kind::Number if column.values.iter().all(|value| !value.text.contains('.')) && column.role != Role::Plain => {
            "INTEGER"
        }
        Kind::Number => "NUMERIC",
        Kind::Boolean => "BOOLEAN",
        Kind::Date => "DATE",
        Kind::Datetime => "DATETIME",
        _ => "TEXT",
    }
}

/// All of its values if they are few, and otherwise `count` examples.
fn examples(column: &Column, count: usize) -> Option<String> {
    let is_short = |text: &&String| text.chars().count() <= MAX_SHOWN;
    let (texts, most): (Vec<&String>, _) = match column.allowed.is_empty() {
        true => (column.values.iter().map(|value| &value.text).collect(), MAX_SEEN.max(count)),
        false => (column.allowed.iter().collect(), MAX_ALLOWED.max(count)),
    };
    let is_all = column.is_category() && texts.len() <= most && texts.iter().all(is_short);
    let shown = texts.into_iter().take(most).filter(is_short).take(if is_all { most } else { count });
    let shown: Vec<String> = shown.map(|text| literal(inert(text).trim())).collect();
    (column.is_text() && !shown.is_empty())
        .then(|| format!("{}{}", if is_all { "" } else { "e.g. " }, shown.join(", ")))
}

struct Annotated<'a>(&'a Schema);

impl fmt::Display for Annotated<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for table in self.0.shown() {
            let has_values = table.columns.iter().any(|column| column.seen > 0);
            let comment = |text: &String| format!(" -- {:.MAX_COMMENT$}", inert(text));
            let about = table.info.as_ref().and_then(|info| info.comment.as_ref()).map(comment).unwrap_or_default();
            writeln!(f, "CREATE TABLE {} ({about}", identifier(&table.name))?;
            for (place, column) in table.columns.iter().enumerate() {
                let holds_ids = column.target().map_or(column, |target| self.0.tables[target].key()).name == "_id";
                write!(f, "  {} {}", identifier(&column.name), if holds_ids { "TEXT" } else { sql_type(column) })?;
                f.write_str(if column.is_list { "[]" } else { "" })?;
                match column.target().map(|target| &self.0.tables[target]) {
                    Some(to) => write!(f, " REFERENCES {}({})", identifier(&to.name), identifier(&to.key().name))?,
                    None if place == 0 => f.write_str(" PRIMARY KEY")?,
                    None => {}
                }
                f.write_str(if place + 1 < table.columns.len() { "," } else { "" })?;
                let stored = table.info.as_ref().and_then(|info| info.column(&column.property));
                f.write_str(&stored.and_then(|own| own.comment.as_ref()).map(comment).unwrap_or_default())?;
                match examples(column, 1).filter(|_| column.target().is_none()) {
                    Some(examples) => writeln!(f, " -- {examples}")?,
                    None if column.is_text()
                        && column.seen == 0
                        && has_values
                        && stored.is_none_or(|own| own.kind.is_some()) =>
                    {
                        writeln!(f, " -- empty")?
                    }
                    None => writeln!(f)?,
                }
            }
            writeln!(f, ");")?;
        }
        Ok(())
    }
}

/// With a line for each column and what is known of it, for a model that calls tools.
pub(crate) fn annotated_tables(schema: &Schema) -> String {
    Annotated(schema).to_string()
}

/// In a line each. Every token here is read again after a restart.
pub(crate) fn plain_tables<'t>(tables: impl Iterator<Item = &'t Table>, schema: &Schema) -> String {
    let line = |table: &Table| {
        let columns: Vec<String> = table
            .visible()
            .filter(|(_, column)| !is_copy(column, table))
            .map(|(_, column)| plain_column(column, table, schema))
            .collect();
        let about = table.info.as_ref().and_then(|info| info.comment.as_ref());
        format!(
            "CREATE TABLE {} ({}){};",
            schema.dialect.identifier(&table.name),
            columns.join(", "),
            remark(about.into_iter().cloned())
        )
    };
    tables.map(line).collect::<Vec<_>>().join("\n")
}

/// An import gives each type a computed name, which may only repeat another column.
fn is_copy(column: &Column, table: &Table) -> bool {
    let texts = |column: &Column| column.values.iter().map(|value| value.folded.clone()).collect::<Vec<_>>();
    let is_original = |other: &Column| other.is_writable && other.seen == column.seen && texts(other) == texts(column);
    table.info.is_none()
        && column.name == "name"
        && !column.is_writable
        && column.seen > 0
        && table.columns.iter().any(is_original)
}

/// Stored text must not end the comment that it stands in.
fn remark(parts: impl Iterator<Item = String>) -> String {
    let parts: Vec<String> = parts.map(|part| format!("{:.MAX_COMMENT$}", inert(&part)).replace("*/", "* /")).collect();
    if parts.is_empty() { String::new() } else { format!(" /* {} */", parts.join(", ")) }
}

fn plain_column(column: &Column, table: &Table, schema: &Schema) -> String {
    let (dialect, stored) = (schema.dialect, table.info.as_ref().and_then(|info| info.column(&column.property)));
    let kind = match (stored, column.kind) {
        // Such as a UUID, JSON or an array, which the database's own functions and operators tell apart.
        (Some(stored), _)
            if dialect != Dialect::Sqlite && (stored.kind.is_none() && stored.allowed.is_empty() || stored.is_list) =>
        {
            format!("{:.30}", inert(&stored.declared.to_uppercase()))
        }
        // That is a small number in MySQL, which may well be a rating.
        (_, Kind::Boolean) if dialect == Dialect::MySql => "TINYINT".to_owned(),
        (_, Kind::Datetime) if dialect == Dialect::Postgres => "TIMESTAMP".to_owned(),
        (_, Kind::Number) => "NUMERIC".to_owned(),
        _ => sql_type(column).to_owned(),
    };
    let (name, is_for_change) = (dialect.identifier(&column.name), schema.keys == Keys::Names);
    let kind = if is_for_change && column.is_list { kind + "[]" } else { kind };
    if is_for_change && !column.is_writable && !column.is_opaque() {
        return format!("{name} {kind} /* computed */");
    }
    if let Some(target) = column.target().map(|target| &schema.tables[target]) {
        return format!(
            "{name} {kind} REFERENCES {}({})",
            dialect.identifier(&target.name),
            dialect.identifier(&target.key().name)
        );
    }
    let values: Vec<&String> = match &column.allowed[..] {
        // It would be copied into new rows, and the opening would change with the data.
        [] if is_for_change => Vec::new(),
        [] => column
            .values
            .iter()
            .map(|value| &value.text)
            .take(if column.values.len() > FEW_VALUES { 1 } else { FEW_VALUES })
            .collect(),
        allowed => allowed.iter().take(MAX_ALLOWED).collect(),
    };
    let shown = values
        .into_iter()
        .filter(|text| column.is_text() && text.chars().count() <= MAX_SHOWN)
        .map(|text| literal(text));
    format!("{name} {kind}{}", remark(stored.and_then(|own| own.comment.clone()).into_iter().chain(shown)))
}
