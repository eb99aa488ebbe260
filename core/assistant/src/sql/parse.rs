//! From the model's text to the tree. What the tree cannot hold is refused, with a reason that the model can act on.

use abiline_engine::internal::refuse_inexact;
use sqlparser::ast::{self, BinaryOperator as Binary, JoinOperator as Join, UnaryOperator as Unary};

use super::tree::{Expr, Field, Op, Origin, Output, Select, Source};

pub(super) type Parsed<T> = Result<T, String>;

/// A named query is copied to each of its uses, so a chain of them could double at every step.
const MAX_COPIES: usize = 12;
/// The checks recurse, and a long chain such as `1 + 1 + …` is as deep as it is long.
const MAX_DEPTH: usize = 40;

pub(super) fn unknown<T>(what: impl std::fmt::Display) -> Parsed<T> {
    Err(format!("`{:.60}` cannot be used here.", what.to_string()))
}

pub(super) fn name(ident: &ast::Ident) -> String {
    ident.value.to_lowercase()
}

pub(super) fn last_name(path: &ast::ObjectName) -> String {
    path.0.last().and_then(|part| part.as_ident()).map(name).unwrap_or_default()
}

fn field(source: &str, name: String) -> Expr {
    Expr::Field(Field { source: source.to_owned(), name, place: None })
}

fn conjuncts(expr: Expr) -> Vec<Expr> {
    match expr {
        Expr::Apply(Op::And, parts) => parts.into_iter().flat_map(conjuncts).collect(),
        other => vec![other],
    }
}

