//! The language to reply in. A small model that has been told to write SQL often names the wrong one, and takes seconds.

use std::sync::LazyLock;

use abiline_engine::internal::Language;
use lingua::{LanguageDetector, LanguageDetectorBuilder};

/// How many times likelier than English a language must be. A few English words can look like anything.
const MARGIN: f64 = 3.0;
const MAX_WORDS: usize = 40;

/// The likeliest first.
fn rank(message: &str) -> Vec<(lingua::Language, f64)> {
    static DETECTOR: LazyLock<LanguageDetector> =
        LazyLock::new(|| LanguageDetectorBuilder::from_all_languages().build());
    // Names, codes and addresses say nothing of the sentence around them.
    let is_plain = |(place, word): &(usize, &str)| {
        (*place == 0 || !word.contains(char::is_uppercase)) && !word.contains(|c: char| c.is_numeric() || c == '@')
    };
    let words = message.split_whitespace().enumerate().filter(is_plain).take(MAX_WORDS);
    let text: String = words.map(|(_, word)| format!("{word:.40} ")).collect();
    DETECTOR.compute_language_confidence_values(text)
}

/// The English name of a message's language, also of one that has no catalogue. `usual` is that of the conversation.
/// Nothing for another script than the Latin one, which a model tells by itself.
pub(crate) fn name(message: &str, usual: Language) -> Option<String> {
    if message.contains(|c: char| c.is_alphabetic() && c > '\u{24f}') {
        return None;
    }
    let ranked = rank(message);
    let share = |code: &str| ranked.iter().find(|(own, _)| own.iso_code_639_1().to_string() == code);
    let (best, usual) = (ranked.first()?, share(usual.code())?);
    Some(if best.1 > MARGIN * usual.1 { best.0 } else { usual.0 }.to_string())
}

/// English for a language that has no catalogue, and nothing if the message is too short to tell.
pub(crate) fn detect(message: &str) -> Option<Language> {
    let ranked = rank(message);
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
    fn a_language_is_named_only_where_a_model_needs_that() {
        for (message, own) in [
            ("Is Emma older than Dracula?", Some("English")),
            ("Has Eva borrowed anything?", Some("English")),
            ("Quanti libri abbiamo?", Some("Italian")),
            ("最贵的书是哪一本？", None),
        ] {
            assert_eq!(name(message, Language::English).as_deref(), own, "{message}");
        }
    }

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
