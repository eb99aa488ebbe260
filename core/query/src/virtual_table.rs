//! Each type as a virtual table of SQLite's, whose rows are fetched while the statement runs.

#![allow(unsafe_code, reason = "rusqlite's virtual tables are unsafe traits, for the layout of their structs")]

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fallible_streaming_iterator::FallibleStreamingIterator;
use rusqlite::types::ValueRef;
use rusqlite::vtab::{Context, Filters, IndexConstraintOp, IndexInfo, Module, VTab, VTabConnection, VTabCursor};
use rusqlite::{Connection, Error, Result, ffi};

use crate::conditions::{Comparison, Condition, Conditions, MAX_CHOICES, operand};
use crate::fetched::{Fetched, Position, Reading, Server, key};
use crate::tables::Layout;

/// What the planner is told a table holds. Only the ratios between its choices matter.
const ROWS: f64 = 100_000.0;
const SHORT_LIST: usize = 50;

pub(crate) fn install(connection: &Connection, sql: &str, layouts: &[Layout], server: Server) -> Result<()> {
    const MODULE: Module<Table> = Module::eponymous_only_module();
    let (fetched, has_collation) =
        (Arc::new(Mutex::new(Fetched::new(layouts, server))), sql.to_lowercase().contains("collate"));
    for (place, layout) in layouts.iter().enumerate() {
        let own = (place, Arc::new(layout.clone()), Arc::clone(&fetched), has_collation);
        connection.create_module(layout.name.as_str(), &MODULE, Some(own))?;
    }
    Ok(())
}

/// A comparison whose other side SQLite gives when it searches.
struct Constraint {
    column: usize,
    comparison: Comparison,
    /// That side is the list of an `IN`.
    is_list: bool,
    /// Texts are compared byte for byte, as MongoDB does.
    is_binary: bool,
    /// Unlike `IS`, it never holds if that side is NULL.
    rejects_null: bool,
}

/// One way of searching that the planner has considered.
struct Plan {
    constraints: Vec<Constraint>,
    reading: Reading,
}

#[repr(C)]
struct Table {
    base: ffi::sqlite3_vtab,
    place: usize,
    layout: Arc<Layout>,
    fetched: Arc<Mutex<Fetched>>,
    /// The statement names one. SQLite does not tell of it where it is inside the subquery of an `IN`.
    has_collation: bool,
    plans: Mutex<Vec<Plan>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

// SAFETY: the pointers in `base` are SQLite's, which uses them only through the connection that owns this.
unsafe impl Send for Table {}

// SAFETY: `Table` is `repr(C)` and starts with the `sqlite3_vtab`.
unsafe impl VTab for Table {
    type Aux = (usize, Arc<Layout>, Arc<Mutex<Fetched>>, bool);
    type Cursor<'a> = Cursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        aux: Option<&Self::Aux>,
        _: &str,
        _: &str,
        _: &str,
        _: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let (place, layout, fetched, has_collation) = aux.cloned().ok_or(Error::InvalidQuery)?;
        let declaration = CString::new(layout.declaration())?;
        Ok((
            declaration.into(),
            Self { base: ffi::sqlite3_vtab::default(), place, layout, fetched, has_collation, plans: Mutex::default() },
        ))
    }

    fn best_index(&self, info: &mut IndexInfo) -> Result<bool> {
        use IndexConstraintOp::*;
        locked(&self.fetched).will_use(self.place, info.col_used());
        let offered: Vec<_> = info.constraints().map(|own| (own.is_usable(), own.column(), own.operator())).collect();
        let (mut constraints, mut rows) = (Vec::new(), ROWS);
        for (place, (is_usable, column, operator)) in offered.into_iter().enumerate() {
            let comparison = match operator {
                SQLITE_INDEX_CONSTRAINT_EQ | SQLITE_INDEX_CONSTRAINT_IS => Comparison::OneOf,
                SQLITE_INDEX_CONSTRAINT_GT | SQLITE_INDEX_CONSTRAINT_GE => Comparison::AtLeast,
                SQLITE_INDEX_CONSTRAINT_LT | SQLITE_INDEX_CONSTRAINT_LE => Comparison::AtMost,
                _ => continue,
            };
            let (true, Ok(column)) = (is_usable, usize::try_from(column)) else { continue };
            let is_list = info.is_in_constraint(place)? && info.set_in_constraint(place, true)?;
            let is_binary =
                info.collation(place).is_ok_and(|name| name == "BINARY") && !(is_list && self.has_collation);
            let rejects_null = operator != SQLITE_INDEX_CONSTRAINT_IS;
            constraints.push(Constraint { column, comparison, is_list, is_binary, rejects_null });
            info.constraint_usage(place).set_argv_index(constraints.len() as c_int);
            rows /= match (comparison, column) {
                (Comparison::OneOf, 0) => ROWS / if is_list { 25.0 } else { 1.0 },
                (Comparison::OneOf, _) => {
                    if is_list {
                        20.0
                    } else {
                        1_000.0
                    }
                }
                _ => 3.0,
            };
        }
        let mut plans = locked(&self.plans);
        info.set_idx_num(plans.len() as c_int);
        info.set_estimated_rows(rows.ceil() as i64);
        info.set_estimated_cost(rows + 1.0);
        plans.push(Plan { constraints, reading: Reading::default() });
        Ok(true)
    }

