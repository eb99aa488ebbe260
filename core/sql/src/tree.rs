//! Reading and building parts of `sqlparser`'s tree.

use std::fmt::Display;
use std::ops::ControlFlow;

use abiline_query::Dialect;
use sqlparser::ast::{
    BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, GroupByExpr, Ident, InTarget, Join,
    JoinConstraint, JoinOperator, Query, Select, SelectItem, TableAlias, Value, VisitMut, VisitorMut,
    visit_expressions_mut,
};
use sqlparser::parser::Parser;

const AGGREGATES: [&str; 8] = ["count", "sum", "total", "avg", "min", "max", "group_concat", "string_agg"];

/// The parser's own printer does not escape every text safely, and makes a comment of two minus signs.
pub(crate) fn print(node: &(impl VisitMut + Clone + Display), dialect: Dialect) -> String {
    let mut node = node.clone();
    each_expr(&mut node, &mut |expr| match expr {
        Expr::Value(_) if let Some(text) = text(expr) => *expr = raw(dialect.literal(text)),
        Expr::UnaryOp { expr: inner, .. } if matches!(**inner, Expr::UnaryOp { .. }) => **inner = nested(inner),
        _ => {}
    });
    node.to_string()
}

/// SQL that is printed as it is, and that no later step looks into.
pub(crate) fn raw(sql: String) -> Expr {
    Expr::value(Value::Placeholder(sql))
}

pub(crate) fn literal(text: &str) -> Expr {
    Expr::value(Value::SingleQuotedString(text.to_owned()))
}

pub(crate) fn ident(name: &str, dialect: Dialect) -> Ident {
    if dialect.identifier(name) == name { Ident::new(name) } else { Ident::with_quote(dialect.quote(), name) }
}

pub(crate) fn qualified(alias: &Ident, name: &str, dialect: Dialect) -> Expr {
    Expr::CompoundIdentifier(vec![alias.clone(), ident(name, dialect)])
}

pub(crate) fn table_alias(name: Ident) -> TableAlias {
    TableAlias { explicit: false, name, columns: Vec::new(), at: None }
}

pub(crate) fn nested(expr: &Expr) -> Expr {
    Expr::Nested(Box::new(bare(expr).clone()))
}

pub(crate) fn binary(left: Expr, op: BinaryOperator, right: Expr) -> Expr {
    Expr::BinaryOp { left: Box::new(left), op, right: Box::new(right) }
}

/// Without the brackets around it.
pub(crate) fn bare(expr: &Expr) -> &Expr {
    if let Expr::Nested(inner) = expr { bare(inner) } else { expr }
}

pub(crate) fn text(expr: &Expr) -> Option<&str> {
    let Expr::Value(value) = expr else { return None };
    if let Value::SingleQuotedString(text) | Value::DoubleQuotedString(text) = &value.value { Some(text) } else { None }
}

/// The digits of a number, as they were written.
pub(crate) fn digits(expr: &Expr) -> Option<&str> {
    let Expr::Value(value) = expr else { return None };
    if let Value::Number(digits, _) = &value.value { Some(digits) } else { None }
}

/// What `TRUE`, `FALSE`, 1 and 0 stand for.
pub(crate) fn truth(expr: &Expr) -> Option<bool> {
    match expr {
        Expr::Value(value) if let Value::Boolean(truth) = value.value => Some(truth),
        _ => digits(expr).and_then(|digits| ["0", "1"].contains(&digits).then_some(digits == "1")),
    }
}

/// The name of a column, after that of its table if it has one.
pub(crate) fn column_path(expr: &Expr) -> Option<(Option<&Ident>, &Ident)> {
    match expr {
        Expr::Identifier(name) => Some((None, name)),
        Expr::CompoundIdentifier(path) if let [.., table, name] = &path[..] => Some((Some(table), name)),
        _ => None,
    }
}

pub(crate) fn is_named(ident: &Ident, name: &str) -> bool {
    ident.value.to_lowercase() == name.to_lowercase()
}

/// A function's name in lower case, and its arguments. A `*` is none.
pub(crate) fn call(expr: &Expr) -> Option<(String, Vec<&Expr>)> {
    let Expr::Function(function) = expr else { return None };
    let listed = if let FunctionArguments::List(list) = &function.args { &list.args[..] } else { &[] };
    let arguments = listed.iter().filter_map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
        _ => None,
    });
    Some((function.name.to_string().to_lowercase(), arguments.collect()))
}

/// The same for a function of a group's rows. With `OVER`, it is none.
pub(crate) fn aggregate(expr: &Expr) -> Option<(String, Vec<&Expr>)> {
    let is_aggregate = |(name, arguments): &(String, Vec<&Expr>)| {
        AGGREGATES.contains(&name.as_str()) && (arguments.len() < 2 || name != "min" && name != "max")
    };
    call(expr).filter(is_aggregate).filter(|_| matches!(expr, Expr::Function(function) if function.over.is_none()))
}

/// The two sides of an `=`.
pub(crate) fn equality(expr: &Expr) -> Option<[&Expr; 2]> {
    if let Expr::BinaryOp { left, op: BinaryOperator::Eq, right } = bare(expr) { Some([left, right]) } else { None }
}

