//! How an answer was got, as a short list of its tables, filters and groups, so that a misread question shows.

use sqlparser::ast::{
    BinaryOperator, Expr, InTarget, JoinConstraint, LimitClause, OrderBySort, SetExpr, UnaryOperator, Value,
};

use abiline_engine::internal::Language;
use abiline_engine::say;

use crate::schema::Schema;
use crate::scope::Scope;
use crate::statement::Statement;
use crate::tree::{self, aggregate, bare, call, conjuncts, constraint, digits, group_keys, meant};
use crate::walk::{Block, Purpose, walk};

struct Words<'a> {
    scope: &'a Scope<'a>,
    language: Language,
}

/// Nothing for a statement that only its SQL can explain, such as one with a subquery. A part alone would mislead.
pub fn outline(statement: &Statement, schema: &Schema, language: Language) -> Option<String> {
    let query = &statement.query;
    let limit = match &query.limit_clause {
        Some(LimitClause::LimitOffset { limit: Some(limit), offset: None, .. }) => digits(limit)?,
        Some(_) => return None,
        None => "",
    };
    let mut lines = None;
    if matches!(*query.body, SetExpr::Select(_)) && query.with.is_none() && query.fetch.is_none() {
        walk(&mut query.clone(), schema, &mut |block| {
            if block.purpose == Purpose::Result {
                lines = Words { scope: block.scope, language }.lines(block);
            }
        });
    }
    let lines = lines?.into_iter().chain([("outline-limit", limit.to_owned())]).filter(|(_, items)| !items.is_empty());
    Some(
        lines.fold(say!(language, "outline"), |all, (id, items)| {
            format!("{all}\n- {}", say!(language, id, items = items))
        }),
    )
}

