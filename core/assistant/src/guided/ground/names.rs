//! Which stored entity a name in a statement stands for, and whether the person has named that one.

use abiline_engine::say;
use abiline_sql::{Stored, Table, fold, words};

use super::{Grounds, Source};
use crate::asked::{has_like, is_like};
use crate::retrieve::inert;
use crate::stop::{Step, Stop};

const NAMED_CHOICES: usize = 8;

pub(crate) fn ask_which(grounds: &Grounds<'_>, names: impl Iterator<Item = String>) -> Stop {
    let mut choices: Vec<String> = names.take(NAMED_CHOICES + 1).map(|name| inert(&name)).collect();
    choices.iter_mut().skip(NAMED_CHOICES).for_each(|last| *last = "…".to_owned());
    Stop::Say(say!(grounds.language, "ask-which", choices = choices.join(", ")))
}

/// Those that are the text, or else have all its words, or else words like them.
pub(super) fn fitting<'s>(values: &'s [Stored], typed: &str) -> Vec<&'s Stored> {
    let (folded, parts) = (fold(typed), words(typed));
    let has_all = |own: &Stored, is_it: fn(&str, &str) -> bool| {
        let own = words(&own.folded);
        !parts.is_empty() && parts.iter().all(|part| own.iter().any(|word| is_it(word, part)))
    };
    let tests: [&dyn Fn(&Stored) -> bool; 4] = [
        &|own| own.text == typed,
        &|own| own.folded == folded,
        &|own| has_all(own, |one, other| one == other),
        &|own| has_all(own, is_like),
    ];
    let each = tests.into_iter().map(|test| values.iter().filter(|own| test(own)).collect::<Vec<_>>());
    each.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
}

/// The name as it is stored. One that fits several gets a question with the choices.
pub(crate) fn identify(grounds: &Grounds<'_>, table: usize, typed: &str) -> Step<(String, Source)> {
    identify_among(grounds, table, typed, &[])
}

/// The same in a statement that picks `all` these names. "Both lavenders" may pick all that fit.
pub(super) fn identify_among(
    grounds: &Grounds<'_>,
    table: usize,
    typed: &str,
    all: &[String],
) -> Step<(String, Source)> {
    let (own, asked) = (&grounds.schema.tables[table], grounds.asked);
    let is_key = own.key().values.iter().any(|value| value.text == typed);
    let names = &own.columns[own.labels().first().copied().filter(|_| !is_key).unwrap_or(0)].values;
    let quoted = |found: Vec<&Stored>| ask_which(grounds, found.into_iter().map(|own| format!("\"{:.60}\"", own.text)));
    let mut found = fitting(names, typed);
    if found.is_empty() {
        // Given "Tom", a model may add a surname of its own.
        if let [first, last] = &words(typed)[..]
            && has_like(&asked.message, first)
            && !asked.mentions(last)
        {
            found = names.iter().filter(|own| words(&own.folded).first() == Some(first)).collect();
        }
    }
    let stored = match &found[..] {
        [only] => *only,
        [] if !asked.mentions(typed) && grounds.hints.entities.iter().all(|(_, name)| name != typed) => {
            return Ok((typed.to_owned(), Source::Nowhere));
        }
        [] => {
            let cause = say!(grounds.language, "cause-no-value", text = typed, column = own.label(grounds.language));
            let is_of_other_table = grounds.schema.naming(typed).is_some();
            return Err(if is_of_other_table { grounds.unfounded(cause) } else { grounds.give_up(cause) });
        }
        several => return Err(quoted(several.to_vec())),
    };
    // A model completes "Martin" to the first Martin that it has seen.
    let said = |name: &Stored| -> Vec<String> {
        words(&name.folded).into_iter().filter(|word| has_like(&asked.message, word)).collect()
    };
    let (own_said, is_recent) =
        (said(stored), fold(&format!("{} {}", asked.earlier, asked.last_reply)).contains(&stored.folded));
    let is_whole = own_said.len() == words(&stored.folded).len();
    let rivals: Vec<&Stored> = match is_whole || own_said.is_empty() {
        true => Vec::new(),
        false => fitting(names, &own_said.join(" ")),
    };
    let source = match () {
        () if rivals.len() > 1 && rivals.iter().all(|own| all.contains(&own.text)) => Source::Implied,
        () if rivals.len() > 1 && !is_recent => return Err(quoted(rivals)),
        () if !own_said.is_empty() && rivals.len() <= 1 => Source::Message,
        () if is_recent || asked.mentions(typed) => Source::EarlierTurn,
        () if stored.translations.iter().any(|other| has_like(&asked.message, other)) => Source::Message,
        () => Source::Nowhere,
    };
    Ok((stored.text.clone(), source))
}

/// The table that has an entity for each of these names, and whose names go the least beyond them.
pub(crate) fn table_of(grounds: &Grounds<'_>, names: &[&str]) -> Option<usize> {
    let score = |(place, table): (usize, &Table)| {
        let values = &table.columns[*table.labels().first()?].values;
        let each = names.iter().map(|name| Some(fitting(values, name).iter().map(|own| own.text.len()).sum::<usize>()));
        Some((each.map(|length| length.filter(|&own| own > 0)).sum::<Option<usize>>()?, place))
    };
    grounds.schema.tables.iter().enumerate().filter_map(score).min().map(|(_, place)| place)
}
