//! Which columns stay hidden when a source is saved. One is shown again only by somebody who can see that it is there,
//! or who names it.

use std::collections::HashSet;

use abiline_query::TableInfo;
use abiline_store::records::{SourceAccess, StoredSource};

use super::access::grant;
use super::names::spelt;
use crate::error::{Error, Result};

/// `wanted` replaces the hidden columns, but for those that the source does not have just now. Such a one may only be
/// renamed or unreadable, so leaving it out says no more than that its table has been reviewed. Returns those.
pub(super) fn replace(source: &mut StoredSource, wanted: &[String], all: &[TableInfo]) -> Result<Vec<String>> {
    let present = all.iter().flat_map(TableInfo::full_names);
    let is_present: HashSet<String> = present.clone().collect();
    let gone: Vec<String> = source.access.hidden_columns.extract_if(.., |own| !is_present.contains(own)).collect();
    let wanted = spelt("column", wanted, gone.iter().cloned().chain(present))?;
    let left_out = gone.iter().filter(|own| !wanted.contains(own)).cloned().collect();
    source.access.hidden_columns = [wanted, gone].concat();
    Ok(left_out)
}

/// A table that is granted may be that of a hidden column, under a new name.
pub(super) fn follow_renames(source: &mut StoredSource, granted_before: &[String], all: &[TableInfo]) {
    let is_new =
        |table: &TableInfo| source.access.tables.contains(&table.name) && !granted_before.contains(&table.name);
    let suspects = grant(source).look_alikes(all).into_iter().filter(|(table, _)| is_new(table));
    let suspects: Vec<String> = suspects.map(|(table, column)| format!("{}.{column}", table.name)).collect();
    source.access.hidden_columns.extend(suspects);
    source.access.hidden_columns.sort();
    source.access.hidden_columns.dedup();
}

/// Notes the columns of each table that has hidden ones. If it lacks one, it counts as seen only if that is `left_out`.
pub(super) fn note_review(source: &mut StoredSource, left_out: &[String], all: &[TableInfo]) {
    let StoredSource { access: SourceAccess { hidden_columns, .. }, reviewed, .. } = source;
    for table in all {
        let hidden: Vec<&String> = hidden_columns.iter().filter(|full| table.column_in(full).is_some()).collect();
        if hidden.iter().all(|full| left_out.contains(full) || table.full_names().any(|own| own == **full)) {
            reviewed.retain(|full| table.column_in(full).is_none());
            reviewed.extend(table.full_names().filter(|_| !hidden.is_empty()));
        }
    }
    reviewed.sort();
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
