//! From a heading to a name.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const MAX_NAME: usize = 80;

/// A text as it is compared: whatever its letter case, its spaces, and the way in which its accents are stored.
pub fn fold(text: &str) -> String {
    tidy(text).to_lowercase()
}

/// The same, with its letter case.
pub fn tidy(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if words.is_ascii() { words } else { words.nfc().collect() }
}

/// `Unit Price` and `UnitPrice` are `unit_price`. It is empty for a heading in another script.
pub fn name_for(heading: &str) -> String {
    let mut spaced = String::new();
    for letter in heading.replace('ß', "ss").nfkd().filter(|&letter| !is_combining_mark(letter)) {
        spaced.extend((letter.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
        spaced.push(letter);
    }
    let words: Vec<&str> = spaced.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!("{:.MAX_NAME$}", words.join("_").to_lowercase())
}

/// What a heading means by more than its name does: `%`, a currency's sign, `#`, or the letters of another script.
pub fn signs_of(heading: &str) -> String {
    let is_sign = |&c: &char| "%$#+<>".contains(c) || !c.is_ascii() && !c.is_whitespace() && !is_combining_mark(c);
    heading.to_lowercase().replace('ß', "ss").nfkd().filter(is_sign).filter(|c| !"–—’‘“”„".contains(*c)).collect()
}

/// The name itself if it can be used, or else with `prefix` before it, and at last with a number after it.
pub fn free_name(name: &str, prefix: &str, is_free: impl Fn(&str) -> bool) -> String {
    // A prefix may itself make every name a reserved one, as `billing` does.
    let prefixed = [prefix, "imported"].map(|prefix| format!("{prefix:.15}_{name}").trim_end_matches('_').to_owned());
    let numbered =
        |stem: String| std::iter::once(stem.clone()).chain((2..1000).map(move |number| format!("{stem}_{number}")));
    std::iter::once(name.to_owned())
        .chain(prefixed.into_iter().flat_map(numbered))
        .find(|name| name.starts_with(|first: char| first.is_ascii_lowercase()) && is_free(name))
        .unwrap_or_default()
}
