//! What `CREATE TABLE` and `ALTER TABLE` do to a type.

use abiline_engine::{Error, Kind, Result};
use serde_json::Value as Json;
use sqlparser::ast::{
    AlterColumnOperation, AlterTable, AlterTableOperation, CheckConstraint, ColumnOption, CreateTable, DataType,
    ExactNumberInfo, Expr, Ident, InTarget, IndexColumn, TableConstraint,
};

use super::term::Term;
use super::tokens::{name_of, unsupported};
use crate::tree::{bare, column_path, text};

#[derive(Debug, Clone, PartialEq)]
pub enum Alteration {
    /// The table itself is made. With no labels, its name gives one.
    Create {
        labels: Option<Json>,
    },
    Add(NewColumn),
    Rename {
        column: String,
        to: String,
    },
    Drop {
        column: String,
    },
    Redefine {
        column: String,
        to: Redefinition,
    },
    /// Any `CHECK` but a list of allowed texts. The constraint's name is the message.
    Require {
        condition: Box<Term>,
        message: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct NewColumn {
    pub name: String,
    pub labels: Option<Json>,
    pub kind: Kind,
    pub is_list: bool,
    pub is_mandatory: bool,
    pub is_unique: bool,
    pub decimals: Option<i64>,
    /// The table that it refers to.
    pub target: Option<String>,
    pub allowed: Vec<String>,
    pub default: Option<Box<Term>>,
    pub formula: Option<Box<Term>>,
}

/// What is not given stays as it is.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Redefinition {
    pub kind: Option<Kind>,
    pub is_list: Option<bool>,
    pub is_mandatory: Option<bool>,
    pub is_unique: Option<bool>,
    pub allowed: Option<Vec<String>>,
}

impl NewColumn {
    pub fn text(name: &str) -> Self {
        Self {
            name: name.to_lowercase(),
            labels: None,
            kind: Kind::String,
            is_list: false,
            is_mandatory: false,
            is_unique: false,
            decimals: None,
            target: None,
            allowed: Vec::new(),
            default: None,
            formula: None,
        }
    }

    /// Its conditions belong to the table, and are added to `conditions`.
    fn of(
        name: &Ident,
        declared: &DataType,
        options: impl IntoIterator<Item = ColumnOption>,
        conditions: &mut Vec<Alteration>,
    ) -> Result<Self> {
        let (words, mut column) = (declared.to_string().to_lowercase(), Self::text(&name.value));
        let has = |parts: &[&str]| parts.iter().any(|part| words.contains(part));
        column.is_list = has(&["[]", "array"]);
        column.kind = match () {
            () if has(&["bool"]) => Kind::Boolean,
            () if has(&["datetime", "timestamp"]) => Kind::Datetime,
            () if has(&["date"]) => Kind::Date,
            () if has(&["int", "real", "floa", "doub", "num", "dec", "money"]) => Kind::Number,
            () if words.is_empty() => Kind::Formula,
            () => Kind::String,
        };
        if let DataType::Numeric(digits) | DataType::Decimal(digits) = declared
            && let ExactNumberInfo::PrecisionAndScale(_, scale) = digits
        {
            column.decimals = Some(*scale);
        }
        for option in options {
            match option {
                ColumnOption::NotNull => column.is_mandatory = true,
                ColumnOption::Default(value) => column.default = Some(Term(value).into()),
                ColumnOption::ForeignKey(key) => column.target = Some(name_of(&key.foreign_table)?),
                ColumnOption::Check(check) => match choices(&check.expr) {
                    Some((_, allowed)) => column.allowed = allowed,
                    None => conditions.push(required(check)),
                },
                ColumnOption::Generated { generation_expr, .. } => {
                    column.formula = generation_expr.map(|own| Term(own).into())
                }
                ColumnOption::Unique(_) => column.is_unique = true,
                _ => {}
            }
        }
        if column.kind == Kind::Formula && column.formula.is_none() {
            column.kind = Kind::String;
        }
        Ok(column)
    }

