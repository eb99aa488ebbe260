//! The entities that a search would have found but for a typo, a missing accent or an ending.

use abiline_engine::{Draft, Query, Result, View};
use abiline_sql::words;

/// One slip spoils only one end of a word, so each end is sought by itself.
const MAX_PIECE: usize = 3;
const SEARCHED_WORDS: usize = 3;
const CANDIDATES: usize = 100;
const SHOWN: usize = 5;
const MIN_LIKENESS: f64 = 0.65;

/// `base` has the search's other conditions. The closest come first.
pub(super) async fn find(reader: &Draft, base: &Query, typed: &str) -> Result<Vec<View>> {
    let mut sought = words(typed);
    sought.sort_by_key(|word| std::cmp::Reverse(word.len()));
    let pieces = sought.iter().take(SEARCHED_WORDS).flat_map(|word| {
        let letters: Vec<char> = word.chars().collect();
        let length = (letters.len() / 2).clamp(1, MAX_PIECE);
        let (head, tail) = (&letters[..length], &letters[letters.len() - length..]);
        [word.clone(), head.iter().collect(), tail.iter().collect()]
    });
    let mut found: Vec<(f64, View)> = Vec::new();
    for piece in pieces.collect::<std::collections::BTreeSet<String>>() {
        let mut query = base.clone().search(&piece)?;
        (query.sample, query.limit, query.skip) = (true, CANDIDATES, 0);
        for entity in reader.find(&query).await?.entities {
            let own = words(&entity.name().to_string());
            let best = |word: &String| {
                own.iter().map(|other| strsim::normalized_damerau_levenshtein(word, other)).fold(0.0, f64::max)
            };
            let likeness = sought.iter().map(best).sum::<f64>() / sought.len() as f64;
            if likeness >= MIN_LIKENESS && found.iter().all(|(_, known)| known.id() != entity.id()) {
                found.push((likeness, entity));
            }
        }
    }
    found.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    Ok(found.into_iter().take(SHOWN).map(|(_, entity)| entity).collect())
}
