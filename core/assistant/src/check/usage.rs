//! Each number, name and term of the message is used, and no text comes from the prompt alone.

use super::Finding;
use crate::retrieve::{Hints, Schema, numbers, numerals, words};
use crate::sql::{Expr, Op, Select};

/// The texts that a statement compares something with.
pub(crate) fn texts(select: &Select) -> Vec<&str> {
    let comparisons = select.parts().into_iter().filter(|part| matches!(part, Expr::Apply(Op::Compare(_) | Op::In, _)));
    let sides = comparisons.flat_map(|part| if let Expr::Apply(_, sides) = part { &sides[1..] } else { &[] });
    sides.filter_map(|side| if let Expr::Text(text) = side { Some(text.as_str()) } else { None }).collect()
}

/// Whether a number in a statement can come from one in the message. Minutes, per cents and millions are stored in
/// other units, and 10% more is 1.1 times as much.
pub(crate) fn is_derived(own: f64, said: f64) -> bool {
    let is_multiple = |ratio: f64| ratio > 9.9 && (ratio - ratio.round()).abs() < 1e-6;
    let is_share = ((own - 1.0).abs() * 100.0 - said).abs() < 1e-6 && own != 0.0;
    own == said || is_multiple(own / said) || own < 1.0 && is_multiple(said / own) || is_share
}

fn is_among(said: f64, used: &[f64], has_date: bool) -> bool {
    // "At least 3" may be `> 2`.
    let is_it = |&own: &f64| own.signum() == said.signum() && ((own - said).abs() <= 1.0 || is_derived(own, said));
    has_date && (0.0..=366.0).contains(&said) || said == 0.0 || said == 1.0 || used.iter().any(is_it)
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

/// The first thing that a resolved statement leaves out or makes up. `earlier` is what was said before the message.
pub(crate) fn unused(select: &Select, schema: &Schema, hints: &Hints, message: &str, earlier: &str) -> Option<Finding> {
    let parts = select.parts();
    let literals = parts.iter().filter_map(|part| if let Expr::Text(text) = part { Some(text) } else { None });
    let written: Vec<String> = literals.clone().flat_map(|text| words(text)).collect();

    let mut used: Vec<f64> = written.iter().filter_map(|word| word.parse().ok()).collect();
    used.extend(literals.clone().filter_map(|text| text.parse::<f64>().ok()));
    used.extend(parts.iter().filter_map(|part| if let Expr::Number(number) = part { Some(*number) } else { None }));
    let fields = || parts.iter().filter_map(|part| part.field());
    let tables = fields().filter_map(|field| field.place).map(|(table, _)| table);
    let tables = tables.chain(select.sources.iter().filter_map(|source| source.table()));
    let names = fields().map(|field| &field.name).chain(tables.map(|table| &schema.tables[table].name));
    used.extend(
        names
            .flat_map(|name| words(name))
            .filter(|word| word.starts_with(char::is_numeric))
            .filter_map(|word| word.parse::<f64>().ok()),
    );
    select.clone().for_each(&mut |each| used.extend(each.limit.map(|limit| (limit + each.offset) as f64)));
    // A span of time may have been worked out into a date, or into another unit.
    let has_date = literals.clone().any(|text| text == "now" || text.matches('-').count() == 2);
    let is_used = |said: f64| is_among(said, &used, has_date);
    if let Some(number) = numbers(message).into_iter().find(|&said| !is_used(said)) {
        return Some(Finding::Unused(number.to_string()));
    }

    let is_read = |place| parts.iter().any(|part| part.field().is_some_and(|field| field.place == Some(place)));
    let name = |place| &schema.column(place).name;
    let is_met = |&place: &_| hints.vocabulary.iter().any(|&other| name(other) == name(place) && is_read(other));
    if let Some(&place) = hints.vocabulary.iter().find(|place| !is_met(place)) {
        return Some(Finding::Unused(schema.full_name(place)));
    }

    let is_written = |name: &&String| {
        words(name)
            .iter()
            .any(|word| written.iter().any(|own| own.contains(word.as_str())) || word.parse().is_ok_and(is_used))
    };
    if let Some(name) = hints.names.iter().find(|name| !words(name).is_empty() && !is_written(name)) {
        return Some(Finding::Unused(format!("'{name}'")));
    }

    let said = words(&format!("{message} {earlier}"));
    let invented_key = parts.iter().find_map(|part| {
        let Expr::Apply(Op::Compare("="), sides) = part else { return None };
        let Expr::Number(key) = sides[1] else { return None };
        let is_key = sides[0].field()?.place.is_some_and(|place| schema.identity(place).is_some());
        Some(key.to_string()).filter(|key| is_key && !said.contains(key))
    });
    if let Some(key) = invented_key {
        return Some(Finding::Invented(key));
    }
    let is_example = |text: &&str| {
        let mut columns = schema.places().filter(|&place| is_read(place)).map(|place| schema.column(place));
        columns.any(|column| {
            !column.is_category() && column.values.first().is_some_and(|value| value.text.trim() == *text)
        })
    };
    let is_said =
        |text: &&str| words(text).iter().any(|word| said.iter().any(|own| strsim::jaro_winkler(own, word) > 0.8));
    texts(select).into_iter().filter(is_example).find(|text| !is_said(text)).map(|text| Finding::Invented(text.into()))
}
