//! Search terms: every short substring of every searchable word.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use super::Sharing;

pub(crate) const TERM_LENGTH: usize = 20;
const MAX_TERMS: usize = 50_000;
/// What a term takes in BSON besides its text.
const TERM_FRAME: usize = 12;

fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == ',' || character == ';'
}

pub(crate) fn search_words(text: &str) -> impl Iterator<Item = String> {
    text.split(is_separator).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// An entity's searchable words.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(transparent)]
pub struct Search {
    /// For each of `LEVELS`.
    words: [Vec<String>; 3],
    /// What the terms of one view may take in the entity's document.
    #[serde(skip)]
    max_bytes: usize,
}

const LEVELS: [Sharing; 3] = [Sharing::Public, Sharing::Domain, Sharing::Private];

impl Search {
    /// `words` gives those that are shared exactly as widely as a level.
    pub(crate) fn new(words: impl FnMut(Sharing) -> Vec<String>) -> Self {
        Self { words: LEVELS.map(words), max_bytes: usize::MAX }
    }

    /// At least as many as it has terms, and far quicker to find than those.
    pub(crate) fn most_terms(&self) -> usize {
        let of_word = |word: &String| word.len() * word.len().div_ceil(2).min(TERM_LENGTH);
        self.words.iter().flatten().map(of_word).sum::<usize>().min(MAX_TERMS)
    }

    /// With only as many terms as fit into `bytes`, for all the views together.
    pub(crate) fn within(self, bytes: usize) -> Self {
        Self { max_bytes: bytes / LEVELS.len(), ..self }
    }

    /// Each view with its terms. Those of the wider views come first, so hidden text never crowds out shared text.
    pub fn terms(&self) -> impl Iterator<Item = (Sharing, BTreeSet<&str>)> {
        let (mut terms, mut bytes) = (BTreeSet::new(), 0);
        LEVELS.into_iter().zip(&self.words).map(move |(view, words)| {
            'windows: for window in words.iter().flat_map(|word| windows(word)) {
                // Then its beginnings are there too, so repetitive text costs one lookup for each character.
                if terms.contains(window) {
                    continue;
                }
                for term in window.char_indices().map(|(last, character)| &window[..last + character.len_utf8()]) {
                    if terms.len() == MAX_TERMS || bytes > self.max_bytes {
                        break 'windows;
                    }
                    if terms.insert(term) {
                        bytes += term.len() + TERM_FRAME;
                    }
                }
            }
            (view, terms.clone())
        })
    }
}

/// About how many terms a text gives. Repetition adds none.
pub(crate) fn estimate_terms(text: &str) -> usize {
    let mut seen = HashSet::new();
    let (mut count, mut last) = (0, "");
    for window in text.split(is_separator).flat_map(windows) {
        if std::mem::replace(&mut last, window) != window && seen.insert(window) {
            count += window.chars().count();
        }
        if count >= MAX_TERMS {
            break;
        }
    }
    count
}

/// The longest term that starts at each character.
fn windows(word: &str) -> impl Iterator<Item = &str> {
    let starts = word.char_indices().map(|(start, _)| start);
    let ends = starts.clone().skip(TERM_LENGTH).chain(std::iter::repeat(word.len()));
    starts.zip(ends).map(|(start, end)| &word[start..end])
}
