//! What a statement's parameters are, as far as the places where they stand tell.

use std::ops::ControlFlow;

use abiline_engine::Kind;
use abiline_query::{ColumnInfo, Dialect, TableInfo};
use sqlparser::ast::{
    BinaryOperator, Expr, InTarget, LimitClause, Query, Select, SelectItem, SetExpr, TableFactor, UnaryOperator, Value,
    Visit, Visitor,
};
use sqlparser::parser::Parser;

use crate::tree::{bare, call, column_path, is_named, only, output};

const GIVE_NUMBERS: &str = "abs avg ceil ceiling char_length count date_part datediff day dense_rank exp floor instr \
    json_array_length julianday length ln log mod month pow power rank round row_number sqrt sum total unixepoch year";
const TAKE_NUMBERS: &str = "abs ceil ceiling exp floor ln log mod pow power round sqrt";
const GIVE_TEXTS: &str = "concat date_format group_concat lower ltrim replace rtrim strftime string_agg to_char upper";
const TAKE_TEXTS: &str = "concat lower ltrim replace rtrim upper";
/// These give one of their arguments.
const CHOOSE: &str = "coalesce greatest ifnull least max min nullif";
/// An output may be defined by another, or by a column of its own name.
const MAX_DEPTH: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sort {
    Text,
    Number,
    Integer,
    Boolean,
    Date,
}

pub struct Parameter {
    pub name: String,
    /// One for each place where it stands, but for `IS NULL`, which takes any.
    uses: Vec<Option<Sort>>,
}

impl Parameter {
    /// Nothing if no use tells, or if two disagree.
    pub fn sort(&self) -> Option<Sort> {
        agreed(self.uses.iter().flatten().copied(), Sort::Integer)
    }

    /// Whether a text would be wrong wherever it stands.
    pub fn is_only_a_number(&self) -> bool {
        !self.uses.is_empty() && self.uses.iter().all(|sort| sort.is_some_and(is_numeric))
    }
}

/// In the order of their first use. There are none if the statement cannot be parsed.
pub fn parameters(sql: &str, dialect: Dialect, tables: &[TableInfo]) -> Vec<Parameter> {
    let statements = Parser::parse_sql(dialect.grammar(), sql).unwrap_or_default();
    let mut names = Names { all: tables, tables: Vec::new(), outputs: Vec::new() };
    let _ = statements.visit(&mut names);
    let mut uses = Uses { names: &names, expected: Vec::new(), found: Vec::new() };
    let _ = statements.visit(&mut uses);
    uses.found
}

fn is_numeric(sort: Sort) -> bool {
    matches!(sort, Sort::Number | Sort::Integer)
}

/// The one that all are. `mixed` is for numbers of which only some are whole.
fn agreed(sorts: impl Iterator<Item = Sort>, mixed: Sort) -> Option<Sort> {
    let mut sorts: Vec<Sort> = sorts.collect();
    sorts.dedup();
    if sorts.len() > 1 && sorts.iter().copied().all(is_numeric) { Some(mixed) } else { only(sorts) }
}

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

fn name_of(expr: &Expr) -> Option<&str> {
    let Expr::Value(value) = expr else { return None };
    let Value::Placeholder(written) = &value.value else { return None };
    written.strip_prefix(':')
}

fn of_column(column: &ColumnInfo) -> Option<Sort> {
    match column.kind {
        _ if column.is_list => None,
        Some(Kind::Number) if column.declared.to_lowercase().contains("int") => Some(Sort::Integer),
        Some(Kind::Number) => Some(Sort::Number),
        Some(Kind::Boolean) => Some(Sort::Boolean),
        Some(Kind::Date) => Some(Sort::Date),
        Some(Kind::String | Kind::Text | Kind::Reference) => Some(Sort::Text),
        None if !column.allowed.is_empty() || column.declared == "uuid" => Some(Sort::Text),
        // A moment may be compared with a day or with a time.
        _ => None,
    }
}

