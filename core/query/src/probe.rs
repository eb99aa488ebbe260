//! Which rows a statement needs, so that MongoDB can leave out the rest.
//!
//! The statement is planned, and never run, on virtual tables. SQLite's planner offers such a table the constant
//! conditions that its rows must meet in each place where it is used. A row that meets none of those sets cannot affect
//! the result, and SQLite still checks every condition on the rows that it gets.

#![allow(unsafe_code, reason = "rusqlite's virtual tables are unsafe traits, for the layout of their structs")]

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString, c_int};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use abiline_engine::internal::number_text;
use abiline_engine::{Id, Kind, Query};
use jiff::ToSpan;
use jiff::civil::Date;
use rusqlite::types::ValueRef;
use rusqlite::vtab::{Context, Filters, IndexConstraintOp, IndexInfo, Module, VTab, VTabConnection, VTabCursor};
use rusqlite::{Connection, Error, Result, ffi};
use serde::{Deserialize, Serialize};

use crate::guard::Reads;
use crate::tables::{Column, Layout};

const MAX_ALTERNATIVES: usize = 16;
const ID: &str = "_id.reference.eq";

/// The keys and values of filters that all hold.
type Conditions = BTreeSet<(String, String)>;

/// What is fetched of one type.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Need {
    pub table: String,
    pub columns: Vec<Column>,
    /// A row is needed if it meets any of these.
    alternatives: Vec<Conditions>,
    /// Present if the statement names each row that it needs by its id.
    pub ids: Option<BTreeSet<Id>>,
}

impl Need {
    pub fn queries(&self) -> Vec<Query> {
        let narrow = |query: Query, (key, value): &(String, String)| query.clone().filter(key, value).unwrap_or(query);
        let query =
            |set: &Conditions| set.iter().filter(|(key, _)| key != ID).fold(Query::of_type(&self.table), narrow);
        self.alternatives.iter().map(query).collect()
    }
}

/// One place where a table is used.
struct Use {
    table: String,
    /// A bit for each of the first 63 columns, and one for all the others.
    columns: u64,
    conditions: Conditions,
}

pub(crate) fn needs(sql: &str, layouts: &[Layout], reads: &Reads) -> Vec<Need> {
    // Without a plan, whole tables are fetched, which is slower and as right.
    let uses = plan(sql, layouts).ok();
    let need = |layout: &Layout| {
        let own: Vec<&Use> = uses.iter().flatten().filter(|each| each.table == layout.name).collect();
        let read = reads.get(&layout.name.to_lowercase());
        if read.is_none() && own.is_empty() {
            return None;
        }
        // The authorizer is not told of the columns of USING and NATURAL, and the planner is.
        let is_used = |(place, column): &(usize, &Column)| {
            uses.is_none()
                || read.is_some_and(|names| names.contains(&column.name))
                || own.iter().any(|each| each.columns >> place.min(&63) & 1 == 1)
        };
        let columns = layout.columns.iter().enumerate().filter(is_used).map(|(_, column)| column.clone()).collect();
        let sets: BTreeSet<&Conditions> = own.iter().map(|each| &each.conditions).collect();
        let id = |set: &&Conditions| set.iter().find(|(key, _)| key == ID)?.1.parse().ok();
        let ids = sets.iter().map(id).collect::<Option<_>>().filter(|_| (1..=MAX_ALTERNATIVES).contains(&sets.len()));
        let alternatives = match sets.first() {
            Some(least) if !least.is_empty() && sets.len() <= MAX_ALTERNATIVES => sets.into_iter().cloned().collect(),
            _ => vec![Conditions::new()],
        };
        Some(Need { table: layout.name.clone(), columns, alternatives, ids })
    };
    layouts.iter().filter_map(need).collect()
}

