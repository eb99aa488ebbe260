//! Which columns stay hidden when a source is saved. One is shown again only by somebody who can see that it is there,
//! or who names it.

use std::collections::HashSet;

use abiline_query::TableInfo;
use abiline_store::records::StoredSource;

use super::names::spelt;
use crate::error::{Error, Result};

/// `wanted` replaces the hidden columns, but for those that the source does not have just now. Such a one may only be
/// renamed or unreadable, so leaving it out says no more than that its table has been reviewed.
pub(super) fn replace(source: &mut StoredSource, wanted: &[String], all: &[TableInfo]) -> Result<()> {
    let present = all.iter().flat_map(TableInfo::full_names);
    let is_present: HashSet<String> = present.clone().collect();
    let gone: Vec<String> = source.access.hidden_columns.extract_if(.., |own| !is_present.contains(own)).collect();
    let wanted = spelt("column", wanted, gone.iter().cloned().chain(present))?;
    // If the whole table is away, nobody has seen its columns.
    let has_table =
        |full: &str| all.iter().any(|own| full.strip_prefix(&own.name).is_some_and(|rest| rest.starts_with('.')));
    source.known_gone.retain(|own| gone.contains(own));
    source.known_gone.extend(gone.iter().filter(|own| !wanted.contains(own) && has_table(own)).cloned());
    source.access.hidden_columns = [wanted, gone].concat();
    settle(source);
    Ok(())
}

/// A table that is granted while a hidden column is away may be that column's under a new name.
pub(super) fn follow_renames(source: &mut StoredSource, granted_before: &[String], all: &[TableInfo]) {
    let present: HashSet<String> = all.iter().flat_map(TableInfo::full_names).collect();
    let gone = source.access.hidden_columns.iter().filter(|own| !present.contains(*own));
    let gone: HashSet<String> = gone.filter_map(|own| Some(own.rsplit_once('.')?.1.to_lowercase())).collect();
    let (before, now): (HashSet<_>, HashSet<_>) =
        (granted_before.iter().collect(), source.access.tables.iter().collect());
    for table in all.iter().filter(|table| now.contains(&table.name) && !before.contains(&table.name)) {
        let suspect = table.columns.iter().filter(|column| gone.contains(&column.name.to_lowercase()));
        source.access.hidden_columns.extend(suspect.map(|column| format!("{}.{}", table.name, column.name)));
    }
    settle(source);
}

/// Each of `named` as it stands among the hidden columns.
pub(super) fn find(source: &StoredSource, named: &[String]) -> Result<Vec<String>> {
    let hidden = || source.access.hidden_columns.iter();
    let find = |name: &String| {
        let lower = name.trim().to_lowercase();
        let found = hidden().find(|own| *own == name).or_else(|| hidden().find(|own| own.to_lowercase() == lower));
        found.cloned().ok_or_else(|| Error::invalid(format!("`{name:.200}` is not a hidden column")))
    };
    named.iter().map(find).collect()
}

pub(super) fn unhide(source: &mut StoredSource, shown: &[String]) {
    source.access.hidden_columns.retain(|own| !shown.contains(own));
    source.known_gone.retain(|own| !shown.contains(own));
}

fn settle(source: &mut StoredSource) {
    for names in [&mut source.access.hidden_columns, &mut source.known_gone] {
        names.sort();
        names.dedup();
    }
}
