//! What else shows a hidden column: the views, generated columns and functions that read it, however far removed.
//!
//! Every name here is in lower case, and a table's is the one that Abiline gives it. A function is a table whose name
//! ends in `()`. Where a definition leaves a doubt, it counts as reading the column.

use std::collections::{HashMap, HashSet};

use serde_json::Value as Json;

use super::definition::{self, Read};
use crate::dialect::Dialect;
use crate::result::Table;

/// A view or a function, or else one column of a table, with one thing that it reads.
struct Reader {
    table: String,
    column: Option<String>,
    read: Read,
}

#[derive(Default)]
pub(super) struct Lineage(Vec<Reader>);

/// What must not be shown.
#[derive(Default)]
pub(super) struct Secrets {
    /// By table.
    pub columns: HashMap<String, HashSet<String>>,
    /// Any of their columns may have a hidden value.
    pub tables: HashSet<String>,
    /// The same, but only because a definition cannot be seen.
    pub doubtful: HashSet<String>,
    /// The names of hidden columns whose table is away, and may have another name now.
    pub strays: HashSet<String>,
    /// A stray is not looked for in these, which an administrator has seen.
    pub granted: HashSet<String>,
}

impl Lineage {
    /// Each row has a kind, a table, a column of that or NULL, and two cells that depend on the kind:
    ///
    /// | Kind | |
    /// |---|---|
    /// | `reads` | a table that it reads, and a column of that or NULL |
    /// | `inherits` | its parent |
    /// | `view` | its definition, which is empty if it is not shown, and the name of the database |
    /// | `generated` | its expression, or the definition of its whole table |
    /// | `text` | code in any language, or NULL if it is not shown |
    /// | `table` | nothing: it is a table that holds its own rows |
    pub fn read(dialect: Dialect, rows: &Table, tables: impl Iterator<Item = String>) -> Self {
        let lower = |cell: &Json| Table::text(cell).to_lowercase();
        let known: HashSet<String> = rows.rows.iter().map(|row| lower(&row[1])).chain(tables).collect();
        let mut readers = Vec::new();
        for row in &rows.rows {
            let [kind, table, column, first, second] = [0, 1, 2, 3, 4].map(|place| lower(&row[place]));
            let reads = match &*kind {
                "reads" => vec![Read::Columns(first, HashSet::from([second]))],
                "inherits" => {
                    readers.push(Reader { table: first.clone(), column: None, read: Read::Namesakes(table.clone()) });
                    vec![Read::Namesakes(first)]
                }
                "view" => definition::of_view(dialect, &table, &first, &second, &known),
                "generated" => vec![definition::of_column(dialect, &table, &column, &first)],
                "text" if row[3].is_null() => vec![Read::Unknown],
                "text" => vec![Read::Code(first)],
                _ => Vec::new(),
            };
            let column = Some(column).filter(|name| !name.is_empty());
            readers.extend(reads.into_iter().map(|read| Reader { table: table.clone(), column: column.clone(), read }));
        }
        Self(readers)
    }

    /// Adds all that reads a secret to the secrets.
    pub fn spread(&self, secrets: &mut Secrets) {
        while self.spread_once(secrets, false) {}
        let certain = secrets.tables.clone();
        while self.spread_once(secrets, true) {}
        secrets.doubtful = &secrets.tables - &certain;
    }

    /// Says whether it has added any.
    fn spread_once(&self, secrets: &mut Secrets, with_unknown: bool) -> bool {
        let mut has_grown = false;
        for Reader { table, column, read } in &self.0 {
            if let Read::Namesakes(other) = read {
                for name in secrets.columns.get(other).cloned().unwrap_or_default() {
                    has_grown |= secrets.hide(table, &name);
                }
            }
            if !secrets.tables.contains(table) && secrets.are_in(read, table, with_unknown) {
                has_grown |= match column {
                    Some(column) => secrets.hide(table, column),
                    None => secrets.tables.insert(table.clone()),
                };
            }
        }
        has_grown
    }
}

impl Secrets {
    /// Says whether it is new.
    pub fn hide(&mut self, table: &str, column: &str) -> bool {
        self.columns.entry(table.to_owned()).or_default().insert(column.to_owned())
    }

    fn are_in(&self, read: &Read, reader: &str, with_unknown: bool) -> bool {
        let mut others = self.columns.keys().chain(&self.tables).filter(|table| *table != reader);
        match read {
            Read::Columns(table, names) => {
                self.tables.contains(table)
                    || self.columns.get(table).is_some_and(|hidden| !hidden.is_disjoint(names))
                    || !self.granted.contains(table) && !self.strays.is_disjoint(names)
            }
            Read::Rows(table) => self.tables.contains(table) || self.columns.contains_key(table),
            Read::Namesakes(table) => self.tables.contains(table),
            Read::Code(text) => others.any(|table| has_name(text, table)),
            Read::Unknown => with_unknown && others.next().is_some(),
        }
    }
}

/// Code may name a table or a function without its schema.
fn has_name(text: &str, table: &str) -> bool {
    let name = table.trim_end_matches("()").rsplit('.').next().unwrap_or(table);
    let is_inside = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(name)
        .any(|(at, _)| !text[..at].ends_with(is_inside) && !text[at + name.len()..].starts_with(is_inside))
}