    /// For a column that is there already.
    pub fn as_redefinition(&self) -> Redefinition {
        Redefinition {
            kind: Some(self.kind).filter(|_| self.target.is_none()),
            is_list: self.is_list.then_some(true),
            is_mandatory: self.is_mandatory.then_some(true),
            is_unique: self.is_unique.then_some(true),
            allowed: Some(self.allowed.clone()).filter(|allowed| !allowed.is_empty()),
        }
    }
}

/// The column and the texts of `column IN ('a', 'b')`.
fn choices(check: &Expr) -> Option<(String, Vec<String>)> {
    match bare(check) {
        Expr::In { expr, target: InTarget::List(items), negated: false, .. } => {
            let texts: Option<Vec<String>> = items.iter().map(|item| text(item).map(str::to_owned)).collect();
            column_path(expr).map(|(_, name)| name.value.to_lowercase()).zip(texts)
        }
        _ => None,
    }
}

fn required(check: CheckConstraint) -> Alteration {
    let message = check.name.map(|name| name.value).filter(|name| name.contains(' '));
    Alteration::Require { condition: Term(bare(&check.expr).clone()).into(), message }
}

/// `UNIQUE` on a column that is there.
pub(super) fn unique(columns: &[IndexColumn]) -> Result<Alteration> {
    match columns {
        [only] if let Some((_, name)) = column_path(&only.column.expr) => Ok(Alteration::Redefine {
            column: name.value.to_lowercase(),
            to: Redefinition { is_unique: Some(true), ..Redefinition::default() },
        }),
        _ => Err(unsupported("UNIQUE on anything but one column")),
    }
}

pub(super) fn create_table(table: CreateTable) -> Result<Vec<Alteration>> {
    if table.query.is_some() || table.like.is_some() {
        return Err(unsupported("Making a table from another"));
    }
    let (mut columns, mut last) = (Vec::new(), Vec::new());
    // Every entity has an `_id` and a `_parent` anyway.
    for own in
        table.columns.into_iter().filter(|own| !["id", "_id", "_parent"].contains(&&*own.name.value.to_lowercase()))
    {
        columns.push(NewColumn::of(
            &own.name,
            &own.data_type,
            own.options.into_iter().map(|each| each.option),
            &mut last,
        )?);
    }
    for constraint in table.constraints {
        let (name, target, allowed) = match constraint {
            TableConstraint::PrimaryKey(_) => continue,
            TableConstraint::ForeignKey(ref key) if let [name] = &key.columns[..] => {
                (name.value.to_lowercase(), Some(name_of(&key.foreign_table)?), Vec::new())
            }
            TableConstraint::Check(ref check) if let Some((name, allowed)) = choices(&check.expr) => {
                (name, None, allowed)
            }
            TableConstraint::Check(check) => {
                last.push(required(check));
                continue;
            }
            TableConstraint::Unique(key) => {
                last.push(unique(&key.columns)?);
                continue;
            }
            other => return Err(unsupported(&format!("{:.80}", other.to_string()))),
        };
        let column = columns.iter_mut().find(|own| own.name == name);
        let column = column.ok_or_else(|| Error::invalid(format!("There is no column {name:.80}")))?;
        column.target = target.or(column.target.take());
        column.allowed.extend(allowed);
    }
    let steps = [Alteration::Create { labels: None }].into_iter().chain(columns.into_iter().map(Alteration::Add));
    Ok(steps.chain(last).collect())
}

pub(super) fn alter_table(table: AlterTable) -> Result<Vec<Alteration>> {
    let (mut steps, mut last, lower) = (Vec::new(), Vec::new(), |name: &Ident| name.value.to_lowercase());
    let redefine = |name: &Ident, to: Redefinition| Alteration::Redefine { column: lower(name), to };
    for operation in table.operations {
        steps.extend(match operation {
            AlterTableOperation::AddColumn { column_def: own, .. } => {
                let options = own.options.into_iter().map(|each| each.option);
                vec![Alteration::Add(NewColumn::of(&own.name, &own.data_type, options, &mut last)?)]
            }
            AlterTableOperation::DropColumn { column_names, .. } => {
                column_names.iter().map(|name| Alteration::Drop { column: lower(name) }).collect()
            }
            AlterTableOperation::RenameColumn { old_column_name, new_column_name } => {
                vec![Alteration::Rename { column: lower(&old_column_name), to: lower(&new_column_name) }]
            }
            AlterTableOperation::ModifyColumn { col_name, data_type, options, .. } => {
                vec![redefine(&col_name, NewColumn::of(&col_name, &data_type, options, &mut last)?.as_redefinition())]
            }
            AlterTableOperation::AlterColumn { column_name, op } => {
                let to = match op {
                    AlterColumnOperation::SetNotNull | AlterColumnOperation::DropNotNull => Redefinition {
                        is_mandatory: Some(op == AlterColumnOperation::SetNotNull),
                        ..Redefinition::default()
                    },
                    AlterColumnOperation::SetDataType { data_type, .. } => {
                        NewColumn::of(&column_name, &data_type, [], &mut last)?.as_redefinition()
                    }
                    other => return Err(unsupported(&format!("{:.80}", other.to_string()))),
                };
                vec![redefine(&column_name, to)]
            }
            AlterTableOperation::AddConstraint { constraint: TableConstraint::Check(check), .. } => {
                match bare(&check.expr) {
                    Expr::IsNotNull(own) if let Some((_, name)) = column_path(own) => {
                        vec![redefine(name, Redefinition { is_mandatory: Some(true), ..Redefinition::default() })]
                    }
                    own if let Some((column, allowed)) = choices(own) => {
                        vec![Alteration::Redefine {
                            column,
                            to: Redefinition { allowed: Some(allowed), ..Redefinition::default() },
                        }]
                    }
                    _ => vec![required(check)],
                }
            }
            AlterTableOperation::AddConstraint { constraint: TableConstraint::Unique(key), .. } => {
                vec![unique(&key.columns)?]
            }
            AlterTableOperation::DropConstraint { .. } | AlterTableOperation::DropIndex { .. } => {
                return Err(Error::invalid(
                    "SQL cannot drop a constraint here. Use the operation that removes a condition, or that changes a property",
                ));
            }
            other => return Err(unsupported(&format!("{:.80}", other.to_string()))),
        });
    }
    Ok([steps, last].concat())
}
