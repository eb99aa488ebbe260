//! Numbers, dates and times, as people type them.

use abiline_engine::host::{DateError, Language, month, parse_date, parse_number};
use jiff::Span as Length;
use jiff::civil::{Date, Time};

use super::Mention;
use super::words::Word;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Literal {
    Number(f64),
    Day(Date, Option<Time>),
    /// It could be read in two ways, or in none. This is the question to ask.
    Doubt(String),
}

const NUMBER_WORDS: [[&str; 2]; 10] = [
    ["one", "uks"],
    ["two", "kaks"],
    ["three", "kolm"],
    ["four", "neli"],
    ["five", "viis"],
    ["six", "kuus"],
    ["seven", "seitse"],
    ["eight", "kaheksa"],
    ["nine", "uheksa"],
    ["ten", "kumme"],
];
const WEEKDAYS: [[&str; 2]; 7] = [
    ["monday", "esmaspaev"],
    ["tuesday", "teisipaev"],
    ["wednesday", "kolmapaev"],
    ["thursday", "neljapaev"],
    ["friday", "reede"],
    ["saturday", "laupaev"],
    ["sunday", "puhapaev"],
];

pub(super) struct Reader<'a> {
    pub text: &'a str,
    pub words: &'a [Word],
    pub today: Date,
    pub language: Language,
}

