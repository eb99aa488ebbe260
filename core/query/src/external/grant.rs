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
    /// Those of them that an administrator knows to be gone. They are still hidden if they come back.
    pub known_gone: &'a [String],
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

impl Grant<'_> {
    /// What is hidden by name, and the tables that have lost a hidden column.
    fn secrets(&self, tables: &[TableInfo]) -> (Secrets, HashSet<String>) {
        let granted = self.tables.iter().map(|name| name.to_lowercase()).collect();
        let (mut secrets, mut changed) = (Secrets { granted, ..Secrets::default() }, HashSet::new());
        let stored = full_names(tables);
        for full in self.hidden_columns {
            let is_gone = !stored.contains(full);
            for table in tables {
                let Some(column) = full.strip_prefix(&table.name).and_then(|rest| rest.strip_prefix('.')) else {
                    continue;
                };
                secrets.hide(&table.name.to_lowercase(), &column.to_lowercase());
                // It may be there under another name, which nobody has hidden.
                if is_gone && !self.known_gone.contains(full) {
                    secrets.tables.insert(table.name.to_lowercase());
                    changed.insert(table.name.clone());
                }
            }
            // A view reads what its owner can, also where the account no longer does.
            if is_gone && let Some((table, column)) = full.to_lowercase().rsplit_once('.') {
                secrets.hide(table, column);
                secrets.strays.insert(column.to_owned());
            }
        }
        for table in tables {
            let name = table.name.to_lowercase();
            for column in table.columns.iter().map(|column| column.name.to_lowercase()) {
                if secrets.strays.contains(&column) && !secrets.granted.contains(&name) {
                    secrets.hide(&name, &column);
                }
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
