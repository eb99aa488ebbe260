//! A result as text, for a client that shows no table.

use abiline_engine::host::Language;
use abiline_query::Table;
use serde_json::Value as Json;

const LISTED: usize = 24;

fn cell(cell: &Json, language: Language) -> String {
    match cell {
        Json::Null => language.pick("no value", "väärtus puudub").to_owned(),
        _ => format!("{:.300}", Table::text(cell)),
    }
}

/// The first cell, and the others by their columns' names. A wide row goes without its empty cells.
fn line(table: &Table, row: &[Json], language: Language) -> String {
    let rest = table.columns.iter().zip(row).skip(1).filter(|(_, value)| row.len() <= 3 || !value.is_null());
    let parts = rest.map(|(name, value)| format!("; {}: {}", name.replace('_', " "), cell(value, language)));
    cell(&row[0], language) + &parts.collect::<String>()
}

pub(super) fn in_words(table: &Table, language: Language) -> String {
    let (cut, first) = (if table.truncated { "+" } else { "" }, table.columns[0].replace('_', " "));
    match &table.rows[..] {
        [] => language.pick("I found none.", "Ma ei leidnud ühtki.").to_owned(),
        [row] => format!(
            "{}: {}",
            first.chars().take(1).flat_map(char::to_uppercase).chain(first.chars().skip(1)).collect::<String>(),
            line(table, row, language)
        ),
        rows => {
            let lines: String =
                rows.iter().take(LISTED).map(|row| format!("\n- {}", line(table, row, language))).collect();
            let left = rows.len().saturating_sub(LISTED);
            let more = language.pick(format!("\n- … and {left}{cut} more"), format!("\n- … ja veel {left}{cut}"));
            format!(
                "{} {}{cut}:{lines}{}",
                language.pick("I found", "Leidsin"),
                rows.len(),
                if left > 0 { &more } else { "" }
            )
        }
    }
}
