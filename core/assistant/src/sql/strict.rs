//! Spelling out what SQLite leaves unsaid about groups, for a database that refuses it or answers at random.

use super::tree::{Expr, Field, Op, Select};
use crate::retrieve::Schema;

/// Functions that only the printer knows. Their arguments are a value, and what its row has the extreme of.
pub(super) const AT_MIN: &str = "at min";
pub(super) const AT_MAX: &str = "at max";

pub(super) fn make_strict(select: &mut Select, schema: &Schema) {
    select.for_each(&mut |each| {
        group_distinct(each);
        settle_ungrouped(each, schema);
    });
}

/// Distinct rows can be sorted only by what they show.
fn group_distinct(select: &mut Select) {
    let shown: Vec<Expr> = select.outputs.iter().map(|output| output.expr.clone()).collect();
    if !select.is_distinct || select.is_grouped() || select.order.iter().all(|(key, _)| shown.contains(key)) {
        return;
    }
    for (key, descends) in select.order.iter_mut().filter(|(key, _)| !shown.contains(key)) {
        *key = Expr::call(if *descends { "max" } else { "min" }, vec![key.clone()]);
    }
    (select.is_distinct, select.groups) = (false, shown);
}

/// A column beside the groups is one more key if its table's key is one. Otherwise it is taken from the row that has the
/// only minimum or maximum, as in SQLite, or else from any row.
fn settle_ungrouped(select: &mut Select, schema: &Schema) {
    if !select.is_grouped() {
        return;
    }
    let parts =
        select.outputs.iter().map(|output| &output.expr).filter(|expr| expr.has_aggregate()).flat_map(Expr::parts);
    let mut extremes: Vec<_> =
        parts.filter_map(Expr::as_call).filter(|call| matches!(call, ("min" | "max", [_]))).collect();
    extremes.dedup();
    let extreme = match extremes[..] {
        [(name, [of])] => Some((if name == "min" { AT_MIN } else { AT_MAX }, of.clone())),
        _ => None,
    };
    let aliases: Vec<String> = select.sources.iter().map(|source| source.alias.clone()).collect();
    let (keys, mut more) = (select.groups.clone(), Vec::new());
    let mut settle = |field: &Field| {
        let own = Expr::Field(field.clone());
        let is_key = |key: &Field| key.source == field.source && key.place.is_some_and(|place| place.1 == 0);
        let is_list = field.place.is_some_and(|place| schema.column(place).is_list);
        if is_list || keys.iter().filter_map(Expr::field).any(is_key) {
            more.extend((!more.contains(&own)).then(|| own.clone()));
            return own;
        }
        match &extreme {
            Some((name, of)) => Expr::call(name, vec![own, of.clone()]),
            None => Expr::call("min", vec![own]),
        }
    };
    let outputs = select.outputs.iter_mut().map(|output| &mut output.expr);
    for expr in outputs.chain(&mut select.having).chain(select.order.iter_mut().map(|(key, _)| key)) {
        replace_ungrouped(expr, &keys, &aliases, &mut settle);
    }
    select.groups.extend(more);
}

fn replace_ungrouped(expr: &mut Expr, keys: &[Expr], aliases: &[String], settle: &mut dyn FnMut(&Field) -> Expr) {
    match expr {
        _ if keys.contains(expr) || expr.is_aggregate() => {}
        Expr::Field(field) if aliases.contains(&field.source) => *expr = settle(field),
        Expr::Apply(op, parts) => {
            // The function of a window runs after the grouping, even if it is an aggregate.
            let (call, rest) = parts.split_at_mut(usize::from(matches!(op, Op::Over(_))));
            let arguments =
                call.iter_mut().filter_map(|call| if let Expr::Apply(_, own) = call { Some(own) } else { None });
            arguments.flatten().chain(rest).for_each(|part| replace_ungrouped(part, keys, aliases, settle));
        }
        Expr::Query(query) => {
            let outer: Vec<String> = aliases.iter().filter(|alias| query.source(alias).is_none()).cloned().collect();
            query.filters.iter_mut().for_each(|filter| replace_ungrouped(filter, keys, &outer, settle));
        }
        _ => {}
    }
}
