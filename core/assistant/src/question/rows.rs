//! A result as text, for a client that shows no table.

use abiline_engine::internal::Language;
use abiline_engine::say;
use abiline_query::Table;
use abiline_sql::{Schema, capitalised};
use serde_json::Value as Json;

const LISTED: usize = 24;

fn cell(cell: &Json, language: Language) -> String {
    match cell {
        Json::Null => say!(language, "no-value"),
        _ => format!("{:.300}", Table::text(cell)),
    }
}

/// The first cell, and the others by their columns' labels. A wide row goes without its empty cells.
fn line(labels: &[String], row: &[Json], language: Language) -> String {
    let rest = labels.iter().zip(row).skip(1).filter(|(_, value)| row.len() <= 3 || !value.is_null());
    cell(&row[0], language)
        + &rest.map(|(label, value)| format!("; {label}: {}", cell(value, language))).collect::<String>()
}

/// The label that the properties of this name agree on.
fn label(name: &str, schema: &Schema, language: Language) -> String {
    let columns = schema.places().map(|place| schema.column(place)).filter(|column| column.property == name);
    let mut labels: Vec<String> = columns.map(|column| column.label(language)).collect();
    labels.dedup();
    if labels.len() == 1 { labels.remove(0) } else { name.replace('_', " ") }
}

pub(super) fn in_words(table: &Table, schema: &Schema, language: Language) -> String {
    let labels: Vec<String> = table.columns.iter().map(|name| label(name, schema, language)).collect();
    let count = |count: usize| format!("{count}{}", if table.truncated { "+" } else { "" });
    match &table.rows[..] {
        [] => say!(language, "found-none"),
        [row] => format!("{}: {}", capitalised(&labels[0]), line(&labels, row, language)),
        rows => {
            let lines = rows.iter().take(LISTED).map(|row| line(&labels, row, language));
            let more = (rows.len() > LISTED).then(|| say!(language, "found-more", count = count(rows.len() - LISTED)));
            lines.chain(more).fold(say!(language, "found", count = count(rows.len())), |all, line| all + "\n- " + &line)
        }
    }
}
