//! A table that is not there. One whose name differs only as a plural does takes its place.

use sqlparser::ast::TableFactor;

use super::rule::{Check, Rule};
use crate::finding::Finding;
use crate::text::is_variant;
use crate::tree::{ident, only, table_alias};
use crate::walk::{Block, factors};

pub(super) const RULE: Rule = Rule { name: "unknown_table", check: Check::EachSelect(check) };
const MAX_NAMED: usize = 20;

fn check(block: &mut Block<'_>) -> Vec<Finding> {
    let (schema, mut findings) = (block.scope.schema, Vec::new());
    for factor in factors(&mut block.select.from) {
        let TableFactor::Table { name, alias, args: None, .. } = factor else { continue };
        let Some(last) = name.0.last().and_then(|part| part.as_ident()).filter(|_| block.scope.rows(name).is_none())
        else {
            continue;
        };
        let (written, names) = (last.value.clone(), schema.shown().map(|table| table.name.clone()));
        findings.push(match only(names.clone().filter(|own| name.0.len() == 1 && is_variant(own, &written))) {
            Some(meant) => {
                alias.get_or_insert(table_alias(last.clone()));
                *name = ident(&meant, schema.dialect).into();
                Finding::Corrected { written, meant }
            }
            None => Finding::NoTable { name: name.to_string(), known: names.take(MAX_NAMED).collect() },
        });
    }
    findings
}
