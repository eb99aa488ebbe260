//! Numbers and dates that could mean two things, or nothing.

use std::sync::LazyLock;

use abiline_engine::internal::{Language, number_text, rival_readings};
use abiline_engine::say;
use jiff::civil::Date;
use regex::Regex;

/// Each has the text as it was typed.
#[derive(Debug, PartialEq)]
pub(crate) enum Doubt {
    /// As thousands, and as a fraction.
    Number(String, [f64; 2]),
    Day(String, [Date; 2]),
    NoSuchDay(String),
}

impl Doubt {
    /// For each number such as `13,500` or `2.400`.
    pub fn of_numbers(text: &str) -> impl Iterator<Item = Self> {
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("[0-9]+(?:[.,][0-9]+)*").expect("a valid pattern"));
        PATTERN.find_iter(text).filter_map(|found| {
            let readings = rival_readings(found.as_str()).filter(|[_, fraction]| fraction.fract() != 0.0)?;
            Some(Self::Number(found.as_str().to_owned(), readings))
        })
    }

    pub fn may_be(&self, number: f64) -> bool {
        matches!(self, Self::Number(_, readings) if readings.contains(&number.abs()))
    }

    pub fn question(&self, language: Language) -> String {
        let (typed, [one, other]) = match self {
            Self::Number(typed, readings) => (typed, readings.map(number_text)),
            Self::Day(typed, days) => (typed, days.map(|day| language.day(day))),
            Self::NoSuchDay(typed) => return say!(language, "ask-day", typed = typed),
        };
        say!(language, "ask-reading", typed = typed, one = one, other = other)
    }
}
