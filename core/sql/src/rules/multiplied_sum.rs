//! A sum or an average of one table's values, beside a join that has many rows for each of them.

use abiline_engine::Kind;

use super::rule::{Check, Rule};
use crate::finding::Finding;
use crate::schema::{Column, Role};
use crate::scope::Found;
use crate::tree::{self, aggregate, group_keys, is_named};
use crate::walk::{Block, spread_lists};

pub(super) const RULE: Rule = Rule { name: "multiplied_sum", check: Check::EachSelect(check) };

fn check(block: &mut Block<'_>) -> Vec<Finding> {
    let (scope, schema, parts) = (block.scope, block.scope.schema, block.parts());
    let links: Vec<[Found; 2]> =
        block.links().into_iter().flat_map(|[a, b]| [[a.clone(), b.clone()], [b, a]]).collect();
    let keys: Vec<Found> = group_keys(block.select).into_iter().filter_map(|key| scope.find(key)).collect();
    let same_table = |one: &Found, other: &Found| is_named(&one.alias, &other.alias.value);
    let multiplier = |summed: &Found| {
        let mut reached = vec![summed];
        while let Some([_, to]) = links.iter().find(|[from, to]| {
            reached.iter().any(|own| same_table(own, from))
                && !reached.iter().any(|own| same_table(own, to))
                && !to.is_outer
        }) {
            // Where the many have no amounts of their own, as the sales of a product may not, each is meant to count.
            let is_amount = |column: &Column| column.kind == Kind::Number && column.role == Role::Plain;
            let many = to.place.filter(|&place| {
                to.is_direct && schema.repeats(place) && schema.tables[place.0].columns.iter().any(is_amount)
            });
            if let Some((table, _)) = many.filter(|_| !keys.iter().any(|key| same_table(key, to) && !key.is_same(to))) {
                return Some(Finding::Multiplied {
                    column: schema.full_name(summed.place?),
                    table: schema.tables[table].name.clone(),
                });
            }
            reached.push(to);
        }
        None
    };
    let sums = parts.iter().filter_map(aggregate).filter(|(name, _)| ["sum", "total", "avg"].contains(&name.as_str()));
    let mut findings: Vec<Finding> =
        sums.filter_map(|(_, arguments)| multiplier(&scope.find(arguments.first()?)?)).collect();
    findings.extend(by_a_list(block, &keys));
    findings
}

/// A list that is counted has a row for each item, which the other aggregates then count too.
fn by_a_list(block: &Block<'_>, keys: &[Found]) -> Option<Finding> {
    let (scope, schema) = (block.scope, block.scope.schema);
    let lists = spread_lists(block.select, scope, block.purpose);
    let list = lists.iter().find(|list| !schema.is_external && !keys.iter().any(|key| key.is_same(list)))?.place?;
    let parts = tree::parts(&block.select.projection);
    let repeated = parts.iter().filter_map(aggregate).find_map(|(name, arguments)| {
        match (name.as_str(), arguments.first().and_then(|own| scope.find(own))) {
            ("sum" | "total" | "avg", Some(found)) if !found.is_list => Some(schema.full_name(found.place?)),
            ("count", _) if arguments.is_empty() => Some(schema.tables[list.0].name.clone()),
            _ => None,
        }
    })?;
    Some(Finding::Multiplied { column: repeated, table: schema.full_name(list) })
}
