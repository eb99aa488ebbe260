//! Going through each `SELECT` of a statement, with what its names stand for.

use std::ops::ControlFlow;

use sqlparser::ast::{
    Expr, Ident, JoinConstraint, JoinOperator, OrderByExpr, OrderByKind, Query, Select, SelectItem,
    SelectItemQualifiedWildcardKind, SetExpr, TableAlias, TableFactor, TableWithJoins, visit_expressions,
};

use crate::schema::Schema;
use crate::scope::{Binding, Found, Output, Rows, Scope};
use crate::tree::{self, Step, constraint, group_keys, is_named, output, output_name, output_place};

/// What a query's rows are for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Result,
    /// It stands in `FROM` or `WITH`, or beside others in a `UNION`.
    Table,
    /// It stands in an expression.
    Operand,
}

/// One `SELECT`, with the order of its rows.
pub(crate) struct Block<'a> {
    pub select: &'a mut Select,
    pub order: &'a mut Vec<OrderByExpr>,
    pub scope: &'a Scope<'a>,
    pub purpose: Purpose,
}

type Visitor<'v> = &'v mut dyn FnMut(&mut Block<'_>);

/// Inner queries come first. Returns the columns of the result as they were before any change, if they are known.
pub(crate) fn walk(query: &mut Query, schema: &Schema, visit: Visitor<'_>) -> Option<Vec<Output>> {
    let names_id = visit_expressions(query, |expr| match tree::column_path(expr) {
        Some((_, name)) if name.value == "_id" => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    let scope = Scope { is_stored: names_id.is_break() && !schema.is_external, ..Scope::new(schema, None) };
    walk_query(query, &scope, Purpose::Result, visit)
}

/// The columns of a subquery.
pub(crate) fn outputs_of(query: &Query, scope: &Scope<'_>) -> Option<Vec<Output>> {
    walk_query(&mut query.clone(), scope, Purpose::Operand, &mut |_| {})
}

impl Block<'_> {
    /// Meets each of its own expressions, apart from the sort keys that only name an output.
    pub fn visit(&mut self, meet: &mut dyn FnMut(Step<'_>)) {
        for key in self.order.iter_mut().filter(|key| output_place(&key.expr, self.select).is_none()) {
            tree::visit(&mut key.expr, meet);
        }
        tree::visit(self.select, meet);
    }

    /// Changes each of them, outer ones first. What replaces one is entered in its turn.
    pub fn rewrite(&mut self, change: &mut dyn FnMut(&mut Expr)) {
        self.visit(&mut |step| {
            if let Step::Enter(expr) = step {
                change(expr);
            }
        });
    }

    /// A copy of each of them.
    pub fn parts(&mut self) -> Vec<Expr> {
        let mut all = Vec::new();
        self.rewrite(&mut |expr| all.push(expr.clone()));
        all
    }

    /// The pairs of columns of two tables that its joins and its `WHERE` hold equal.
    pub fn links(&mut self) -> Vec<[Found; 2]> {
        let (scope, mut conditions) = (self.scope, Vec::from_iter(self.select.selection.clone()));
        for join in self.select.from.iter_mut().flat_map(|from| &mut from.joins) {
            if let Some(JoinConstraint::On(condition)) = constraint(join) {
                conditions.push(condition.clone());
            }
        }
        let pairs = conditions.iter().flat_map(tree::conjuncts).filter_map(tree::equality);
        let found = pairs.filter_map(|[one, other]| Some([scope.find(one)?, scope.find(other)?]));
        found.filter(|[one, other]| !is_named(&one.alias, &other.alias.value)).collect()
    }
}

/// The columns that `*` or `alias.*` stands for, if the item is one and they are known.
pub(crate) fn expand(item: &SelectItem, scope: &Scope<'_>) -> Option<Vec<Found>> {
    let bindings: Vec<&Binding> = match item {
        SelectItem::Wildcard(_) => scope.bindings.iter().collect(),
        SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), _) => {
            vec![scope.binding(name.0.last()?.as_ident()?)?]
        }
        _ => return None,
    };
    let mut all: Vec<Found> = Vec::new();
    for binding in bindings {
        for name in binding.names(scope.schema)? {
            let is_it = |own: &Ident| is_named(own, &name.value);
            if !scope.merged.iter().any(is_it) || !all.iter().any(|found| is_it(&found.name)) {
                all.push(binding.column(&name, scope.schema)?);
            }
        }
    }
    Some(all)
}

/// The lists whose items a query takes one by one, so that each needs a row of its own.
pub(crate) fn spread_lists(select: &Select, scope: &Scope<'_>, purpose: Purpose) -> Vec<Found> {
    let outputs = select.projection.iter().filter_map(output).map(|(expr, _)| expr);
    let listed = outputs.filter(|_| select.distinct.is_some() || purpose == Purpose::Operand);
    let parts = [tree::parts(&select.projection), tree::parts(&select.having)].concat();
    let aggregated = parts.iter().filter_map(tree::aggregate).flat_map(|(_, arguments)| arguments);
    let all = listed.chain(group_keys(select)).chain(aggregated).filter_map(|expr| scope.find(expr));
    all.filter(|found| found.is_list && !found.is_outer).fold(Vec::new(), |mut lists, list| {
        lists.extend((!lists.iter().any(|known: &Found| known.is_same(&list))).then_some(list));
        lists
    })
}

fn walk_query(query: &mut Query, outer: &Scope<'_>, purpose: Purpose, visit: Visitor<'_>) -> Option<Vec<Output>> {
    let mut scope = Scope::new(outer.schema, Some(outer));
    let is_recursive = query.with.as_ref().is_some_and(|with| with.recursive);
    for cte in query.with.iter_mut().flat_map(|with| &mut with.cte_tables) {
        // Unless it is recursive, its own name still means a table inside it.
        let name = cte.alias.name.clone();
        let is_taken = scope.rows(&name.clone().into()).is_some();
        scope.queries.extend((is_recursive || !is_taken).then(|| (name.clone(), Rows::Unknown)));
        let outputs = walk_query(&mut cte.query, &scope, Purpose::Table, visit);
        scope.queries.insert(0, (name, renamed(outputs, Some(&cte.alias))));
    }
    let order = match query.order_by.as_mut().map(|order| &mut order.kind) {
        Some(OrderByKind::Expressions(keys)) => keys,
        _ => &mut Vec::new(),
    };
    let outputs = walk_body(&mut query.body, order, &scope, purpose, visit);
    walk_subqueries(&mut query.limit_clause, &scope, visit);
    outputs
}

fn walk_body(
    body: &mut SetExpr,
    order: &mut Vec<OrderByExpr>,
    scope: &Scope<'_>,
    purpose: Purpose,
    visit: Visitor<'_>,
) -> Option<Vec<Output>> {
    match body {
        SetExpr::Select(select) => walk_select(select, order, scope, purpose, visit),
        SetExpr::Query(query) => walk_query(query, scope, purpose, visit),
        SetExpr::SetOperation { left, right, .. } => {
            let purpose = if purpose == Purpose::Result { Purpose::Table } else { purpose };
            let [first, second] = [left, right].map(|side| walk_body(side, &mut Vec::new(), scope, purpose, visit));
            let kind = |output: &Output| {
                let Found { place, is_list, is_stored, .. } = output.source.as_ref()?;
                Some((scope.schema.identity((*place)?).ok_or(*place), *is_list, *is_stored))
            };
            let mut outputs = first?;
            for (place, own) in outputs.iter_mut().enumerate() {
                if kind(own) != second.as_ref().and_then(|others| kind(others.get(place)?)) {
                    own.source = None;
                }
            }
            Some(outputs)
        }
        other => {
            walk_subqueries(other, scope, visit);
            None
        }
    }
}

fn walk_subqueries(node: &mut impl sqlparser::ast::VisitMut, scope: &Scope<'_>, visit: Visitor<'_>) {
    // One that stands outside any expression is in `FROM`, and has been walked when it was bound.
    let mut depth = 0;
    tree::visit(node, &mut |step| match step {
        Step::Enter(_) => depth += 1,
        Step::Leave(_) => depth -= 1,
        Step::Subquery(query) if depth > 0 => drop(walk_query(query, scope, Purpose::Operand, visit)),
        Step::Subquery(_) => {}
    });
}

fn walk_select(
    select: &mut Select,
    order: &mut Vec<OrderByExpr>,
    outer: &Scope<'_>,
    purpose: Purpose,
    visit: Visitor<'_>,
) -> Option<Vec<Output>> {
    let mut scope = Scope::new(outer.schema, Some(outer));
    select.from.iter_mut().for_each(|from| bind_joined(from, &mut scope, visit));
    let named = select.projection.iter().filter_map(output);
    let is_new =
        |expr: &Expr, alias: &Ident| tree::column_path(expr).is_none_or(|(_, own)| !is_named(own, &alias.value));
    scope.aliases = named.filter_map(|(expr, alias)| alias.filter(|alias| is_new(expr, alias)).cloned()).collect();

    let spread = spread_lists(select, &scope, purpose);
    let passed_on =
        |found: Found| Found { is_list: found.is_list && !spread.iter().any(|own| own.is_same(&found)), ..found };
    let columns = |item: &SelectItem| match output(item) {
        Some((expr, _)) => {
            Some(vec![Output { name: output_name(item).cloned(), source: scope.find(expr).map(passed_on) }])
        }
        None => {
            let own = expand(item, &scope)?.into_iter();
            Some(own.map(|found| Output { name: Some(found.name.clone()), source: Some(passed_on(found)) }).collect())
        }
    };
    let outputs = select.projection.iter().map(columns).collect::<Option<Vec<Vec<Output>>>>();

    walk_subqueries(select, &scope, visit);
    order.iter_mut().for_each(|key| walk_subqueries(key, &scope, visit));
    visit(&mut Block { select, order, scope: &scope, purpose });
    outputs.map(|all| all.concat())
}

fn renamed(outputs: Option<Vec<Output>>, alias: Option<&TableAlias>) -> Rows {
    let Some(mut outputs) = outputs else { return Rows::Unknown };
    for (output, column) in outputs.iter_mut().zip(alias.into_iter().flat_map(|alias| &alias.columns)) {
        output.name = Some(column.name.clone());
    }
    Rows::Query(outputs)
}

fn bind_joined(from: &mut TableWithJoins, scope: &mut Scope<'_>, visit: Visitor<'_>) {
    use JoinOperator::{FullOuter, Left, LeftOuter, Right, RightOuter};
    let first = scope.bindings.len();
    bind(&mut from.relation, scope, visit);
    for join in &mut from.joins {
        let next = scope.bindings.len();
        bind(&mut join.relation, scope, visit);
        let optional = match join.join_operator {
            Left(_) | LeftOuter(_) => next..scope.bindings.len(),
            Right(_) | RightOuter(_) => first..next,
            FullOuter(_) => first..scope.bindings.len(),
            _ => 0..0,
        };
        scope.bindings[optional].iter_mut().for_each(|binding| binding.is_optional = true);
        if let Some(constraint) = constraint(join) {
            let (earlier, own) = scope.bindings[first..].split_at(next - first);
            let shared = shared_columns(constraint, earlier, own, scope.schema);
            scope.merged.extend(shared);
        }
    }
}

/// The columns that `USING` or `NATURAL` joins on.
pub(crate) fn shared_columns(
    join: &JoinConstraint,
    earlier: &[Binding],
    own: &[Binding],
    schema: &Schema,
) -> Vec<Ident> {
    let names =
        |bindings: &[Binding]| bindings.iter().filter_map(|each| each.names(schema)).flatten().collect::<Vec<_>>();
    match join {
        JoinConstraint::Using(names) => names.iter().filter_map(|name| name.0.last()?.as_ident().cloned()).collect(),
        JoinConstraint::Natural => {
            let earlier = names(earlier);
            names(own).into_iter().filter(|name| earlier.iter().any(|other| is_named(other, &name.value))).collect()
        }
        _ => Vec::new(),
    }
}

fn bind(factor: &mut TableFactor, scope: &mut Scope<'_>, visit: Visitor<'_>) {
    let rows = match factor {
        TableFactor::NestedJoin { table_with_joins, alias: None } => {
            return bind_joined(table_with_joins, scope, visit);
        }
        TableFactor::Table { name, args: None, alias, .. }
            if alias.as_ref().is_none_or(|own| own.columns.is_empty()) =>
        {
            scope.rows(name).unwrap_or(Rows::Unknown)
        }
        TableFactor::Derived { subquery, alias, lateral, .. } => {
            let around = if *lateral { &*scope } else { scope.outer.unwrap_or(scope) };
            renamed(walk_query(subquery, around, Purpose::Table, visit), alias.as_ref())
        }
        _ => Rows::Unknown,
    };
    if let TableFactor::Derived { alias: alias @ None, .. } = factor {
        // So that its columns can be named in full.
        *alias = Some(tree::table_alias(Ident::new(format!("part_{}", scope.bindings.len() + 1))));
    }
    let alias = alias_of(factor).cloned().unwrap_or_else(|| Ident::new(""));
    scope.bindings.push(Binding { alias, rows, is_optional: false, is_stored: scope.is_stored });
}

/// What the rest of the query calls it.
pub(crate) fn alias_of(factor: &TableFactor) -> Option<&Ident> {
    match factor {
        TableFactor::Table { name, alias: None, .. } => name.0.last()?.as_ident(),
        TableFactor::Table { alias, .. }
        | TableFactor::Derived { alias, .. }
        | TableFactor::Function { alias, .. }
        | TableFactor::UNNEST { alias, .. }
        | TableFactor::NestedJoin { alias, .. } => alias.as_ref().map(|alias| &alias.name),
        _ => None,
    }
}

/// Everything that a `SELECT` reads from, in order.
pub(crate) fn factors(from: &mut [TableWithJoins]) -> Vec<&mut TableFactor> {
    let all = from
        .iter_mut()
        .flat_map(|from| [&mut from.relation].into_iter().chain(from.joins.iter_mut().map(|join| &mut join.relation)));
    all.flat_map(|factor| match factor {
        TableFactor::NestedJoin { table_with_joins, alias: None } => factors(std::slice::from_mut(table_with_joins)),
        other => vec![other],
    })
    .collect()
}
