//! Tables and columns exist. A small model often puts a column under the wrong alias, or forgets to join its table.

use abiline_sql::{Column, Place, Role, Schema, is_variant};

use super::{Checked, Checker, Finding, try_rewrite};
use crate::sql::{Expr, Field, Op, Origin, Output, Select, Source};

/// How many columns of other tables are offered in place of one that is not there.
const MAX_SUGGESTED: usize = 6;

/// A source, with the alias that the model gave it.
#[derive(Clone)]
pub(super) struct Binding {
    written: String,
    source: Source,
}

pub(crate) fn table(schema: &Schema, name: &str) -> Checked<usize> {
    let names: Vec<&str> = schema.tables.iter().map(|table| &*table.name).collect();
    let exact = names.iter().position(|own| own.eq_ignore_ascii_case(name));
    let found = exact.or_else(|| names.iter().position(|own| is_variant(own, name)));
    found.ok_or_else(|| Finding::NoTable(name.to_owned(), names.join(", ")))
}

fn writable_names(schema: &Schema, table: usize) -> String {
    let columns = schema.tables[table].columns.iter().filter(|column| column.is_writable);
    columns.map(|column| &*column.name).collect::<Vec<_>>().join(", ")
}

/// A column of this very table, with no join.
pub(crate) fn column(schema: &Schema, table: usize, name: &str) -> Checked<Place> {
    let (checker, source) =
        (Checker::new(schema, &mut Select::default()), Source::new(Origin::Table(table), String::new()));
    let found = checker.column(&source, name).or_else(|| checker.column_by_habit(&source, name));
    let is_it = |own: &Column| is_variant(own.name.trim_end_matches("_id"), name.trim_end_matches("_id"));
    let alike = || Some((table, schema.tables[table].columns.iter().position(is_it)?));
    let place = found.and_then(|column| column.field()?.place).or_else(alike);
    place.ok_or_else(|| Finding::NoColumn(name.to_owned(), writable_names(schema, table)))
}

pub(crate) fn writable_column(schema: &Schema, table: usize, name: &str) -> Checked<Place> {
    let place = Some(column(schema, table, name)?).filter(|&place| schema.column(place).is_writable);
    place.ok_or_else(|| Finding::Unwritable(name.to_owned(), writable_names(schema, table)))
}

fn output_name(output: &Output) -> Option<&String> {
    output.name.as_ref().or(output.expr.field().map(|field| &field.name))
}

