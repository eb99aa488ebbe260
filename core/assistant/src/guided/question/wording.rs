//! The sentences of an answer.

use abiline_engine::host::Language;
use abiline_engine::{Definition, EntityType};
use abiline_query::Table;
use serde_json::Value as Json;

use super::typed::{Output, Typed};
use crate::guided::Guide;

const LISTED: usize = 24;

fn cell(cell: &Json, language: Language) -> String {
    if cell.is_null() {
        language.pick("no value", "väärtus puudub").to_owned()
    } else {
        format!("{:.300}", Table::text(cell))
    }
}

/// The first cell, and the others by their columns' names. A wide row goes without its empty cells.
fn line(table: &Table, row: &[Json], language: Language) -> String {
    let rest = table.columns.iter().zip(row).skip(1).filter(|(_, value)| row.len() <= 3 || !value.is_null());
    let parts = rest.map(|(name, value)| format!("; {}: {}", name.replace('_', " "), cell(value, language)));
    cell(&row[0], language) + &parts.collect::<String>()
}

pub(super) fn rows(heading: &str, table: &Table, language: Language) -> String {
    let heading = heading.trim_end_matches(['?', '.']);
    match &table.rows[..] {
        [] => format!("{heading}: {}.", language.pick("none", "ei ole ühtki")),
        [row] if row.len() == 1 && !row[0].is_string() => format!("{heading}: {}.", cell(&row[0], language)),
        rows => {
            let lines: String =
                rows.iter().take(LISTED).map(|row| format!("\n- {}", line(table, row, language))).collect();
            let (left, cut) = (rows.len().saturating_sub(LISTED), if table.truncated { "+" } else { "" });
            let more = language.pick(format!("\n- … and {left}{cut} more"), format!("\n- … ja veel {left}{cut}"));
            format!("{heading}:{lines}{}", if left > 0 { &more } else { "" })
        }
    }
}

pub(super) fn definition(definition: &Definition, language: Language) -> String {
    let mut notes = vec![definition.kind.to_string()];
    notes.extend(definition.target_type().map(|target| format!("→ {target}")));
    notes.extend(definition.mandatory.then(|| language.pick("mandatory", "kohustuslik").to_owned()));
    notes.extend((!definition.set.is_empty()).then(|| definition.set.join(" / ")));
    notes.extend(definition.formula.iter().filter(|formula| !formula.is_empty()).map(|formula| format!("= {formula}")));
    format!("{} ({})", definition.name, notes.join(", "))
}

impl Guide<'_, '_> {
    /// Says what was looked up as well as what was found, so that a misread question shows.
    pub(super) fn tell(&self, typed: &Typed, table: &Table) -> String {
        let language = self.facts.language;
        if typed.has_focus() && typed.measure.is_none() && !table.rows.is_empty() {
            return table
                .rows
                .iter()
                .map(|row| line(table, row, language).replacen(';', ".", 1))
                .collect::<Vec<_>>()
                .join("\n");
        }
        let is_own = |code: &Option<String>| code.as_deref().is_none_or(|code| code == language.code());
        let plural = typed.table.plurals.iter().find(|label| is_own(&label.language));
        let mut heading = plural.map_or_else(|| typed.table.name.replace('_', " "), |label| label.string.clone());
        let filters: Vec<&str> = typed.filters.iter().map(|filter| filter.words.as_str()).collect();
        heading.extend((!filters.is_empty()).then(|| format!(" ({})", filters.join(", "))));
        let figure = typed.measure.as_ref().filter(|measure| **measure != Output::count() && typed.group.is_none());
        heading.extend(figure.map(|figure| format!(", {}", figure.name.replace('_', " "))));
        let group = typed.group.as_ref().map(|group| group.label.name.replace('_', " "));
        heading.extend(group.map(|name| language.pick(format!(" by {name}"), format!(", {name} kaupa"))));
        let first = typed.order.as_ref().filter(|_| typed.limit.is_some());
        heading.extend(
            first.map(|(_, down)| {
                language.pick([", lowest", ", highest"], [", väikseim", ", suurim"])[usize::from(*down)]
            }),
        );
        heading.extend(first.and(table.columns.last()).map(|name| format!(" {}", name.replace('_', " "))));
        if typed.measure.is_none() && first.is_none() && table.rows.len() > 1 && !table.truncated {
            heading +=
                &language.pick(format!(", {} in all", table.rows.len()), format!(", kokku {}", table.rows.len()));
        }
        rows(&heading, table, language)
    }

    pub(super) fn describe_types(&self, entity_type: Option<&EntityType>) -> String {
        let language = self.facts.language;
        let Some(EntityType { name, definitions, .. }) = entity_type else {
            let names: Vec<&str> = self.facts.data_types().map(|entity_type| entity_type.name.as_str()).collect();
            return format!("{}: {}.", language.pick("The entity types are", "Objektitüübid on"), names.join(", "));
        };
        let heading = language.pick(format!("The properties of {name}:"), format!("Objektitüübi {name} parameetrid:"));
        definitions.iter().fold(heading, |all, each| format!("{all}\n- {}", definition(each, language)))
    }
}