fn of_type(written: &str) -> Option<Sort> {
    match &*written.split(|c: char| !c.is_ascii_alphabetic()).next()?.to_lowercase() {
        "int" | "integer" | "bigint" | "smallint" | "signed" | "unsigned" => Some(Sort::Integer),
        "real" | "float" | "double" | "numeric" | "decimal" => Some(Sort::Number),
        "text" | "char" | "varchar" | "uuid" => Some(Sort::Text),
        "bool" | "boolean" => Some(Sort::Boolean),
        "date" => Some(Sort::Date),
        _ => None,
    }
}

/// The tables and the named outputs of a whole statement. A name that has two meanings in it tells nothing.
struct Names<'a> {
    all: &'a [TableInfo],
    /// Each with its alias.
    tables: Vec<(String, &'a TableInfo)>,
    outputs: Vec<(String, Expr)>,
}

impl Visitor for Names<'_> {
    type Break = ();

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> ControlFlow<()> {
        if let TableFactor::Table { name, alias, .. } = factor {
            let path: Vec<&str> = name.0.iter().filter_map(|part| Some(&*part.as_ident()?.value)).collect();
            let last = path.last().copied().unwrap_or_default();
            let table = TableInfo::find(self.all, &path.join(".")).or_else(|| TableInfo::find(self.all, last));
            self.tables
                .extend(table.map(|table| (alias.as_ref().map_or(last, |own| &own.name.value).to_owned(), table)));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        for item in &select.projection {
            if let SelectItem::ExprWithAlias { expr, alias } = item {
                self.outputs.push((alias.value.clone(), expr.clone()));
            }
        }
        ControlFlow::Continue(())
    }
}

impl Names<'_> {
    fn of_name(&self, expr: &Expr, depth: usize) -> Option<Sort> {
        let (alias, name) = column_path(expr)?;
        let is_meant = |own: &str| alias.is_some_and(|alias| is_named(alias, own));
        let is_a_tables = self.tables.iter().any(|(own, _)| is_meant(own));
        let tables = self.tables.iter().filter(|(own, _)| !is_a_tables || is_meant(own));
        let mut sorts: Vec<_> = tables.filter_map(|(_, table)| table.column(&name.value)).map(of_column).collect();
        let outputs = self.outputs.iter().filter(|(own, _)| !is_a_tables && is_named(name, own));
        // Inside an output, its own name is a column's.
        if depth == 0 || sorts.is_empty() && depth < MAX_DEPTH {
            sorts.extend(outputs.take(2).map(|(_, expr)| self.sort(expr, depth + 1)));
        }
        if sorts.is_empty() && is_among("_id _parent", &name.value) {
            return Some(Sort::Text);
        }
        agreed(sorts.into_iter().collect::<Option<Vec<_>>>()?.into_iter(), Sort::Number)
    }

    fn common<'e>(&self, all: impl IntoIterator<Item = &'e Expr>, depth: usize) -> Option<Sort> {
        agreed(all.into_iter().filter_map(|expr| self.sort(expr, depth)), Sort::Number)
    }

    fn sort(&self, expr: &Expr, depth: usize) -> Option<Sort> {
        use BinaryOperator::{Divide, Minus, Modulo, Multiply, Plus, StringConcat};
        match bare(expr) {
            Expr::Value(value) => match value.value {
                Value::Number(..) => Some(Sort::Number),
                Value::SingleQuotedString(_) => Some(Sort::Text),
                Value::Boolean(_) => Some(Sort::Boolean),
                _ => None,
            },
            Expr::BinaryOp { op: Multiply | Divide | Modulo, .. } | Expr::Extract { .. } => Some(Sort::Number),
            Expr::UnaryOp { op: UnaryOperator::Minus, .. } | Expr::Ceil { .. } | Expr::Floor { .. } => {
                Some(Sort::Number)
            }
            // A day plus a number is a day.
            Expr::BinaryOp { left, op: Plus | Minus, right } => {
                let is_number = |side: &Expr| name_of(side).is_some() || self.sort(side, depth).is_some_and(is_numeric);
                (is_number(left) && is_number(right)).then_some(Sort::Number)
            }
            Expr::BinaryOp { op: StringConcat, .. } | Expr::Substring { .. } | Expr::Trim { .. } => Some(Sort::Text),
            Expr::Cast { data_type, .. } => of_type(&data_type.to_string()),
            Expr::Collate { expr, .. } => self.sort(expr, depth),
            Expr::Case { conditions, else_result, .. } => {
                self.common(conditions.iter().map(|case| &case.result).chain(else_result.as_deref()), depth)
            }
            Expr::Subquery(query) => self.of_query(query, depth),
            other => match call(other) {
                Some((name, _)) if is_among(GIVE_NUMBERS, &name) => Some(Sort::Number),
                Some((name, _)) if is_among(GIVE_TEXTS, &name) => Some(Sort::Text),
                Some((name, _)) if is_among("date current_date curdate", &name) => Some(Sort::Date),
                Some((name, arguments)) if is_among(CHOOSE, &name) => self.common(arguments, depth),
                _ => self.of_name(other, depth),
            },
        }
    }

    fn of_query(&self, query: &Query, depth: usize) -> Option<Sort> {
        let SetExpr::Select(select) = &*query.body else { return None };
        self.sort(output(select.projection.first()?)?.0, depth)
    }
}

