//! Searching without accents.
//!
//! A plain letter finds its accented forms, and an accented one finds only itself: `emile` finds "Émile", and `öö` does
//! not find "book". The stored terms stay as Entu writes them, so all of this is in the query.

use std::collections::HashMap;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A lower-case letter without its accents.
pub(super) fn plain(letter: char) -> char {
    match letter {
        // Unicode does not take these apart.
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        'ħ' => 'h',
        'ı' => 'i',
        _ if letter.is_ascii() => letter,
        _ => {
            let mut parts = letter.nfd();
            parts.next().filter(|_| parts.all(is_combining_mark)).unwrap_or(letter)
        }
    }
}

/// In the Latin, Greek and Cyrillic scripts.
fn accented(letter: char) -> &'static [char] {
    static FORMS: LazyLock<HashMap<char, Vec<char>>> = LazyLock::new(|| {
        let mut forms = HashMap::<_, Vec<_>>::new();
        let letters = ('\u{C0}'..='\u{4FF}').chain('\u{1E00}'..='\u{1EFF}').filter(|form| form.is_lowercase());
        for form in letters.filter(|&form| plain(form) != form) {
            forms.entry(plain(form)).or_default().push(form);
        }
        forms
    });
    FORMS.get(&letter).map_or(&[], Vec::as_slice)
}

fn forms(letter: char) -> impl Iterator<Item = char> {
    [letter].into_iter().chain(accented(letter).iter().copied())
}

/// A word of a search: lower-cased, and cut to the length of a term.
#[derive(Debug, Clone)]
pub struct SearchWord(pub String);

impl SearchWord {
    pub(super) fn finds(&self, term: &str) -> bool {
        let mut found = term.chars();
        self.0.chars().all(|letter| found.next().is_some_and(|other| forms(letter).any(|form| form == other)))
    }

    /// A regular expression for the terms that it finds.
    pub fn pattern(&self) -> String {
        let class = |letter| {
            let escaped = forms(letter).map(|form| format!("\\x{{{:x}}}", u32::from(form)));
            format!("[{}]", escaped.collect::<String>())
        };
        format!("^{}", self.0.chars().map(class).collect::<String>())
    }

    /// Terms of which every entity that it finds has one, for an index to look up: the word itself, and each way in
    /// which it can begin up to its first accent. Its forms in full would be too many.
    pub fn index_terms(&self) -> Vec<String> {
        let mut terms = vec![self.0.clone()];
        for (place, letter) in self.0.char_indices() {
            // One letter alone would find too much.
            let second = self.0.chars().nth(1).filter(|_| place == 0);
            for start in accented(letter).iter().map(|form| format!("{}{form}", &self.0[..place])) {
                match second {
                    Some(second) => terms.extend(forms(second).map(|form| format!("{start}{form}"))),
                    None => terms.push(start),
                }
            }
        }
        terms
    }
}
