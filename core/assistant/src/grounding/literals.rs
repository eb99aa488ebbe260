//! Numbers, dates and times, as people type them.

use abiline_engine::host::{DateError, Language, day_in_words, month, parse_date, parse_number};
use jiff::Span as Length;
use jiff::civil::{Date, Time};

use super::Mention;
use super::words::Word;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Literal {
    Number(f64),
    Day(Date, Option<Time>),
    /// From the first day, and before the second.
    Period(Date, Date),
    /// An address or a phone number, with words that the name of a property for it would have.
    Contact(&'static [&'static str]),
    /// It could be read in two ways, or in none: the question to ask, and the days that it could be.
    Doubt(String, Vec<Date>),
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
    pub(super) fn word(&self, index: usize) -> &str {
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
            let ways = [Self::day, Self::first_day, Self::monthless_day, Self::period, Self::contact, Self::number];
            let read = ways.iter().filter(|_| is_open).find_map(|way| way(self, index));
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
            let (question, days) =
                match self.typed(start, length).filter(|_| length == 1 || names_month).map(parse_date) {
                    Some(Ok(date)) => return day(length, date),
                    Some(Err(DateError::Ambiguous(text, days))) => {
                        let [one, other] = days.map(|day| day_in_words(day, self.language));
                        let english = format!("Does {text} mean {one} or {other}?");
                        (self.language.pick(english, format!("Kas {text} tähendab {one} või {other}?")), days.to_vec())
                    }
                    Some(Err(DateError::Unreal(text))) => {
                        let english = format!("{text} is not a real date. Which day do you mean?");
                        let estonian = format!("Kuupäeva {text} ei ole olemas. Millist päeva sa mõtled?");
                        (self.language.pick(english, estonian), Vec::new())
                    }
                    _ => continue,
                };
            return Some((length, Literal::Doubt(question, days)));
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

    /// The 5 of "5 to 9 April".
    fn first_day(&self, start: usize) -> Option<(usize, Literal)> {
        let number = self.word(start).trim_end_matches(char::is_alphabetic).parse().ok()?;
        let is_range =
            matches!(self.word(start + 1), "to" | "until" | "till" | "and" | "kuni") && start + 3 < self.words.len();
        match is_range.then(|| self.day(start + 2))?? {
            (2.., Literal::Day(last, _)) if number < last.day() && self.words[start + 2].has_digit() => {
                Some((1, Literal::Day(Date::new(last.year(), last.month(), number).ok()?, None)))
            }
            _ => None,
        }
    }

    /// "on the 23rd" could be in any month.
    fn monthless_day(&self, start: usize) -> Option<(usize, Literal)> {
        let word = self.word(start);
        let number: i8 = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending))?.parse().ok()?;
        let is_last = self.words.get(start + 1).is_none_or(|next| next.break_before.is_some());
        let in_month = |ahead: i64| {
            let month = self.today.checked_add(Length::new().months(ahead)).ok()?;
            month.with().day(number).build().ok()
        };
        let days: Vec<Date> = (0..12).filter_map(in_month).collect();
        (is_last && self.word(start.checked_sub(1)?) == "the" && !days.is_empty())
            .then(|| (1, Literal::Doubt(format!("The {word} of which month?"), days)))
    }

    fn relative(&self, start: usize) -> Option<(usize, Length)> {
        let days = |length, days: i64| Some((length, Length::new().days(days)));
        let is_slip = |known: &&str| strsim::osa_distance(self.word(start), known) <= 1 + known.len() / 9;
        let word = ["tomorrow", "yesterday"].into_iter().find(is_slip).unwrap_or(self.word(start));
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

    fn contact(&self, start: usize) -> Option<(usize, Literal)> {
        let first = self.word(start);
        let is_group = |(place, word): &(usize, &Word)| {
            let digits = word.folded.strip_prefix('+').filter(|_| *place == 0).unwrap_or(&word.folded);
            digits.bytes().all(|b| b.is_ascii_digit() || b == b'-') && (*place == 0 || word.break_before.is_none())
        };
        let groups: Vec<&str> =
            self.words[start..].iter().enumerate().take_while(is_group).map(|(_, word)| &*word.folded).collect();
        let is_number = !first.starts_with(['+', '0'])
            && !first.contains('-')
            && (groups.len() == 1 || first.len() <= 3 && groups.iter().skip(1).all(|group| group.len() == 3));
        match () {
            _ if first.contains('@') => Some((1, Literal::Contact(&["mail"]))),
            _ if first.contains("://") => Some((1, Literal::Contact(&["web", "url", "link", "site", "page"]))),
            _ if (7..=15).contains(&groups.concat().len()) && !is_number && !first.starts_with('-') => {
                Some((groups.len(), Literal::Contact(&["phone", "tel", "mobile"])))
            }
            _ => None,
        }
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

    pub(super) fn number(&self, start: usize) -> Option<(usize, Literal)> {
        let word = self.words.get(start)?;
        if let Some(place) =
            NUMBER_WORDS.iter().position(|names| names.contains(&word.folded.as_str())).filter(|_| !word.is_proper)
        {
            // "one" is more often a pronoun.
            let counts =
                self.words.get(start + 1).is_some_and(|next| !next.is_grammatical && next.break_before.is_none());
            let is_amount = place > 0
                || start == 0
                || counts
                || matches!(self.word(start - 1), "to" | "is" | "by" | "in" | "it" | "add");
            // "Two things:" announces what follows.
            let is_heading =
                word.starts_sentence && self.words.get(start + 2).is_some_and(|next| next.break_before == Some(':'));
            return (is_amount && !is_heading).then_some((1, Literal::Number(place as f64 + 1.0)));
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
        // Where prices are in pounds or dollars, a comma before three digits is never a decimal one.
        if self.text[..word.bytes.start].ends_with(['£', '$']) && joined.rfind(',') == joined.len().checked_sub(4) {
            joined = joined.replace(',', "");
        }
        // With two separators, all but the last group thousands. So do two of a kind.
        if let (Some(first), Some(last)) = (joined.find([',', '.']), joined.rfind([',', '.']))
            && last >= first + 4
        {
            joined = joined.replace(&joined[first..=first], "");
        }
        match parse_number(&joined) {
            Ok(number) if &typed[digits.len()..] == "k" => Some((1, Literal::Number((number * 1e3).round()))),
            Ok(number) => Some((1 + groups, Literal::Number(number))),
            Err(_) => {
                let (whole, fraction) =
                    joined.split_once(',').filter(|(a, b)| format!("{a}{b}").parse::<f64>().is_ok())?;
                let question = self.language.pick(
                    format!("Does {joined} mean {whole}{fraction} or {whole}.{fraction}?"),
                    format!("Kas {joined} tähendab {whole}{fraction} või {whole}.{fraction}?"),
                );
                Some((1, Literal::Doubt(question, Vec::new())))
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
        let numbers = [19.9, 1200.0, 1200.5, 1200.5, -3.0, 5.0, 7500.0, 3.0].map(Literal::Number);
        assert_eq!(
            read("19,90 or 1 200 or 1,200.50 or 1.200,50 or -3 or 5kg or 7.5k or three, but not 007 or A4"),
            numbers
        );
        assert_eq!(read("1,200"), [Literal::Doubt("Does 1,200 mean 1200 or 1.200?".into(), Vec::new())]);
        assert_eq!(read("£1,200"), [Literal::Number(1200.0)]);
        assert!(matches!(read("+372 5550 9061 or 555 0190")[..], [Literal::Contact(_), Literal::Contact(_)]));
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
        assert!(matches!(&read("on the 23rd.")[..], [Literal::Doubt(_, days)] if days[1] == date(2027, 1, 23)));
        let question = "Does 03/04/2026 mean 3 April 2026 or 4 March 2026?";
        assert_eq!(read("03/04/2026"), [Literal::Doubt(question.into(), vec![date(2026, 4, 3), date(2026, 3, 4)])]);
    }

    #[test]
    fn periods_end_before_their_second_day() {
        for (text, from, to) in [
            ("last year", date(2025, 1, 1), date(2026, 1, 1)),
            ("this week", date(2026, 12, 21), date(2026, 12, 28)),
            ("last quarter", date(2026, 7, 1), date(2026, 10, 1)),
            ("Q1 2025", date(2025, 1, 1), date(2025, 4, 1)),
            ("in March 2026", date(2026, 3, 1), date(2026, 4, 1)),
            ("in February", date(2027, 2, 1), date(2027, 3, 1)),
            ("the past 7 days", date(2026, 12, 19), date(2026, 12, 26)),
            ("eelmisel kuul", date(2026, 11, 1), date(2026, 12, 1)),
        ] {
            assert_eq!(read(text), [Literal::Period(from, to)], "{text}");
        }
        assert_eq!(read("we may go"), []);
    }
}
