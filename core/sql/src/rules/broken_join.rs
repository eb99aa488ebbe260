//! A join on a column that is not there. The one shortest way along the references takes its place.

use sqlparser::ast::JoinConstraint;

use super::joining::{name_columns_in_full, way};
use super::rule::{Check, Rule};
use crate::finding::Finding;
use crate::tree::{column_path, constraint, equality};
use crate::walk::{Block, alias_of};

pub(super) const RULE: Rule = Rule { name: "broken_join", check: Check::EachSelect(check) };

fn check(block: &mut Block<'_>) -> Vec<Finding> {
    let (scope, mut findings) = (block.scope, Vec::new());
    let [from] = &block.select.from[..] else { return findings };
    let (mut joins, count) = (Vec::new(), from.joins.len());
    for mut join in from.joins.clone() {
        let place = scope.bindings.iter().position(|own| Some(&own.alias) == alias_of(&join.relation));
        if let (Some(place), Some(JoinConstraint::On(condition))) = (place, constraint(&mut join))
            && let Some(sides) =
                equality(condition).filter(|sides| sides.iter().all(|side| column_path(side).is_some()))
            && sides.iter().any(|side| scope.is_missing(side))
            && let own = &scope.bindings[place]
            && let Some(mut way) = own.table().and_then(|to| way(&scope.bindings[..place], to, Some(&own.alias), block))
        {
            findings.push(Finding::Corrected { written: condition.to_string(), meant: way.description });
            *condition = way.condition;
            way.joins.pop();
            joins.append(&mut way.joins);
        }
        joins.push(join);
    }
    let has_more_tables = joins.len() > count;
    block.select.from[0].joins = joins;
    if has_more_tables {
        name_columns_in_full(block);
    }
    findings
}