fn plan(sql: &str, layouts: &[Layout]) -> Result<Vec<Use>> {
    const MODULE: Module<Probe> = Module::eponymous_only_module();
    let (connection, (report, uses)) = (Connection::open_in_memory()?, channel());
    let by_name: BTreeMap<&str, &Layout> = layouts.iter().map(|layout| (layout.name.as_str(), layout)).collect();
    for (name, layout) in by_name {
        connection.create_module(name, &MODULE, Some((Arc::new(layout.clone()), report.clone())))?;
    }
    connection.prepare(sql)?;
    Ok(uses.try_iter().collect())
}

/// A filter that every row which meets the condition passes.
fn filter(column: &Column, operator: IndexConstraintOp, value: ValueRef<'_>) -> Option<(String, String)> {
    let comparison = match operator {
        IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_EQ => "eq",
        IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_GT | IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_GE => "gte",
        IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_LT | IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_LE => "lte",
        _ => return None,
    };
    let day =
        || value.as_str().ok()?.get(..10).and_then(|text| text.parse::<Date>().ok().filter(|d| d.to_string() == text));
    let operand = match (column.kind, value, comparison) {
        _ if column.is_list => return None,
        (Kind::Number, ValueRef::Integer(number), _) => number.to_string(),
        (Kind::Number, ValueRef::Real(number), _) => number_text(number),
        (Kind::Boolean, ValueRef::Integer(truth @ (0 | 1)), "eq") => (truth == 1).to_string(),
        (Kind::String | Kind::Text | Kind::Reference, ValueRef::Text(_), "eq") => value.as_str().ok()?.to_owned(),
        (Kind::Date, ValueRef::Text(_), _) => day()?.to_string(),
        // Wide enough for any time zone.
        (Kind::Datetime, ValueRef::Text(_), "gte") => day()?.checked_sub(2.days()).ok()?.to_string(),
        (Kind::Datetime, ValueRef::Text(_), "lte") => day()?.checked_add(3.days()).ok()?.to_string(),
        _ => return None,
    };
    Some((format!("{}.{}.{comparison}", column.name, column.kind.field()?), operand))
}

#[repr(C)]
struct Probe {
    base: ffi::sqlite3_vtab,
    layout: Arc<Layout>,
    report: Sender<Use>,
}

// SAFETY: the pointers in `base` are SQLite's, which uses them only through the connection that owns this.
unsafe impl Send for Probe {}

// SAFETY: `Probe` is `repr(C)` and starts with the `sqlite3_vtab`.
unsafe impl VTab for Probe {
    type Aux = (Arc<Layout>, Sender<Use>);
    type Cursor<'a> = NoCursor;

    fn connect(
        _: &mut VTabConnection,
        aux: Option<&Self::Aux>,
        _: &str,
        _: &str,
        _: &str,
        _: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let (layout, report) = aux.cloned().ok_or(Error::InvalidQuery)?;
        Ok((CString::new(layout.declaration())?.into(), Self { base: ffi::sqlite3_vtab::default(), layout, report }))
    }

    fn best_index(&self, info: &mut IndexInfo) -> Result<bool> {
        let conditions = info.constraints().enumerate().filter_map(|(place, constraint)| {
            let column = self.layout.columns.get(usize::try_from(constraint.column()).ok()?)?;
            let found = filter(column, constraint.operator(), info.rhs_value(place).ok()??)?;
            info.collation(place).is_ok_and(|name| name == "BINARY").then_some(found)
        });
        let (table, columns) = (self.layout.name.clone(), info.col_used());
        let _ = self.report.send(Use { table, columns, conditions: conditions.collect() });
        Ok(true)
    }

    fn open(&self) -> Result<NoCursor> {
        Err(Error::InvalidQuery)
    }
}

enum NoCursor {}

// SAFETY: there is never a value of it.
unsafe impl VTabCursor for NoCursor {
    fn filter(&mut self, _: c_int, _: Option<&CStr>, _: &Filters<'_>) -> Result<()> {
        match *self {}
    }

    fn next(&mut self) -> Result<()> {
        match *self {}
    }

    fn eof(&self) -> bool {
        match *self {}
    }

    fn column(&self, _: &mut Context, _: c_int) -> Result<()> {
        match *self {}
    }

    fn rowid(&self) -> Result<i64> {
        match *self {}
    }
}
