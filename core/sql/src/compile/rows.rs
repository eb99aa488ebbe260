//! `INSERT`, `UPDATE` and `DELETE`: selecting their rows with the new cells, and the writes that those come to.

use std::collections::HashMap;

use abiline_engine::internal::ServerDraft;
use abiline_engine::{EntityType, Error, Id, Kind, Result, View};
use abiline_query::{Dialect, Sql, data_types};
use serde_json::Value as Json;
use sqlparser::ast::BinaryOperator::{Eq, Minus, NotEq};
use sqlparser::ast::{Expr, Ident, SelectItem, SetExpr};

use super::cells::{Cells, Target};
use super::write::Write;
use crate::change::{Assignment, Selection, Way};
use crate::literal::Literal;
use crate::lower::lower_cells;
use crate::schema::Schema;
use crate::statement::Statement;
use crate::tree::{Step, call, column_path, digits, each_expr, is_named, literal, operands, print, raw, text, visit};

/// As many as an operation on many entities takes.
pub(super) const MAX_ROWS: usize = 1_000;

pub(super) fn type_named<'d>(draft: &'d ServerDraft, table: &str) -> Result<&'d EntityType> {
    let own = data_types(draft.catalogue()).into_iter().find(|own| own.name.eq_ignore_ascii_case(table));
    own.map_or_else(
        || draft.entity_type(table).and(Err(Error::invalid(format!("{table} cannot be changed in SQL")))),
        Ok,
    )
}

pub(super) struct Reader<'a> {
    stored: &'a ServerDraft,
    cells: Cells<'a>,
}

fn too_many() -> Error {
    Error::invalid(format!(
        "It would reach over {MAX_ROWS} entities; narrow it, or split it into several statements that each reach fewer"
    ))
}

impl<'a> Reader<'a> {
    pub fn new(
        stored: &'a ServerDraft,
        draft: &'a ServerDraft,
        sql: &'a Sql,
        schema: Option<&'a Schema>,
        table: &str,
    ) -> Result<Self> {
        Ok(Self {
            stored,
            cells: Cells { draft, sql, schema, entity_type: type_named(draft, table)?, found: HashMap::new() },
        })
    }

    async fn run(&self, query: &Statement) -> Result<Vec<Vec<Json>>> {
        let Cells { draft, sql, schema, .. } = self.cells;
        let mut query = query.clone();
        let mut bare_day = None;
        each_expr(&mut query.query, &mut |expr| {
            weeks_as_days(expr);
            bare_day = bare_day.take().or_else(|| unquoted_day(expr));
        });
        if let Some(day) = bare_day {
            return Err(Error::invalid(format!("{day} is a subtraction; write a date in quotes")));
        }
        let text = schema.map_or_else(|| print(&query.query, Dialect::Sqlite), |schema| lower_cells(&query, schema));
        let table = sql.run(draft, &text).await?;
        if table.truncated { Err(too_many()) } else { Ok(table.rows) }
    }

