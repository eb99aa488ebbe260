//! A message as words, and how alike two words are.

use std::ops::Range;
use std::sync::LazyLock;

use abiline_engine::host::Language;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::lexicon::{Class, GRAMMATICAL, TITLE};

/// A run of a message's words.
pub(crate) type Span = Range<usize>;

#[derive(Debug, Clone)]
pub(crate) struct Word {
    pub bytes: Range<usize>,
    /// In lower case, without accents and without an ending such as `'s` or `'ve`.
    pub folded: String,
    /// Written with a capital that the start of a sentence does not explain.
    pub is_proper: bool,
    pub is_capitalised: bool,
    pub starts_sentence: bool,
    /// The first punctuation mark between it and the word before.
    pub break_before: Option<char>,
    /// Which quotation it is in.
    pub quote: Option<usize>,
    pub is_grammatical: bool,
    /// Its message is in English, where "on" and "see" are not the Estonian words.
    pub is_english: bool,
}

impl Word {
    pub fn is(&self, class: Class) -> bool {
        self.quote.is_none() && Class(class.0, if self.is_english { "" } else { class.1 }).has(&self.folded)
    }

    /// A word that is neither a name nor a quotation.
    pub fn is_plain(&self) -> bool {
        !self.is_proper && self.quote.is_none()
    }

    pub fn is_plural(&self) -> bool {
        singular(&self.folded) != self.folded
    }

    pub fn has_digit(&self) -> bool {
        self.folded.contains(|c: char| c.is_ascii_digit())
    }
}

pub(crate) fn fold(text: &str) -> String {
    text.nfd().filter(|&c| !is_combining_mark(c)).collect::<String>().to_lowercase().replace('’', "'")
}

pub(crate) fn split(text: &str) -> Vec<Word> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let source = r"[\w.+-]+@[\w-]+(\.[\w-]+)+|https?://\S*[\w/]|(\B[-+])?[0-9]+([.,:/-][0-9]+)*\w*(['’]s\b)?|\w+([-'’/]\w+)*";
        Regex::new(source).expect("a valid pattern")
    });
    static QUOTATION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""[^"]+"|[“„][^“”]+[“”]|«[^»]+»|\B['‘].+?['’]\B"#).expect("a valid pattern"));
    let quotations: Vec<Range<usize>> = QUOTATION.find_iter(text).map(|found| found.range()).collect();
    let mut words: Vec<Word> = Vec::new();
    let mut previous_end = 0;
    for found in WORD.find_iter(text) {
        let gap = &text[previous_end..found.start()];
        // The full stop of an initial or a title, as in "J. R." or "Dr.", ends no sentence.
        let after_initial = gap.trim() == "."
            && words.last().is_some_and(|word| word.is(TITLE) || word.is_capitalised && word.folded.len() == 1);
        let mark = gap.chars().find(|&c| ",.;:!?()\n=–—".contains(c));
        let break_before = mark.or(gap.contains(" - ").then_some('–')).filter(|_| !after_initial);
        let break_before = break_before.or([" / ", " | "].iter().any(|bar| gap.contains(bar)).then_some(','));
        let whole = found.as_str();
        let contraction =
            whole.rsplit_once(['\'', '’']).filter(|(_, end)| ["s", "ve", "re", "ll", "d", "m"].contains(end));
        let bare = contraction.map_or(whole, |(bare, _)| bare);
        let (folded, is_capitalised) = (fold(bare), bare.starts_with(char::is_uppercase));
        let is_slip = folded.starts_with("av") && strsim::osa_distance(&folded, "average") == 1;
        let folded = if is_slip && !folded.ends_with(['s', 'd']) { "average".to_owned() } else { folded };
        let quote = quotations.iter().position(|quotation| quotation.contains(&found.start()));
        let starts_sentence = words.is_empty() || break_before.is_some_and(|mark| ".!?\n".contains(mark));
        let is_title = quote.is_none() && TITLE.has(&folded);
        let is_proper = is_capitalised && !starts_sentence && bare != "I" && !is_title;
        let is_grammatical =
            is_title || quote.is_none() && !is_proper && GRAMMATICAL.iter().any(|class| class.has(&folded));
        previous_end = found.end();
        words.push(Word {
            bytes: found.start()..found.start() + bare.len(),
            folded,
            is_proper,
            is_capitalised,
            starts_sentence,
            break_before,
            quote,
            is_grammatical,
            is_english: false,
        });
    }
    // In a message that is all capitals, or has one on every word, they mark nothing.
    if words.len() > 3
        && words.iter().all(|word| word.is_capitalised || word.has_digit())
        && words.iter().any(|w| w.is_proper && w.is(super::lexicon::PREPOSITION))
    {
        for word in &mut words {
            (word.is_proper, word.is_capitalised) = (false, false);
            word.is_grammatical = GRAMMATICAL.iter().any(|&class| word.is(class));
        }
    }
    words
}

/// The folded words of a name or a label.
pub(crate) fn name_words(name: &str) -> Vec<String> {
    split(&name.replace('_', " ")).into_iter().map(|word| word.folded).collect()
}

