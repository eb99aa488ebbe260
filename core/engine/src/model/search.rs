//! Search terms: every short substring of every searchable word.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Sharing;

pub(crate) const TERM_LENGTH: usize = 20;
/// Keeps the document of an entity with very long searchable text within MongoDB's 16 MB.
const MAX_TERMS: usize = 50_000;

pub(crate) fn search_words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| c.is_whitespace() || c == ',' || c == ';')
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

/// An entity's searchable words, for each of `LEVELS`.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Search([Vec<String>; 3]);

const LEVELS: [Sharing; 3] = [Sharing::Public, Sharing::Domain, Sharing::Private];

impl Search {
    /// `words` gives those that are shared exactly as widely as a level.
    pub(crate) fn new(words: impl FnMut(Sharing) -> Vec<String>) -> Self {
        Self(LEVELS.map(words))
    }

    /// A view's terms. Those of the wider views come first, so hidden text never crowds out shared text.
    pub fn terms(&self, view: Sharing) -> BTreeSet<&str> {
        let words = LEVELS.iter().zip(&self.0).filter(|(level, _)| **level >= view).flat_map(|(_, words)| words);
        let mut terms = BTreeSet::new();
        for term in words.flat_map(|word| substrings(word)) {
            if terms.len() == MAX_TERMS {
                break;
            }
            terms.insert(term);
        }
        terms
    }
}

fn substrings(word: &str) -> impl Iterator<Item = &str> {
    word.char_indices().flat_map(|(start, _)| {
        let rest = &word[start..];
        rest.char_indices().take(TERM_LENGTH).map(move |(last, character)| &rest[..last + character.len_utf8()])
    })
}
