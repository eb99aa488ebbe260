//! How types appear as tables, and values as cells.

use abiline_engine::internal::{Language, is_protected, json_number};
use abiline_engine::{Catalogue, Definition, EntityType, Kind, Value, View};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::Value as Cell;

/// The table that has the entities of all types, with when each was made and last edited.
pub const CHANGES: &str = "_changes";
pub(crate) const CHANGED: &str = "_changed";
/// The name of the person who made the last edit.
pub(crate) const CHANGED_BY: &str = "_changed_by";
/// The names of all who have made or edited it.
pub(crate) const CHANGED_EVER_BY: &str = "_changed_ever_by";
/// The properties that the last edit was of.
pub(crate) const CHANGED_PROPERTIES: &str = "_changed_properties";

/// With no offset, because SQLite's date functions would take that back to UTC.
pub(crate) fn local_time(instant: Timestamp, zone: &TimeZone) -> String {
    format!("{:.0}", zone.to_datetime(instant))
}

/// A name as a statement has it, in quotes only where SQL would take it for something else.
pub fn identifier(name: &str) -> String {
    const KEYWORDS: &str = "add all alter and as autoincrement between case cast check collate commit constraint create \
        cross current_date current_time current_timestamp default deferrable delete distinct drop else escape except \
        exists false foreign from full group having if in index indexed inner insert intersect into is isnull join left \
        limit natural not nothing notnull null on or order outer primary raise references returning right select set \
        table then to transaction true union unique update using values when where with";
    let is_plain = name.starts_with(|c: char| c.is_ascii_lowercase() || c == '_')
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
        && KEYWORDS.split(' ').all(|keyword| keyword != name);
    if is_plain { name.to_owned() } else { quoted(name) }
}

pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Text as a statement has it.
pub fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''").replace('\0', ""))
}

