//! What a model has written for a request, and how far its own probabilities vouch for that.

use std::sync::LazyLock;

use abiline_sql::{numerals, split, words};
use regex::Regex;

use crate::asked::{Asked, has_like};
use crate::dialogue::{NONE, Said};

/// The natural logarithm of a statement's probability, below which a deletion, a merge or a role is asked about first.
const LEAST_SURE: f64 = -1.5;
/// The same for any change. Below it, a small model is fighting its pattern, and is mostly wrong.
const LEAST_PLAUSIBLE: f64 = -4.0;
/// A new row has many values, each in any order, so a right one may be far less likely.
const LEAST_PLAUSIBLE_ROW: f64 = -12.0;

#[derive(Clone)]
pub(super) struct Written {
    pub text: String,
    /// Nothing if the service gives no probabilities, which leaves it to the other checks.
    pub log_probability: Option<f64>,
}

impl From<Said> for Written {
    fn from(said: Said) -> Self {
        static IN_WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b'\b").expect("a valid pattern"));
        let text = IN_WORD.replace_all(said.answer.as_str().unwrap_or_default(), "''").into_owned();
        Self { text, log_probability: said.log_probability }
    }
}

impl Written {
    /// Whether it is as likely as its statements must be together.
    fn reaches(&self, least: impl Fn(&str) -> f64) -> bool {
        self.log_probability.is_none_or(|own| own >= split(&self.text).into_iter().map(least).sum())
    }

    pub fn is_sure(&self) -> bool {
        self.reaches(|_| LEAST_SURE)
    }

    pub fn is_plausible(&self) -> bool {
        self.reaches(|own| if own.starts_with("INSERT") { LEAST_PLAUSIBLE_ROW } else { LEAST_PLAUSIBLE })
    }

    /// Without those that a model adds of itself: the statements of earlier turns, and, where it is unsure, those that
    /// use nothing more of the message than the ones before them.
    pub fn statements(&self, asked: &Asked) -> Vec<&str> {
        let texts: Vec<&str> = split(&self.text).into_iter().filter(|text| *text != NONE).collect();
        // A new row stays or goes with the statements that refer to it.
        let mut groups: Vec<&[&str]> = texts.chunk_by(|_, next| uses_last_row(next)).collect();
        groups.dedup();
        let is_old = |group: &&[&str]| group.iter().all(|text| asked.statements.iter().any(|old| old == text));
        if !groups.iter().all(is_old) {
            groups.retain(|group| !is_old(group));
        }
        let (is_sure, mut known) = (self.is_sure(), Vec::new());
        groups.retain(|group| {
            let text = group.concat();
            let quoted = text.split('\'').skip(1).step_by(2).flat_map(words);
            let values = quoted.chain(numerals(&text).into_iter().map(|number| number.to_string()));
            let (is_first, count) = (known.is_empty(), known.len());
            known.extend(
                values.filter(|value| has_like(&asked.message, value) && !known.contains(value)).collect::<Vec<_>>(),
            );
            is_sure || is_first || known.len() > count
        });
        groups.concat()
    }
}

/// Whether a statement refers to the row that was inserted before it.
pub(super) fn uses_last_row(statement: &str) -> bool {
    statement.to_lowercase().contains("last_insert_rowid(")
}
