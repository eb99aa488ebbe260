//! A question as a typed query, and that as SQL.

use abiline_engine::host::{Language, number_text};
use abiline_engine::{Definition, EntityType, Kind, Value};
use abiline_query::{holds_list, identifier, literal};
use jiff::tz::TimeZone;

use crate::guided::conditions::Test;

#[derive(Clone)]
pub(super) struct Filter {
    /// What it is about. A follow-up replaces the filters of the same key.
    pub key: String,
    pub sql: String,
    /// How the reply says it.
    pub words: String,
}

#[derive(Clone, PartialEq)]
pub(super) struct Output {
    pub sql: String,
    pub name: String,
}

#[derive(Clone)]
pub(super) struct Group {
    pub key: String,
    pub label: Output,
    /// A list whose items are the groups.
    pub items_of: Option<String>,
    pub is_time: bool,
}

#[derive(Clone)]
pub(super) struct Typed<'a> {
    pub table: &'a EntityType,
    pub filters: Vec<Filter>,
    /// The columns of a list. They count for nothing once there is a measure.
    pub shown: Vec<Output>,
    pub group: Option<Group>,
    pub measure: Option<Output>,
    /// What to sort by, and whether from the highest.
    pub order: Option<(String, bool)>,
    pub limit: Option<usize>,
}

impl Output {
    pub fn count() -> Self {
        Self { sql: "count(*)".into(), name: "count".into() }
    }

    fn aliased(&self) -> String {
        let name = identifier(&self.name);
        if name == self.sql { name } else { format!("{} AS {name}", self.sql) }
    }
}

impl<'a> Typed<'a> {
    pub fn of(table: &'a EntityType) -> Self {
        Self { table, filters: Vec::new(), shown: Vec::new(), group: None, measure: None, order: None, limit: None }
    }

    /// Whether it is about entities that the question names.
    pub fn has_focus(&self) -> bool {
        self.filters.iter().any(|filter| filter.key == "_id")
    }

    pub fn sql(&self) -> String {
        let group = self.group.as_ref().filter(|_| self.measure.is_some());
        let outputs: Vec<&Output> = match &self.measure {
            Some(measure) => group.map(|group| &group.label).into_iter().chain([measure]).collect(),
            None => self.shown.iter().collect(),
        };
        let outputs: Vec<String> = outputs.into_iter().map(Output::aliased).collect();
        let mut sql = format!("SELECT {} FROM {}", outputs.join(", "), identifier(&self.table.name));
        sql.extend(group.and_then(|group| group.items_of.as_ref()).map(|list| format!(", json_each({list}) AS item")));
        let mut conditions: Vec<String> = self.filters.iter().map(|filter| filter.sql.clone()).collect();
        // Nothing is not the lowest value, and no group that can be ranked or placed in time.
        let ranked = self.order.as_ref().filter(|_| self.limit.is_some() && self.measure.is_none()).map(|(key, _)| key);
        let placed = group.filter(|group| group.is_time || self.limit.is_some()).map(|group| &group.key);
        conditions.extend(ranked.or(placed).map(|key| format!("{key} IS NOT NULL")));
        sql.extend((!conditions.is_empty()).then(|| format!(" WHERE {}", conditions.join(" AND "))));
        sql.extend(group.map(|group| format!(" GROUP BY {}", group.key)));
        let way = |is_descending: bool| if is_descending { " DESC" } else { "" };
        sql += &match (group, &self.order) {
            (Some(_), Some((_, is_descending))) => format!(" ORDER BY 2{}, 1", way(*is_descending)),
            (Some(group), None) if !group.is_time => " ORDER BY 2 DESC, 1".to_owned(),
            (None, _) if self.measure.is_some() || self.has_focus() && self.order.is_none() => String::new(),
            (None, Some((key, is_descending))) => format!(" ORDER BY {key}{}, 1", way(*is_descending)),
            _ => " ORDER BY 1".to_owned(),
        };
        sql.extend(self.limit.map(|limit| format!(" LIMIT {limit}")));
        sql
    }
}

/// A column, with its table's name, for use inside a subquery.
pub(super) fn qualified(table: &EntityType, column: &str) -> String {
    format!("{}.{}", identifier(&table.name), identifier(column))
}

/// A column, with its table's name only if `json_each` has one of that name too.
pub(super) fn column_of(table: &EntityType, definition: &Definition) -> String {
    const TAKEN: [&str; 10] = ["key", "value", "type", "atom", "id", "parent", "fullkey", "path", "json", "root"];
    if TAKEN.contains(&&*definition.name) { qualified(table, &definition.name) } else { identifier(&definition.name) }
}

/// A column of the entity that `id` stands for.
pub(super) fn looked_up(target: &EntityType, column: &str, id: &str) -> String {
    format!("(SELECT {} FROM {} AS other WHERE other._id = {id})", identifier(column), identifier(&target.name))
}

/// `test` is the rest of a condition, such as `= 5`, which one of a list's items must meet.
pub(super) fn any_value(table: &EntityType, definition: &Definition, test: &str) -> String {
    let column = column_of(table, definition);
    match holds_list(definition) {
        true => format!("EXISTS (SELECT 1 FROM json_each({column}) WHERE value {test})"),
        false => format!("{column} {test}"),
    }
}

pub(super) fn constant(value: &Value, zone: &TimeZone) -> String {
    match (value.number, value.reference, value.datetime) {
        (Some(number), ..) => number_text(number),
        (_, Some(id), _) => literal(&id.to_string()),
        (.., Some(instant)) => literal(&format!("{:.0}", zone.to_datetime(instant))),
        _ => literal(&value.to_string()),
    }
}

pub(super) fn sign(comparison: &str) -> &'static str {
    [("gt", ">"), ("gte", ">="), ("lt", "<"), ("lte", "<="), ("ne", "!=")]
        .iter()
        .find(|(word, _)| *word == comparison)
        .map_or("=", |(_, sign)| sign)
}

pub(super) fn negated(sql: &str) -> String {
    format!("({sql}) IS NOT 1")
}

pub(super) fn condition(table: &EntityType, definition: &Definition, test: &Test, zone: &TimeZone) -> String {
    match test {
        Test::Missing => format!("{} IS NULL", column_of(table, definition)),
        Test::Contains(text) => {
            let escaped = text.replace('!', "!!").replace('%', "!%").replace('_', "!_");
            any_value(table, definition, &format!("LIKE {} ESCAPE '!'", literal(&format!("%{escaped}%"))))
        }
        Test::Compare(_, value) if definition.kind == Kind::Boolean => {
            any_value(table, definition, if value.boolean == Some(true) { "= 1" } else { "IS NOT 1" })
        }
        Test::Compare("ne", value) => negated(&any_value(table, definition, &format!("= {}", constant(value, zone)))),
        Test::Compare(comparison, value) => {
            any_value(table, definition, &format!("{} {}", sign(comparison), constant(value, zone)))
        }
    }
}

pub(super) fn yes_or_no(column: &str, language: Language) -> String {
    format!("iif({column}, {})", language.pick("'yes', 'no'", "'jah', 'ei'"))
}