struct Uses<'a> {
    names: &'a Names<'a>,
    /// What the expressions around them have said of those that are yet to be visited. None is for any sort.
    expected: Vec<(*const Expr, Option<Sort>)>,
    found: Vec<Parameter>,
}

impl Uses<'_> {
    fn expect<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr>, sort: Option<Sort>) {
        if sort.is_some() {
            self.expected.extend(all.into_iter().map(|expr| (std::ptr::from_ref(bare(expr)), sort)));
        }
    }

    fn compare<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr> + Clone) {
        self.expect(all.clone(), self.names.common(all, 0));
    }

    /// `own` is what the expression itself is expected to be.
    fn look_into(&mut self, expr: &Expr, own: Option<Sort>) {
        use BinaryOperator::*;
        match expr {
            Expr::BinaryOp { left, op, right } => match (op, [&**left, &**right]) {
                (Eq | NotEq | Lt | LtEq | Gt | GtEq | Spaceship, sides) => self.compare(sides),
                (Multiply | Divide | Modulo, sides) => self.expect(sides, Some(Sort::Number)),
                (Plus | Minus, sides) if own.is_none_or(is_numeric) => {
                    self.expect(sides, self.names.common(sides, 0).or(own).filter(|sort| is_numeric(*sort)));
                }
                (StringConcat, sides) => self.expect(sides, Some(Sort::Text)),
                (And | Or, sides) => self.expect(sides, Some(Sort::Boolean)),
                _ => {}
            },
            Expr::IsDistinctFrom(left, right) | Expr::IsNotDistinctFrom(left, right) => {
                self.compare([&**left, &**right])
            }
            Expr::Between { expr, low, high, .. } => self.compare([&**expr, &**low, &**high]),
            Expr::In { expr, target: InTarget::List(choices), .. } => self.compare(choices.iter().chain([&**expr])),
            Expr::In { expr, target: InTarget::Subquery(query), .. } => {
                self.expect([&**expr], self.names.of_query(query, 0))
            }
            Expr::Like { expr, pattern, .. } | Expr::ILike { expr, pattern, .. } => {
                self.expect([&**expr, &**pattern], Some(Sort::Text));
            }
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => self.expect([&**expr], Some(Sort::Number)),
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => self.expect([&**expr], Some(Sort::Boolean)),
            Expr::Cast { expr, data_type, .. } => self.expect([&**expr], of_type(&data_type.to_string())),
            Expr::IsNull(expr) | Expr::IsNotNull(expr) => self.expected.push((bare(expr), None)),
            _ => match call(expr) {
                Some((name, all)) if is_among(CHOOSE, &name) => {
                    self.expect(all.clone(), self.names.common(all, 0).or(own))
                }
                Some((name, all)) if is_among(TAKE_NUMBERS, &name) => {
                    self.expect(all.into_iter().take(1), Some(Sort::Number))
                }
                Some((name, all)) if is_among(TAKE_TEXTS, &name) => self.expect(all, Some(Sort::Text)),
                Some((name, all)) if name == "date" && all.len() == 1 => self.expect(all, Some(Sort::Date)),
                _ => {}
            },
        }
    }
}

