//! A text in double quotes, which the database takes for the name of a column.

use sqlparser::ast::Expr;

use super::rule::{Check, Rule};
use crate::finding::Finding;
use crate::tree::{literal, operands};
use crate::walk::Block;

pub(super) const RULE: Rule = Rule { name: "quoted_text", check: Check::EachSelect(check) };

fn check(block: &mut Block<'_>) -> Vec<Finding> {
    let (scope, mut findings) = (block.scope, Vec::new());
    block.rewrite(&mut |expr| {
        for operand in operands(expr).into_iter().skip(1).filter(|operand| scope.is_missing(operand)) {
            if let Expr::Identifier(name) = operand.clone()
                && name.quote_style == Some('"')
            {
                *operand = literal(&name.value);
                findings.push(Finding::Corrected { written: name.to_string(), meant: format!("'{}'", name.value) });
            }
        }
    });
    findings
}
