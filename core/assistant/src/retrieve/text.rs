//! A message's text as words and numbers, by its characters alone.

use std::sync::LazyLock;

use abiline_engine::internal::{Amount, DateError, Decimal, number_text, parse_date, rival_readings};
use abiline_sql::{fold, typed_words};
use jiff::civil::Date;
use regex::Regex;

use super::Doubt;

/// How many letters an ending may add to a word.
pub(super) const MAX_ENDING: usize = 3;
const QUOTED: &str = r#""[^"]+"|[“„][^“”]+[“”]|«[^»]+»|»[^«]+«|\B['‘‚].+?['’‘]\B"#;

fn compile(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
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

/// Writes numbers and dates as SQL does, outside quotations. One that could mean two things is left as it is.
pub(crate) fn normalise(text: &str) -> (String, Vec<Doubt>) {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let date = r"\b[0-9]{1,2}[./-][0-9]{1,2}[./-][0-9]{4}\b";
        let spelt = r"\b[0-9]{1,2}\.? \p{L}{3,12} [0-9]{4}\b";
        let spaced = r"\b[0-9]{1,3}(?:[\u{A0}\u{202F}][0-9]{3}| [0-9]00)+\b";
        compile(&format!(
            r"{QUOTED}|(?<date>{date})|(?<spelt>{spelt})|(?<minus>−|\B–\b)|(?<number>{spaced}|\b[0-9]+(?:[.,][0-9]+)+\b)"
        ))
    });
    let (mut clean, mut done, mut doubts) = (String::new(), 0, Vec::new());
    for found in PATTERN.captures_iter(text) {
        let Some(whole) = found.get(0) else { continue };
        clean += &text[done..whole.start()];
        clean += &match whole.as_str() {
            text if found.name("spelt").is_some() => parse_date(text).map_or(text.to_owned(), |day| day.to_string()),
            date if found.name("date").is_some() => parse_date(date).map_or_else(
                |error| {
                    doubts.push(match error {
                        DateError::Ambiguous(typed, days) => Doubt::Day(typed, days),
                        _ => Doubt::NoSuchDay(date.to_owned()),
                    });
                    date.to_owned()
                },
                |day| day.to_string(),
            ),
            number
                if found.name("number").is_some()
                    && number.contains(',')
                    && let Some(doubt) = Doubt::of_numbers(number).next() =>
            {
                doubts.push(doubt);
                number.to_owned()
            }
            _ if found.name("minus").is_some() => "-".to_owned(),
            number if found.name("number").is_some() => plain_number(number),
            quotation => quotation.to_owned(),
        };
        done = whole.end();
    }
    (inert(&(clean + &text[done..])).trim().to_owned(), doubts)
}

/// Nobody types three zeros as a fraction, and digits in other groups than three after a comma are likely to be a list.
fn plain_number(text: &str) -> String {
    let fraction = text.rsplit(['.', ',']).next().unwrap_or_default();
    let decimal = match text.rfind(['.', ',']).map(|at| &text[at..=at]) {
        _ if let Some([thousands, _]) = rival_readings(text).filter(|_| fraction == "000") => {
            return number_text(thousands);
        }
        Some(",") if Amount::read(text, Decimal::Comma).is_some() && fraction.len() <= 3 => ',',
        Some(".") if Amount::read(text, Decimal::Point).is_some() => '.',
        Some(",") if text.split([',', '.']).skip(1).any(|group| group.len() != 3) => return text.to_owned(),
        _ => return Amount::read_any(text).map_or(text.to_owned(), |amount| number_text(amount.number)),
    };
    // The digits stay as they are typed, since `1.10` may be a version.
    text.chars().filter_map(|c| if c == decimal { Some('.') } else { c.is_ascii_digit().then_some(c) }).collect()
}