    fn open(&self) -> Result<Cursor<'_>> {
        Ok(Cursor { base: ffi::sqlite3_vtab_cursor::default(), table: self, plan: 0, position: Position::default() })
    }
}

impl Table {
    /// Nothing if no filter can stand for it.
    fn condition(
        &self,
        constraint: &Constraint,
        sides: &Filters<'_>,
        place: usize,
        side: ValueRef<'_>,
    ) -> Result<Option<Condition>> {
        let &Constraint { column, comparison, is_list, is_binary, .. } = constraint;
        let as_operand =
            |value: ValueRef<'_>| operand(&self.layout.columns[column], comparison, value).filter(|_| is_binary);
        if !is_list {
            return Ok(as_operand(side).map(|only| Condition { column, comparison, operands: vec![only] }));
        }
        let (mut listed, mut operands) = (sides.in_values(place)?, Vec::new());
        while let Some(value) = listed.next()?.map(ValueRef::from) {
            match as_operand(value) {
                Some(own) if operands.len() < MAX_CHOICES => operands.push(own),
                None if value == ValueRef::Null => {}
                _ => return Ok(None),
            }
        }
        Ok(Some(Condition { column, comparison, operands }))
    }
}

#[repr(C)]
struct Cursor<'a> {
    base: ffi::sqlite3_vtab_cursor,
    table: &'a Table,
    plan: usize,
    position: Position,
}

// SAFETY: `Cursor` is `repr(C)` and starts with the `sqlite3_vtab_cursor`.
unsafe impl VTabCursor for Cursor<'_> {
    fn filter(&mut self, plan: c_int, _: Option<&CStr>, sides: &Filters<'_>) -> Result<()> {
        (self.plan, self.position) = (plan as usize, Position::default());
        let Plan { constraints, reading } = &mut locked(&self.table.plans)[self.plan];
        let (mut conditions, mut keyed, mut values) = (Conditions::new(), Vec::new(), Vec::new());
        for (place, (constraint, side)) in constraints.iter().zip(sides.iter()).enumerate() {
            let condition = self.table.condition(constraint, sides, place, side)?;
            let is_null = !constraint.is_list && constraint.rejects_null && side == ValueRef::Null;
            if is_null || condition.as_ref().is_some_and(|own| own.operands.is_empty()) {
                return Ok(());
            }
            conditions.extend(condition);
            if constraint.comparison == Comparison::OneOf && !constraint.is_list {
                keyed.push(constraint.column);
                values.push(side);
            }
        }
        let mut keys = vec![key(values.iter().copied())];
        // A short list is probably the join. A long one narrows less than a single value does.
        let most = if values.is_empty() { usize::MAX } else { SHORT_LIST };
        for (place, constraint) in constraints.iter().enumerate().filter(|(_, own)| own.is_list) {
            let (mut listed, mut own) = (sides.in_values(place)?, Vec::new());
            while let Some(value) = listed.next()?.filter(|_| own.len() < most) {
                own.push(key(values.iter().copied().chain([value.into()])));
            }
            if own.len() < most && (keyed.len() == values.len() || own.len() < keys.len()) {
                keyed.splice(values.len().., [constraint.column]);
                keys = own;
            }
        }
        self.position = locked(&self.table.fetched).search(self.table.place, reading, conditions, &keyed, &keys)?;
        Ok(())
    }

    fn next(&mut self) -> Result<()> {
        locked(&self.table.fetched).advance(&mut self.position, &mut locked(&self.table.plans)[self.plan].reading)
    }

    fn eof(&self) -> bool {
        self.position.is_at_end()
    }

    fn column(&self, context: &mut Context, column: c_int) -> Result<()> {
        context.set_result(locked(&self.table.fetched).cell(&self.position, column as usize))
    }

    fn rowid(&self) -> Result<i64> {
        Ok(locked(&self.table.fetched).rowid(self.table.place, &self.position))
    }
}
