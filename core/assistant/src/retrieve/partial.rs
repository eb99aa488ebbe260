//! The entities that a message names by a part of their name, as in "the volvo", also with a slip or an ending.

use std::collections::BTreeMap;
use std::ops::Range;

use abiline_sql::{Schema, fold, is_slip, words};

use super::phrases::Phrases;

/// Among more names than this, any ordinary word is a part of one.
const FEW_NAMES: usize = 100;

struct Fit<'s> {
    table: usize,
    name: &'s str,
    /// How many words of the name the message has, and how many of those exactly.
    score: (usize, usize),
}

/// Each with the place of its word, and its table. A word that fits several of a table stands in place of their names.
pub(super) fn named_in_part(
    schema: &Schema,
    phrases: &Phrases<'_>,
    covered: &[Range<usize>],
) -> Vec<(usize, usize, String)> {
    let is_free = |(at, word): &(usize, String)| {
        !covered.iter().any(|span| span.contains(at)) && !schema.has_word(word) && word.contains(char::is_alphabetic)
    };
    let said: Vec<(usize, String)> = phrases.typed.iter().map(|word| fold(word)).enumerate().filter(is_free).collect();
    let mut fitting: BTreeMap<usize, Vec<Fit<'_>>> = BTreeMap::new();
    for (table, own) in schema.tables.iter().enumerate().filter(|(place, _)| !schema.is_withheld(*place)) {
        for names in own.labels().into_iter().map(|at| &own.columns[at].values) {
            let is_few = names.len() <= FEW_NAMES;
            let may_name = |(at, word): &&(usize, String)| {
                phrases.is_marked(&(*at..at + 1)) && word.len() > 2 || is_few && word.len() > 3
            };
            let said: Vec<&(usize, String)> = said.iter().filter(may_name).collect();
            for name in names {
                let is_near = |part: &str, word: &str| {
                    is_few && part.len() > 3 && part.as_bytes()[0] == word.as_bytes()[0] && is_slip(part, word)
                };
                let find = |part: String| {
                    let exact = said.iter().find(|(_, word)| *word == part).map(|(at, _)| (*at, true));
                    exact.or_else(|| said.iter().find(|(_, word)| is_near(&part, word)).map(|(at, _)| (*at, false)))
                };
                let found: Vec<(usize, bool)> = words(&name.folded).into_iter().filter_map(find).collect();
                let score = (found.len(), found.iter().filter(|(_, is_exact)| *is_exact).count());
                found
                    .iter()
                    .for_each(|(at, _)| fitting.entry(*at).or_default().push(Fit { table, name: &name.text, score }));
            }
        }
    }
    let pick = |(at, mut all): (usize, Vec<Fit<'_>>)| {
        let best = all.iter().map(|own| own.score).max()?;
        all.retain(|own| own.score == best);
        let name = if all.iter().all(|own| own.name == all[0].name) { all[0].name } else { phrases.typed[at] };
        all.iter().all(|own| own.table == all[0].table).then(|| (at, all[0].table, name.to_owned()))
    };
    fitting.into_iter().filter_map(pick).collect()
}
