//! Every kind of statement that a model may write. None is ever run as it is: a change becomes operations.

use std::sync::LazyLock;

use abiline_engine::Kind;
use regex::Regex;
use sqlparser::ast::{self, AlterColumnOperation as AlterColumn, AlterTableOperation as Alter, ColumnOption};
use sqlparser::dialect::{GenericDialect, SQLiteDialect};
use sqlparser::parser::Parser;

use super::parse::{Parsed, Reader, last_name, name, unknown};
use super::tree::{Expr, Field, Op, Select};

const MAX_BYTES: usize = 4_000;

pub(crate) enum Statement {
    Select(Select),
    /// A table, and each new row's columns with their values.
    Insert(String, Vec<Vec<(String, Expr)>>),
    /// The rows, as a query with no outputs, and what their columns become.
    Update(Select, Vec<(String, Expr)>),
    Delete(Select),
    CreateTable(String, Vec<NewColumn>),
    AddColumns(String, Vec<NewColumn>),
    /// A table, and what becomes of its columns.
    Reshape(String, Vec<(String, Reshaping)>),
    RenameTable(String),
    /// An operation by its name.
    Call(String),
    /// It changes the schema in a way that no operation does.
    Unsupported,
}

pub(crate) enum Reshaping {
    Rename(String),
    Drop,
    Require(bool),
    /// With a whole definition, of which only what differs counts.
    Redefine(NewColumn),
}

pub(crate) struct NewColumn {
    pub name: String,
    pub kind: Kind,
    pub is_list: bool,
    pub is_mandatory: bool,
    /// The table that it refers to.
    pub target: Option<String>,
    pub allowed: Vec<String>,
    pub formula: Option<Expr>,
}

/// Doubles each apostrophe inside a word, which a model leaves single in `'O'Brien'`.
pub(crate) fn escape_apostrophes(text: &str) -> String {
    static IN_WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b'\b").expect("a valid pattern"));
    IN_WORD.replace_all(text, "''").into_owned()
}

