//! The part of a database's tables that administrators have granted.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::lineage::{Lineage, Secrets};
use crate::source::TableInfo;

/// What administrators have chosen.
pub struct Grant<'a> {
    pub tables: &'a [String],
    /// Each as `table.column`.
    pub hidden_columns: &'a [String],
    /// Likewise, all the columns that the tables of those had when an administrator last reviewed them.
    pub reviewed: &'a [String],
}

/// A granted table that cannot be asked.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Withheld {
    pub table: String,
    pub reason: Reason,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "WithheldReason")]
pub enum Reason {
    Missing,
    /// One of its hidden columns is gone, and may be there under another name.
    Changed,
    ReadsHidden,
    /// The account is not shown all that the view reads.
    DefinitionUnseen,
}

impl std::fmt::Display for Withheld {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let why = match self.reason {
            Reason::Missing => "is no longer in the source",
            Reason::Changed => "has changed, and an administrator has to review it",
            Reason::ReadsHidden => "is withheld, since it reads a hidden column",
            Reason::DefinitionUnseen => {
                "is withheld, since it may read a hidden column. The account needs SHOW VIEW, and to see all that it reads"
            }
        };
        write!(f, "{} {why}", self.table)
    }
}

fn full_names(tables: &[TableInfo]) -> HashSet<String> {
    tables.iter().flat_map(TableInfo::full_names).collect()
}

/// The table's name and the column's.
fn split(full: &str) -> (&str, &str) {
    full.rsplit_once('.').unwrap_or((full, ""))
}

impl Grant<'_> {
    fn reviewed_columns(&self, table: &str) -> HashSet<&str> {
        self.reviewed.iter().filter_map(|full| full.strip_prefix(table)?.strip_prefix('.')).collect()
    }

    /// The hidden columns whose whole table is away.
    fn strays(&self, tables: &[TableInfo]) -> impl Iterator<Item = (&str, &str)> {
        let is_away = |full: &&String| tables.iter().all(|table| table.column_in(full).is_none());
        self.hidden_columns.iter().filter(is_away).map(|full| split(full))
    }

    /// The columns that may be hidden ones, in a table that has been renamed or copied. That is any of the same name
    /// while a hidden column's table is away, and otherwise one in a table with the same columns.
    pub fn look_alikes<'t>(&self, tables: &'t [TableInfo]) -> Vec<(&'t TableInfo, &'t str)> {
        let strays: HashSet<String> = self.strays(tables).map(|(_, column)| column.to_lowercase()).collect();
        let mut found = Vec::new();
        for table in tables {
            let names = table.columns.iter().map(|column| column.name.as_str());
            found.extend(names.filter(|name| strays.contains(&name.to_lowercase())).map(|name| (table, name)));
        }
        for (original, hidden) in self.hidden_columns.iter().map(|full| split(full)) {
            let columns = self.reviewed_columns(original);
            let is_twin = |table: &&TableInfo| {
                table.columns.len() == columns.len() && table.columns.iter().all(|own| columns.contains(&*own.name))
            };
            found.extend(tables.iter().filter(is_twin).filter_map(|table| Some((table, &*table.column(hidden)?.name))));
        }
        found
    }

    /// What is hidden by name, and the tables that have lost a hidden column.
    fn secrets(&self, tables: &[TableInfo]) -> (Secrets, HashSet<String>) {
        let granted = self.tables.iter().map(|name| name.to_lowercase()).collect();
        let (mut secrets, mut changed) = (Secrets { granted, ..Secrets::default() }, HashSet::new());
        for table in tables {
            for hidden in self.hidden_columns.iter().filter_map(|full| table.column_in(full)) {
                secrets.hide(&table.name.to_lowercase(), &hidden.to_lowercase());
                if table.columns.iter().any(|own| own.name == hidden) {
                    continue;
                }
                // It may be there under another name, unless an administrator has seen all that the table has without it.
                let seen = self.reviewed_columns(&table.name);
                if seen.contains(hidden) || table.columns.iter().any(|own| !seen.contains(&*own.name)) {
                    secrets.tables.insert(table.name.to_lowercase());
                    changed.insert(table.name.clone());
                }
            }
        }
        // A view reads what its owner can, also where the account no longer does.
        for (table, column) in self.strays(tables) {
            secrets.hide(&table.to_lowercase(), &column.to_lowercase());
            secrets.strays.insert(column.to_lowercase());
        }
        for (table, column) in self.look_alikes(tables) {
            if !secrets.granted.contains(&table.name.to_lowercase()) {
                secrets.hide(&table.name.to_lowercase(), &column.to_lowercase());
            }
        }
        (secrets, changed)
    }

    /// The tables that can be asked, and the granted ones that cannot.
    pub(super) fn apply(&self, mut tables: Vec<TableInfo>, lineage: &Lineage) -> (Vec<TableInfo>, Vec<Withheld>) {
        let (mut secrets, changed) = self.secrets(&tables);
        lineage.spread(&mut secrets);
        let (mut missing, mut withheld) = (self.tables.iter().collect::<HashSet<_>>(), Vec::new());
        tables.retain_mut(|table| {
            let name = table.name.to_lowercase();
            if !missing.remove(&table.name) {
                return false;
            }
            if secrets.tables.contains(&name) {
                let reason = match (changed.contains(&table.name), secrets.doubtful.contains(&name)) {
                    (true, _) => Reason::Changed,
                    (_, true) => Reason::DefinitionUnseen,
                    _ => Reason::ReadsHidden,
                };
                withheld.push(Withheld { table: table.name.clone(), reason });
                return false;
            }
            if let Some(hidden) = secrets.columns.get(&name) {
                let taken: Vec<_> =
                    table.columns.extract_if(.., |own| hidden.contains(&own.name.to_lowercase())).collect();
                // The rest of a key does not tell the rows apart.
                if taken.iter().any(|column| column.is_key) {
                    table.columns.iter_mut().for_each(|column| column.is_key = false);
                }
                table.hides_columns = true;
            }
            !table.columns.is_empty()
        });
        let gone = self.tables.iter().filter(|name| missing.contains(name));
        withheld.extend(gone.map(|name| Withheld { table: name.clone(), reason: Reason::Missing }));

        let granted = full_names(&tables);
        for column in tables.iter_mut().flat_map(|table| &mut table.columns) {
            column.references.take_if(|(table, column)| !granted.contains(&format!("{table}.{column}")));
        }
        (tables, withheld)
    }
}
