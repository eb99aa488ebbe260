//! Two columns that are held equal, and stand for different things. Small numbers match by chance, so rows do come.

use std::collections::HashSet;

use sqlparser::ast::{Expr, InTarget};

use super::rule::{Check, Rule};
use crate::finding::Finding;
use crate::schema::{Place, Role, Schema};
use crate::scope::{Found, Scope};
use crate::tree::{bare, equality};
use crate::walk::{Block, outputs_of};

pub(super) const RULE: Rule = Rule { name: "false_join", check: Check::EachSelect(check) };

fn check(block: &mut Block<'_>) -> Vec<Finding> {
    let (scope, mut pairs) = (block.scope, block.links());
    pairs.extend(block.parts().iter().filter_map(|part| membership(part, scope)));
    let places = pairs.iter().filter_map(|[one, other]| one.place.zip(other.place));
    let schema = scope.schema;
    let finding = |(one, other): (Place, Place)| Finding::FalseJoin {
        one: schema.full_name(one),
        other: schema.full_name(other),
        ways: schema
            .paths(&[one.0], other.0)
            .iter()
            .filter(|path| !path.is_empty())
            .map(|path| schema.describe(path))
            .collect(),
    };
    places.filter(|&(one, other)| differ(one, other, schema)).map(finding).collect()
}

/// The two columns of `a IN (SELECT b …)` or `a = (SELECT b …)`.
fn membership(expr: &Expr, scope: &Scope<'_>) -> Option<[Found; 2]> {
    let (subject, query) = match expr {
        Expr::In { expr, target: InTarget::Subquery(query), .. } => (&**expr, query),
        _ if let Some([subject, other]) = equality(expr)
            && let Expr::Subquery(query) = bare(other) =>
        {
            (subject, query)
        }
        _ => return None,
    };
    Some([scope.find(subject)?, outputs_of(query, scope)?.into_iter().next()?.source?])
}

fn differ(one: Place, other: Place, schema: &Schema) -> bool {
    let stored =
        |place: Place| if let Role::Reference(target) = schema.column(place).role { (target, 0) } else { place };
    let values =
        |place: Place| schema.column(stored(place)).values.iter().map(|value| &value.folded).collect::<HashSet<_>>();
    match (schema.identity(one), schema.identity(other)) {
        // Where nothing is known of how two tables relate, they may share their keys.
        (Some(own), Some(others)) => own != others && !schema.paths(&[own], others).is_empty(),
        (None, None) => false,
        _ => {
            [one, other].iter().all(|place| schema.tables[stored(*place).0].is_whole)
                && values(one).is_disjoint(&values(other))
        }
    }
}