/// Those that stand by themselves in a normalised text, and not in a word, a date or a time.
pub(crate) fn numbers(text: &str) -> Vec<f64> {
    let pieces = text.split_whitespace().map(|piece| piece.trim_matches(|c: char| !c.is_alphanumeric() && c != '-'));
    let plain = pieces.filter(|piece| !piece.contains(char::is_alphabetic));
    plain.filter_map(|piece| piece.parse().ok()).collect()
}

/// The dates in a normalised text.
pub(crate) fn days(text: &str) -> Vec<Date> {
    let pieces = text.split(|c: char| !c.is_ascii_digit() && c != '-').filter(|piece| piece.contains('-'));
    pieces.filter_map(|piece| piece.parse().ok()).collect()
}

/// How a message spells a text whose letters and digits it has. A model drops accents and regroups phone numbers.
pub(crate) fn spelling_in(message: &str, text: &str) -> Option<String> {
    let letters = |text: &str| -> Vec<(usize, char)> {
        let each = text.char_indices().filter(|(_, c)| c.is_alphanumeric());
        each.filter_map(|(at, c)| Some((at, fold(c.encode_utf8(&mut [0; 4])).chars().next()?))).collect()
    };
    let (own, sought) = (letters(message), letters(text));
    let is_it = |run: &&[(usize, char)]| {
        let ending = || typed_words(&message[run[run.len() - 1].0..]).next().unwrap_or_default().chars().count() - 1;
        let may_inflect = run.len() > 3 && run[run.len() - 1].1.is_alphabetic();
        run.iter().zip(&sought).all(|(a, b)| a.1 == b.1)
            && !message[..run[0].0].ends_with(char::is_alphanumeric)
            && ending() <= if may_inflect { MAX_ENDING } else { 0 }
    };
    let run = own.windows(sought.len().max(1)).find(is_it).filter(|_| !sought.is_empty())?;
    if message.contains(text) {
        return Some(text.to_owned());
    }
    let (start, last) = (run[0].0, run[run.len() - 1].0);
    let end = last + message[last..].chars().next()?.len_utf8();
    // The marks around it, such as a leading +, stay if both have them.
    let (lead, tail) = (&text[..sought[0].0], text.rsplit(char::is_alphanumeric).next()?);
    let lead = if message[..start].ends_with(lead) { lead } else { "" };
    Some(format!("{lead}{}{}", &message[start..end], if message[end..].starts_with(tail) { tail } else { "" }))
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
            ("ids 10,20,300 in 2023,2024", "ids 10,20,300 in 2023,2024"),
            ("since 15.03.2027\r\n", "since 2027-03-15"),
            ("called \"1,5\" <|end|>", "called \"1,5\" < |end|>"),
        ] {
            assert_eq!(normalise(typed), (clean.to_owned(), Vec::new()));
        }
        assert_eq!(numbers("top 5 of Q1 2024, below -5, over $14.50 or 20%?"), [5.0, 2024.0, -5.0, 14.5, 20.0]);
    }

    #[test]
    fn what_could_mean_two_things_gets_a_question_with_both() {
        let question = |text| normalise(text).1[0].question(Default::default());
        assert_eq!(question("over 13,500"), "Does 13,500 mean 13500 or 13.5?");
        assert_eq!(question("on 03/04/2026"), "Does 03/04/2026 mean 3 April 2026 or 4 March 2026?");
        assert!(question("on 30.02.2026").contains("not a real date"));
    }

    #[test]
    fn a_text_is_taken_as_it_was_typed() {
        let message = "Jüri Õun (Tartus) has +372 555 100, size 1,5";
        for (written, typed) in [
            ("juri oun", Some("Jüri Õun")),
            ("+372555100", Some("+372 555 100")),
            ("Tartu", Some("Tartu")),
            ("size 1.5.", Some("size 1,5")),
            ("art", None),
            ("T/A", None),
            ("55", None),
            ("?", None),
        ] {
            assert_eq!(spelling_in(message, written).as_deref(), typed, "{written}");
        }
    }
}
