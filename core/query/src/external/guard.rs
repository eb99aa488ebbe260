//! What a statement may do: be one query, on granted tables, with harmless functions. All else is refused.
//!
//! Each table's name is replaced by the real one. One with hidden columns is replaced by a query of its others, so that
//! neither `*`, nor a whole row as a value, nor a `NATURAL` join can reach them.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use sqlparser::ast::{
    AccessExpr, BinaryOperator, DataType, Expr, Ident, InTarget, ObjectName, Query, Select, SetExpr, Statement,
    TableAlias, TableFactor, VisitMut, VisitorMut,
};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use super::corrections::{Corrections, keep_headings};
use super::functions::{is_harmless, is_plain_type};
use super::grant::Withheld;
use super::local_time::LocalTime;
use super::tokens::Texts;
use crate::dialect::Dialect;
use crate::guard::{check_size, suggestion};
use crate::refusal::Refusal;
use crate::source::{Arguments, Rows, TableInfo};

type Verdict<T = ()> = Result<T, Refusal>;

const SYSTEM_SCHEMAS: [&str; 5] = ["information_schema", "pg_catalog", "mysql", "performance_schema", "sys"];

/// Where the parser cannot read a subquery, it tries these as names, and the database would still see the subquery.
const STRUCTURE: &str =
    "select from join straight_join union intersect except with lateral values where on using natural";

pub(super) struct Scope<'a> {
    pub dialect: Dialect,
    pub tables: &'a [TableInfo],
    pub withheld: &'a [Withheld],
    /// If the server does not know the caller's time zone.
    pub local_time: Option<LocalTime>,
    pub rows: Rows,
}

pub(super) struct Checked {
    pub sql: String,
    pub fields: Fields,
}

/// The names after a dot that are not known to be columns. PostgreSQL may take one for a call or a cast.
#[derive(Default)]
pub(super) struct Fields {
    pub of_rows: BTreeSet<String>,
    /// Of what may be a single value.
    pub of_values: BTreeSet<String>,
}

/// What an alias stands for.
enum Bound<'a> {
    Table(&'a TableInfo),
    Query,
    Function,
}

/// A query of a `WITH`. It gets another name, so that where it is out of reach, the old one cannot find a real table.
struct Named {
    written: String,
    given: Ident,
    /// Only compared, to tell when its own text has been passed.
    body: *const Query,
    is_in_reach: bool,
}

struct Walk<'a> {
    scope: &'a Scope<'a>,
    texts: &'a Texts,
    corrections: Corrections,
    /// Those of each query that the walk is in.
    named: Vec<Vec<Named>>,
    names_given: usize,
    selects: usize,
    aliases: Vec<(String, Bound<'a>)>,
    /// Each name after a dot, with the alias before it if there is one.
    fields: Vec<(Option<String>, String)>,
}

