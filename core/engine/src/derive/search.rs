//! Search terms: every short substring of every searchable word.

use std::collections::BTreeSet;

use crate::formula::Scalar;
use crate::model::{EntityType, Properties, Search, Sharing, is_credential, values};

pub(crate) const TERM_LENGTH: usize = 20;
/// Keeps the document of an entity with very long searchable text within MongoDB's 16 MB.
const MAX_TERMS: usize = 50_000;

pub(crate) fn search_words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| c.is_whitespace() || c == ',' || c == ';')
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

/// The searchable words of the public, the domain and the private properties, in that order.
pub(super) fn words(private: &Properties, entity_type: Option<&EntityType>) -> [Vec<String>; 3] {
    [Sharing::Public, Sharing::Domain, Sharing::Private].map(|level| {
        let Some(entity_type) = entity_type else { return Vec::new() };
        (entity_type.definitions.iter())
            .filter(|d| d.search && entity_type.exposure(d) == level && !is_credential(&d.name))
            .flat_map(|definition| values(private, &definition.name))
            .filter_map(Scalar::of)
            .flat_map(|scalar| search_words(&scalar.to_string()).collect::<Vec<_>>())
            .collect()
    })
}

/// Each view's terms include those of the wider ones, so hidden text never crowds out shared text.
pub(super) fn terms(words: &[Vec<String>; 3]) -> Search {
    let mut terms: BTreeSet<&str> = BTreeSet::new();
    let [public, domain, private] = words.each_ref().map(|words| {
        for term in words.iter().flat_map(|word| substrings(word)) {
            if terms.len() == MAX_TERMS {
                break;
            }
            terms.insert(term);
        }
        terms.iter().map(|&term| term.to_owned()).collect()
    });
    Search { private, domain, public }
}

fn substrings(word: &str) -> impl Iterator<Item = &str> {
    word.char_indices().flat_map(|(start, _)| {
        let rest = &word[start..];
        rest.char_indices().take(TERM_LENGTH).map(move |(last, character)| &rest[..last + character.len_utf8()])
    })
}

pub(crate) fn search_terms(private: &Properties, entity_type: Option<&EntityType>) -> Search {
    terms(&words(private, entity_type))
}
