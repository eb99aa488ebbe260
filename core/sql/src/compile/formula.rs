//! The expression of a computed column, as a postfix formula.
//!
//! Arithmetic and aggregates take the whole stack, so of an operator's operands only the first can hold any.

use abiline_engine::internal::number_text;
use abiline_engine::{Catalogue, Error, Kind, Result};
use rust_decimal::Decimal;
use sqlparser::ast::{BinaryOperator as Op, Expr, InTarget, Query, SetExpr, TableFactor, UnaryOperator};

use crate::literal::{Literal, constant};
use crate::tree::{
    aggregate, bare, binary, call, column_path, digits, each_expr, equality, expression, group_keys, is_named, output,
    parts,
};
use crate::walk::alias_of;

/// Well over what a formula may have. `coalesce` repeats an operand, so nesting it doubles the text each time.
const MAX_BYTES: usize = 20_000;

pub(super) struct Translator<'a> {
    pub catalogue: &'a Catalogue,
    pub table: &'a str,
    /// Its own, each with the table that it refers to.
    pub columns: &'a [(String, Option<String>)],
}

struct Postfix {
    text: String,
    /// It has an operator that takes the whole stack.
    must_be_first: bool,
}

impl Postfix {
    fn token(text: impl Into<String>) -> Self {
        Self { text: text.into(), must_be_first: false }
    }

    /// An operator with a fixed number of operands.
    fn fixed(operator: &str, operands: Vec<Self>) -> Result<Self> {
        if operands.iter().skip(1).any(|own| own.must_be_first) {
            return Err(Error::invalid("It has two separate calculations; give one of them a column of its own"));
        }
        let texts: Vec<&str> = operands.iter().map(|own| own.text.as_str()).chain([operator]).collect();
        if texts.iter().map(|own| own.len()).sum::<usize>() > MAX_BYTES {
            return Err(Error::invalid("Its formula is too long; split it into several columns"));
        }
        Ok(Self { text: texts.join(" "), must_be_first: operands.iter().any(|own| own.must_be_first) })
    }

    fn whole(operator: &str, operands: Vec<Self>) -> Result<Self> {
        Ok(Self { must_be_first: true, ..Self::fixed(operator, operands)? })
    }
}

/// A calculation of constants, which so needs no operator.
fn computed(expr: &Expr) -> Option<Decimal> {
    let Expr::BinaryOp { left, op, right } = bare(expr) else { return digits(bare(expr))?.parse().ok() };
    let (one, other) = (computed(left)?, computed(right)?);
    match op {
        Op::Plus => one.checked_add(other),
        Op::Minus => one.checked_sub(other),
        Op::Multiply => one.checked_mul(other),
        Op::Divide => one.checked_div(other),
        _ => None,
    }
}

/// A comparison with an empty value ends a formula. Where the expression provides for an empty column, it is false instead.
fn with_guards(expr: &Expr) -> Expr {
    let (all, mut expr) = (parts(expr), expr.clone());
    let is_provided_for = |column: &Expr| {
        all.iter().any(|own| matches!(own, Expr::IsNull(own) | Expr::IsNotNull(own) if **own == *column))
    };
    // Under a NOT, false would become true.
    if !all.iter().any(|own| matches!(own, Expr::UnaryOp { op: UnaryOperator::Not, .. })) {
        each_expr(&mut expr, &mut |own| {
            if let Expr::BinaryOp { left, op: op @ (Op::Eq | Op::NotEq | Op::Gt | Op::GtEq | Op::Lt | Op::LtEq), right } =
                &*own
                && is_provided_for(left)
                && constant(right).is_some()
                && let Some(guarded) =
                    expression(&format!("({left} IS NOT NULL AND coalesce({left}, {right}) {op} {right})"))
            {
                *own = guarded;
            }
        });
    }
    expr
}

fn inexpressible(expr: &Expr) -> Error {
    Error::invalid(format!("A formula cannot express {:.120}", expr.to_string()))
}