impl Scope<'_> {
    pub fn check(&self, sql: &str, arguments: &Arguments) -> Verdict<Checked> {
        check_size(sql)?;
        let (texts, tokens) = Texts::take_out(self.dialect, sql, arguments)?;
        let starts_query =
            |token: &Token| ["(", "select", "with", "values"].contains(&&*token.to_string().to_lowercase());
        if let Some(first) = tokens.first().filter(|first| !starts_query(first)) {
            return Err(Refusal::not_read_only(first.to_string().to_uppercase()));
        }
        let is_select = |token: &&Token| token.to_string().eq_ignore_ascii_case("select");
        let selects = tokens.iter().filter(is_select).count();
        let parsed = Parser::new(self.dialect.grammar()).with_tokens(tokens).parse_statements();
        let mut query = match <[Statement; 1]>::try_from(parsed.map_err(|error| self.unreadable(error))?) {
            Ok([Statement::Query(query)]) => query,
            Err(none) if none.is_empty() => return Err(Refusal::invalid("it is empty", "send one SELECT")),
            Ok(_) => return Err(Refusal::not_read_only("that statement")),
            Err(_) => return Err(Refusal::not_read_only("a second statement")),
        };
        let mut walk = Walk {
            scope: self,
            texts: &texts,
            corrections: Corrections::default(),
            named: Vec::new(),
            names_given: 0,
            selects: 0,
            aliases: Vec::new(),
            fields: Vec::new(),
        };
        if let ControlFlow::Break(refusal) = query.visit(&mut walk) {
            return Err(refusal);
        }
        if walk.selects != selects {
            return Err(Refusal::invalid("a subquery cannot be read", format!("the dialect is {}'s", self.dialect)));
        }
        Ok(Checked { sql: texts.put_back(&query.to_string())?, fields: walk.doubtful_fields() })
    }

    fn unreadable(&self, error: ParserError) -> Refusal {
        let text = error.to_string();
        Refusal::invalid(text.trim_start_matches("sql parser error: "), format!("the dialect is {}'s", self.dialect))
    }

    /// A table that is not granted answers as one that is not there.
    fn table(&self, path: &[String]) -> Verdict<&TableInfo> {
        let path =
            if self.dialect == Dialect::Sqlite && path.len() == 2 && path[0] == "main" { &path[1..] } else { path };
        let name = path.join(".");
        let has_path = |table: &&TableInfo| table.path.join(".").eq_ignore_ascii_case(&name);
        if let Some(table) = TableInfo::find(self.tables, &name).or_else(|| self.tables.iter().find(has_path)) {
            return Ok(table);
        }
        let lower = name.to_lowercase();
        let is_system = ["pg_", "sqlite_", "pragma_"].iter().any(|start| lower.starts_with(start))
            || lower.split_once('.').is_some_and(|(schema, _)| SYSTEM_SCHEMAS.contains(&schema));
        let known: Vec<&str> = self.tables.iter().map(|table| table.name.as_str()).collect();
        Err(match self.withheld.iter().find(|own| own.table.eq_ignore_ascii_case(&name)) {
            Some(withheld) => Refusal::invalid(format!("the table {withheld}"), "tell an administrator"),
            None if is_system => Refusal::not_read_only("reading the database's own tables"),
            None => Refusal::invalid(format!("no such table: {name}"), suggestion(&name, &known)),
        })
    }

    /// What stands for a table, without an alias.
    fn rows_of(&self, table: &TableInfo) -> Verdict<TableFactor> {
        let path = table.path.iter().map(|part| self.dialect.quoted(part)).collect::<Vec<_>>().join(".");
        let columns = || {
            table
                .columns
                .iter()
                .map(|own| format!("t.{}", self.dialect.quoted(&own.name)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let text = match self.rows {
            Rows::None => format!("(SELECT {} FROM {path} t LIMIT 0)", columns()),
            Rows::Stored if table.hides_columns || self.local_time.as_ref().is_some_and(|own| own.concerns(table)) => {
                format!("(SELECT {} FROM {path} t)", columns())
            }
            Rows::Stored => path,
        };
        let parser = Parser::new(self.dialect.grammar()).try_with_sql(&text);
        parser.and_then(|mut parser| parser.parse_table_factor()).map_err(|error| self.unreadable(error))
    }

    /// A name as the database takes it.
    fn folded(&self, name: &Ident) -> String {
        let is_folded = self.dialect == Dialect::Postgres && name.quote_style.is_none();
        if is_folded { name.value.to_ascii_lowercase() } else { name.value.clone() }
    }

    fn check_function(&self, name: &ObjectName) -> Verdict {
        // With a schema or in quotes it is spelt otherwise, and may be a user's own.
        match is_harmless(self.dialect, &name.to_string().to_ascii_lowercase()) {
            true => Ok(()),
            false => Err(Refusal::not_known(format!("the function {name}"))),
        }
    }

    fn check_type(&self, data_type: &DataType) -> Verdict {
        let written = data_type.to_string();
        let mut enums = self.tables.iter().flat_map(|table| &table.columns).filter(|column| !column.allowed.is_empty());
        let is_known = is_plain_type(&written) || enums.any(|column| column.declared.eq_ignore_ascii_case(&written));
        if is_known { Ok(()) } else { Err(Refusal::not_known(format!("the type {written}"))) }
    }
}

fn check_body(body: &SetExpr) -> Verdict {
    let mut waiting = vec![body];
    while let Some(body) = waiting.pop() {
        match body {
            SetExpr::Select(select) if select.into.is_none() && select.lateral_views.is_empty() => {}
            SetExpr::Query(_) | SetExpr::Values(_) => {}
            SetExpr::SetOperation { left, right, .. } => waiting.extend([&**left, &**right]),
            _ => return Err(Refusal::not_read_only("a write")),
        }
    }
    Ok(())
}

fn check_name(name: &Ident) -> Verdict {
    match name.quote_style.is_none() && STRUCTURE.split(' ').any(|word| name.value.eq_ignore_ascii_case(word)) {
        true => Err(Refusal::invalid(format!("{name} stands where a name should"), "put such a name in quotes")),
        false => Ok(()),
    }
}

impl<'a> Walk<'a> {
    /// An alias may stand for several things in one statement, and counts as the most doubtful of them.
    fn doubtful_fields(&self) -> Fields {
        let mut fields = Fields::default();
        for (alias, name) in &self.fields {
            let bound = || self.aliases.iter().filter(|(own, _)| Some(own) == alias.as_ref()).map(|(_, bound)| bound);
            let has_it = |bound: &Bound<'_>| matches!(bound, Bound::Table(table) if table.columns.iter().any(|own| own.name == *name));
            if is_harmless(self.scope.dialect, name) || is_plain_type(name) || name == "name" {
                continue;
            } else if bound().next().is_none() || bound().any(|bound| matches!(bound, Bound::Function)) {
                fields.of_values.insert(name.clone());
            } else if !bound().all(has_it) {
                fields.of_rows.insert(name.clone());
            }
        }
        fields
    }

    fn bind(&mut self, alias: Option<&TableAlias>, own_name: Option<&Ident>, bound: Bound<'a>) {
        self.aliases.extend(alias.map(|alias| &alias.name).or(own_name).map(|name| (self.scope.folded(name), bound)));
    }

    fn enter_query(&mut self, query: &mut Query) -> Verdict {
        if let Some(lock) = query.locks.first() {
            return Err(Refusal::not_read_only(lock));
        }
        if query.for_clause.is_some() || !query.pipe_operators.is_empty() {
            return Err(Refusal::not_read_only("that clause"));
        }
        check_body(&query.body)?;
        let mut own = Vec::new();
        if let Some(with) = &mut query.with {
            // SQLite needs no RECURSIVE for a query to use itself.
            let is_in_reach = with.recursive || self.scope.dialect == Dialect::Sqlite;
            for cte in &mut with.cte_tables {
                self.names_given += 1;
                let given = Ident::new(format!("abiline_query_{}", self.names_given));
                let written = std::mem::replace(&mut cte.alias.name, given.clone()).value.to_lowercase();
                own.push(Named { written, given, body: &raw const *cte.query, is_in_reach });
            }
        }
        self.named.push(own);
        Ok(())
    }

    fn replace_table(&mut self, factor: &mut TableFactor) -> Verdict {
        let (name, alias) = match factor {
            TableFactor::Table { name, alias, args: Some(_), sample: None, .. }
            | TableFactor::Function { name, alias, .. } => {
                self.bind(alias.as_ref(), name.0.last().and_then(|part| part.as_ident()), Bound::Function);
                return self.scope.check_function(name);
            }
            TableFactor::UNNEST { alias, .. } if self.scope.dialect == Dialect::Postgres => {
                self.bind(alias.as_ref(), Some(&Ident::new("unnest")), Bound::Function);
                return Ok(());
            }
            TableFactor::Derived { alias, sample: None, .. } | TableFactor::NestedJoin { alias, .. } => {
                self.bind(alias.as_ref(), None, Bound::Query);
                return Ok(());
            }
            TableFactor::Table { name, alias, .. } => (name.clone(), alias.take()),
            _ => return Err(Refusal::not_known("that kind of table")),
        };
        let parts: Vec<&Ident> = name.0.iter().filter_map(|part| part.as_ident()).collect();
        // It has more than a name if it prints as more, such as a sample or a partition.
        let is_bare = factor.to_string() == name.to_string() && parts.len() == name.0.len();
        let Some(&last) = parts.last().filter(|_| is_bare) else {
            return Err(Refusal::not_known("that clause after a table"));
        };
        let is_it = |own: &&Named| own.is_in_reach && parts.len() == 1 && own.written == last.value.to_lowercase();
        let bound = match (self.named.iter().rev().flatten().find(is_it), &mut *factor) {
            (Some(query), TableFactor::Table { name, .. }) => {
                *name = query.given.clone().into();
                Bound::Query
            }
            _ if self.scope.dialect == Dialect::MySql && name.to_string().eq_ignore_ascii_case("dual") => return Ok(()),
            _ => {
                let path: Vec<String> = parts.iter().map(|part| self.scope.folded(part)).collect();
                let table = self.scope.table(&path)?;
                *factor = self.scope.rows_of(table)?;
                if let Some(local_time) = &self.scope.local_time {
                    self.corrections.of_table(local_time, table, factor)?;
                }
                // An alias can give the columns other names.
                if alias.as_ref().is_some_and(|own| !own.columns.is_empty()) {
                    Bound::Query
                } else {
                    Bound::Table(table)
                }
            }
        };
        self.bind(alias.as_ref(), Some(last), bound);
        if let TableFactor::Table { alias: place, .. } | TableFactor::Derived { alias: place, .. } = factor {
            *place = alias.or(Some(TableAlias { explicit: true, name: last.clone(), columns: Vec::new(), at: None }));
        }
        Ok(())
    }

    fn check_expr(&mut self, expr: &mut Expr) -> Verdict {
        use Expr::*;
        let is_custom =
            |op: &BinaryOperator| matches!(op, BinaryOperator::PGCustomBinaryOperator(_) | BinaryOperator::Custom(_));
        match expr {
            Function(function) => return self.scope.check_function(&function.name),
            Cast { data_type, .. } | Convert { data_type: Some(data_type), .. } => {
                return self.scope.check_type(data_type);
            }
            TypedString(typed) => return self.scope.check_type(&typed.data_type),
            CompoundIdentifier(path) => {
                path.iter().try_for_each(check_name)?;
                // Its table is known by an alias now, which has no schema.
                path.drain(..path.len().saturating_sub(2));
                let alias = path.first().map(|alias| self.scope.folded(alias));
                self.fields.extend(path.last().map(|name| (alias, self.scope.folded(name))));
            }
            CompoundFieldAccess { root, access_chain } => {
                let mut alias = if let Identifier(alias) = &**root { Some(self.scope.folded(alias)) } else { None };
                for access in &*access_chain {
                    match (access, alias.take()) {
                        (AccessExpr::Dot(Identifier(name)), alias) => {
                            self.fields.push((alias, self.scope.folded(name)))
                        }
                        (AccessExpr::Dot(other), _) => return Err(Refusal::not_read_only(format!("`.{other}`"))),
                        (AccessExpr::Subscript(_), _) => {}
                    }
                }
            }
            BinaryOp { op, .. } | AnyOp { compare_op: op, .. } | AllOp { compare_op: op, .. } if !is_custom(op) => {}
            In { target: InTarget::List(_) | InTarget::Subquery(_), .. } | Identifier(_) | Value(_) | Nested(_) => {}
            IsFalse(_) | IsNotFalse(_) | IsTrue(_) | IsNotTrue(_) | IsNull(_) | IsNotNull(_) | IsUnknown(_) => {}
            IsNotUnknown(_) | IsDistinctFrom(..) | IsNotDistinctFrom(..) | Between { .. } | UnaryOp { .. } => {}
            Like { .. } | ILike { .. } | SimilarTo { .. } | RLike { .. } | MatchAgainst { .. } | MemberOf(_) => {}
            Convert { .. } | AtTimeZone { .. } | Extract { .. } | Ceil { .. } | Floor { .. } | Position { .. } => {}
            Substring { .. } | Trim { .. } | Overlay { .. } | Collate { .. } | Case { .. } | Interval(_) => {}
            Exists { .. } | Subquery(_) | GroupingSets(_) | Cube(_) | Rollup(_) | Tuple(_) | Array(_) => {}
            Wildcard(_) | QualifiedWildcard(..) => {}
            _ => return Err(Refusal::not_known("that kind of expression")),
        }
        Ok(())
    }
}

fn flow(verdict: Verdict) -> ControlFlow<Refusal> {
    verdict.map_or_else(ControlFlow::Break, ControlFlow::Continue)
}

impl VisitorMut for Walk<'_> {
    type Break = Refusal;

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<Refusal> {
        flow(self.enter_query(query))
    }

    fn post_visit_query(&mut self, query: &mut Query) -> ControlFlow<Refusal> {
        self.named.pop();
        for named in self.named.last_mut().into_iter().flatten() {
            named.is_in_reach |= std::ptr::eq(named.body, query);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<Refusal> {
        self.selects += 1;
        flow(self.scope.local_time.as_ref().map_or(Ok(()), |_| keep_headings(select, self.texts)))
    }

    fn pre_visit_ident(&mut self, name: &mut Ident) -> ControlFlow<Refusal> {
        flow(check_name(name))
    }

    /// After its parts, so that what replaces it is not walked.
    fn post_visit_table_factor(&mut self, factor: &mut TableFactor) -> ControlFlow<Refusal> {
        flow(self.replace_table(factor))
    }

    fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Refusal> {
        flow(self.check_expr(expr))
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Refusal> {
        flow(self.scope.local_time.as_ref().map_or(Ok(()), |own| self.corrections.of_call(own, expr, self.texts)))
    }
}
