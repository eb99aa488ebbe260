//! The expression of a computed column, as a postfix formula.

use abiline_engine::internal::number_text;
use abiline_sql::{Role, Schema};

use super::arithmetic;
use crate::check;
use crate::sql::{Expr, Op, Origin};

/// Nothing if the formula language cannot say it.
pub(super) fn postfix(expr: &Expr, schema: &Schema, table: usize) -> Option<String> {
    let operand = |expr: &Expr| operand(expr, schema, table);
    if let Some(token) = operand(expr) {
        return Some(token);
    }
    match expr {
        // An operator takes the whole stack, so only its first operand can have operators of its own.
        Expr::Apply(Op::Compute(sign), sides) => {
            let (operator, may_swap) = match *sign {
                "+" => ("SUM", true),
                "*" => ("MULTIPLY", true),
                "-" => ("SUBTRACT", false),
                "/" => ("DIVIDE", false),
                "||" => ("CONCAT", false),
                _ => return None,
            };
            let first = usize::from(may_swap && operand(&sides[1]).is_none());
            Some(format!("{} {} {operator}", postfix(&sides[first], schema, table)?, operand(&sides[1 - first])?))
        }
        _ if let Some(("round", [number, Expr::Number(places)])) = expr.as_call() => {
            Some(format!("{} {places} ROUND", postfix(number, schema, table)?))
        }
        Expr::Query(query)
            if query.filters.len() <= 1
                && let [source] = &query.sources[..] =>
        {
            let Origin::Named(other) = &source.origin else { return None };
            let is_link =
                |filter: &Expr| matches!(filter, Expr::Apply(_, sides) if sides.iter().all(|s| s.field().is_some()));
            query.filters.iter().all(is_link).then(|| aggregate(&query.outputs.first()?.expr, other, schema, table))?
        }
        _ => aggregate(expr, &expr.as_call()?.1.first()?.field()?.source, schema, table),
    }
}

/// A bare `COUNT(*)` or `SUM(cost)`, which leaves it to the new column's name or to its argument to tell the table.
pub(super) fn by_name(expr: &Expr, name: &str, schema: &Schema, table: usize) -> Option<String> {
    if let Expr::Apply(Op::Over(_), parts) = expr {
        return by_name(&parts[0], name, schema, table);
    }
    let is_counted = |other: &str| name.split('_').any(|word| abiline_sql::is_variant(word, other));
    let others = schema
        .tables
        .iter()
        .filter(|other| expr.as_call().is_some_and(|(own, _)| own != "count") || is_counted(&other.name));
    let mut formulas = others.filter_map(|other| aggregate(expr, &other.name, schema, table));
    formulas.next().filter(|_| formulas.next().is_none())
}

/// A constant, a property, or a property of what the entity refers to.
fn operand(expr: &Expr, schema: &Schema, table: usize) -> Option<String> {
    match expr {
        Expr::Text(text) if !text.contains(['"', '\\']) => Some(format!("\"{text}\"")),
        Expr::Field(field) => {
            let holder = if field.source.is_empty() { table } else { check::table(schema, &field.source).ok()? };
            let property = &schema.column(check::column(schema, holder, &field.name).ok()?).property;
            if holder == table {
                return Some(property.clone());
            }
            let link = schema.tables[table].columns.iter().find(|column| column.role == Role::Reference(holder))?;
            Some(format!("{}.{}.{property}", link.property, schema.tables[holder].name))
        }
        _ => arithmetic::compute(expr, &[]).map(number_text),
    }
}

/// A figure of the entities in `other` that stand under the entity or refer to it.
fn aggregate(expr: &Expr, other: &str, schema: &Schema, table: usize) -> Option<String> {
    let other = check::table(schema, other).ok()?;
    let link = schema.tables[other].columns.iter().find(|column| column.role == Role::Reference(table))?;
    let (operator, property) = match expr.as_call()? {
        ("count", _) => ("COUNT".to_owned(), "_id"),
        (name @ ("sum" | "avg" | "min" | "max"), [Expr::Field(field)]) => {
            let column = schema.column(check::column(schema, other, &field.name).ok()?);
            (name.replace("avg", "average").to_uppercase(), column.property.as_str())
        }
        _ => return None,
    };
    let relation = if link.is_parent() { "_child" } else { "_referrer" };
    Some(format!("{relation}.{}.{property} {operator}", schema.tables[other].name))
}
