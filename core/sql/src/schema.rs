//! The tables that a statement is written for: conventional ones with keys and foreign keys, and a sample of their values.

use std::collections::VecDeque;

use abiline_engine::Kind;
use abiline_engine::internal::{Language, Translation};
use abiline_query::{CHANGES, Dialect, TableInfo};

use crate::text::{fold, words};

/// The places of a table and of one of its columns.
pub type Place = (usize, usize);

/// What tells the rows of a type's table apart, and so what a reference to one holds.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Keys {
    Ids,
    /// A property that does, as imported data often has, and otherwise the `_id`.
    #[default]
    Own,
    /// Such a property, and otherwise the name. Whoever writes a change knows no `_id`.
    Names,
}

#[derive(Debug, Clone, Default)]
pub struct Schema {
    pub tables: Vec<Table>,
    pub dialect: Dialect,
    /// It is an outside database's, and not the entities'.
    pub is_external: bool,
    pub keys: Keys,
}

#[derive(Debug, Clone)]
pub struct Table {
    pub name: String,
    pub titles: Vec<Translation>,
    /// Its labels and their plurals, in every language.
    pub aliases: Vec<String>,
    /// The first is the key.
    pub columns: Vec<Column>,
    /// The sample has all of its rows.
    pub is_whole: bool,
    /// As an outside database has it.
    pub info: Option<TableInfo>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    Plain,
    /// A property that tells the entities apart, or else their `_id`.
    Key,
    /// To the table in this place.
    Reference(usize),
    /// A plain property that holds another table's keys, as imported data often has.
    Link(usize),
    /// True where this condition holds.
    Term(String),
    /// This aggregate.
    Metric(String),
}

#[derive(Debug, Clone)]
pub struct Column {
    /// As the model knows it.
    pub name: String,
    /// As `/ai/query` knows it.
    pub property: String,
    pub titles: Vec<Translation>,
    /// Its labels or synonyms.
    pub aliases: Vec<String>,
    pub role: Role,
    pub kind: Kind,
    pub is_list: bool,
    pub is_writable: bool,
    /// It is mandatory, and has no default.
    pub is_required: bool,
    pub is_multilingual: bool,
    pub allowed: Vec<String>,
    /// The different values that have been seen, oldest first.
    pub values: Vec<Stored>,
    /// How many values the sample had, with the repeats.
    pub seen: usize,
}

#[derive(Debug, Clone)]
pub struct Stored {
    pub text: String,
    pub folded: String,
    /// The same value in its other languages.
    pub translations: Vec<String>,
}

impl Column {
    pub fn label(&self, language: Language) -> String {
        let name = if let Role::Reference(_) = self.role { self.name.trim_end_matches("_id") } else { &self.name };
        language.label(name, &self.titles)
    }

    pub fn is_parent(&self) -> bool {
        self.property == "_parent"
    }

    /// Whether it is the `_id`, which means nothing to a person.
    pub fn is_opaque(&self) -> bool {
        self.role == Role::Key && self.property == "_id"
    }

    pub fn holds_whole_numbers(&self) -> bool {
        self.kind == Kind::Number && self.values.iter().all(|value| !value.text.contains('.'))
    }

    pub fn is_text(&self) -> bool {
        matches!(self.kind, Kind::String | Kind::Text | Kind::Counter | Kind::File)
    }

    pub fn is_time(&self) -> bool {
        matches!(self.kind, Kind::Date | Kind::Datetime)
    }

    /// Whether it sorts rows into kinds, as a status does, and does not name them.
    pub fn is_category(&self) -> bool {
        !self.allowed.is_empty() || self.values.len() * 2 <= self.seen
    }

    pub fn is_vocabulary(&self) -> bool {
        matches!(self.role, Role::Term(_) | Role::Metric(_))
    }

    pub fn target(&self) -> Option<usize> {
        if let Role::Reference(target) | Role::Link(target) = self.role { Some(target) } else { None }
    }
}

impl Table {
    pub fn label(&self, language: Language) -> String {
        language.label(&self.name, &self.titles)
    }

    /// As it is stored.
    pub fn stored_name(&self) -> &str {
        self.info.as_ref().map_or(&self.name, |info| &info.name)
    }

    /// A name that is taken gets another ending.
    pub fn add(&mut self, mut column: Column) {
        while self.columns.iter().any(|other| other.name == column.name) {
            column.name += "_2";
        }
        self.columns.push(column);
    }

    /// The columns that a statement can name, with their places. An outside table with no key has one only in name.
    pub fn visible(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.columns.iter().enumerate().filter(|(_, column)| self.info.is_none() || !column.is_opaque())
    }

    pub fn key(&self) -> &Column {
        &self.columns[0]
    }

    /// Whether a row is picked by its name, and a reference to it is given as that.
    pub fn is_keyed_by_name(&self) -> bool {
        self.info.is_none() && self.key().property == "name"
    }

