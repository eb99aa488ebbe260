//! The only silent rewrites: what people expect, where a statement does not say otherwise.

use abiline_engine::Kind;
use abiline_query::Dialect;
use sqlparser::ast::{BinaryOperator, Expr, OrderByExpr, OrderBySort, SelectItem, UnaryOperator, Value, WindowType};

use crate::schema::Role;
use crate::scope::Scope;
use crate::tree::{self, Step, bare, binary, call, digits, group_keys, meant, nested, text, truth};
use crate::walk::{Block, Purpose};

pub(crate) fn apply(block: &mut Block<'_>) {
    keep_fractions(block);
    sort_empty_last(block);
    let scope = block.scope;
    block.visit(&mut |step| {
        if let Step::Leave(expr) = step
            && let Some(positive) = denied(expr, scope)
        {
            *expr = Expr::IsNotTrue(Box::new(nested(&positive)));
        }
    });
}

/// Whether a division of it keeps its fraction as it is.
fn is_fractional(expr: &Expr, scope: &Scope<'_>) -> bool {
    match bare(expr) {
        Expr::BinaryOp { left, right, .. } => is_fractional(left, scope) || is_fractional(right, scope),
        Expr::Cast { data_type, .. } => !data_type.to_string().contains("INT") && !is_numeric(data_type, scope),
        expr if let Some((name, arguments)) = call(expr) => match name.as_str() {
            "avg" | "total" | "julianday" => true,
            "sum" | "min" | "max" | "nullif" | "abs" => arguments.first().is_some_and(|own| is_fractional(own, scope)),
            _ => false,
        },
        expr => digits(expr).is_some_and(|digits| digits.contains('.')),
    }
}

/// SQLite keeps a whole number whole when it casts it to one of these.
fn is_numeric(data_type: &sqlparser::ast::DataType, scope: &Scope<'_>) -> bool {
    let name = data_type.to_string();
    scope.schema.dialect == Dialect::Sqlite && (name.starts_with("NUM") || name.starts_with("DEC"))
}

fn make_fractional(expr: &mut Expr, scope: &Scope<'_>) {
    if let Expr::BinaryOp { left, op: BinaryOperator::Divide, right } = expr
        && !is_fractional(left, scope)
        && !is_fractional(right, scope)
    {
        let one = Expr::value(Value::Number("1.0".into(), false));
        **left = binary((**left).clone(), BinaryOperator::Multiply, one);
    }
}

/// A division keeps its fraction. One by a whole number is often meant to drop it, as for decades or for the middle
/// row, so that is changed only where its [use](wants_fraction) tells.
fn keep_fractions(block: &mut Block<'_>) {
    let scope = block.scope;
    if scope.schema.dialect == Dialect::MySql {
        return;
    }
    let is_by_whole_number = |expr: &Expr| matches!(expr, Expr::BinaryOp { op: BinaryOperator::Divide, right, .. } if digits(right).is_some());
    let keys: Vec<Expr> = group_keys(block.select).into_iter().map(|key| bare(key).clone()).collect();
    for item in block.select.projection.iter_mut().filter(|_| block.purpose == Purpose::Result) {
        if let SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } = item
            && is_by_whole_number(bare(expr))
            && !keys.contains(bare(expr))
        {
            *expr = bare(expr).clone();
            make_fractional(expr, scope);
        }
    }
    // For each expression that the walk is in, what it wants of a division right inside it.
    let mut wishes: Vec<Option<bool>> = Vec::new();
    block.visit(&mut |step| match step {
        Step::Enter(Expr::Nested(_)) => wishes.push(wishes.last().copied().flatten()),
        Step::Enter(expr) => wishes.push(wants_fraction(expr)),
        Step::Leave(expr) => {
            wishes.pop();
            if wishes.last().copied().flatten().unwrap_or(!is_by_whole_number(expr)) {
                make_fractional(expr, scope);
            }
        }
        Step::Subquery(_) => {}
    });
}

