//! Tables as `CREATE TABLE` statements, the form in which a model has seen the most schemas.

use std::fmt;

use abiline_engine::Kind;
use abiline_query::{identifier, literal};

use super::schema::{Column, Role, Schema, Table};
use super::text::inert;

/// Stored text is shown only if it is this short, which leaves room for a value and little for an instruction.
const MAX_SHOWN: usize = 24;
const MAX_COMMENT: usize = 80;
const MAX_SEEN: usize = 6;
const MAX_ALLOWED: usize = 12;

impl Column {
    fn sql_type(&self) -> &'static str {
        match self.kind {
            Kind::Number if self.values.iter().all(|value| !value.text.contains('.')) && self.role != Role::Plain => {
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
    pub fn examples(&self, count: usize) -> Option<String> {
        let is_short = |text: &&String| text.chars().count() <= MAX_SHOWN;
        let (texts, most): (Vec<&String>, _) = match self.allowed.is_empty() {
            true => (self.values.iter().map(|value| &value.text).collect(), MAX_SEEN.max(count)),
            false => (self.allowed.iter().collect(), MAX_ALLOWED.max(count)),
        };
        let is_all = self.is_category() && texts.len() <= most && texts.iter().all(is_short);
        let shown = texts.into_iter().take(most).filter(is_short).take(if is_all { most } else { count });
        let shown: Vec<String> = shown.map(|text| literal(inert(text).trim())).collect();
        (self.is_text() && !shown.is_empty())
            .then(|| format!("{}{}", if is_all { "" } else { "e.g. " }, shown.join(", ")))
    }
}

impl Schema {
    /// Every database has a table of people. Where it holds the administrator alone and nothing links to it, a model
    /// would still take it for the customers or the students.
    pub(super) fn is_unused(&self, table: usize) -> bool {
        let has_rows = |table: &Table| table.columns.iter().any(|column| column.seen > 1);
        let own = &self.tables[table];
        own.name == "person"
            && self.dialect.is_none()
            && !has_rows(own)
            && self.steps(table).is_empty()
            && self.tables.iter().any(has_rows)
    }

    /// The tables that the model is told of.
    pub fn shown(&self) -> impl Iterator<Item = &Table> + Clone {
        (0..self.tables.len()).filter(|&place| !self.is_unused(place)).map(|place| &self.tables[place])
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for table in self.shown() {
            let has_values = table.columns.iter().any(|column| column.seen > 0);
            let comment = |text: &String| format!(" -- {:.MAX_COMMENT$}", inert(text));
            let about = table.info.as_ref().and_then(|info| info.comment.as_ref()).map(comment).unwrap_or_default();
            writeln!(f, "CREATE TABLE {} ({about}", identifier(&table.name))?;
            for (place, column) in table.columns.iter().enumerate() {
                let holds_ids = column.target().map_or(column, |target| self.tables[target].key()).name == "_id";
                write!(f, "  {} {}", identifier(&column.name), if holds_ids { "TEXT" } else { column.sql_type() })?;
                f.write_str(if column.is_list { "[]" } else { "" })?;
                match column.target().map(|target| &self.tables[target]) {
                    Some(to) => write!(f, " REFERENCES {}({})", identifier(&to.name), identifier(&to.key().name))?,
                    None if place == 0 => f.write_str(" PRIMARY KEY")?,
                    None => {}
                }
                f.write_str(if place + 1 < table.columns.len() { "," } else { "" })?;
                let stored = table.info.as_ref().and_then(|info| info.column(&column.property));
                f.write_str(&stored.and_then(|own| own.comment.as_ref()).map(comment).unwrap_or_default())?;
                match column.examples(1).filter(|_| column.target().is_none()) {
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
