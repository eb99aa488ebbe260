//! `sum`, `total` and `avg` that add decimals as on paper. In binary, 10.1 + 20.2 − 30.3 is not 0.

use rusqlite::functions::{Aggregate, Context, FunctionFlags, WindowAggregate};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Result};

const PLACES: u32 = 9;
const ONE: i128 = 10_i128.pow(PLACES);

#[derive(Clone, Copy)]
enum Function {
    Sum,
    Total,
    Average,
}

pub(crate) fn install(connection: &Connection) -> Result<()> {
    for (name, function) in [("sum", Function::Sum), ("total", Function::Total), ("avg", Function::Average)] {
        connection.create_window_function(name, 1, FunctionFlags::SQLITE_DETERMINISTIC, function)?;
    }
    Ok(())
}

#[derive(Default)]
struct Tally {
    count: i64,
    /// How many of the numbers are no integers to SQLite.
    reals: i64,
    /// In units of the last of `PLACES`.
    decimals: i128,
    /// The numbers that are no short decimals, such as a third.
    rest: f64,
    /// What adding to `rest` has rounded away.
    lost: f64,
}

/// The decimal that a number stands for, in units of the last of `PLACES`.
fn as_decimal(number: f64) -> Option<i128> {
    [0, 2, 4, 6, PLACES].into_iter().find_map(|places| {
        let scale = f64::from(10_u32.pow(places));
        let scaled = (number * scale).round();
        // A product such as 3 × 1.1 is off in its last bit, which can be told only where digits are to spare.
        let slack = if places == PLACES { number.abs() * 2.0 * f64::EPSILON } else { 0.0 };
        (scaled.abs() < 9e15 && (scaled / scale - number).abs() <= slack)
            .then(|| scaled as i128 * 10_i128.pow(PLACES - places))
    })
}

/// As SQLite reads a text: by the number that it starts with, or else as 0.
fn leading_number(text: &str) -> f64 {
    let length = text.bytes().take(64).take_while(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte)).count();
    (1..=length).rev().find_map(|end| text[..end].parse().ok()).unwrap_or(0.0)
}

impl Tally {
    /// `sign` is −1 for a row that leaves a window.
    fn add(&mut self, cell: ValueRef<'_>, sign: i8) {
        let (whole, real) = match cell {
            ValueRef::Null => return,
            ValueRef::Integer(number) => (Some(number), 0.0),
            ValueRef::Real(number) => (None, number),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
                let text = String::from_utf8_lossy(bytes);
                (text.trim().parse().ok(), leading_number(text.trim()))
            }
        };
        self.count += i64::from(sign);
        self.reals += if whole.is_none() { i64::from(sign) } else { 0 };
        match whole.map(|whole| i128::from(whole) * ONE).or_else(|| as_decimal(real)) {
            Some(units) => self.decimals += units * i128::from(sign),
            None => {
                let (before, term) = (self.rest, real * f64::from(sign));
                self.rest += term;
                let (larger, smaller) = if before.abs() > term.abs() { (before, term) } else { (term, before) };
                self.lost += if self.rest.is_finite() { (larger - self.rest) + smaller } else { 0.0 };
            }
        }
    }

    fn total(&self) -> f64 {
        // Parsing rounds once, where a conversion and a division would round twice.
        format!("{}e-{PLACES}", self.decimals).parse().unwrap_or(0.0) + (self.rest + self.lost)
    }
}

impl Aggregate<Tally, Value> for Function {
    fn init(&self, _: &mut Context<'_>) -> Result<Tally> {
        Ok(Tally::default())
    }

    fn step(&self, call: &mut Context<'_>, tally: &mut Tally) -> Result<()> {
        tally.add(call.get_raw(0), 1);
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, mut tally: Option<Tally>) -> Result<Value> {
        self.value(tally.as_mut())
    }
}

impl WindowAggregate<Tally, Value> for Function {
    fn value(&self, tally: Option<&mut Tally>) -> Result<Value> {
        Ok(match (self, tally.filter(|tally| tally.count > 0)) {
            (Self::Total, None) => Value::Real(0.0),
            (_, None) => Value::Null,
            (Self::Sum, Some(tally)) if tally.reals == 0 => {
                i64::try_from(tally.decimals / ONE).map_or_else(|_| Value::Real(tally.total()), Value::Integer)
            }
            (Self::Average, Some(tally)) => Value::Real(tally.total() / tally.count as f64),
            (_, Some(tally)) => Value::Real(tally.total()),
        })
    }

    fn inverse(&self, call: &mut Context<'_>, tally: &mut Tally) -> Result<()> {
        tally.add(call.get_raw(0), -1);
        Ok(())
    }
}
