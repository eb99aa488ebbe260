//! A count in groups that have one row each. It is always 1, so the table to count has been forgotten.

use super::rule::{Check, Rule};
use crate::finding::Finding;
use crate::tree::{aggregate, digits, group_keys, parts};
use crate::walk::Block;

pub(super) const RULE: Rule = Rule { name: "single_rows", check: Check::EachSelect(check) };

fn check(block: &mut Block<'_>) -> Vec<Finding> {
    let (scope, all) = (block.scope, block.parts());
    let ([table], 1) = (&scope.tables()[..], scope.bindings.len()) else { return Vec::new() };
    let own = &scope.schema.tables[*table];
    let is_unique = |(_, at): (usize, usize)| {
        let column = &own.columns[at];
        at == 0 || own.is_whole && own.labels() == [at] && column.seen > 2 && column.values.len() == column.seen
    };
    let has_single_rows = group_keys(block.select).into_iter().filter_map(|key| scope.place(key)).any(is_unique);
    let counts = all.iter().filter_map(aggregate).any(|(name, _)| name == "count");
    let has_list = all.iter().filter_map(|part| scope.find(part)).any(|found| found.is_list);
    let seeks_repeats = parts(&block.select.having).iter().filter_map(digits).any(|number| number == "1");
    let is_pointless = has_single_rows && counts && !has_list && !seeks_repeats;
    Vec::from_iter(is_pointless.then(|| Finding::SingleRows { table: own.name.clone() }))
}