/// Whether an expression needs the fraction of a division that is its operand, if it tells.
fn wants_fraction(expr: &Expr) -> Option<bool> {
    use BinaryOperator::{Gt, GtEq, Lt, LtEq, Multiply};
    match expr {
        // PostgreSQL would round the fraction.
        Expr::Cast { data_type, .. } if data_type.to_string().contains("INT") => Some(false),
        Expr::Ceil { .. } | Expr::Floor { .. } | Expr::BinaryOp { op: Gt | GtEq | Lt | LtEq, .. } => Some(true),
        Expr::BinaryOp { left, op: Multiply, right } if digits(left).or(digits(right)).is_none() => Some(true),
        _ => call(expr)
            .filter(|(name, _)| ["round", "ceiling", "sum", "total", "avg"].contains(&name.as_str()))
            .map(|_| true),
    }
}

fn may_be_empty(expr: &Expr, scope: &Scope<'_>) -> bool {
    let is_key = |expr| {
        scope.find(expr).is_some_and(|found| !found.is_optional)
            && scope.column(expr).is_some_and(|own| own.role == Role::Key)
    };
    !is_key(expr) && call(expr).is_none_or(|(name, _)| name != "count" && name != "random" && name != "rand")
}

/// Otherwise the cheapest thing is one that has no price.
fn sort_empty_last(block: &mut Block<'_>) {
    let (scope, select) = (block.scope, block.select.clone());
    let dialect = scope.schema.dialect;
    let settle = |key: &mut OrderByExpr, meaning: &Expr| {
        let descends = key.options.sort == Some(OrderBySort::Desc);
        // PostgreSQL takes an empty value for the highest, and the others for the lowest.
        if key.options.nulls_first.is_some()
            || descends != (dialect == Dialect::Postgres)
            || !may_be_empty(meaning, scope)
        {
            return None;
        }
        if dialect != Dialect::MySql {
            key.options.nulls_first = Some(false);
            return None;
        }
        Some(OrderByExpr { expr: Expr::IsNull(Box::new(nested(meaning))), ..key.clone() })
    };
    let settle_all = |keys: &mut Vec<OrderByExpr>, meaning: &dyn Fn(&Expr) -> Expr| {
        let with_test = |mut key: OrderByExpr| {
            let own = meaning(&key.expr);
            settle(&mut key, &own).into_iter().chain([key])
        };
        *keys = std::mem::take(keys).into_iter().flat_map(with_test).collect();
    };
    settle_all(block.order, &|key| meant(key, &select).clone());
    block.rewrite(&mut |expr| {
        if let Expr::Function(function) = expr
            && let Some(WindowType::WindowSpec(window)) = &mut function.over
            && window.window_frame.is_none()
        {
            settle_all(&mut window.order_by, &Expr::clone);
        }
    });
}

/// The condition that this one denies, if a row with no value would meet neither of the two.
fn denied(expr: &Expr, scope: &Scope<'_>) -> Option<Expr> {
    let is_nullable = |expr: &Expr| scope.find(expr).is_some() && may_be_empty(expr, scope);
    // `<> ''` and `<> 0` ask for the rows that have a value.
    let is_value =
        |expr: &Expr| text(expr).is_some_and(|text| !text.is_empty()) || digits(expr).is_some_and(|own| own != "0");
    let is_tick =
        |expr: &Expr| !scope.schema.is_external && scope.column(expr).is_some_and(|own| own.kind == Kind::Boolean);
    // An outer join's empty cells stand for no row, and not for a row with no value.
    if tree::parts(expr)
        .iter()
        .any(|part| scope.find(part).and_then(|found| scope.binding(&found.alias)).is_some_and(|own| own.is_optional))
    {
        return None;
    }
    let mut positive = expr.clone();
    match &mut positive {
        Expr::BinaryOp { left, op: op @ BinaryOperator::NotEq, right }
            if is_nullable(left) && (is_value(right) || truth(right) == Some(true)) =>
        {
            *op = BinaryOperator::Eq;
        }
        // An entity's box that nobody has ticked has no value.
        Expr::BinaryOp { left, op: BinaryOperator::Eq, right } if is_tick(left) && truth(right) == Some(false) => {
            return Some((**left).clone());
        }
        Expr::Like { expr, negated: negated @ true, .. } | Expr::ILike { expr, negated: negated @ true, .. }
            if is_nullable(expr) =>
        {
            *negated = false;
        }
        Expr::In { negated: negated @ true, .. } => *negated = false,
        Expr::UnaryOp { op: UnaryOperator::Not, expr } if tree::parts(&**expr).iter().any(is_nullable) => {
            return Some((**expr).clone());
        }
        _ => return None,
    }
    Some(positive)
}
