//! What a plugin says to a person, in one language or many.

use serde::{Deserialize, Serialize};

use crate::language::Language;

/// A sentence. A person gets it in their own language, or else in English, or else in the first that it has.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Words {
    en: String,
    et: String,
    /// By the language's code. Only a proposal shows these, so an execution's record does without them.
    #[serde(skip)]
    others: Vec<(String, String)>,
}

impl Words {
    /// In one language, which is given by its code, such as `de`.
    pub fn of(language: &str, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { en: text.clone(), et: text.clone(), others: vec![(language.to_lowercase(), text)] }
    }

    /// With one more language.
    #[must_use]
    pub fn and(mut self, language: &str, text: impl Into<String>) -> Self {
        self.others.insert(0, (language.to_lowercase(), text.into()));
        self.en = self.in_language("en").to_owned();
        self.et = self.in_language("et").to_owned();
        self
    }

    /// In English and in Estonian.
    pub fn new(english: impl Into<String>, estonian: impl Into<String>) -> Self {
        Self::of("en", english).and("et", estonian)
    }

    /// In each language that Abiline itself speaks.
    pub fn each(say: impl Fn(Language) -> String) -> Self {
        let others = Language::ALL.map(|language| (language.code().to_owned(), say(language)));
        let [en, et] = [Language::English, Language::Estonian].map(|language| others[language as usize].1.clone());
        Self { en, et, others: others.into() }
    }

    pub fn in_language(&self, code: &str) -> &str {
        let own = self.others.iter().find(|(own, _)| own.eq_ignore_ascii_case(code)).map(|(_, text)| text);
        own.unwrap_or(if code == "et" && self.others.is_empty() { &self.et } else { &self.en })
    }

    pub fn get(&self, language: Language) -> &str {
        self.in_language(language.code())
    }

    /// Each with the code of its language.
    pub(crate) fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.others.iter().rev().map(|(code, text)| (code.as_str(), text.as_str()))
    }
}

/// A text alone is in English.
impl From<String> for Words {
    fn from(text: String) -> Self {
        Self::of("en", text)
    }
}

impl From<&str> for Words {
    fn from(text: &str) -> Self {
        Self::of("en", text)
    }
}

#[cfg(test)]
#[test]
fn a_sentence_falls_back_on_english_and_then_on_its_first_language() {
    let words = Words::of("de", "Hallo").and("fi", "Hei");
    assert_eq!(["fi", "de", "et", "en"].map(|code| words.in_language(code)), ["Hei", "Hallo", "Hallo", "Hallo"]);
    assert_eq!(words.and("en", "Hello").in_language("et"), "Hello");
}