/// Whether the property's column is a JSON array.
pub fn holds_list(definition: &Definition) -> bool {
    definition.list && definition.formula.is_none()
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Column {
    pub name: String,
    /// `Formula` for whatever a formula gives.
    pub kind: Kind,
    pub is_list: bool,
    affinity: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub name: String,
    /// The first is `_id`.
    pub columns: Vec<Column>,
}

/// Entu's names are not checked as Abiline's are, and one such as `a.b` would be a path to MongoDB.
pub fn is_usable(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && !name.starts_with("sqlite_")
}

/// SQL does not tell names apart by their letter case, so the first one counts.
fn distinct<T>(things: impl Iterator<Item = T>, name: impl Fn(&T) -> &str) -> Vec<T> {
    let mut seen = std::collections::HashSet::new();
    things.filter(|thing| is_usable(name(thing)) && seen.insert(name(thing).to_lowercase())).collect()
}

impl Layout {
    pub fn all(catalogue: &Catalogue) -> Vec<Self> {
        let columns = [
            ("_id", Kind::Reference),
            ("_type", Kind::String),
            ("name", Kind::String),
            ("_created", Kind::Datetime),
            (CHANGED, Kind::Datetime),
        ];
        let columns = columns.map(|(name, kind)| Column::built_in(name, kind, "TEXT"));
        let details = [CHANGED_BY, CHANGED_EVER_BY, CHANGED_PROPERTIES]
            .map(|name| Column::built_in(name, Kind::String, "TEXT HIDDEN"));
        let changes = Self { name: CHANGES.into(), columns: columns.into_iter().chain(details).collect() };
        distinct(catalogue.types().map(Self::of).chain([changes]), |layout| &layout.name)
    }

    fn of(entity_type: &EntityType) -> Self {
        let ids = ["_id", "_parent"].map(|name| Column::built_in(name, Kind::Reference, "TEXT"));
        // `SELECT *` leaves a hidden column out.
        let times = ["_created", CHANGED].map(|name| Column::built_in(name, Kind::Datetime, "TEXT HIDDEN"));
        let own = entity_type.definitions.iter().filter(|definition| !is_protected(&definition.name)).map(Column::of);
        Self {
            name: entity_type.name.clone(),
            columns: distinct(ids.into_iter().chain(times).chain(own), |column| &column.name),
        }
    }

    pub fn declaration(&self) -> String {
        let columns: Vec<String> =
            self.columns.iter().map(|column| format!("{} {}", quoted(&column.name), column.affinity)).collect();
        format!("CREATE TABLE {} ({})", quoted(&self.name), columns.join(", "))
    }
}

impl Column {
    fn built_in(name: &str, kind: Kind, affinity: &str) -> Self {
        Self { name: name.into(), kind, is_list: false, affinity: affinity.into() }
    }

    pub fn holds_numbers(&self) -> bool {
        matches!(self.affinity.as_str(), "REAL" | "INTEGER")
    }

    fn of(definition: &Definition) -> Self {
        let (is_list, is_formula) = (holds_list(definition), definition.formula.is_some());
        let affinity = match definition.kind {
            _ if is_list => "TEXT",
            // Never an integer, with which a division would drop its fraction without a word.
            Kind::Number => "REAL",
            Kind::Boolean => "INTEGER",
            _ if is_formula => "",
            _ => "TEXT",
        };
        let kind = if is_formula { Kind::Formula } else { definition.kind };
        Self { name: definition.name.clone(), kind, is_list, affinity: affinity.into() }
    }

    /// The fields of the stored values that its cells are made from.
    pub fn paths(&self) -> Vec<String> {
        let fields: &[&str] = match self.kind {
            _ if self.name == "_id" || self.name.starts_with(CHANGED) => &[],
            _ if self.name == "_parent" => &["reference", "entity_type"],
            Kind::Formula => &["string", "number", "boolean", "date", "datetime"],
            Kind::File => &["filename"],
            Kind::Counter => &["string"],
            kind => &[kind.field().unwrap_or("string"), "language"],
        };
        fields.iter().map(|field| format!("{}.{field}", self.name)).collect()
    }

    pub fn cell(&self, entity: &View, zone: &TimeZone, language: Language) -> Cell {
        if self.name == "_id" {
            return entity.id().to_string().into();
        }
        let values = entity.values(&self.name);
        let has_own = values.iter().any(|value| value.language.as_deref() == Some(language.code()));
        let shown = if has_own { Some(language.code()) } else { values.iter().find_map(|v| v.language.as_deref()) };
        let in_language = values.iter().filter(|value| value.language.is_none() || value.language.as_deref() == shown);
        let mut cells = in_language.filter(|value| !value.carries_roles()).filter_map(|value| self.read(value, zone));
        if !self.is_list {
            return cells.next().unwrap_or(Cell::Null);
        }
        let items: Vec<_> = cells.map(|cell| cell.as_f64().map_or(cell, json_number)).collect();
        if items.is_empty() { Cell::Null } else { Cell::from(items).to_string().into() }
    }

    /// A value of another kind than the column's is left out, as MongoDB's filter would leave it.
    fn read(&self, value: &Value, zone: &TimeZone) -> Option<Cell> {
        let (number, boolean) = (value.number.map(Cell::from), value.boolean.map(|truth| Cell::from(u8::from(truth))));
        let kind = match self.kind {
            Kind::Formula if value.date.is_some() => Kind::Date,
            Kind::Formula if value.datetime.is_some() => Kind::Datetime,
            kind => kind,
        };
        let text = match kind {
            Kind::Number => return number,
            Kind::Boolean => return boolean,
            Kind::Formula if value.string.is_none() => return number.or(boolean),
            Kind::Reference => value.reference?.to_string(),
            Kind::Date => value.day()?.to_string(),
            Kind::Datetime => local_time(value.datetime?, zone),
            Kind::File => value.to_string(),
            _ => value.string.clone()?,
        };
        Some(text.into())
    }
}

/// A table in one line, for a model that writes SQL.
pub fn describe(entity_type: &EntityType) -> String {
    let column = |definition: &Definition| {
        let mut text = format!("{} {}", identifier(&definition.name), definition.kind);
        text.extend(definition.target_type().map(|target| format!(" to {target}")));
        text.extend(holds_list(definition).then_some(" list"));
        let choices: Vec<String> = definition.set.iter().take(20).map(|choice| literal(choice)).collect();
        text.extend((!choices.is_empty()).then(|| format!(" in ({})", choices.join(", "))));
        text
    };
    let own = entity_type.definitions.iter().filter(|definition| !is_protected(&definition.name)).map(column);
    format!("{}({})", identifier(&entity_type.name), own.collect::<Vec<_>>().join(", "))
}
