//! Joining a table along the references, which two repairs do.

use sqlparser::ast::{BinaryOperator, Expr, Ident, Join, JoinConstraint, JoinOperator};
use sqlparser::parser::Parser;

use crate::schema::{Place, Schema};
use crate::scope::Binding;
use crate::tree::{binary, ident, is_named, only, qualified};
use crate::walk::Block;

/// The joins that lead from some of a query's tables to another table.
pub(super) struct Way {
    /// With the tables between, and the last one.
    pub joins: Vec<Join>,
    pub last: Ident,
    /// The last join's.
    pub condition: Expr,
    pub description: String,
}

/// Nothing unless there is one shortest way. `end` is the table's alias, if the query has it already.
pub(super) fn way(from: &[Binding], to: usize, end: Option<&Ident>, block: &Block<'_>) -> Option<Way> {
    let schema = block.scope.schema;
    let starts: Vec<usize> = from.iter().filter_map(Binding::table).collect();
    let path = only(schema.paths(&starts, to))?;
    let mut last = only(from.iter().filter(|own| own.table() == path.first().map(|(start, _)| start.0)))?.alias.clone();
    let (mut joins, mut condition) = (Vec::new(), None);
    for &(near, far) in &path {
        let name = ident(&schema.tables[far.0].name, schema.dialect);
        let alias = end.filter(|_| far.0 == to).cloned();
        // A table that is there already, but further on, would be there twice.
        if alias.is_none()
            && block.scope.bindings.iter().any(|own| own.table() == Some(far.0) || is_named(&own.alias, &name.value))
        {
            return None;
        }
        let alias = alias.unwrap_or_else(|| name.clone());
        let equal = binary(column(&last, near, schema), BinaryOperator::Eq, column(&alias, far, schema));
        let relation =
            Parser::new(schema.dialect.grammar()).try_with_sql(&name.to_string()).ok()?.parse_table_factor().ok()?;
        // Looking up what a row refers to must not drop a row that refers to nothing.
        let kind = if far.1 == 0 && end.is_none() { JoinOperator::Left } else { JoinOperator::Join };
        joins.push(Join { relation, global: false, join_operator: kind(JoinConstraint::On(equal.clone())) });
        (last, condition) = (alias, Some(equal));
    }
    Some(Way { joins, last, condition: condition?, description: schema.describe(&path) })
}

fn column(alias: &Ident, place: Place, schema: &Schema) -> Expr {
    qualified(alias, &schema.column(place).name, schema.dialect)
}

/// A further table may have columns of the same names.
pub(super) fn name_columns_in_full(block: &mut Block<'_>) {
    let scope = block.scope;
    block.rewrite(&mut |expr| {
        if let Some(found) = scope.find(expr).filter(|_| matches!(expr, Expr::Identifier(_))) {
            *expr = found.qualified();
        }
    });
}
