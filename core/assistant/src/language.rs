//! The language to reply in. A small model that has been told to write SQL often names the wrong one, and takes seconds.

use std::sync::LazyLock;

use abiline_engine::internal::Language;
use lingua::{LanguageDetector, LanguageDetectorBuilder};

/// How many times likelier than English a language must be. A few English words can look like anything.
const MARGIN: f64 = 3.0;
const MAX_WORDS: usize = 40;

/// English for a language that has no catalogue, and nothing if the message is too short to tell.
pub(crate) fn detect(message: &str) -> Option<Language> {
    static DETECTOR: LazyLock<LanguageDetector> =
        LazyLock::new(|| LanguageDetectorBuilder::from_all_languages().build());
    // Names, codes and addresses say nothing of the sentence around them.
    let is_plain = |(place, word): &(usize, &str)| {
        (*place == 0 || !word.contains(char::is_uppercase)) && !word.contains(|c: char| c.is_numeric() || c == '@')
    };
    let words = message.split_whitespace().enumerate().filter(is_plain).take(MAX_WORDS);
    let text: String = words.map(|(_, word)| format!("{word:.40} ")).collect();
    let ranked = DETECTOR.compute_language_confidence_values(text);
    let share = |own: Language| {
        ranked.iter().find(|(each, _)| each.iso_code_639_1().to_string() == own.code()).map_or(0.0, |(_, share)| *share)
    };
    let (best, top) = (Language::ALL.into_iter().max_by(|a, b| share(*a).total_cmp(&share(*b)))?, ranked.first()?.1);
    if share(best) > MARGIN * share(Language::English) && share(best) * 2.0 > top {
        return Some(best);
    }
    (top > 0.5).then_some(Language::English)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_do_not_count_and_a_language_without_a_catalogue_gets_english() {
        for (message, language) in [
            ("Kustuta The Last Ferry North", Some(Language::Estonian)),
            ("Lösche The Last Ferry North", Some(Language::German)),
            ("el libro Small Tides se ha perdido", Some(Language::Spanish)),
            ("Small Tides coûte maintenant 5 euros", Some(Language::French)),
            ("What is the price of Tõde ja Õigus these days?", Some(Language::English)),
            ("Change the price of Tõde ja Õigus to 5", None),
            ("kirjan hinta on tästä lähtien 5 euroa", Some(Language::English)),
            ("adesso il libro è di nuovo disponibile", Some(Language::English)),
            ("no, 310", None),
            ("310", None),
        ] {
            assert_eq!(detect(message), language, "{message}");
        }
    }
}