    /// The columns that say who or what a row is. There are two where a name has two parts.
    pub fn labels(&self) -> Vec<usize> {
        if self.is_keyed_by_name() {
            return vec![0];
        }
        let texts = || (0..self.columns.len()).filter(|&c| self.columns[c].is_text() && !self.columns[c].is_list);
        let texts = || texts().filter(|&c| self.columns[c].role == Role::Plain);
        let named = |is_it: &dyn Fn(&str) -> bool| -> Vec<usize> {
            texts().filter(|&c| is_it(&self.columns[c].name)).take(2).collect()
        };
        let distinct = texts().filter(|&c| !self.columns[c].is_category()).take(1).collect();
        let choices =
            [named(&|name| name == "name"), named(&|name| name.ends_with("name") || name == "title"), distinct];
        choices.into_iter().find(|columns| !columns.is_empty()).unwrap_or_default()
    }
}

impl Schema {
    /// Every database has a table of people. Where it holds the administrator alone and nothing links to it, a model
    /// would still take it for the customers or the students. `_changes` has times that it would take for the data's own.
    pub fn is_withheld(&self, table: usize) -> bool {
        let has_rows = |table: &Table| table.columns.iter().any(|column| column.seen > 1);
        let own = &self.tables[table];
        let is_unused =
            own.name == "person" && !has_rows(own) && self.steps(table).is_empty() && self.tables.iter().any(has_rows);
        !self.is_external && (is_unused || own.name == CHANGES)
    }

    /// The tables that a statement's writer is told of.
    pub fn shown(&self) -> impl Iterator<Item = &Table> + Clone {
        (0..self.tables.len()).filter(|&place| !self.is_withheld(place)).map(|place| &self.tables[place])
    }

    /// By its name as it is stored.
    pub fn named(&self, name: &str) -> Option<usize> {
        self.tables.iter().position(|table| table.stored_name() == name)
    }

    pub fn column(&self, (table, column): Place) -> &Column {
        &self.tables[table].columns[column]
    }

    pub fn places(&self) -> impl Iterator<Item = Place> + '_ {
        self.tables.iter().enumerate().flat_map(|(t, table)| (0..table.columns.len()).map(move |c| (t, c)))
    }

    pub fn full_name(&self, place: Place) -> String {
        format!("{}.{}", self.tables[place.0].name, self.column(place).name)
    }

    /// The first table that has a row of this name, or else one where it is a part of a name.
    pub fn naming(&self, name: &str) -> Option<usize> {
        let (folded, parts) = (fold(name), words(name));
        let names =
            |table: usize| self.tables[table].labels().into_iter().flat_map(move |at| &self.column((table, at)).values);
        let has = |table: usize, part: &String| {
            names(table).any(|own| own.folded.contains(part) && words(&own.folded).contains(part))
        };
        let mut tables = 0..self.tables.len();
        let whole = tables.clone().find(|&table| names(table).any(|own| own.folded == folded));
        whole.or_else(|| tables.find(|&table| !parts.is_empty() && parts.iter().all(|part| has(table, part))))
    }

    /// Whether a table's or a column's name has this word, or a form of it.
    pub fn has_word(&self, word: &str) -> bool {
        let columns = self.tables.iter().flat_map(|table| &table.columns).map(|column| &column.name);
        let mut parts = columns.chain(self.tables.iter().map(|table| &table.name)).flat_map(|name| name.split('_'));
        parts.any(|part| part.len() > 2 && word.starts_with(part) && word.len() <= part.len() + 2)
    }

    /// The table whose rows a column's values stand for.
    pub fn identity(&self, place: Place) -> Option<usize> {
        if place.1 == 0 { Some(place.0) } else { self.column(place).target() }
    }

    /// Whether a join to this column can find many rows.
    pub fn repeats(&self, place: Place) -> bool {
        let column = self.column(place);
        column.target().is_some() && !(self.tables[place.0].is_whole && column.values.len() == column.seen)
    }

    /// A chain of joins, as conditions.
    pub fn describe(&self, path: &[(Place, Place)]) -> String {
        let steps = path.iter().map(|&(from, to)| format!("{} = {}", self.full_name(from), self.full_name(to)));
        steps.collect::<Vec<_>>().join(" AND ")
    }

    /// Each join that leads from a table to another: its own column, and the other's.
    pub fn steps(&self, table: usize) -> Vec<(Place, Place)> {
        let links = self.places().filter_map(|place| Some((place, (self.column(place).target()?, 0))));
        let both_ways = links.filter(|(from, to)| from.0 != to.0).flat_map(|(from, to)| [(from, to), (to, from)]);
        both_ways.filter(|(from, _)| from.0 == table).collect()
    }

    /// The shortest chains of joins from one of the tables to another. With two, it is unclear which is meant.
    pub fn paths(&self, starts: &[usize], end: usize) -> Vec<Vec<(Place, Place)>> {
        let mut waiting: VecDeque<_> = starts.iter().map(|&start| (start, Vec::new())).collect();
        let mut arrivals: Vec<Vec<usize>> = vec![Vec::new(); self.tables.len()];
        let mut found = Vec::new();
        while let Some((table, path)) = waiting.pop_front() {
            if arrivals[table].len() == 2 || arrivals[table].first().is_some_and(|&length| length < path.len()) {
                continue;
            }
            arrivals[table].push(path.len());
            waiting.extend(self.steps(table).into_iter().map(|step| (step.1.0, [&path[..], &[step]].concat())));
            found.extend((table == end).then_some(path));
        }
        found
    }
}
