//! SQLite's mathematical functions. The bundled library is built without them, and a build flag would not reach a
//! program that has Abiline as a dependency.

use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Result};

type Function = fn(&[f64]) -> f64;

const ROUNDING: [(&str, Function); 4] =
    [("floor", |x| x[0].floor()), ("ceil", |x| x[0].ceil()), ("ceiling", |x| x[0].ceil()), ("trunc", |x| x[0].trunc())];
/// Each with the number of its arguments.
const OTHERS: [(&str, i32, Function); 20] = [
    ("pi", 0, |_| std::f64::consts::PI),
    ("sqrt", 1, |x| x[0].sqrt()),
    ("exp", 1, |x| x[0].exp()),
    ("ln", 1, |x| x[0].ln()),
    ("log", 1, |x| x[0].log10()),
    ("log", 2, |x| x[1].log(x[0])),
    ("log10", 1, |x| x[0].log10()),
    ("log2", 1, |x| x[0].log2()),
    ("pow", 2, |x| x[0].powf(x[1])),
    ("power", 2, |x| x[0].powf(x[1])),
    ("mod", 2, |x| x[0] % x[1]),
    ("sin", 1, |x| x[0].sin()),
    ("cos", 1, |x| x[0].cos()),
    ("tan", 1, |x| x[0].tan()),
    ("asin", 1, |x| x[0].asin()),
    ("acos", 1, |x| x[0].acos()),
    ("atan", 1, |x| x[0].atan()),
    ("atan2", 2, |x| x[0].atan2(x[1])),
    ("degrees", 1, |x| x[0].to_degrees()),
    ("radians", 1, |x| x[0].to_radians()),
];

pub(crate) fn install(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_DETERMINISTIC | FunctionFlags::SQLITE_INNOCUOUS;
    for (name, function) in ROUNDING {
        connection.create_scalar_function(name, 1, flags, move |call| match call.get_raw(0) {
            ValueRef::Integer(whole) => Ok(Value::Integer(whole)),
            _ => Ok(apply(function, call)),
        })?;
    }
    for (name, count, function) in OTHERS {
        connection.create_scalar_function(name, count, flags, move |call| Ok(apply(function, call)))?;
    }
    Ok(())
}

/// NULL if an argument is no number, or is outside the function's domain.
fn apply(function: Function, call: &Context<'_>) -> Value {
    let number = |place| match call.get_raw(place) {
        ValueRef::Integer(whole) => Some(whole as f64),
        ValueRef::Real(number) => Some(number),
        other => other.as_str().ok()?.trim().parse().ok(),
    };
    let arguments: Option<Vec<f64>> = (0..call.len()).map(number).collect();
    arguments.map(|all| function(&all)).filter(|result| result.is_finite()).into()
}