impl Words<'_> {
    /// Each with the id of its sentence.
    fn lines(&self, block: &mut Block<'_>) -> Option<Vec<(&'static str, String)>> {
        let (scope, mut conditions) = (self.scope, Vec::from_iter(block.select.selection.clone()));
        for join in block.select.from.iter_mut().flat_map(|from| &mut from.joins) {
            if let Some(JoinConstraint::On(condition)) = constraint(join) {
                conditions.push(condition.clone());
            }
        }
        // A join along a reference goes without saying.
        let is_plain_join = |condition: &&Expr| {
            let sides =
                tree::equality(condition).map(|sides| sides.map(|side| scope.schema.identity(scope.place(side)?)));
            sides.is_some_and(|[one, other]| one.is_some() && one == other)
        };
        let select = &*block.select;
        let filters = conditions.iter().chain(&select.having).flat_map(conjuncts).filter(|own| !is_plain_join(own));
        // Its columns could not be told apart.
        if scope
            .bindings
            .iter()
            .any(|own| scope.bindings.iter().filter(|other| other.table() == own.table()).count() > 1)
        {
            return None;
        }
        let tables = scope.bindings.iter().map(|own| Some(scope.schema.tables[own.table()?].label(self.language)));
        let order = block.order.iter().map(|key| {
            let arrow = if key.options.sort == Some(OrderBySort::Desc) { "↓" } else { "↑" };
            Some(format!("{} {arrow}", self.expr(meant(&key.expr, select))?))
        });
        let listed = |items: Option<Vec<String>>| items.map(|items| items.join(", "));
        Some(vec![
            ("outline-tables", listed(tables.collect()).filter(|tables| !tables.is_empty())?),
            ("outline-filters", listed(filters.map(|filter| self.expr(filter)).collect())?),
            ("outline-groups", listed(group_keys(select).into_iter().map(|key| self.expr(key)).collect())?),
            ("outline-order", listed(order.collect())?),
        ])
    }

    fn expr(&self, expr: &Expr) -> Option<String> {
        let (schema, language) = (self.scope.schema, self.language);
        if let Some(place) = self.scope.place(expr) {
            let (table, column) = (schema.tables[place.0].label(language), schema.column(place));
            let has_namesake = self
                .scope
                .tables()
                .iter()
                .filter(|&&own| schema.tables[own].columns.iter().any(|other| other.name == column.name))
                .count()
                > 1;
            return Some(match column.label(language) {
                _ if column.is_opaque() => table,
                label if has_namesake => format!("{label} ({table})"),
                label => label,
            });
        }
        let not = |negated: &bool, sign: &'static str, opposite: &'static str| if *negated { opposite } else { sign };
        Some(match bare(expr) {
            own if let Some(text) = tree::text(own) => format!("\"{text:.100}\""),
            Expr::Value(value) if let Value::Boolean(truth) = value.value => u8::from(truth).to_string(),
            Expr::Value(value) => value.to_string(),
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => format!("-{}", digits(expr)?),
            Expr::BinaryOp { left, op: BinaryOperator::Or, right } => {
                say!(language, "outline-either", one = self.expr(left)?, other = self.expr(right)?)
            }
            Expr::BinaryOp { left, op, right }
                if !matches!((bare(left), bare(right)), (Expr::BinaryOp { .. }, _) | (_, Expr::BinaryOp { .. })) =>
            {
                let sign = match op {
                    BinaryOperator::NotEq => "≠".to_owned(),
                    BinaryOperator::LtEq => "≤".to_owned(),
                    BinaryOperator::GtEq => "≥".to_owned(),
                    BinaryOperator::And => return None,
                    other => other.to_string(),
                };
                format!("{} {sign} {}", self.expr(left)?, self.expr(right)?)
            }
            Expr::IsNull(inner) => say!(language, "outline-empty", name = self.expr(inner)?),
            Expr::IsNotNull(inner) => say!(language, "outline-not-empty", name = self.expr(inner)?),
            Expr::Between { expr, negated, low, high } => {
                format!("{} {} {} … {}", self.expr(expr)?, not(negated, "=", "≠"), self.expr(low)?, self.expr(high)?)
            }
            Expr::Like { expr, negated, pattern, .. } | Expr::ILike { expr, negated, pattern, .. } => {
                format!("{} {} {}", self.expr(expr)?, not(negated, "=", "≠"), self.expr(pattern)?.replace('%', "…"))
            }
            Expr::In { expr, target: InTarget::List(choices), negated, .. } => {
                let choices: Vec<String> = choices.iter().map(|choice| self.expr(choice)).collect::<Option<_>>()?;
                format!("{} {} {}", self.expr(expr)?, not(negated, "=", "≠"), choices.join(" / "))
            }
            own => self.call(own)?,
        })
    }

    fn call(&self, expr: &Expr) -> Option<String> {
        let (name, arguments) = call(expr)?;
        let (id, subject) = match (name.as_str(), &arguments[..]) {
            ("count", _) => return aggregate(expr).map(|_| say!(self.language, "outline-count")),
            ("sum" | "total", [own]) => ("outline-sum", own),
            ("avg", [own]) => ("outline-average", own),
            ("min", [own]) => ("outline-lowest", own),
            ("max", [own]) => ("outline-highest", own),
            ("strftime", [format, own]) if tree::text(format) == Some("%Y") => ("outline-year", own),
            ("strftime", [format, own]) if tree::text(format).is_some_and(|own| own.ends_with("%m")) => {
                ("outline-month", own)
            }
            ("current_date" | "curdate", []) => return Some(say!(self.language, "outline-today")),
            ("date", [own]) | ("lower" | "upper" | "trim", [own]) => return self.day_or_value(own),
            _ => return None,
        };
        Some(say!(self.language, id, name = self.day_or_value(subject)?))
    }

    fn day_or_value(&self, expr: &Expr) -> Option<String> {
        if tree::text(expr) == Some("now") { Some(say!(self.language, "outline-today")) } else { self.expr(expr) }
    }
}
