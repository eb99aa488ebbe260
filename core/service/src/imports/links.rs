//! The references between the sheets of one file.

use std::collections::HashSet;

use abiline_sheets::{Sheet, fold, name_for};

/// The cells of a column, if no two are the same.
fn distinct(sheet: &Sheet, column: usize) -> Option<HashSet<String>> {
    let mut seen = HashSet::new();
    sheet.cells(column).all(|cell| seen.insert(fold(&cell.text()))).then_some(seen)
}

/// The sheet and the column that a column's cells stand for. A database declares that. In a workbook, the column is named
/// after the other sheet or after its first column, and nearly all of its cells are found there.
pub(super) fn find_link(
    sheets: &[Sheet],
    is_wanted: impl Fn(usize) -> bool,
    place: usize,
    column: usize,
) -> Option<(usize, usize)> {
    let sheet = &sheets[place];
    let mut others = sheets.iter().enumerate().filter(|(to, _)| is_wanted(*to));
    if sheet.is_from_database {
        let key = sheet.foreign_keys.iter().find(|key| key.column == column)?;
        let (to, target) = others.find(|(_, other)| other.name.eq_ignore_ascii_case(&key.sheet))?;
        let at = target.columns.iter().position(|name| name.eq_ignore_ascii_case(&key.target_column))?;
        // A key to a column whose values repeat names no single row.
        return distinct(target, at).map(|_| (to, at));
    }
    let name = name_for(&sheet.columns[column]);
    let stem = name.strip_suffix("_id").unwrap_or(&name);
    let is_named = |other: &Sheet| {
        let own = name_for(&other.name);
        // A sheet is often named in the plural.
        let is_its_name =
            stem.len() > 2 && own.starts_with(&stem[..stem.len() - 1]) && own.len().abs_diff(stem.len()) <= 2;
        is_its_name || column > 0 && !name.is_empty() && name != "name" && name_for(&other.columns[0]) == name
    };
    let count = sheet.cells(column).count();
    let holds = |keys: HashSet<String>| {
        count > 0 && sheet.cells(column).filter(|cell| keys.contains(&fold(&cell.text()))).count() * 5 >= count * 4
    };
    others.filter(|(to, other)| *to != place && is_named(other)).find_map(|(to, other)| {
        Some((to, (0..other.columns.len()).find(|&at| distinct(other, at).is_some_and(holds))?))
    })
}
