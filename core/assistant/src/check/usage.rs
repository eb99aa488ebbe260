//! What a change's statements use of the message.

use abiline_sql::{is_derived, numerals, words};

use crate::retrieve::{Hints, numbers};
use crate::sql::{Expr, Op, Select};

/// The texts that a statement compares something with.
pub(crate) fn texts(select: &Select) -> Vec<&str> {
    let comparisons = select.parts().into_iter().filter(|part| matches!(part, Expr::Apply(Op::Compare(_) | Op::In, _)));
    let sides = comparisons.flat_map(|part| if let Expr::Apply(_, sides) = part { &sides[1..] } else { &[] });
    sides.filter_map(|side| if let Expr::Text(text) = side { Some(text.as_str()) } else { None }).collect()
}

/// The numbers and names of a message that its statements, all in one text, have made no use of.
pub(crate) fn left_out(statements: &str, hints: &Hints, message: &str) -> Vec<String> {
    let (written, used) = (words(statements), numerals(statements));
    let is_used = |said: &f64| used.iter().any(|own| is_derived(own.abs(), said.abs()) || *own == 7.0 * said);
    let has = |word: &String| written.iter().any(|own| word.starts_with(own) && own.len() > 2 || own == word);
    let is_written = |name: &&String| words(name).last().is_none_or(has);
    let names = hints.names.iter().chain(&hints.unknown_names).filter(|name| !is_written(name));
    let numbers = numbers(message).into_iter().filter(|said| !is_used(said));
    names.map(|name| format!("\"{name}\"")).chain(numbers.map(|number| number.to_string())).collect()
}
