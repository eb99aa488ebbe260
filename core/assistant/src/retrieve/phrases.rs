//! A message as runs of words, so that a stored text can be looked up in it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use abiline_sql::{capitalised, typed_words, words};

use super::text::MAX_ENDING;

const MAX_PHRASE_WORDS: usize = 10;
const MAX_SEARCHES: usize = 8;

/// Every run of a message's words, folded, also without an ending.
pub(super) struct Phrases<'t> {
    pub typed: Vec<&'t str>,
    /// With whether the run is there as it is.
    spans: HashMap<String, (Range<usize>, bool)>,
}

impl<'t> Phrases<'t> {
    pub fn of(text: &'t str) -> Self {
        let mut own = Self { typed: typed_words(text).collect(), spans: HashMap::new() };
        let folded = words(text);
        for span in own.runs() {
            let mut phrase = folded[span.clone()].join(" ");
            own.spans.insert(phrase.clone(), (span.clone(), true));
            for _ in 0..folded[span.end - 1].chars().count().saturating_sub(4).min(MAX_ENDING) {
                phrase.pop();
                own.spans.entry(phrase.clone()).or_insert((span.clone(), false));
            }
        }
        own
    }

    fn runs(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let count = self.typed.len();
        (0..count).flat_map(move |start| (start..count.min(start + MAX_PHRASE_WORDS)).map(move |last| start..last + 1))
    }

    pub fn find(&self, text: &str) -> Option<&(Range<usize>, bool)> {
        self.spans.get(&words(text).join(" "))
    }

    /// Without its accents, a short word is often one of another language.
    pub fn find_label(&self, label: &str) -> Option<&(Range<usize>, bool)> {
        let is_spelt = |span: &Range<usize>| self.typed[span.start].to_lowercase() == label.to_lowercase();
        self.find(label).filter(|(span, _)| label.is_ascii() || label.chars().count() > 3 || is_spelt(span))
    }

    /// Whether it has a capital that the start of the message does not explain.
    pub fn is_marked(&self, span: &Range<usize>) -> bool {
        span.clone().any(|at| self.typed[at].chars().skip(usize::from(at == 0)).any(char::is_uppercase))
    }

    /// What to seek by index: whole names in their usual spellings, and the runs of words that have capitals.
    pub fn lookups(&self) -> (Vec<String>, Vec<String>) {
        let mut names = BTreeSet::new();
        for span in self.runs().filter(|span| span.len() <= 5).take(150) {
            let typed = self.typed[span].join(" ");
            let lower = typed.to_lowercase();
            names.extend([lower.split(' ').map(capitalised).collect::<Vec<_>>().join(" "), capitalised(&lower), typed]);
        }
        let places: Vec<usize> = (0..self.typed.len()).filter(|&at| self.is_marked(&(at..at + 1))).collect();
        let runs = places.chunk_by(|a, b| a + 1 == *b).map(|run| self.typed[run[0]..=run[run.len() - 1]].join(" "));
        (names.into_iter().collect(), runs.take(MAX_SEARCHES).collect())
    }
}