impl Reader<'_> {
    fn word(&self, index: usize) -> &str {
        self.words.get(index).map_or("", |word| &word.folded)
    }

    fn typed(&self, start: usize, length: usize) -> Option<&str> {
        Some(&self.text[self.words[start].bytes.start..self.words.get(start + length - 1)?.bytes.end])
    }

    /// The literals among the words for which `is_free` holds.
    pub fn read(&self, is_free: impl Fn(usize) -> bool) -> Vec<Mention<Literal>> {
        let (mut found, mut index) = (Vec::new(), 0);
        while index < self.words.len() {
            let is_open = self.words[index].quote.is_none() && is_free(index);
            let read = is_open.then(|| self.day(index).or_else(|| self.number(index))).flatten();
            let Some((mut length, mut literal)) = read else {
                index += 1;
                continue;
            };
            if let (Literal::Day(_, time), Some((more, read))) = (&mut literal, self.time(index + length)) {
                (*time, length) = (Some(read), length + more);
            }
            found.push(Mention { span: index..index + length, what: literal });
            index += length;
        }
        found
    }

    fn day(&self, start: usize) -> Option<(usize, Literal)> {
        let day = |length, date| Some((length, Literal::Day(date, None)));
        for length in [4, 3, 1] {
            // Three bare numbers are seldom a date, so a date of several words has its month by name.
            let names_month = (start..start + length).any(|index| {
                self.words.get(index).is_some_and(|w| month(&self.text[w.bytes.clone()].to_lowercase()).is_some())
            });
            let doubt = match self.typed(start, length).filter(|_| length == 1 || names_month).map(parse_date) {
                Some(Ok(date)) => return day(length, date),
                Some(Err(DateError::Ambiguous(text, [one, other]))) => self.language.pick(
                    format!("Does {text} mean {one} or {other}?"),
                    format!("Kas {text} tähendab {one} või {other}?"),
                ),
                Some(Err(DateError::Unreal(text))) => self.language.pick(
                    format!("{text} is not a real date. Which day do you mean?"),
                    format!("Kuupäeva {text} ei ole olemas. Millist päeva sa mõtled?"),
                ),
                _ => continue,
            };
            return Some((length, Literal::Doubt(doubt)));
        }
        // A day and a month alone mean the nearest such day.
        for length in [3, 2] {
            let Some(text) =
                self.typed(start, length).filter(|text| text.contains(char::is_alphabetic) && !text.ends_with(" of"))
            else {
                continue;
            };
            let in_year = |years: i16| parse_date(&format!("{text} {}", self.today.year() + years)).ok();
            if let Some(nearest) =
                [0, 1, -1].into_iter().filter_map(in_year).min_by_key(|&date| self.today.duration_until(date).abs())
            {
                return day(length, nearest);
            }
        }
        let (length, offset) = self.relative(start)?;
        day(length, self.today.checked_add(offset).ok()?)
    }

    fn relative(&self, start: usize) -> Option<(usize, Length)> {
        let days = |length, days: i64| Some((length, Length::new().days(days)));
        let word = self.word(start);
        let weekday =
            |word: &str| WEEKDAYS.iter().position(|[english, estonian]| word == *english || word.starts_with(estonian));
        let until =
            |weekday: usize| (weekday as i64 - i64::from(self.today.weekday().to_monday_zero_offset())).rem_euclid(7);
        match (word, weekday(word), weekday(self.word(start + 1))) {
            ("today" | "tana" | "tanaseks", ..) => return days(1, 0),
            ("tomorrow" | "homme" | "homseni" | "homseks", ..) => return days(1, 1),
            ("yesterday" | "eile", ..) => return days(1, -1),
            ("last" | "eelmisel", _, Some(weekday)) => return days(2, until(weekday) - 7),
            ("next" | "this" | "jargmisel", _, Some(weekday)) => return days(2, (until(weekday) + 6) % 7 + 1),
            (_, Some(weekday), _) => return days(1, (until(weekday) + 6) % 7 + 1),
            _ => {}
        }
        // "in two weeks", "3 days ago", "kahe nädala pärast".
        let lead = usize::from(matches!(word, "in" | "for"));
        let amount = match self.number(start + lead) {
            Some((_, Literal::Number(amount))) => amount as i64,
            _ => (self.word(start + lead) == "a").then_some(1)?,
        };
        let (sign, trail) = match self.word(start + lead + 2) {
            "ago" | "tagasi" => (-1, 1),
            "parast" => (1, 1),
            _ => (word == "in").then_some((1, 0))?,
        };
        let offset = match self.word(start + lead + 1).trim_end_matches('s') {
            "day" | "paeva" => Length::new().try_days(sign * amount),
            "week" | "nadala" | "nadalat" => Length::new().try_weeks(sign * amount),
            "month" | "kuu" => Length::new().try_months(sign * amount),
            _ => return None,
        };
        Some((lead + 2 + trail, offset.ok()?))
    }

    fn time(&self, start: usize) -> Option<(usize, Time)> {
        let lead = usize::from(matches!(self.word(start), "at" | "kell"));
        let (word, next) = (self.word(start + lead), self.word(start + lead + 1));
        let half = ["am", "pm"].into_iter().find(|half| word.ends_with(half) || next == *half);
        let clock = word.trim_end_matches(half.unwrap_or_default());
        let (hour, minute) = clock.split_once([':', '.']).unwrap_or((clock, "0"));
        if lead == 0 && half.is_none() && !clock.contains(':') {
            return None;
        }
        let hour: i8 = hour.parse().ok()?;
        let hour = half.map_or(hour, |half| hour % 12 + if half == "pm" { 12 } else { 0 });
        Some((lead + 1 + usize::from(half == Some(next)), Time::new(hour, minute.parse().ok()?, 0, 0).ok()?))
    }

    fn number(&self, start: usize) -> Option<(usize, Literal)> {
        let word = self.words.get(start)?;
        if let Some(place) =
            NUMBER_WORDS.iter().position(|names| names.contains(&word.folded.as_str())).filter(|_| !word.is_proper)
        {
            return Some((1, Literal::Number(place as f64 + 1.0)));
        }
        // A short unit in lower case may be joined to it, as in "5kg". A leading zero or plus makes it a code.
        let typed = &self.text[word.bytes.clone()];
        let digits = typed.trim_end_matches(|c: char| c.is_ascii_lowercase());
        let is_code = digits.starts_with('+')
            || (digits.starts_with('0') && digits[1..].starts_with(|c: char| c.is_ascii_digit()));
        if typed.len() > digits.len() + 3
            || is_code
            || !digits.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
        {
            return None;
        }
        let is_group = |index: &usize| {
            self.words.get(*index).is_some_and(|next| {
                let whole = next.folded.split([',', '.']).next().unwrap_or_default();
                whole.len() == 3
                    && whole.parse::<u16>().is_ok()
                    && self.text[self.words[index - 1].bytes.end..next.bytes.start].chars().all(char::is_whitespace)
            })
        };
        let groups = if digits.len() <= 3 && digits == typed { (start + 1..).take_while(is_group).count() } else { 0 };
        let mut joined: String =
            [digits].into_iter().chain((1..=groups).map(|group| self.word(start + group))).collect();
        // With two separators, all but the last group thousands. So do two of a kind.
        if let (Some(first), Some(last)) = (joined.find([',', '.']), joined.rfind([',', '.']))
            && last >= first + 4
        {
            joined = joined.replace(&joined[first..=first], "");
        }
        match parse_number(&joined) {
            Ok(number) => Some((1 + groups, Literal::Number(number))),
            Err(_) => {
                let (whole, fraction) =
                    joined.split_once(',').filter(|(a, b)| format!("{a}{b}").parse::<f64>().is_ok())?;
                let question = self.language.pick(
                    format!("Does {joined} mean {whole}{fraction} or {whole}.{fraction}?"),
                    format!("Kas {joined} tähendab {whole}{fraction} või {whole}.{fraction}?"),
                );
                Some((1, Literal::Doubt(question)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::{date, time};

    use super::super::words::split;
    use super::*;

    /// Read on Friday, 25 December 2026.
    fn read(text: &str) -> Vec<Literal> {
        let reader = Reader { text, words: &split(text), today: date(2026, 12, 25), language: Language::English };
        reader.read(|_| true).into_iter().map(|mention| mention.what).collect()
    }

    #[test]
    fn numbers_are_read_as_people_type_them() {
        let numbers = [19.9, 1200.0, 1200.5, 1200.5, -3.0, 5.0, 3.0].map(Literal::Number);
        assert_eq!(read("19,90 or 1 200 or 1,200.50 or 1.200,50 or -3 or 5kg or three, but not 007 or A4"), numbers);
        assert_eq!(read("1,200"), [Literal::Doubt("Does 1,200 mean 1200 or 1.200?".into())]);
    }

    #[test]
    fn days_are_read_as_people_type_them() {
        for (text, day) in [
            ("on 24.11.2026.", date(2026, 11, 24)),
            ("until March 15th, 2027", date(2027, 3, 15)),
            ("15 March", date(2027, 3, 15)),
            ("the 1st of December", date(2026, 12, 1)),
            ("kuni 3. jaanuarini", date(2027, 1, 3)),
            ("Tomorrow", date(2026, 12, 26)),
            ("next Friday", date(2027, 1, 1)),
            ("in two weeks", date(2027, 1, 8)),
        ] {
            assert_eq!(read(text), [Literal::Day(day, None)], "{text}");
        }
        assert_eq!(read("tomorrow at 3pm"), [Literal::Day(date(2026, 12, 26), Some(time(15, 0, 0, 0)))]);
        assert_eq!(read("03/04/2026"), [Literal::Doubt("Does 03/04/2026 mean 2026-04-03 or 2026-03-04?".into())]);
    }
}