impl Visitor for Uses<'_> {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        match &query.limit_clause {
            Some(LimitClause::LimitOffset { limit, offset, .. }) => {
                self.expect(limit.iter().chain(offset.iter().map(|own| &own.value)), Some(Sort::Integer));
            }
            Some(LimitClause::OffsetCommaLimit { offset, limit }) => self.expect([offset, limit], Some(Sort::Integer)),
            None => {}
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        let expected = self.expected.iter().position(|(own, _)| std::ptr::eq(*own, expr));
        let expected = expected.map(|place| self.expected.swap_remove(place).1);
        let Some(name) = name_of(expr) else {
            self.look_into(expr, expected.flatten());
            return ControlFlow::Continue(());
        };
        if self.found.iter().all(|known| known.name != name) {
            self.found.push(Parameter { name: name.to_owned(), uses: Vec::new() });
        }
        if expected != Some(None) {
            self.found.iter_mut().filter(|known| known.name == name).for_each(|own| own.uses.push(expected.flatten()));
        }
        ControlFlow::Continue(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_has_the_sort_of_what_it_meets_or_none() {
        let column = |(name, declared, kind): (&str, &str, Kind)| ColumnInfo {
            name: name.to_owned(),
            declared: declared.to_owned(),
            kind: Some(kind),
            is_list: false,
            comment: None,
            is_key: false,
            references: None,
            allowed: Vec::new(),
        };
        let columns = [
            ("id", "bigint", Kind::Number),
            ("price", "real", Kind::Number),
            ("code", "text", Kind::String),
            ("due", "date", Kind::Date),
            ("at", "timestamp", Kind::Datetime),
            ("lent", "boolean", Kind::Boolean),
        ];
        let tables =
            [TableInfo { name: "book".to_owned(), columns: columns.map(column).into(), ..TableInfo::default() }];
        for (rest, right) in [
            ("WHERE price * 1.2 > :p", Some(Sort::Number)),
            ("WHERE (:p IS NULL OR b.id = (:p))", Some(Sort::Integer)),
            ("WHERE code IN ('1', :p)", Some(Sort::Text)),
            ("WHERE code LIKE '%' || :p", Some(Sort::Text)),
            ("WHERE due BETWEEN :p AND date('now')", Some(Sort::Date)),
            ("WHERE lent = coalesce(:p, lent)", Some(Sort::Boolean)),
            ("WHERE price > (SELECT avg(price) FROM book) - :p", Some(Sort::Number)),
            ("WHERE strftime('%Y', due) = :p", Some(Sort::Text)),
            ("GROUP BY code HAVING total >= :p", Some(Sort::Number)),
            ("LIMIT :p", Some(Sort::Integer)),
            ("WHERE at > :p", None),
            ("WHERE due > due - :p", None),
            ("WHERE code = :p OR price = :p", None),
        ] {
            for dialect in [Dialect::Sqlite, Dialect::Postgres, Dialect::MySql] {
                let found = parameters(&format!("SELECT sum(price) AS total FROM book b {rest}"), dialect, &tables);
                assert_eq!(
                    found.iter().map(|own| (&*own.name, own.sort())).collect::<Vec<_>>(),
                    [("p", right)],
                    "{rest}"
                );
            }
        }
    }
}