/// Cuts at the semicolons outside quotes and comments, so that a fault in one statement spares the others.
pub(crate) fn split(text: &str) -> Vec<&str> {
    let (mut is_quoted, mut is_comment, mut last) = (false, false, ' ');
    let parts = text.split(|c| {
        is_comment = c != '\n' && (is_comment || !is_quoted && [last, c] == ['-'; 2]);
        is_quoted ^= c == '\'' && !is_comment;
        last = c;
        c == ';' && !is_quoted && !is_comment
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// The verb and the table of a change of data, even if the rest does not parse.
pub(crate) fn head(text: &str) -> Option<(&'static str, &str)> {
    let after = |verb| Some((verb, text.strip_prefix(verb)?.split([' ', '(']).find(|word| !word.is_empty())?));
    ["INSERT INTO", "UPDATE", "DELETE FROM"].into_iter().find_map(after)
}

pub(super) fn parse(text: &str) -> Parsed<Select> {
    if let Statement::Select(select) = Statement::parse(text)? { Ok(select) } else { Err("Write a SELECT.".into()) }
}

/// A model writes `ADD a TEXT, b TEXT`, where each column needs its own `ADD`.
fn with_each_add(text: &str) -> String {
    if !text.starts_with("ALTER") {
        return text.to_owned();
    }
    let mut depth = 0_i32;
    let parts = text.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    });
    parts.map(|part| part.trim().trim_start_matches("ADD ")).collect::<Vec<_>>().join(", ADD ")
}

impl Statement {
    pub fn parse(text: &str) -> Parsed<Self> {
        if text.len() > MAX_BYTES {
            return Err("The query is too long.".into());
        }
        // `INSERT INTO … SET` has the form of an update.
        if let Some(rest) = text.strip_prefix("INSERT INTO ")
            && let Some((table, _)) = rest.split_once(" SET ").filter(|(table, _)| !table.contains([' ', '(']))
            && let Self::Update(rows, mut values) = Self::parse(&format!("UPDATE {rest}"))?
        {
            // In this form a model may give the parent as a condition. One that names nothing guards against repeats.
            for filter in &rows.filters {
                let is_new = |field: &&Field| values.iter().all(|(name, _)| *name != field.name);
                match filter {
                    Expr::Apply(Op::Compare("=") | Op::In, sides)
                        if let (Some(field), [_, value]) = (sides[0].field().filter(is_new), &sides[..]) =>
                    {
                        values.push((field.name.clone(), value.clone()));
                    }
                    Expr::Apply(Op::Compare("="), sides)
                        if let Some(field) = sides[0].field()
                            && values.contains(&(field.name.clone(), sides[1].clone())) => {}
                    Expr::Apply(Op::Not, _) => {}
                    _ if filter.parts().iter().all(|part| part.text().is_none()) => {}
                    _ => return Err("An INSERT takes no WHERE.".into()),
                }
            }
            return Ok(Self::Insert(table.to_lowercase(), vec![values]));
        }
        let mut reader = Reader::default();
        // SQLite has no lists, so a model writes them as other databases do.
        let parsed = Parser::parse_sql(&SQLiteDialect {}, text)
            .or_else(|error| Parser::parse_sql(&GenericDialect, text).or(Err(error)))
            .or_else(|error| Parser::parse_sql(&SQLiteDialect {}, &with_each_add(text)).or(Err(error)));
        Ok(match &parsed.map_err(|error| format!("{error}."))?[..] {
            [ast::Statement::Query(query)] => Self::Select(reader.query(query)?),
            [ast::Statement::Insert(insert)] => reader.insert(insert)?,
            [ast::Statement::Update(update)] => reader.update(update)?,
            [ast::Statement::Delete(delete)] => {
                let (ast::FromTable::WithFromKeyword(from) | ast::FromTable::WithoutKeyword(from)) = &delete.from;
                Self::Delete(reader.rows(from, delete.selection.as_ref(), &delete.order_by, delete.limit.as_ref())?)
            }
            [ast::Statement::CreateTable(table)] => Self::CreateTable(last_name(&table.name), reader.columns(table)?),
            [ast::Statement::AlterTable(table)] => reader.alter(last_name(&table.name), &table.operations)?,
            [ast::Statement::Call(function)] => Self::Call(last_name(&function.name)),
            [ast::Statement::Drop { .. }] => Self::Unsupported,
            _ => return Err("Write exactly one statement.".into()),
        })
    }
}

impl Reader {
    fn alter(&mut self, table: String, operations: &[Alter]) -> Parsed<Statement> {
        let (mut added, mut reshaped) = (Vec::new(), Vec::new());
        for operation in operations {
            let mut redefine = |own: &ast::Ident, data_type: &ast::DataType, options: &[ColumnOption]| {
                let options = options.iter().map(|option| ast::ColumnOptionDef { name: None, option: option.clone() });
                let column =
                    ast::ColumnDef { name: own.clone(), data_type: data_type.clone(), options: options.collect() };
                self.column(&column).map(|column| (name(own), Reshaping::Redefine(column)))
            };
            match operation {
                Alter::AddColumn { column_def, .. } => added.push(self.column(column_def)?),
                Alter::RenameTable { .. } => return Ok(Statement::RenameTable(table)),
                Alter::RenameColumn { old_column_name: old, new_column_name: new } => {
                    reshaped.push((name(old), Reshaping::Rename(name(new))));
                }
                Alter::DropColumn { column_names, .. } => {
                    reshaped.extend(column_names.iter().map(|own| (name(own), Reshaping::Drop)));
                }
                Alter::ModifyColumn { col_name, data_type, options, .. } => {
                    reshaped.push(redefine(col_name, data_type, options)?)
                }
                Alter::AlterColumn { column_name, op } => reshaped.push(match op {
                    AlterColumn::SetNotNull => (name(column_name), Reshaping::Require(true)),
                    AlterColumn::DropNotNull => (name(column_name), Reshaping::Require(false)),
                    AlterColumn::SetDataType { data_type, .. } => redefine(column_name, data_type, &[])?,
                    _ => return Ok(Statement::Unsupported),
                }),
                _ => return Ok(Statement::Unsupported),
            }
        }
        Ok(match (added.is_empty(), reshaped.is_empty()) {
            (_, true) => Statement::AddColumns(table, added),
            (true, false) => Statement::Reshape(table, reshaped),
            (false, false) => Statement::Unsupported,
        })
    }

    fn insert(&mut self, insert: &ast::Insert) -> Parsed<Statement> {
        let (ast::TableObject::TableName(table), Some(ast::SetExpr::Values(values))) =
            (&insert.table, insert.source.as_ref().map(|query| &*query.body))
        else {
            return Err("Write it as INSERT INTO table SET column = value.".into());
        };
        let mut rows = Vec::new();
        for row in &values.rows {
            if row.content.len() != insert.columns.len() {
                return Err("Name one column for each value.".into());
            }
            rows.push(insert.columns.iter().map(last_name).zip(self.exprs(&row.content)?).collect());
        }
        Ok(Statement::Insert(last_name(table), rows))
    }

    fn update(&mut self, update: &ast::Update) -> Parsed<Statement> {
        let mut from = vec![update.table.clone()];
        if let Some(ast::UpdateTableFromKind::BeforeSet(more) | ast::UpdateTableFromKind::AfterSet(more)) = &update.from
        {
            from.extend_from_slice(more);
        }
        let mut assignments = Vec::new();
        for ast::Assignment { target, value } in &update.assignments {
            let ast::AssignmentTarget::ColumnName(column) = target else { return unknown(target) };
            assignments.push((last_name(column), self.expr(value)?));
        }
        let rows = self.rows(&from, update.selection.as_ref(), &update.order_by, update.limit.as_ref())?;
        Ok(Statement::Update(rows, assignments))
    }

    fn rows(
        &mut self,
        from: &[ast::TableWithJoins],
        condition: Option<&ast::Expr>,
        order: &[ast::OrderByExpr],
        limit: Option<&ast::Expr>,
    ) -> Parsed<Select> {
        let mut rows =
            Select { order: self.order(order)?, limit: limit.map(Self::count).transpose()?, ..Select::default() };
        self.add_sources(from, condition, &mut rows)?;
        Ok(rows)
    }

    fn columns(&mut self, table: &ast::CreateTable) -> Parsed<Vec<NewColumn>> {
        let mut columns = table.columns.iter().map(|column| self.column(column)).collect::<Parsed<Vec<_>>>()?;
        for constraint in &table.constraints {
            if let ast::TableConstraint::ForeignKey(key) = constraint {
                let own =
                    columns.iter_mut().filter(|column| key.columns.iter().any(|ident| name(ident) == column.name));
                own.for_each(|column| column.target = Some(last_name(&key.foreign_table)));
            }
        }
        Ok(columns)
    }

    fn column(&mut self, written: &ast::ColumnDef) -> Parsed<NewColumn> {
        const KINDS: [(&[&str], Kind); 4] = [
            (&["BOOL"], Kind::Boolean),
            (&["DATETIME", "TIMESTAMP"], Kind::Datetime),
            (&["DATE"], Kind::Date),
            (&["INT", "NUM", "DEC", "REAL", "FLOAT", "DOUBLE", "YEAR"], Kind::Number),
        ];
        let sql_type = written.data_type.to_string().to_uppercase();
        let kind = KINDS.iter().find(|(marks, _)| marks.iter().any(|mark| sql_type.contains(mark)));
        let mut column = NewColumn {
            name: name(&written.name),
            kind: kind.map_or(Kind::String, |(_, kind)| *kind),
            is_list: sql_type.ends_with(']'),
            is_mandatory: false,
            target: None,
            allowed: Vec::new(),
            formula: None,
        };
        for definition in &written.options {
            match &definition.option {
                ColumnOption::NotNull => column.is_mandatory = true,
                ColumnOption::ForeignKey(key) => column.target = Some(last_name(&key.foreign_table)),
                ColumnOption::Generated { generation_expr: Some(expr), .. } => column.formula = Some(self.expr(expr)?),
                ColumnOption::Check(check) if let Expr::Apply(Op::In, parts) = self.expr(&check.expr)? => {
                    column.allowed = parts.iter().filter_map(Expr::text).map(str::to_owned).collect();
                }
                _ => {}
            }
        }
        let is_figure =
            |expr: &Expr| expr.is_aggregate() || matches!(expr, Expr::Apply(Op::Compute(sign), _) if *sign != "||");
        if kind.is_none() && column.formula.iter().flat_map(Expr::parts).any(is_figure) {
            column.kind = Kind::Number;
        }
        Ok(column)
    }
}
