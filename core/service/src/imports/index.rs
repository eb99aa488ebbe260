//! Entities by a text, which a person may type in another letter case.

use std::collections::HashMap;

use abiline_engine::Id;

/// Whether its letter case seems to be a part of it, as in `a0B5Xy`, and not only how a word or a code is typed.
pub(super) fn has_own_case(text: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric()).any(|word| {
        let capitals = word.chars().skip(usize::from(!word.contains(char::is_numeric))).any(char::is_uppercase);
        capitals && word.contains(char::is_lowercase)
    })
}

/// In lower case and, if it is all digits, without the zeros before them that a spreadsheet drops.
pub(super) fn loose(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        text.trim_start_matches('0').to_owned()
    } else {
        text.to_lowercase()
    }
}

/// For two with the same [loose] text.
pub(super) fn differ_in_zeros(one: &str, other: &str) -> bool {
    one.to_lowercase() != other.to_lowercase()
}

/// In each, `None` stands for several entities.
pub(super) enum Found<'a> {
    Exact(Option<Id>),
    /// In another letter case or with other zeros before it, as is given.
    Alike(Option<Id>, &'a str),
    Nothing,
}

/// Its texts are [tidy](abiline_sheets::tidy).
#[derive(Default)]
pub(super) struct Index {
    exact: HashMap<String, Option<Id>>,
    /// By the [loose] text.
    alike: HashMap<String, (Option<Id>, String)>,
}

impl Index {
    pub fn add(&mut self, text: String, id: Id) {
        self.add_any(text, Some(id));
    }

    fn add_any(&mut self, text: String, id: Option<Id>) {
        let (known, _) = self.alike.entry(loose(&text)).or_insert_with(|| (id, text.clone()));
        *known = known.filter(|_| *known == id);
        let known = self.exact.entry(text).or_insert(id);
        *known = known.filter(|_| *known == id);
    }

    /// Whatever else has this text.
    pub fn pin(&mut self, text: String, id: Id) {
        self.exact.insert(text, Some(id));
    }

    pub fn find(&self, text: &str) -> Found<'_> {
        let alike = || self.alike.get(&loose(text)).map(|(id, own)| Found::Alike(*id, own));
        self.exact.get(text).map(|id| Found::Exact(*id)).or_else(alike).unwrap_or(Found::Nothing)
    }

    /// What a reference means.
    pub fn target(&self, text: &str) -> Option<Option<Id>> {
        match self.find(text) {
            Found::Alike(_, own) if differ_in_zeros(own, text) || has_own_case(own) && has_own_case(text) => None,
            Found::Exact(id) | Found::Alike(id, _) => Some(id),
            Found::Nothing => None,
        }
    }

    pub fn len(&self) -> usize {
        self.alike.len()
    }

    pub fn merge(&mut self, other: Self) {
        other.exact.into_iter().for_each(|(text, id)| self.add_any(text, id));
    }

    /// Only the texts that it has already.
    pub fn merge_rivals(&mut self, mut other: Self) {
        other.exact.retain(|text, _| self.alike.contains_key(&loose(text)));
        self.merge(other);
    }
}