pub(crate) fn singular(word: &str) -> String {
    match word {
        "people" => "person".into(),
        "children" => "child".into(),
        _ if word.len() < 4 || ["ss", "us", "is"].iter().any(|ending| word.ends_with(ending)) => word.into(),
        _ if word.ends_with("ies") && !word.ends_with("ovies") => format!("{}y", &word[..word.len() - 3]),
        _ if word.ends_with("lves") => format!("{}f", &word[..word.len() - 3]),
        _ if ["sses", "xes", "ches", "shes"].iter().any(|ending| word.ends_with(ending)) => {
            word[..word.len() - 2].into()
        }
        _ => word.strip_suffix('s').unwrap_or(word).into(),
    }
}

/// `daily` for `day`.
pub(super) fn adverb(noun: &str) -> String {
    format!("{}ly", noun.replace("day", "dai"))
}

/// What `borrower`, `borrows` and `borrowed` share.
fn stem(word: &str) -> String {
    let word = singular(word).replace("ght", "gh");
    let stem = ["ation", "ated", "ate", "ing", "ied", "ier", "ed", "er", "ee", "al", "e", "y"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 3));
    let mut letters: Vec<char> = stem.unwrap_or(&word).chars().collect();
    letters.dedup();
    letters.into_iter().collect()
}

fn is_related(typed: &str, known: &str) -> bool {
    let root = stem(typed);
    root == known || root == stem(known) && typed.chars().take(4).eq(known.chars().take(4))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    Misspelt,
    /// Another word of the same root: `lend` for `lending`.
    Related,
    Inflected,
    Same,
}

pub(crate) fn likeness(word: &Word, known: &str, language: Language) -> Option<Likeness> {
    let typed = word.folded.as_str();
    if typed == known {
        return Some(Likeness::Same);
    }
    if word.is_grammatical || word.has_digit() {
        return None;
    }
    let (length, typed_length) = (known.chars().count(), typed.chars().count());
    let shared = typed.chars().zip(known.chars()).take_while(|(a, b)| a == b).count();
    // An Estonian case ending is up to five letters, and may change the last letter of the stem.
    let is_case_form = language == Language::Estonian
        && length >= 4
        && shared + 1 + usize::from(length > 6) >= length
        && typed_length <= shared + 5;
    if singular(typed) == singular(known) || is_case_form {
        return Some(Likeness::Inflected);
    }
    if length >= 4 && (is_related(typed, known) || adverb(typed) == known || typed.strip_prefix("un") == Some(known)) {
        return Some(Likeness::Related);
    }
    let allowed = match length {
        ..5 => 0,
        5..9 => 1,
        _ => 2,
    };
    let is_slip =
        |typed: &str| length.abs_diff(typed_length) <= allowed + 1 && strsim::osa_distance(typed, known) <= allowed;
    (shared > 0 && (is_slip(typed) || length > 5 && is_slip(&singular(typed)))).then_some(Likeness::Misspelt)
}

/// The language of a text, if its words show one. Names are passed over, since they may be in either.
pub(crate) fn detect_language(text: &str) -> Option<Language> {
    let (mut english, mut estonian) = (0, 0);
    let words = split(text);
    let is_name_or_link = |word: &Word| word.is_proper || matches!(word.folded.as_str(), "of" | "the" | "and");
    let runs = words.chunk_by(|a, b| is_name_or_link(a) && is_name_or_link(b));
    let outside_names = runs.filter(|run| !(run[0].is_proper && run[run.len() - 1].is_proper)).flatten();
    for word in outside_names.filter(|word| !word.is_proper && word.quote.is_none() && !word.folded.contains('@')) {
        let is_in = |list: fn(Class) -> &'static str| {
            GRAMMATICAL.iter().any(|&class| list(class).split(' ').any(|known| known == word.folded))
        };
        english += 2 * i32::from(is_in(|class| class.0));
        estonian += 2 * i32::from(is_in(|class| class.1) || ["tere", "aitah"].contains(&word.folded.as_str()));
        let has_estonian_letter = !word.is_capitalised && text[word.bytes.clone()].contains(['õ', 'ä', 'ö', 'ü']);
        estonian += i32::from(has_estonian_letter || ["aa", "uu", "ii"].iter().any(|long| word.folded.contains(long)));
    }
    (english != estonian).then_some(if english > estonian { Language::English } else { Language::Estonian })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn like(typed: &str, known: &str, language: Language) -> Option<Likeness> {
        likeness(&split(typed)[0], known, language)
    }

    #[test]
    fn words_match_through_case_accents_endings_and_slips() {
        assert_eq!(like("ÕUNAPUU", "ounapuu", Language::English), Some(Likeness::Same));
        assert_eq!(like("categories", "category", Language::English), Some(Likeness::Inflected));
        assert_eq!(like("kliendile", "klient", Language::Estonian), Some(Likeness::Inflected));
        assert_eq!(like("borrowed", "borrower", Language::English), Some(Likeness::Related));
        assert_eq!(like("adress", "address", Language::English), Some(Likeness::Misspelt));
        assert_eq!(like("pirce", "price", Language::English), Some(Likeness::Misspelt));
        assert_eq!(like("change", "charge", Language::English), None);
        assert_eq!(like("1003", "1002", Language::English), None);
    }

    #[test]
    fn names_do_not_decide_the_language() {
        assert_eq!(detect_language("Invoice Jüri Õunapuu for the repair"), Some(Language::English));
        assert_eq!(detect_language("Kustuta The End of the Affair"), Some(Language::Estonian));
        assert_eq!(detect_language("22"), None);
    }
}
