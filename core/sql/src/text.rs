//! Comparing names, stored texts and numbers by their characters alone, so that it works in any language.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Without letter case, accents and the spaces around it.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.trim().to_ascii_lowercase();
    }
    text.trim().nfd().filter(|&c| !is_combining_mark(c)).collect::<String>().to_lowercase().replace('’', "'")
}

/// As they were typed.
pub fn typed_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c)).filter(|word| !word.is_empty())
}

/// Each of them folded.
pub fn words(text: &str) -> Vec<String> {
    typed_words(text).map(fold).collect()
}

/// Whether two names differ only in underscores or in a short ending, as a plural has.
pub fn is_variant(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|name| name.replace('_', "").to_lowercase());
    let shared = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let (short, long) = (one.len().min(other.len()), one.len().max(other.len()));
    one == other || shared >= 3 && (shared == short && long <= short + 2 || shared + 1 == short && long == short + 2)
}

/// Whether one folded text has all the words of another, in a row.
pub fn has_words(stored: &str, typed: &str) -> bool {
    let typed = words(typed);
    !typed.is_empty() && stored.contains(&typed[0]) && words(stored).windows(typed.len()).any(|run| run == typed)
}

/// Whether two folded texts differ by a slip of the hand, or by an ending. Codes and numbers that differ in one
/// character are different things.
pub fn is_slip(stored: &str, typed: &str) -> bool {
    let (length, gap) = (stored.chars().count(), stored.len().abs_diff(typed.len()));
    let is_inflected = length >= 3 && gap <= 3 && typed.starts_with(stored) && !typed[stored.len()..].contains(' ');
    let is_misspelt = || length >= 5 && gap <= 2 && strsim::osa_distance(stored, typed) <= 1 + usize::from(length > 9);
    !typed.contains(|c: char| c.is_ascii_digit()) && (is_inflected || is_misspelt())
}

/// Every run of digits as a number, also inside a word or a date.
pub fn numerals(text: &str) -> Vec<f64> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:\B-)?[0-9]+(?:\.[0-9]+)?").expect("a valid pattern"));
    PATTERN.find_iter(text).filter_map(|found| found.as_str().parse().ok()).collect()
}

/// Whether a number in a statement can come from one in the message. Minutes, per cents and millions are stored in
/// other units, and 10% more is 1.1 times as much.
pub fn is_derived(own: f64, said: f64) -> bool {
    let is_multiple = |ratio: f64| ratio > 9.9 && (ratio - ratio.round()).abs() < 1e-6;
    let is_share = ((own - 1.0).abs() * 100.0 - said).abs() < 1e-6 && own != 0.0;
    own == said || is_multiple(own / said) || own < 1.0 && is_multiple(said / own) || is_share
}

pub fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}
