//! A column that two of the query's tables have. If a join holds the two equal, it does not matter which is meant.

use sqlparser::ast::Expr;

use super::rule::{Check, Rule};
use crate::finding::Finding;
use crate::scope::{Found, Lookup};
use crate::walk::Block;

pub(super) const RULE: Rule = Rule { name: "ambiguous_column", check: Check::EachSelect(check) };

fn check(block: &mut Block<'_>) -> Vec<Finding> {
    let (scope, links, mut findings) = (block.scope, block.links(), Vec::new());
    block.rewrite(&mut |expr| {
        let Expr::Identifier(name) = expr else { return };
        let Lookup::Ambiguous(all) = scope.look_up(None, name) else { return };
        let is_among = |side: &Found| all.iter().any(|own| own.is_same(side));
        let are_equal = links.iter().filter(|link| link.iter().all(is_among)).count() + 1 >= all.len();
        let meant = all.iter().find(|own| !own.is_optional).filter(|_| are_equal).map(Found::qualified);
        findings.push(match meant {
            Some(meant) => {
                Finding::Corrected { written: std::mem::replace(expr, meant).to_string(), meant: expr.to_string() }
            }
            None => {
                let choices: Vec<String> = all.iter().map(|own| own.qualified().to_string()).collect();
                Finding::Refused(format!("{name} is ambiguous. Write {}.", choices.join(" or ")))
            }
        });
    });
    findings
}
