//! The patterns that a model's statements are held to while it writes: only real tables, columns and allowed values.
//!
//! A local service applies a pattern to the JSON text, so it has to know JSON's escapes.

use std::collections::BTreeMap;

use abiline_engine::Kind;
use abiline_query::literal;
use abiline_sql::{Column, Schema, Table};
use serde_json::{Value as Json, json};

use crate::dialogue::NONE;

/// How a question to the person begins.
pub(super) const ASK: &str = "ASK ";
/// For each kind of statement, so that all fit Ollama's room for a grammar. Past it, only the tables are held to.
const MAX_BYTES: usize = 6_000;
const REST: &str = r#"([^"\n\\]|\\["n\\])+"#;
/// Up to the end of the statement.
const CLAUSE: &str = r#"([^;"\n\\]|\\["n\\])+"#;
/// An apostrophe is allowed only inside a word, where a model often leaves it single. Anywhere else, a model that wants a
/// clause which the pattern lacks would go on inside the text.
const TEXT: &str = r#"'([^'"\n\\]|[A-Za-z]''?[A-Z]?[a-z]|s'' |\\["n\\])*'"#;
const ITEM: &str = r#"'([^'"\n\\\]]|[A-Za-z]''?[A-Z]?[a-z])*'"#;
/// A function's call or a subquery, with brackets three deep.
const CALL: &str = r#"[A-Z_]*[(]([^;()"\n\\]|[(]([^;()"\n\\]|[(][^;()"\n\\]*[)])*[)])*[)]"#;
const CASE: &str = r#"CASE [^;"\n\\]+ END"#;

fn any_of(choices: impl IntoIterator<Item = String>) -> String {
    format!("({})", choices.into_iter().collect::<Vec<_>>().join("|"))
}

fn names<'c>(columns: impl IntoIterator<Item = &'c Column>) -> String {
    any_of(columns.into_iter().map(|column| column.name.clone()))
}

/// A pattern for each table, unless they are too long together.
fn for_each_table(schema: &Schema, of: impl Fn(usize, &Table) -> Option<String>) -> Option<String> {
    let each = schema.tables.iter().enumerate().filter_map(|(place, table)| of(place, table));
    Some(any_of(each)).filter(|own| (3..MAX_BYTES).contains(&own.len()))
}

/// What a column may be set to. A new row has no cells to compute from.
fn values(column: &Column, is_new: bool) -> String {
    let is_plain = |value: &String| value.chars().all(|c| c.is_alphanumeric() || c == ' ' || c == '_' || c == '-');
    let item = if column.kind == Kind::Number { "[0-9.]+" } else { ITEM };
    let own = match column.kind {
        _ if column.is_list && is_new => format!(r"ARRAY\[({item}(, )?)*\]"),
        _ if column.is_list => {
            format!(r"ARRAY\[({item}(, )?)*\]|(ARRAY_(APPEND|REMOVE|REPLACE)[(])+[a-z0-9_]+(, {item}[)]?)+")
        }
        _ if !column.allowed.is_empty() && column.allowed.iter().all(is_plain) => {
            any_of(column.allowed.iter().map(|value| literal(value)).chain((!is_new).then(|| CASE.to_owned())))
        }
        Kind::Boolean => "TRUE|FALSE|NOT [a-z0-9_]+".to_owned(),
        Kind::Number if column.target().is_some() => format!("[0-9]+|{TEXT}|{CALL}"),
        Kind::Number if is_new => format!("-?[0-9.]+|{CALL}"),
        Kind::Number => format!("([a-z0-9_.+*/ -]|{CALL})+|{CASE}"),
        _ if is_new => format!("{TEXT}|{CALL}"),
        _ => format!("(({TEXT}|[a-z_][a-z0-9_]*|{CALL})( [|][|] )?)+"),
    };
    format!("({own}|NULL)")
}

/// With a list of columns before `VALUES`, or with `SELECT`, a small model names every column and then invents values.
/// So a new row is written with `SET` too.
fn assignments(table: &Table, is_new: bool) -> Option<String> {
    let mut alike: BTreeMap<String, Vec<&Column>> = BTreeMap::new();
    table
        .columns
        .iter()
        .filter(|own| own.is_writable)
        .for_each(|own| alike.entry(values(own, is_new)).or_default().push(own));
    let all: Vec<String> =
        alike.into_iter().map(|(values, columns)| format!("{} = {values}", names(columns))).collect();
    (!all.is_empty()).then(|| format!("{} SET ({}(, )?)+", table.name, any_of(all)))
}

/// A name that is unique needs no further condition, and a small model would make one up.
fn condition(table: &Table) -> String {
    let (key, others) = (table.key(), &table.columns[1..]);
    if !table.is_keyed_by_name() || key.values.len() < key.seen || !table.is_whole || others.is_empty() {
        return format!("( WHERE {CLAUSE})?");
    }
    format!("( WHERE (name = {TEXT}( OR name = {TEXT})*|(name [A-Z<!]|[A-Z(']|{}){CLAUSE}))?", names(others))
}

fn schema_of(statements: &str, may_decline: bool) -> Json {
    let none = if may_decline { format!("|{NONE}") } else { String::new() };
    json!({"type": "string", "pattern": format!("^({statements}|{ASK}{REST}{none})$")})
}

pub(super) fn changes(schema: &Schema, may_decline: bool) -> Json {
    let tables = any_of(schema.tables.iter().map(|table| table.name.clone()));
    let or_any = |own: Option<String>, start: &str| own.unwrap_or_else(|| format!("{tables} {start} {CLAUSE}"));
    let insert = or_any(for_each_table(schema, |_, table| assignments(table, true)), "SET");
    let update = or_any(for_each_table(schema, |_, table| Some(assignments(table, false)? + &condition(table))), "SET");
    let delete = or_any(for_each_table(schema, |_, table| Some(table.name.clone() + &condition(table))), "WHERE");
    let one = format!("(INSERT INTO {insert}|UPDATE {update}|DELETE FROM {delete}|SELECT {CLAUSE})");
    schema_of(&format!("{one}(; {one})*;?"), may_decline)
}

/// One `UPDATE` of an entity that the message names. Each of those comes with the place of its table.
pub(super) fn update_of(entities: &[(usize, String)], schema: &Schema) -> Option<Json> {
    let of = |place: usize, table: &Table| {
        let own = entities.iter().filter(|(own, name)| *own == place && !name.contains(['"', '\\', '{', '}', '^']));
        let names: Vec<String> = own.map(|(_, name)| literal(name).replace(|c| "()[]|*+?$".contains(c), ".")).collect();
        let label = &table.columns[*table.labels().first().filter(|_| !names.is_empty())?].name;
        Some(format!("{} WHERE {label} = {}", assignments(table, false)?, any_of(names)))
    };
    Some(json!({"type": "string", "pattern": format!("^UPDATE {}$", for_each_table(schema, of)?)}))
}

pub(super) fn definitions(schema: &Schema, may_decline: bool) -> Json {
    let of = |_, table: &Table| {
        let own = names(table.columns.iter().filter(|own| !own.property.starts_with('_')));
        Some(format!("{} (ADD |(RENAME|DROP|ALTER) COLUMN {own})", table.name))
    };
    let tables = for_each_table(schema, of).unwrap_or_default();
    schema_of(&format!("((CREATE|DROP) TABLE |ALTER TABLE {tables})({REST})?"), may_decline)
}

pub(super) fn merge() -> Json {
    schema_of(&format!("MERGE {TEXT} INTO {TEXT}"), true)
}
