//! Which stored entity a row's key means.

use std::collections::HashMap;

use abiline_engine::Id;

use super::index::{Found, Index, differ_in_zeros, has_own_case};
use super::shapes::{KeyCase, SheetMapping};

/// Goes through the rows of one sheet, in their order.
pub(super) struct KeyMatcher<'a> {
    stored: &'a Index,
    case: Option<KeyCase>,
    /// The rows so far, by their keys as they are and in lower case.
    exact: HashMap<&'a str, u32>,
    alike: HashMap<String, (u32, &'a str)>,
    /// The first key that may or may not be another, and the first that is taken for another, each with its row.
    doubtful: Option<(u32, &'a str, &'a str)>,
    respelled: Option<(u32, &'a str, &'a str)>,
}

impl<'a> KeyMatcher<'a> {
    pub fn new(stored: &'a Index, case: Option<KeyCase>) -> Self {
        Self { stored, case, exact: HashMap::new(), alike: HashMap::new(), doubtful: None, respelled: None }
    }

    /// For two that differ only in their letter case. While that is in doubt, they are kept apart.
    fn is_same(&mut self, row: u32, key: &'a str, other: &'a str) -> bool {
        if self.case.is_none() && (has_own_case(key) || has_own_case(other)) {
            self.doubtful.get_or_insert((row, key, other));
            return false;
        }
        self.case != Some(KeyCase::Different)
    }

    /// Nothing if the row is a new one. A refusal has its remedy.
    pub fn entity(&mut self, row: u32, key: &'a str) -> Result<Option<Id>, (String, &'static str)> {
        if let Some(earlier) = self.exact.insert(key, row) {
            return Err((format!("Row {earlier} has the same key"), "keep one of the two"));
        }
        let is_stored = |key: &str| matches!(self.stored.find(key), Found::Exact(_));
        let (earlier, twin) = *self.alike.entry(key.to_lowercase()).or_insert((row, key));
        if earlier != row && !(is_stored(key) && is_stored(twin)) && self.is_same(row, key, twin) {
            let hint = "keep one of the two, or give `keyCase` as different";
            return Err((format!("Row {earlier} has the same key, in another letter case"), hint));
        }
        let found = match self.stored.find(key) {
            Found::Exact(id) => id,
            Found::Alike(_, other) if differ_in_zeros(key, other) && self.case != Some(KeyCase::Different) => {
                let hint = "put back the zeros that a spreadsheet has dropped or, if it is another key, give `keyCase` as different";
                return Err((format!("The key differs from \"{other:.80}\" only in the zeros before it"), hint));
            }
            Found::Alike(id, other) if self.is_same(row, key, other) => {
                self.respelled.get_or_insert((row, key, other));
                id
            }
            _ => return Ok(None),
        };
        found.map(Some).ok_or(("Several entities have this key".into(), "merge them, or choose another key"))
    }

    pub fn report(self, mapping: &mut SheetMapping) {
        let both = |(row, key, other): (u32, &str, &str)| {
            format!("The key \"{key:.80}\" in row {row} differs from \"{other:.80}\" only in its letter case")
                .replace('\n', ", ")
        };
        if let Some(doubt) = self.doubtful.map(both) {
            let question = format!("{doubt}. Are such keys the same? Give `keyCase` as same or different");
            mapping.open.ask(question, "keyCase", [KeyCase::Same, KeyCase::Different]);
        }
        let note =
            |both| format!("{both}. Such keys are taken as the same. If they are not, give `keyCase` as different");
        let note =
            self.respelled.map(both).map(note).filter(|note| self.case.is_none() && !mapping.notes.contains(note));
        mapping.notes.extend(note);
    }
}
