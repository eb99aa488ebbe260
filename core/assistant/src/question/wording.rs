//! An answer as text. Any doubt stands first.

use abiline_engine::internal::{Confidence, Language};
use abiline_engine::say;
use abiline_sql::{Finding, Schema};

use super::reading::Reading;
use super::{rows, sentence};
use crate::answer::Answer;

/// What is said of an answer beside its rows.
#[derive(Default)]
pub(crate) struct Wording {
    pub doubts: Vec<Finding>,
    pub repairs: Vec<Finding>,
    pub remarks: Vec<String>,
    /// The rows have passed a test of more or less.
    pub has_bound: bool,
    /// The model's.
    pub sentence: Option<String>,
}

impl Wording {
    pub fn of(reading: Reading, confidence: Option<Confidence>) -> (Answer, Self) {
        let Reading { table, how, repairs, doubts, statement, .. } = reading;
        let has_bound = statement.is_some_and(|own| own.has_bound());
        (Answer { how, ..Answer::new(table, confidence) }, Self { doubts, repairs, has_bound, ..Self::default() })
    }

    fn warning(&self, answer: &Answer, language: Language) -> Option<String> {
        let causes: Vec<String> = self.doubts.iter().map(|doubt| doubt.for_person(language)).collect();
        let reasons = (!causes.is_empty()).then(|| say!(language, "unsure-because", cause = causes.join("; ")));
        let two = answer.alternative.as_ref().map(|_| say!(language, "two-readings"));
        let warning = two.into_iter().chain(reasons).reduce(|one, other| format!("{one} {other}"));
        warning.or_else(|| (answer.confidence == Some(Confidence::Low)).then(|| say!(language, "unsure")))
    }

    fn notes(&self, language: Language) -> Option<String> {
        let repairs = self.repairs.iter().map(|repair| repair.for_person(language));
        self.remarks.iter().cloned().chain(repairs).reduce(|one, other| format!("{one} {other}"))
    }

    /// For a client that shows the answer's tables, and how each was got.
    pub fn lead(&self, answer: &Answer, language: Language) -> String {
        let none = answer.table.rows.is_empty().then(|| say!(language, "found-none"));
        let paragraphs = [self.warning(answer, language), self.sentence.clone().or(none), self.notes(language)];
        paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    /// For a client that shows only text.
    pub fn message(&self, answer: &Answer, schema: &Schema, language: Language) -> String {
        let is_said = self.sentence.as_ref().is_some_and(|sentence| sentence::is_complete(sentence, &answer.table));
        let rows = (!is_said).then(|| rows::in_words(&answer.table, schema, language));
        let mut paragraphs =
            vec![self.warning(answer, language), self.sentence.clone(), rows, self.notes(language), answer.how.clone()];
        if let Some(other) = &answer.alternative {
            let rows = rows::in_words(&other.table, schema, language);
            paragraphs.extend([Some(format!("{} {rows}", say!(language, "other-reading"))), other.how.clone()]);
        }
        paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }
}