impl Translator<'_> {
    pub fn formula(&self, expr: &Expr) -> Result<String> {
        let Postfix { text, .. } = self.postfix(&with_guards(expr))?;
        // A formula with no operator at its end joins its values into a text.
        let is_bare =
            !text.rsplit(' ').next().is_some_and(|last| last.chars().all(|c| c.is_ascii_uppercase() || c == '_'));
        Ok(if is_bare { text + " UNIQUE" } else { text })
    }

    fn all<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Postfix>> {
        exprs.into_iter().map(|expr| self.postfix(expr)).collect()
    }

    fn postfix(&self, expr: &Expr) -> Result<Postfix> {
        let not = |negated: bool, own: Postfix| if negated { Postfix::fixed("NOT", vec![own]) } else { Ok(own) };
        match bare(expr) {
            own if let Some(value) = constant(own) => match value {
                Literal::Text(text) if !text.contains(['"', '\\']) => Ok(Postfix::token(format!("\"{text}\""))),
                Literal::Number(number) => Ok(Postfix::token(number_text(number))),
                Literal::Truth(truth) => Ok(Postfix::token(truth.to_string())),
                _ => Err(inexpressible(own)),
            },
            own if let Some(number) = computed(own) => Ok(Postfix::token(number.normalize().to_string())),
            own if let Some((table, name)) = column_path(own) => {
                self.field(table.map(|own| own.value.as_str()), &name.value.to_lowercase())
            }
            Expr::BinaryOp { left, op, right } => {
                self.binary(left, op, right).unwrap_or_else(|| Err(inexpressible(expr)))
            }
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => not(true, self.postfix(expr)?),
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => {
                Postfix::whole("MULTIPLY", vec![self.postfix(expr)?, Postfix::token("-1")])
            }
            Expr::IsNull(own) => not(true, Postfix::fixed("EXISTS", self.all([&**own])?)?),
            Expr::IsNotNull(own) => Postfix::fixed("EXISTS", self.all([&**own])?),
            Expr::Between { expr, negated, low, high } => {
                let bound = |op, to: &Expr| binary((**expr).clone(), op, to.clone());
                not(*negated, self.postfix(&binary(bound(Op::GtEq, low), Op::And, bound(Op::LtEq, high)))?)
            }
            Expr::In { expr, target: InTarget::List(choices), negated, .. } => {
                Postfix::whole(if *negated { "NIN" } else { "IN" }, self.all([&**expr].into_iter().chain(choices))?)
            }
            Expr::Case { operand, conditions, else_result, .. } => {
                let test = |own: &Expr| operand.iter().fold(own.clone(), |own, of| binary((**of).clone(), Op::Eq, own));
                let cases: Vec<(Expr, &Expr)> =
                    conditions.iter().map(|own| (test(&own.condition), &own.result)).collect();
                self.case(&cases, else_result.as_deref().filter(|own| constant(own) != Some(Literal::Null)))
            }
            Expr::Floor { expr, .. } => Postfix::fixed("FLOOR", self.all([&**expr])?),
            Expr::Ceil { expr, .. } => Postfix::fixed("CEIL", self.all([&**expr])?),
            Expr::Cast { expr: own, data_type, .. } => match data_type.to_string().as_str() {
                "TEXT" => Postfix::whole("CONCAT", self.all([&**own])?),
                "REAL" | "NUMERIC" | "FLOAT" => Postfix::fixed("NUMBER", self.all([&**own])?),
                _ => Err(inexpressible(expr)),
            },
            Expr::Subquery(query) => self.subquery(query).unwrap_or_else(|| Err(inexpressible(expr))),
            own => self.function(own).unwrap_or_else(|| Err(inexpressible(own))),
        }
    }

    /// Each condition with its result.
    fn case(&self, cases: &[(Expr, &Expr)], otherwise: Option<&Expr>) -> Result<Postfix> {
        match (cases, otherwise) {
            ([], Some(otherwise)) => self.postfix(otherwise),
            ([(test, result), rest @ ..], Some(_)) => {
                Postfix::fixed("IF", vec![self.postfix(test)?, self.postfix(result)?, self.case(rest, otherwise)?])
            }
            // An inner operator that gives nothing would end the whole formula, so it is asked first whether any holds.
            ([rest @ .., (test, last)], None) => {
                let any = rest.iter().fold(test.clone(), |any, (own, _)| binary(any, Op::Or, own.clone()));
                Postfix::fixed("WHEN", vec![self.postfix(&any)?, self.case(rest, Some(last))?])
            }
            ([], None) => Err(Error::invalid("A CASE needs a WHEN")),
        }
    }

    fn binary(&self, left: &Expr, op: &Op, right: &Expr) -> Option<Result<Postfix>> {
        // With the operator for the operands the other way round, if there is one.
        let (operator, mirrored, takes_all) = match op {
            Op::Plus => ("SUM", Some("SUM"), true),
            Op::Multiply => ("MULTIPLY", Some("MULTIPLY"), true),
            Op::Minus => ("SUBTRACT", None, true),
            Op::Divide => ("DIVIDE", None, true),
            Op::StringConcat => ("CONCAT", None, true),
            Op::Eq => ("EQ", Some("EQ"), false),
            Op::NotEq => ("NE", Some("NE"), false),
            Op::Gt => ("GT", Some("LT"), false),
            Op::GtEq => ("GTE", Some("LTE"), false),
            Op::Lt => ("LT", Some("GT"), false),
            Op::LtEq => ("LTE", Some("GTE"), false),
            Op::And => ("AND", Some("AND"), false),
            Op::Or => ("OR", Some("OR"), false),
            _ => return None,
        };
        let kind = |side: &Expr| {
            let (_, name) = column_path(side).filter(|(table, _)| table.is_none_or(|own| is_named(own, self.table)))?;
            Some(self.catalogue.named(self.table)?.definition(&name.value.to_lowercase())?.kind)
        };
        let is_no_number = |side: &&Expr| kind(side).is_some_and(|own| !matches!(own, Kind::Number | Kind::Formula));
        if let Some(side) = [left, right].into_iter().find(is_no_number).filter(|_| takes_all && operator != "CONCAT") {
            return Some(Err(Error::invalid(format!("A formula computes with numbers only, and {side} is none"))));
        }
        let apply = if takes_all { Postfix::whole } else { Postfix::fixed };
        Some(self.postfix(left).and_then(|one| match (self.postfix(right)?, mirrored) {
            (other, Some(mirrored)) if other.must_be_first => apply(mirrored, vec![other, one]),
            (other, None) if other.must_be_first && *op == Op::Minus => {
                apply("SUM", vec![apply("MULTIPLY", vec![other, Postfix::token("-1")])?, one])
            }
            (other, _) => apply(operator, vec![one, other]),
        }))
    }

    fn function(&self, expr: &Expr) -> Option<Result<Postfix>> {
        let (name, arguments) = call(expr)?;
        if let Some((_, [first])) = aggregate(expr).as_ref().map(|(name, own)| (name, &own[..])) {
            let (other, _) = column_path(first)?;
            return self.figure(expr, &other?.value.to_lowercase(), None);
        }
        let operands = match self.all(arguments.iter().copied()) {
            Ok(operands) => operands,
            Err(error) => return Some(Err(error)),
        };
        let (upper, count, mut rest) = (name.to_uppercase(), operands.len(), operands.into_iter());
        Some(match (name.as_str(), count) {
            ("abs" | "upper" | "lower" | "date" | "datetime", 1) | ("round", 2) => {
                Postfix::fixed(&upper, rest.collect())
            }
            ("round", 1) => Postfix::fixed("ROUND", rest.chain([Postfix::token("0")]).collect()),
            ("ceiling", 1) => Postfix::fixed("CEIL", rest.collect()),
            ("iif" | "if", 3) => Postfix::fixed("IF", rest.collect()),
            ("regexp_replace", 3) => Postfix::fixed("REGEX", rest.collect()),
            ("min" | "max", 2..) | ("concat", 1..) => Postfix::whole(&upper, rest.collect()),
            ("concat_ws", 2..) => {
                let separator = rest.next()?;
                Postfix::whole(&upper, rest.chain([separator]).collect())
            }
            ("coalesce" | "ifnull", 2) => match (rest.next()?, rest.next()?) {
                // A sum of nothing would end the formula before the fallback is reached.
                (sum, zero)
                    if sum.text.ends_with(" SUM")
                        && zero.text == "0"
                        && matches!(bare(arguments[0]), Expr::Subquery(_)) =>
                {
                    Ok(Postfix { text: sum.text.replace(" SUM", " 0 SUM"), ..sum })
                }
                (count, _) if count.text.ends_with(" COUNT") => Ok(count),
                (own, fallback) => {
                    let test = Postfix::token(format!("{} EXISTS", own.text));
                    Postfix::fixed("IF", vec![test, own, fallback])
                }
            },
            _ => return None,
        })
    }

    /// A column of its own, or of what one of those refers to.
    fn field(&self, table: Option<&str>, name: &str) -> Result<Postfix> {
        let own = |name: &str| self.columns.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
        let Some(table) = table.filter(|table| !table.eq_ignore_ascii_case(self.table)) else {
            let found = own(name).map(|(name, _)| name.as_str()).or((name == "_id").then_some(name));
            return found.map(Postfix::token).ok_or_else(|| Error::invalid(format!("There is no column {name:.80}")));
        };
        let leading = Vec::from_iter(self.columns.iter().filter(|(_, to)| to.as_deref() == Some(table)));
        match own(table).or(leading.first().copied().filter(|_| leading.len() == 1)) {
            Some((link, Some(to))) => Ok(Postfix::token(format!("{link}.{to}.{}", self.remote(to, name)?))),
            _ => Err(Error::invalid(format!("No one column of {} refers to {table:.80}", self.table))),
        }
    }

    /// Another table may be made by a later statement, and then nothing is known of it.
    fn remote<'n>(&self, table: &str, column: &'n str) -> Result<&'n str> {
        match self.catalogue.named(table).is_none_or(|own| column == "_id" || own.definition(column).is_some()) {
            true => Ok(column),
            false => Err(Error::invalid(format!("{table} has no column {column:.80}"))),
        }
    }

    /// One that follows a reference, in either direction, and has no other condition.
    fn subquery(&self, query: &Query) -> Option<Result<Postfix>> {
        let SetExpr::Select(select) = &*query.body else { return None };
        let ([from], [item]) = (&select.from[..], &select.projection[..]) else { return None };
        let TableFactor::Table { name, .. } = &from.relation else { return None };
        let is_grouped = !group_keys(select).is_empty() || select.having.is_some();
        let is_shaped = select.distinct.is_some() || query.limit_clause.is_some() || query.with.is_some();
        let is_plain = from.joins.is_empty() && !is_grouped && !is_shaped;
        let (other, alias) = (name.to_string().to_lowercase(), alias_of(&from.relation).filter(|_| is_plain)?);
        let [one, two] = equality(select.selection.as_ref()?)?.map(column_path);
        let is_key = |name: &str| ["_id", "id", "name"].contains(&name);
        let is_inner = |(table, name): (Option<&_>, &sqlparser::ast::Ident)| match table {
            Some(table) => is_named(table, &alias.value),
            None => is_key(&name.value) || self.columns.iter().all(|(own, _)| !is_named(name, own)),
        };
        let (inner, outer) = if is_inner(one?) { (one?, two?) } else { (two?, one?) };
        if outer.0.is_some_and(|table| !is_named(table, self.table) || is_named(table, &alias.value)) {
            return None;
        }
        let (inner, outer, (shown, _)) = (inner.1.value.to_lowercase(), outer.1.value.to_lowercase(), output(item)?);
        let leads_there = self.columns.iter().any(|(own, to)| *own == outer && to.as_ref() == Some(&other));
        match column_path(shown) {
            Some((_, name)) if outer == "_parent" && is_key(&inner) => Some(
                self.remote(&other, &name.value.to_lowercase())
                    .map(|own| Postfix::token(format!("_parent.{other}.{own}"))),
            ),
            Some((_, name)) if leads_there && is_key(&inner) => {
                Some(self.field(Some(&outer), &name.value.to_lowercase()))
            }
            None if is_key(&outer) => self.figure(shown, &other, Some(&inner)),
            _ => None,
        }
    }

    /// An aggregate of the rows of `other` that stand under the row, or that refer to it in their column `link`.
    fn figure(&self, expr: &Expr, other: &str, link: Option<&str>) -> Option<Result<Postfix>> {
        if let Some((_, [inner, fallback])) =
            call(expr).as_ref().filter(|(name, _)| name == "coalesce").map(|(name, own)| (name, &own[..]))
        {
            let zero = constant(fallback) == Some(Literal::Number(0.0));
            let sum = self.figure(inner, other, link).filter(|_| zero)?;
            return Some(sum.map(|sum| Postfix { text: sum.text.replace(" SUM", " 0 SUM"), ..sum }));
        }
        let (name, arguments) = aggregate(expr)
            .filter(|_| !expr.to_string().contains("DISTINCT") && !expr.to_string().contains("FILTER"))?;
        let column = match arguments.first() {
            Some(own) => column_path(own)?.1.value.to_lowercase(),
            None => "_id".to_owned(),
        };
        let operator = match (name.as_str(), arguments.get(1)) {
            ("avg", _) => "AVERAGE".to_owned(),
            ("total", _) => "0 SUM".to_owned(),
            ("group_concat" | "string_agg", None) => "\",\" CONCAT_WS".to_owned(),
            (_, Some(separator)) => format!("{} CONCAT_WS", self.postfix(separator).ok()?.text),
            _ => name.to_uppercase(),
        };
        let known = self.catalogue.named(other);
        let links = known
            .iter()
            .flat_map(|own| &own.definitions)
            .filter(|own| own.target_type().as_deref() == Some(self.table));
        let links: Vec<&str> = links.map(|own| own.name.as_str()).collect();
        let is_property = |link: &str| known.is_none_or(|own| own.definition(link).is_some());
        let relation = match (link, &links[..]) {
            (Some("_parent"), _) => "_child",
            (Some(link), []) if is_property(link) && known.is_none() => "_referrer",
            (Some(link), [only]) if link.trim_end_matches("_id") == only.trim_end_matches("_id") => "_referrer",
            (None, [_]) => "_referrer",
            // A table with conventional keys names the parent's column after the parent's table.
            (Some(link), _) if !is_property(link) && link.trim_end_matches("_id") == self.table => "_child",
            (None, []) if known.is_some() => "_child",
            _ => return None,
        };
        let column = if name == "count" && column == "id" { "_id" } else { &column };
        Some(
            self.remote(other, column)
                .map(|own| Postfix { text: format!("{relation}.{other}.{own} {operator}"), must_be_first: true }),
        )
    }
}