impl Checker<'_> {
    pub(super) fn resolve_names(&mut self, select: &mut Select, outer: &[Binding]) -> Checked {
        let mut own = Vec::new();
        for source in &mut select.sources {
            self.resolve_origin(&mut source.origin, outer)?;
            let written = std::mem::take(&mut source.alias);
            source.alias = self.fresh_alias(&written);
            own.push(Binding { written, source: Source { on: Vec::new(), ..source.clone() } });
        }
        self.expand_stars(select, &own);
        if select.outputs.is_empty() {
            return Err(Finding::Invalid("Select at least one column.".into()));
        }
        self.inline_outputs(select, &own);
        // Where a join names a column that is not there, the check of joins finds the right one.
        let is_broken_join = |condition: &Expr| {
            let bound = |field: &Field| own.iter().find(|binding| binding.written == field.source);
            let has = |field: &Field| bound(field).map(|binding| self.column(&binding.source, &field.name).is_some());
            let is_outer = |field: &Field| field.source.is_empty() || outer.iter().any(|b| b.written == field.source);
            condition.as_link().is_some_and(|(a, b)| match (has(a), has(b)) {
                (Some(has_a), Some(has_b)) => !has_a || !has_b,
                (Some(_), None) => !is_outer(b),
                (None, Some(_)) => !is_outer(a),
                (None, None) => false,
            })
        };
        select.filters.retain(|filter| !is_broken_join(filter));
        select.sources.iter_mut().for_each(|source| source.on.retain(|condition| !is_broken_join(condition)));
        select.rewrite(&mut |expr| {
            if let Expr::Apply(Op::Exists, parts) = expr
                && let Expr::Query(query) = &mut parts[0]
                && !query.is_grouped()
            {
                query.outputs = vec![Expr::Number(1.0).into()];
            }
        });

        let mut joined = Select { sources: own.iter().map(|each| each.source.clone()).collect(), ..Select::default() };
        try_rewrite(select, |expr| match expr {
            Expr::Query(query) => self.resolve_names(query, &[&own, outer].concat()),
            Expr::Field(field) => self.find(field, &own, outer, &mut joined).map(|found| *expr = found),
            _ => Ok(()),
        })?;
        select.sources.extend(joined.sources.drain(own.len()..));
        select.filters.append(&mut joined.filters);
        Ok(())
    }

    fn resolve_origin(&mut self, origin: &mut Origin, outer: &[Binding]) -> Checked {
        match origin {
            Origin::Named(name) => *origin = Origin::Table(table(self.schema, name)?),
            Origin::Queries(queries) => {
                for (_, query) in queries.iter_mut() {
                    let written: Vec<_> = query.outputs.iter().map(|output| output_name(output).cloned()).collect();
                    self.resolve_names(query, outer)?;
                    let written = written.iter().filter(|_| written.len() == query.outputs.len());
                    let names: Vec<_> =
                        written.cloned().chain(std::iter::repeat(None)).take(query.outputs.len()).collect();
                    for (place, (output, name)) in query.outputs.iter_mut().zip(names).enumerate() {
                        let call = output.expr.as_call().map_or("value", |(name, _)| name);
                        let made = format!("{call}_{}", place + 1);
                        output.name = name.or(output_name(output).cloned()).or(Some(made));
                    }
                }
            }
            Origin::Table(_) => {}
        }
        Ok(())
    }

    fn columns(&self, source: &Source) -> Vec<Expr> {
        match &source.origin {
            Origin::Table(table) => {
                let places = self.schema.places().filter(|place| place.0 == *table);
                let stored = places.filter(|&place| !self.schema.column(place).is_vocabulary());
                stored.map(|place| self.field(&source.alias, place)).collect()
            }
            Origin::Queries(queries) => {
                let names = queries[0].1.outputs.iter().filter_map(output_name).cloned();
                names.map(|name| Expr::Field(Field { source: source.alias.clone(), name, place: None })).collect()
            }
            Origin::Named(_) => Vec::new(),
        }
    }

    fn expand_stars(&self, select: &mut Select, own: &[Binding]) {
        let expand = |output: Output| {
            let Expr::Star(alias) = &output.expr else { return vec![output] };
            let is_meant = |binding: &&Binding| binding.written == *alias || own.iter().all(|b| b.written != *alias);
            let written = |binding: &Binding| Source { alias: binding.written.clone(), ..binding.source.clone() };
            own.iter().filter(is_meant).flat_map(|binding| self.columns(&written(binding))).map(Output::from).collect()
        };
        select.outputs = std::mem::take(&mut select.outputs).into_iter().flat_map(expand).collect();
    }

    /// Puts an output's expression wherever its name or its number stands for it.
    fn inline_outputs(&self, select: &mut Select, own: &[Binding]) {
        let outputs = std::mem::take(&mut select.outputs);
        let named = |expr: &Expr| {
            let field = expr.field().filter(|field| field.source.is_empty())?;
            outputs.iter().find(|output| output.name.as_ref() == Some(&field.name)).map(|output| output.expr.clone())
        };
        let mut keys = (std::mem::take(&mut select.order), std::mem::take(&mut select.groups));
        let mut inline = |expr: &mut Expr| {
            let is_column = |field: &Field| own.iter().any(|each| self.column(&each.source, &field.name).is_some());
            if let Some(output) = named(expr).filter(|_| !expr.field().is_some_and(is_column)) {
                *expr = output;
            }
        };
        select.rewrite(&mut inline);
        for key in keys.0.iter_mut().map(|(key, _)| key).chain(&mut keys.1) {
            match &*key {
                Expr::Number(place) if let Some(output) = outputs.get((*place as usize).wrapping_sub(1)) => {
                    *key = output.expr.clone();
                }
                other if let Some(output) = named(other) => *key = output,
                _ => key.rewrite(&mut inline),
            }
        }
        (select.outputs, (select.order, select.groups)) = (outputs, keys);
    }

    /// By the name that the model was given, or by the property's own.
    fn column(&self, source: &Source, name: &str) -> Option<Expr> {
        let Some(table) = source.table() else {
            return self.columns(source).into_iter().find(|column| column.field().is_some_and(|f| f.name == name));
        };
        let columns = &self.schema.tables[table].columns;
        let by_name = columns.iter().position(|column| column.name == name);
        let place = by_name.or_else(|| columns.iter().position(|column| column.property == name))?;
        Some(self.field(&source.alias, (table, place)))
    }

    /// By a name that a model would give it from habit: with or without its table's before it.
    fn column_by_habit(&self, source: &Source, name: &str) -> Option<Expr> {
        let place = source.table()?;
        let table = &self.schema.tables[place];
        let bare = |name: &'_ str| -> String {
            name.rsplit_once('_')
                .filter(|(start, _)| is_variant(start, &table.name))
                .map_or(name, |(_, end)| end)
                .into()
        };
        let fitting = |is_it: &dyn Fn(&str) -> bool| table.columns.iter().position(|column| is_it(&column.name));
        let found = fitting(&|own| own.replace('_', "") == name.replace('_', ""))
            .or_else(|| fitting(&|own| bare(own) == bare(name)))
            .or_else(|| (bare(name) == "id").then_some(0))
            .or_else(|| {
                if let ("name" | "title", [label]) = (&*bare(name), &table.labels()[..]) { Some(*label) } else { None }
            });
        Some(self.field(&source.alias, (place, found?)))
    }

    /// Joins the column's table to `joined` if it has to.
    fn find(&mut self, field: &Field, own: &[Binding], outer: &[Binding], joined: &mut Select) -> Checked<Expr> {
        let (name, named_table) = (field.name.as_str(), table(self.schema, &field.source).ok());
        let all = || own.iter().chain(outer);
        let by_alias = all().find(|binding| binding.written == field.source && !field.source.is_empty());
        let by_table = || all().find(|binding| named_table.is_some() && binding.source.table() == named_table);
        let meant = by_alias.or_else(by_table).map(|binding| &binding.source);
        let is_elsewhere = meant.is_none() && named_table.is_some();
        let near = || joined.sources.iter().filter(|source| !is_elsewhere || source.table() == named_table);
        let found = meant.into_iter().chain(near()).find_map(|source| self.column(source, name));
        if let Some(found) = found {
            return Ok(found);
        }
        let starts: Vec<usize> = joined.sources.iter().filter_map(Source::table).collect();
        let holds = |&table: &usize| {
            let source = Source::new(Origin::Table(table), String::new());
            let is_named = is_elsewhere && Some(table) == named_table;
            (is_named || !is_elsewhere) && self.column(&source, name).is_some()
                || is_named && self.column_by_habit(&source, name).is_some()
        };
        let distance = |table: usize| Some((self.schema.paths(&starts, table).first()?.len(), table));
        let mut holders: Vec<_> = (0..self.schema.tables.len()).filter(holds).filter_map(distance).collect();
        holders.sort_unstable();
        let mut by_habit = meant.into_iter().chain(near().filter(|_| meant.is_none()));
        if let Some(found) = by_habit.find_map(|source| self.column_by_habit(source, name)) {
            return Ok(found);
        }
        if let [(nearest, table), rest @ ..] = &holders[..]
            && rest.first().is_none_or(|(next, _)| next > nearest)
        {
            let source = self.bring(joined, *table)?;
            if let Some(found) = self.column(&source, name).or_else(|| self.column_by_habit(&source, name)) {
                return Ok(found);
            }
        }
        let sources: Vec<&Source> =
            meant.into_iter().chain(joined.sources.iter().filter(|_| meant.is_none())).collect();
        let own_columns = sources.into_iter().flat_map(|source| self.columns(source));
        let mut known: Vec<String> = own_columns.filter_map(|column| Some(column.field()?.name.clone())).collect();
        let others = self.schema.places().filter(|&place| {
            let column = self.schema.column(place);
            let is_alike = column.name.rsplit('_').next() == name.rsplit('_').next();
            (column.name == name || is_alike && column.role == Role::Plain) && column.role != Role::Key
        });
        known.extend(others.take(MAX_SUGGESTED).map(|place| self.schema.full_name(place)));
        Err(Finding::NoColumn(name.to_owned(), known.join(", ")))
    }
}
