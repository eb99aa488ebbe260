//! Puts the expressions of [`LocalTime`] into a statement that has passed the guard.

use std::ops::ControlFlow;

use sqlparser::ast::{
    Expr, FunctionArguments, Ident, Select, SelectItem, SetExpr, TableFactor, Value, visit_expressions,
};

use super::local_time::LocalTime;
use super::tokens::Texts;
use crate::refusal::Refusal;
use crate::source::TableInfo;

/// A correction has its argument twice, so nested ones double in length.
const MAX_BYTES: usize = 2 << 20;
const MAX_HEADING: usize = 64;

#[derive(Default)]
pub(super) struct Corrections {
    bytes: usize,
}

fn zoned_call(expr: &Expr) -> Option<(String, Vec<String>)> {
    let Expr::Function(function) = expr else { return None };
    let FunctionArguments::List(list) = &function.args else { return None };
    let name = function.name.to_string().to_ascii_lowercase();
    LocalTime::FUNCTIONS.contains(&&*name).then(|| (name, list.args.iter().map(ToString::to_string).collect()))
}

/// MySQL heads a column with its expression, which should be the one that was written.
pub(super) fn keep_headings(select: &mut Select, texts: &Texts) -> Result<(), Refusal> {
    for item in &mut select.projection {
        let SelectItem::UnnamedExpr(expr) = item else { continue };
        let find = |part: &Expr| zoned_call(part).map_or(ControlFlow::Continue(()), ControlFlow::Break);
        if visit_expressions(expr, find).is_break() {
            let heading = format!("{:.MAX_HEADING$}", texts.put_back(&expr.to_string())?.replace(['`', '\\'], ""));
            *item = SelectItem::ExprWithAlias { expr: expr.clone(), alias: Ident::with_quote('`', heading.trim()) };
        }
    }
    Ok(())
}

impl Corrections {
    /// An expression that is printed as it is, since the parser does not know MySQL's function `interval`.
    fn verbatim(&mut self, sql: String) -> Result<Expr, Refusal> {
        self.bytes += sql.len();
        match self.bytes > MAX_BYTES {
            true => Err(Refusal::OverLimit("The statement converts too many times between zones".to_owned())),
            false => Ok(Expr::value(Value::Placeholder(sql))),
        }
    }

    /// `rows` is the query of the table's columns, in their order, that stands for it.
    pub fn of_table(&mut self, time: &LocalTime, table: &TableInfo, rows: &mut TableFactor) -> Result<(), Refusal> {
        let TableFactor::Derived { subquery, .. } = rows else { return Ok(()) };
        let SetExpr::Select(select) = &mut *subquery.body else { return Ok(()) };
        for (item, column) in select.projection.iter_mut().zip(&table.columns) {
            if LocalTime::is_zoned(column) && time.has_changes() {
                // A zero date has no offset, and would become NULL.
                let expr = self.verbatim(format!("coalesce({}, {item})", time.of_column(&item.to_string())))?;
                *item = SelectItem::ExprWithAlias { expr, alias: Ident::with_quote('`', &column.name) };
            }
        }
        Ok(())
    }

    pub fn of_call(&mut self, time: &LocalTime, expr: &mut Expr, texts: &Texts) -> Result<(), Refusal> {
        let text = |argument: &str| texts.get(argument.strip_prefix('\'')?.strip_suffix('\'')?);
        if let Some(corrected) = zoned_call(expr).and_then(|(name, arguments)| time.of_call(&name, &arguments, text)) {
            *expr = self.verbatim(corrected)?;
        }
        Ok(())
    }
}