fn all_of(queries: Vec<(&'static str, Select)>) -> Select {
    let sources = vec![Source::new(Origin::Queries(queries), String::new())];
    Select { outputs: vec![Expr::Star(String::new()).into()], sources, ..Select::default() }
}

#[derive(Default)]
pub(super) struct Reader {
    /// Those of `WITH`, each with the number of copies that went into it.
    named: Vec<(String, Select, usize)>,
    copies: usize,
    depth: usize,
}

impl Reader {
    pub fn query(&mut self, query: &ast::Query) -> Parsed<Select> {
        for cte in query.with.iter().flat_map(|with| &with.cte_tables) {
            let before = self.copies;
            let mut select = self.query(&cte.query)?;
            for (output, column) in select.outputs.iter_mut().zip(&cte.alias.columns) {
                output.name = Some(name(&column.name));
            }
            self.named.push((name(&cte.alias.name), select, self.copies - before));
        }
        let mut select = match self.members(&query.body)? {
            mut members if members.len() == 1 => members.remove(0).1,
            members => all_of(members),
        };
        if let Some(ast::OrderBy { kind: ast::OrderByKind::Expressions(keys), .. }) = &query.order_by {
            select.order = self.order(keys)?;
        }
        let count = Self::count;
        match &query.limit_clause {
            Some(ast::LimitClause::LimitOffset { limit, offset, .. }) => {
                select.limit = limit.as_ref().map(count).transpose()?;
                select.offset = offset.as_ref().map_or(Ok(0), |offset| count(&offset.value))?;
            }
            Some(ast::LimitClause::OffsetCommaLimit { offset, limit }) => {
                (select.limit, select.offset) = (Some(count(limit)?), count(offset)?);
            }
            None => {}
        }
        query.fetch.as_ref().map_or(Ok(select), unknown)
    }

    pub fn count(expr: &ast::Expr) -> Parsed<usize> {
        expr.to_string().parse::<u32>().map(|n| n as usize).or_else(|_| unknown(expr))
    }

    pub fn order(&mut self, keys: &[ast::OrderByExpr]) -> Parsed<Vec<(Expr, bool)>> {
        keys.iter().map(|key| Ok((self.expr(&key.expr)?, key.options.sort == Some(ast::OrderBySort::Desc)))).collect()
    }

    fn members(&mut self, body: &ast::SetExpr) -> Parsed<Vec<(&'static str, Select)>> {
        match body {
            ast::SetExpr::Select(select) => Ok(vec![("", self.select(select)?)]),
            ast::SetExpr::Query(query) => Ok(vec![("", self.query(query)?)]),
            ast::SetExpr::SetOperation { left, op, set_quantifier, right } => {
                let (mut left, mut right) = (self.members(left)?, self.members(right)?);
                right[0].0 = match op {
                    ast::SetOperator::Union if *set_quantifier == ast::SetQuantifier::All => "UNION ALL",
                    ast::SetOperator::Union => "UNION",
                    ast::SetOperator::Intersect => "INTERSECT",
                    _ => "EXCEPT",
                };
                left.append(&mut right);
                Ok(left)
            }
            other => unknown(other),
        }
    }

    fn select(&mut self, written: &ast::Select) -> Parsed<Select> {
        if let Some(top) = &written.top {
            return unknown(top);
        }
        let is_distinct = written.distinct == Some(ast::Distinct::Distinct);
        let mut select = Select { is_distinct, ..Select::default() };
        for item in &written.projection {
            select.outputs.push(match item {
                ast::SelectItem::UnnamedExpr(expr) => self.expr(expr)?.into(),
                ast::SelectItem::ExprWithAlias { expr, alias } => {
                    Output { expr: self.expr(expr)?, name: Some(name(alias)) }
                }
                ast::SelectItem::Wildcard(_) => Expr::Star(String::new()).into(),
                ast::SelectItem::QualifiedWildcard(ast::SelectItemQualifiedWildcardKind::ObjectName(path), _) => {
                    Expr::Star(last_name(path)).into()
                }
                other => return unknown(other),
            });
        }
        self.add_sources(&written.from, written.selection.as_ref(), &mut select)?;
        select.having = self.conditions(written.having.as_ref())?;
        if let ast::GroupByExpr::Expressions(keys, _) = &written.group_by {
            select.groups = self.exprs(keys)?;
        }
        Ok(select)
    }

    pub fn add_sources(
        &mut self,
        from: &[ast::TableWithJoins],
        condition: Option<&ast::Expr>,
        select: &mut Select,
    ) -> Parsed<()> {
        for table in from {
            select.sources.push(self.source(&table.relation)?);
            table.joins.iter().try_for_each(|join| self.join(join, select))?;
        }
        select.filters.extend(self.conditions(condition)?);
        Ok(())
    }

    fn conditions(&mut self, expr: Option<&ast::Expr>) -> Parsed<Vec<Expr>> {
        expr.map_or(Ok(Vec::new()), |expr| self.expr(expr).map(conjuncts))
    }

    /// `NATURAL` gives no condition, and the check of joins then finds the reference.
    fn join(&mut self, join: &ast::Join, select: &mut Select) -> Parsed<()> {
        let (constraint, is_optional) = match &join.join_operator {
            Join::Join(on) | Join::Inner(on) | Join::CrossJoin(on) => (on, false),
            Join::Left(on) | Join::LeftOuter(on) => (on, true),
            _ => return Err("Use only JOIN and LEFT JOIN.".into()),
        };
        let mut source = Source { is_optional, ..self.source(&join.relation)? };
        let on = match constraint {
            ast::JoinConstraint::On(on) => self.conditions(Some(on))?,
            ast::JoinConstraint::Using(columns) => {
                let equal = |name: String| field("", name.clone()).compare("=", field(&source.alias, name));
                columns.iter().map(last_name).map(equal).collect()
            }
            _ => Vec::new(),
        };
        if is_optional { &mut source.on } else { &mut select.filters }.extend(on);
        select.sources.push(source);
        Ok(())
    }

    fn source(&mut self, factor: &ast::TableFactor) -> Parsed<Source> {
        let (origin, own, alias) = match factor {
            ast::TableFactor::Table { name, alias, args: None, .. } => {
                let name = last_name(name);
                let origin = match self.named.iter().rev().find(|(known, ..)| *known == name) {
                    Some((_, select, copies)) => {
                        self.copies += 1 + copies;
                        Origin::Queries(vec![("", select.clone())])
                    }
                    None => Origin::Named(name.clone()),
                };
                (origin, name, alias)
            }
            ast::TableFactor::Derived { subquery, alias, .. } => {
                (Origin::Queries(vec![("", self.query(subquery)?)]), String::new(), alias)
            }
            other => return unknown(other),
        };
        if self.copies > MAX_COPIES {
            return Err("The query has too many parts.".into());
        }
        Ok(Source::new(origin, alias.as_ref().map_or(own, |alias| name(&alias.name))))
    }

    pub fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e ast::Expr>) -> Parsed<Vec<Expr>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn apply<const N: usize>(&mut self, op: Op, arguments: [&ast::Expr; N]) -> Parsed<Expr> {
        Ok(Expr::Apply(op, self.exprs(arguments)?))
    }

    fn subquery(&mut self, query: &ast::Query) -> Parsed<Expr> {
        Ok(Expr::Query(self.query(query)?.into()))
    }

    pub fn expr(&mut self, expr: &ast::Expr) -> Parsed<Expr> {
        self.depth += 1;
        let read = if self.depth > MAX_DEPTH { Err("The query is nested too deeply.".into()) } else { self.node(expr) };
        self.depth -= 1;
        read
    }

    fn node(&mut self, expr: &ast::Expr) -> Parsed<Expr> {
        use ast::Expr as Written;
        let unless = |is_negated: bool, expr: Expr| if is_negated { expr.negated() } else { expr };
        Ok(match expr {
            Written::Nested(inner) | Written::Collate { expr: inner, .. } => self.expr(inner)?,
            Written::Identifier(ident) => field("", name(ident)),
            Written::CompoundIdentifier(path) if let [.., source, column] = &path[..] => {
                field(&name(source), name(column))
            }
            Written::Value(value) | Written::TypedString(ast::TypedString { value, .. }) => match &value.value {
                ast::Value::Number(digits, _) => {
                    let number =
                        digits.parse().ok().filter(|number: &f64| number.is_finite() && refuse_inexact(digits).is_ok());
                    number.map_or_else(|| unknown(digits), |number| Ok(Expr::Number(number)))?
                }
                ast::Value::SingleQuotedString(text) => Expr::Text(text.clone()),
                ast::Value::Boolean(truth) => Expr::Number(u8::from(*truth).into()),
                ast::Value::Null => Expr::Null,
                other => return unknown(other),
            },
            Written::IsNull(inner) => self.expr(inner)?.compare("IS", Expr::Null),
            Written::IsNotNull(inner) => self.expr(inner)?.compare("IS", Expr::Null).negated(),
            Written::IsTrue(inner) | Written::IsNotFalse(inner) => self.expr(inner)?,
            Written::IsFalse(inner) | Written::IsNotTrue(inner) => self.expr(inner)?.negated(),
            Written::UnaryOp { op, expr: inner } => match (op, self.expr(inner)?) {
                (Unary::Not, inner) => inner.negated(),
                (Unary::Minus, Expr::Number(number)) => Expr::Number(-number),
                (Unary::Minus, inner) => Expr::Apply(Op::Compute("-"), vec![Expr::Number(0.0), inner]),
                _ => return unknown(expr),
            },
            Written::BinaryOp { left, op, right } => {
                let sign = op.to_string();
                let known = |signs: &[&'static str]| signs.iter().copied().find(|known| *known == sign);
                let op = match op {
                    Binary::And => Op::And,
                    Binary::Or => Op::Or,
                    _ if let Some(sign) = known(&["=", "<>", "<", "<=", ">", ">="]) => Op::Compare(sign),
                    _ if let Some(sign) = known(&["+", "-", "*", "/", "%", "||"]) => Op::Compute(sign),
                    _ => return unknown(op),
                };
                self.apply(op, [left, right])?
            }
            Written::In { expr: inner, target, negated, .. } => {
                let choices = match target {
                    ast::InTarget::List(items) if !items.is_empty() => self.exprs(items)?,
                    ast::InTarget::Subquery(query) => vec![self.subquery(query)?],
                    _ => return unknown(expr),
                };
                unless(*negated, self.expr(inner)?.among(choices))
            }
            Written::Between { expr, negated, low, high } => {
                unless(*negated, self.apply(Op::Between, [expr, low, high])?)
            }
            Written::Like { negated, expr, pattern, escape_char: None, .. }
            | Written::ILike { negated, expr, pattern, escape_char: None, .. } => {
                unless(*negated, self.apply(Op::Compare("LIKE"), [expr, pattern])?)
            }
            Written::Exists { subquery, negated } => {
                unless(*negated, Expr::Apply(Op::Exists, vec![self.subquery(subquery)?]))
            }
            Written::Subquery(query) => self.subquery(query)?,
            Written::Cast { expr, data_type, .. } => match data_type.to_string().to_lowercase() {
                kind if kind == "date" => Expr::call("date", vec![self.expr(expr)?]),
                kind if kind.contains("int") => self.apply(Op::Cast("INTEGER"), [expr])?,
                kind if kind.contains("char") || kind == "text" => self.apply(Op::Cast("TEXT"), [expr])?,
                _ => self.apply(Op::Cast("REAL"), [expr])?,
            },
            Written::Extract { field: ast::DateTimeField::Epoch, expr, .. } => {
                Expr::call("unixepoch", vec![self.expr(expr)?])
            }
            Written::Extract { field, expr, .. } => {
                self.apply(Op::Function(field.to_string().to_lowercase()), [expr])?
            }
            Written::Floor { expr, .. } => Expr::call("floor", vec![self.expr(expr)?]),
            Written::Trim { expr, trim_what: None, trim_characters: None, .. } => {
                Expr::call("trim", vec![self.expr(expr)?])
            }
            Written::Substring { expr, substring_from: Some(from), substring_for, .. } => {
                Expr::call("substr", self.exprs([expr, from].into_iter().chain(substring_for).map(|part| &**part))?)
            }
            Written::Case { operand, conditions, else_result, .. } => {
                let mut parts = Vec::new();
                for ast::CaseWhen { condition, result } in conditions {
                    parts.push(match operand {
                        Some(operand) => self.apply(Op::Compare("="), [operand, condition])?,
                        None => self.expr(condition)?,
                    });
                    parts.push(self.expr(result)?);
                }
                parts.push(else_result.as_ref().map_or(Ok(Expr::Null), |result| self.expr(result))?);
                Expr::Apply(Op::Case, parts)
            }
            Written::Dictionary(fields) if fields.is_empty() => Expr::Null,
            Written::Array(array) => Expr::call("array", self.exprs(&array.elem)?),
            Written::Function(function) => self.function(function)?,
            other => return unknown(other),
        })
    }

    fn function(&mut self, function: &ast::Function) -> Parsed<Expr> {
        let (name, mut arguments) = (last_name(&function.name), Vec::new());
        if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return unknown(name);
        }
        if let ast::FunctionArguments::List(list) = &function.args {
            for argument in &list.args {
                arguments.push(match argument {
                    ast::FunctionArg::Unnamed(ast::FunctionArgExpr::Expr(expr)) => self.expr(expr)?,
                    ast::FunctionArg::Unnamed(_) => Expr::Star(String::new()),
                    other => return unknown(other),
                });
            }
            if let (Some(filter), Some(first)) = (&function.filter, arguments.first_mut()) {
                let kept = if let Expr::Star(_) = first { Expr::Number(1.0) } else { first.clone() };
                *first = Expr::Apply(Op::Case, vec![self.expr(filter)?, kept, Expr::Null]);
            }
            if list.duplicate_treatment == Some(ast::DuplicateTreatment::Distinct) && !arguments.is_empty() {
                arguments = vec![Expr::Apply(Op::Distinct, arguments)];
            }
        }
        let call = Expr::call(&name, arguments);
        match &function.over {
            None => Ok(call),
            Some(ast::WindowType::WindowSpec(window)) if window.window_frame.is_none() => {
                let (keys, descending): (Vec<_>, _) = self.order(&window.order_by)?.into_iter().unzip();
                Ok(Expr::Apply(Op::Over(descending), [vec![call], self.exprs(&window.partition_by)?, keys].concat()))
            }
            Some(other) => unknown(other),
        }
    }
}