/// What a comparison of any kind compares, with its subject first. A subquery after `IN` is left out.
pub(crate) fn operands(expr: &mut Expr) -> Vec<&mut Expr> {
    use BinaryOperator::{Eq, Gt, GtEq, Lt, LtEq, NotEq};
    match expr {
        Expr::BinaryOp { left, op: Eq | NotEq | Lt | LtEq | Gt | GtEq, right } => vec![left, right],
        Expr::Like { expr, pattern, .. } | Expr::ILike { expr, pattern, .. } => vec![expr, pattern],
        Expr::Between { expr, low, high, .. } => vec![expr, low, high],
        Expr::In { expr, target: InTarget::List(choices), .. } => [&mut **expr].into_iter().chain(choices).collect(),
        Expr::In { expr, .. } => vec![expr],
        _ => Vec::new(),
    }
}

/// The conditions that `AND` joins.
pub(crate) fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    match bare(expr) {
        Expr::BinaryOp { left, op: BinaryOperator::And, right } => [conjuncts(left), conjuncts(right)].concat(),
        other => vec![other],
    }
}

pub(crate) fn constraint(join: &mut Join) -> Option<&mut JoinConstraint> {
    use JoinOperator::{CrossJoin, FullOuter, Inner, Join, Left, LeftOuter, Right, RightOuter};
    match &mut join.join_operator {
        Join(own) | Inner(own) | Left(own) | LeftOuter(own) | Right(own) | RightOuter(own) | FullOuter(own) => {
            Some(own)
        }
        CrossJoin(own) => Some(own),
        _ => None,
    }
}

/// An output's expression, and the name that it has been given.
pub(crate) fn output(item: &SelectItem) -> Option<(&Expr, Option<&Ident>)> {
    match item {
        SelectItem::UnnamedExpr(expr) => Some((expr, None)),
        SelectItem::ExprWithAlias { expr, alias } => Some((expr, Some(alias))),
        _ => None,
    }
}

/// The name that it has been given, or else its column's.
pub(crate) fn output_name(item: &SelectItem) -> Option<&Ident> {
    let (expr, alias) = output(item)?;
    alias.or_else(|| Some(column_path(bare(expr))?.1))
}

/// The place of the output that a key of `ORDER BY` or `GROUP BY` gives the number or the name of.
pub(crate) fn output_place(key: &Expr, select: &Select) -> Option<usize> {
    match key {
        Expr::Identifier(name) => {
            select.projection.iter().position(|item| output_name(item).is_some_and(|own| is_named(own, &name.value)))
        }
        _ => digits(key)?.parse::<usize>().ok()?.checked_sub(1),
    }
}

/// That output's expression, or else the key itself. After a `*`, a number tells nothing.
pub(crate) fn meant<'e>(key: &'e Expr, select: &'e Select) -> &'e Expr {
    let outputs: Vec<_> = select.projection.iter().map_while(output).collect();
    output_place(key, select).and_then(|place| outputs.get(place)).map_or(key, |(expr, _)| expr)
}

/// With its output's expression in place of a key that names one.
pub(crate) fn group_keys(select: &Select) -> Vec<&Expr> {
    let GroupByExpr::Expressions(keys, _) = &select.group_by else { return Vec::new() };
    keys.iter().map(|key| meant(key, select)).collect()
}

/// What a walk over a node's own expressions meets. It does not enter subqueries.
pub(crate) enum Step<'e> {
    Enter(&'e mut Expr),
    Leave(&'e mut Expr),
    Subquery(&'e mut Query),
}

pub(crate) fn visit(node: &mut impl VisitMut, meet: &mut dyn FnMut(Step<'_>)) {
    struct Shallow<'m> {
        depth: usize,
        meet: &'m mut dyn FnMut(Step<'_>),
    }

    impl Shallow<'_> {
        fn step(&mut self, step: Step<'_>) -> ControlFlow<()> {
            if self.depth == 0 {
                (self.meet)(step);
            }
            ControlFlow::Continue(())
        }
    }

    impl VisitorMut for Shallow<'_> {
        type Break = ();

        fn pre_visit_query(&mut self, _: &mut Query) -> ControlFlow<()> {
            self.depth += 1;
            ControlFlow::Continue(())
        }

        fn post_visit_query(&mut self, query: &mut Query) -> ControlFlow<()> {
            self.depth -= 1;
            self.step(Step::Subquery(query))
        }

        fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
            self.step(Step::Enter(expr))
        }

        fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
            self.step(Step::Leave(expr))
        }
    }

    let _ = node.visit(&mut Shallow { depth: 0, meet });
}

/// A copy of each of a node's own expressions, outer ones first.
pub(crate) fn parts(node: &(impl VisitMut + Clone)) -> Vec<Expr> {
    let mut all = Vec::new();
    visit(&mut node.clone(), &mut |step| {
        if let Step::Enter(expr) = step {
            all.push(expr.clone());
        }
    });
    all
}

/// The one item, if there is exactly one.
pub(crate) fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}

/// Changes every expression of a node, also those in its subqueries, inner ones first.
pub(crate) fn each_expr(node: &mut impl VisitMut, change: &mut dyn FnMut(&mut Expr)) {
    let _ = visit_expressions_mut(node, |expr| {
        change(expr);
        ControlFlow::<()>::Continue(())
    });
}

pub(crate) fn replace_text(node: &mut impl VisitMut, old: &str, new: &str) {
    each_expr(node, &mut |expr| {
        if text(expr) == Some(old) {
            *expr = literal(new);
        }
    });
}

pub(crate) fn expression(sql: &str) -> Option<Expr> {
    Parser::new(Dialect::Sqlite.grammar()).try_with_sql(sql).and_then(|mut own| own.parse_expr()).ok()
}