    fn targets(&self, values: &[Assignment]) -> Result<Vec<Target<'a>>> {
        values.iter().map(|each| self.cells.target(&each.column, each.way, each.value.literal().is_none())).collect()
    }

    fn outputs(targets: &[Target<'_>], values: &[Assignment]) -> Vec<Expr> {
        let output = |(target, each): (&Target<'_>, &Assignment)| match target.kind() {
            Kind::Date | Kind::Datetime => each.value.clone().into_date().0,
            _ => each.value.0.clone(),
        };
        targets.iter().zip(values).map(output).collect()
    }

    async fn create(&mut self, targets: &[Target<'a>], cells: &[Json]) -> Result<Write> {
        let values = self.cells.edit(targets, cells, None).await?;
        Ok(Write::Create { id: None, entity_type: self.cells.entity_type.name.clone(), values })
    }

    pub async fn insert(&mut self, rows: &[Vec<Assignment>]) -> Result<Vec<Write>> {
        if rows.len() > MAX_ROWS {
            return Err(too_many());
        }
        let mut writes = Vec::new();
        for row in rows {
            let targets = self.targets(row)?;
            // Pasted rows are constants, for which the database need not be asked. It would also round a long number.
            let constant = |each: &Assignment| match each.value.literal()? {
                Literal::Null => Some(Json::Null),
                Literal::Text(text) => Some(text.into()),
                Literal::Number(_) => each.value.0.to_string().parse().ok(),
                Literal::Truth(truth) => Some(u8::from(truth).into()),
            };
            let cells = match row.iter().map(constant).collect() {
                Some(cells) => cells,
                None => self.run(&with_outputs(&Statement::of_nothing(), Self::outputs(&targets, row))).await?.concat(),
            };
            writes.push(self.create(&targets, &cells).await?);
        }
        Ok(writes)
    }

    pub async fn insert_from(&mut self, columns: &[String], query: &Statement) -> Result<Vec<Write>> {
        let targets: Vec<_> =
            columns.iter().map(|name| self.cells.target(name, Way::Set, true)).collect::<Result<_>>()?;
        let (rows, mut writes) = (self.run(query).await?, Vec::new());
        if rows.len() > MAX_ROWS {
            return Err(too_many());
        }
        for row in rows {
            if row.len() != columns.len() {
                return Err(Error::invalid(format!("A row has {} values for {} columns", row.len(), columns.len())));
            }
            writes.push(self.create(&targets, &row).await?);
        }
        Ok(writes)
    }

    /// A reference holds an `_id`, so compared with a name it would differ in every row.
    async fn with_ids_for_names(&mut self, rows: &Selection) -> Result<Statement> {
        let (mut query, mut ids) = (rows.query.clone(), HashMap::new());
        if self.cells.schema.is_some() {
            return Ok(query);
        }
        let mut compared = Vec::new();
        each_compared_text(&mut query, &rows.alias, &mut |column, value| {
            compared.extend(text(value).map(|own| (column.to_owned(), own.to_owned())));
        });
        for (column, name) in compared {
            if let Some(id) = self.cells.referred_to(&column, &name).await? {
                ids.insert((column, name), id);
            }
        }
        each_compared_text(&mut query, &rows.alias, &mut |column, value| {
            if let Some(id) = text(value).and_then(|name| ids.get(&(column.to_owned(), name.to_owned()))) {
                *value = literal(&id.to_string());
            }
        });
        Ok(query)
    }

    /// Each entity once, with its cells for `outputs`.
    async fn select(&mut self, rows: &Selection, mut outputs: Vec<Expr>) -> Result<Vec<(View, Vec<Json>)>> {
        let query = self.with_ids_for_names(rows).await?;
        outputs.insert(0, raw(format!("{}._id", rows.alias)));
        let (mut order, mut cells) = (Vec::new(), HashMap::new());
        for mut row in self.run(&with_outputs(&query, outputs)).await? {
            let id: Id = row.remove(0).as_str().unwrap_or_default().parse()?;
            match cells.insert(id, row.clone()) {
                None => order.push(id),
                Some(other) if other == row => {}
                Some(_) => return Err(Error::invalid("Its join gives one row several different values")),
            }
        }
        if order.len() > MAX_ROWS {
            return Err(too_many());
        }
        let entities = self.cells.draft.entities(&order).await?;
        Ok(entities.into_iter().filter_map(|entity| cells.remove(&entity.id()).map(|own| (entity, own))).collect())
    }

    /// With the entities that it has matched.
    pub async fn delete(&mut self, rows: &Selection) -> Result<(Vec<Write>, Vec<View>)> {
        let matched: Vec<View> = self.select(rows, Vec::new()).await?.into_iter().map(|(own, _)| own).collect();
        Ok((matched.iter().map(|entity| Write::Delete { id: entity.id() }).collect(), matched))
    }

    /// With the entities that it has matched.
    pub async fn update(&mut self, rows: &Selection, values: &[Assignment]) -> Result<(Vec<Write>, Vec<View>)> {
        // As an output of the query for the rows, it would fold those into one.
        if let Some(each) = values.iter().find(|each| each.value.spans_rows()) {
            return Err(Error::invalid(format!(
                "{:.80} takes several rows, so it needs a subquery",
                each.value.to_string()
            )));
        }
        let targets = self.targets(values)?;
        let (found, mut writes) = (self.select(rows, Self::outputs(&targets, values)).await?, Vec::new());
        let stored = self.stored.entities(&Vec::from_iter(found.iter().map(|(entity, _)| entity.id()))).await?;
        let stored: HashMap<Id, View> = stored.into_iter().map(|entity| (entity.id(), entity)).collect();
        for (entity, cells) in &found {
            let edit = self.cells.edit(&targets, cells, Some((entity, stored.get(&entity.id())))).await?;
            if edit.has_values() || edit.parent.is_some() {
                writes.push(Write::Edit { id: entity.id(), edit });
            }
        }
        Ok((writes, found.into_iter().map(|(entity, _)| entity).collect()))
    }
}

/// Meets what the condition, outside its subqueries, holds equal or unequal to a column of the table `alias`.
fn each_compared_text(query: &mut Statement, alias: &Ident, meet: &mut dyn FnMut(&str, &mut Expr)) {
    let SetExpr::Select(select) = &mut *query.query.body else { return };
    visit(&mut select.selection, &mut |step| {
        let Step::Leave(test @ (Expr::BinaryOp { op: Eq | NotEq, .. } | Expr::In { .. })) = step else { return };
        let sides = operands(test);
        let columns = sides.iter().take(2).filter_map(|side| column_path(side));
        let mut own = columns.filter(|(table, _)| table.is_none_or(|table| is_named(table, &alias.value)));
        if let Some(column) = own.next().map(|(_, name)| name.value.clone()) {
            drop(own);
            sides.into_iter().for_each(|side| meet(&column, side));
        }
    });
}

/// `2027-03-01` without its quotes, which comes to 2023.
fn unquoted_day(expr: &Expr) -> Option<String> {
    let Expr::BinaryOp { left, op: Minus, right: day } = expr else { return None };
    let Expr::BinaryOp { left: year, op: Minus, right: month } = &**left else { return None };
    let text = [digits(year)?, digits(month)?, digits(day)?].join("-");
    (text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok()).then_some(text)
}

/// SQLite's date functions give nothing for a step in weeks.
fn weeks_as_days(expr: &mut Expr) {
    const TAKING_STEPS: [&str; 5] = ["date", "datetime", "julianday", "strftime", "unixepoch"];
    if call(expr).is_some_and(|(name, _)| TAKING_STEPS.contains(&name.as_str())) {
        each_expr(expr, &mut |step| {
            let weeks = text(step).and_then(|step| step.to_lowercase().split_once(" week")?.0.parse::<i16>().ok());
            weeks.into_iter().for_each(|weeks| *step = literal(&format!("{:+} days", i32::from(weeks) * 7)));
        });
    }
}

fn with_outputs(query: &Statement, outputs: Vec<Expr>) -> Statement {
    let mut query = query.clone();
    if let SetExpr::Select(select) = &mut *query.query.body {
        // A name keeps a bare column from being taken for an output where the query sorts or filters.
        let named = |(place, expr)| SelectItem::ExprWithAlias { expr, alias: format!("_{place}").as_str().into() };
        select.projection = outputs.into_iter().enumerate().map(named).collect();
    }
    query
}
