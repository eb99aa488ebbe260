//! A message's text as words and numbers, by its characters alone.

use std::sync::LazyLock;

use abiline_engine::Result;
use abiline_engine::host::{parse_date, parse_number};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const QUOTED: &str = r#""[^"]+"|[“„][^“”]+[“”]|«[^»]+»|»[^«]+«|\B['‘‚].+?['’‘]\B"#;

fn compile(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Without letter case, accents and the spaces around it.
pub(crate) fn fold(text: &str) -> String {
    text.trim().nfd().filter(|&c| !is_combining_mark(c)).collect::<String>().to_lowercase().replace('’', "'")
}

/// As they were typed.
pub(super) fn typed_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c)).filter(|word| !word.is_empty())
}

pub(crate) fn words(text: &str) -> Vec<String> {
    typed_words(text).map(fold).collect()
}

/// On one line, and with nothing that a chat template would take for one of its own marks.
pub(crate) fn inert(text: &str) -> String {
    text.replace(char::is_control, " ").replace("<|", "< |")
}

/// Without their marks.
pub(super) fn quotations(text: &str) -> impl Iterator<Item = &str> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| compile(QUOTED));
    PATTERN.find_iter(text).map(|found| {
        let mut inner = found.as_str().chars();
        inner.next();
        inner.next_back();
        inner.as_str()
    })
}

/// Writes numbers and dates as SQL does, outside quotations. One that could mean two things is refused.
pub(crate) fn normalise(text: &str) -> Result<String> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let date = r"\b[0-9]{1,2}[./-][0-9]{1,2}[./-][0-9]{4}\b";
        let spaced = r"\b[0-9]{1,3}(?:[\u{A0}\u{202F}][0-9]{3}| [0-9]00)+\b";
        compile(&format!(r"{QUOTED}|(?<date>{date})|(?<minus>−|\B–\b)|(?<number>{spaced}|\b[0-9]+(?:[.,][0-9]+)+\b)"))
    });
    let (mut clean, mut done) = (String::new(), 0);
    for found in PATTERN.captures_iter(text) {
        let Some(whole) = found.get(0) else { continue };
        clean += &text[done..whole.start()];
        clean += &match whole.as_str() {
            date if found.name("date").is_some() => parse_date(date)?.to_string(),
            _ if found.name("minus").is_some() => "-".to_owned(),
            number if found.name("number").is_some() => plain_number(number)?,
            quotation => quotation.to_owned(),
        };
        done = whole.end();
    }
    Ok(inert(&(clean + &text[done..])).trim().to_owned())
}

fn plain_number(text: &str) -> Result<String> {
    let parts: Vec<&str> = text.split(|c: char| !c.is_ascii_digit()).collect();
    let marks: Vec<char> = text.chars().filter(|c| !c.is_ascii_digit()).collect();
    let is_grouped = |parts: &[&str]| parts[0].len() <= 3 && parts[1..].iter().all(|part| part.len() == 3);
    let (last, whole) = (parts[parts.len() - 1], &parts[..parts.len() - 1]);
    Ok(match marks[..] {
        [first, .., end] if first != end && is_grouped(whole) => format!("{}.{last}", whole.concat()),
        [','] if last.len() < 3 => format!("{}.{last}", parts[0]),
        [','] if last.len() == 3 && last != "000" => parse_number(text)?.to_string(),
        ['.'] if last != "000" => text.to_owned(),
        _ if is_grouped(&parts) => parts.concat(),
        _ => text.to_owned(),
    })
}

/// Those that stand by themselves in a normalised text, and not in a word, a date or a time.
pub(crate) fn numbers(text: &str) -> Vec<f64> {
    let pieces = text.split_whitespace().map(|piece| piece.trim_matches(|c: char| !c.is_alphanumeric() && c != '-'));
    let plain = pieces.filter(|piece| !piece.contains(char::is_alphabetic));
    plain.filter_map(|piece| piece.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_dates_are_written_as_sql_has_them() {
        for (typed, clean) in [
            ("below −5?", "below -5?"),
            ("unter –5 Grad, 2020–2024", "unter -5 Grad, 2020–2024"),
            ("over 14,50 or 0,125", "over 14.50 or 0.125"),
            ("160.000, 160,000 or 160 000", "160000, 160000 or 160000"),
            ("1.234,5 or 1,234.5 or 1,234,567", "1234.5 or 1234.5 or 1234567"),
            ("ids 1,2,3 in 2023,2024", "ids 1,2,3 in 2023,2024"),
            ("since 15.03.2027\r\n", "since 2027-03-15"),
            ("called \"1,5\" <|end|>", "called \"1,5\" < |end|>"),
        ] {
            assert_eq!(normalise(typed).unwrap(), clean);
        }
        assert_eq!(numbers("top 5 of Q1 2024, below -5, over $14.50 or 20%?"), [5.0, 2024.0, -5.0, 14.5, 20.0]);
    }

    #[test]
    fn what_could_mean_two_things_is_refused_with_both() {
        assert!(normalise("over 13,500").unwrap_err().to_string().contains("13500 or 13.500"));
        assert!(normalise("on 03/04/2026").unwrap_err().to_string().contains("2026-04-03 or 2026-03-04"));
    }
}
