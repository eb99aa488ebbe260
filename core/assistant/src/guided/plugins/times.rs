//! Days and times of day. A small model cannot count days, so it names one in set words, and code does the counting.

use std::collections::BTreeSet;

use abiline_engine::TimeOfDay;
use jiff::ToSpan;
use jiff::civil::{Date, Time, Weekday, date};
use serde_json::{Value as Json, json};

use crate::asked::has_like;
use crate::dialogue::NONE;
use crate::retrieve::days;

/// Reads the parameters of one call in their order, since an end counts from its start.
#[derive(Clone, Copy)]
pub(super) struct Times {
    today: Date,
    last_day: Option<Date>,
    last_time: Option<Time>,
}

/// The first day of its week.
pub(crate) fn monday_of(day: Date) -> Date {
    day - i64::from(day.weekday().to_monday_zero_offset()).days()
}

fn digit_runs(text: &str) -> impl Iterator<Item = i64> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|run| run.parse().ok())
}

impl Times {
    pub fn new(today: Date) -> Self {
        Self { today, last_day: None, last_time: None }
    }

    /// Every way to name a day that suits the message. With `looks_back`, a weekday or a date alone is the last one and not
    /// the next. An end is always the first one from its start.
    fn named_days(&self, message: &str, looks_back: bool) -> Vec<(String, Date)> {
        let (today, start) = (self.today, self.last_day.unwrap_or(self.today));
        let looks_back = looks_back && self.last_day.is_none();
        let near = [("today", 0), ("tomorrow", 1), ("yesterday", -1), ("the day after tomorrow", 2)];
        let mut all = Vec::from_iter(near.map(|(name, count)| (name.to_owned(), today + count.days())));
        let monday = monday_of(today);
        for day in (0..7).map(|count| monday + count.days()) {
            let (name, weekday) = (day.strftime("%A"), day.weekday());
            let last = today.nth_weekday(-1, weekday).unwrap_or(day);
            let next = self.last_day.map_or(today, |own| own - 1.day()).nth_weekday(1, weekday).unwrap_or(day);
            all.extend([
                (name.to_string(), if looks_back { last } else { next }),
                (format!("{name} next week"), day + 7.days()),
                (format!("next {name}"), day + 7.days()),
                (format!("last {name}"), last),
            ]);
        }
        let written = days(message);
        let rest = written.iter().fold(message.to_owned(), |text, day| text.replace(&day.to_string(), " "));
        all.extend(written.into_iter().map(|day| (day.to_string(), day)));
        let (years, numbers): (BTreeSet<i64>, BTreeSet<i64>) =
            digit_runs(&rest).partition(|own| (1900..2200).contains(own));
        let numbers = Vec::from_iter(numbers.into_iter().filter(|own| (1..400).contains(own)).take(8));
        // Small counts are often written in words.
        for count in BTreeSet::from_iter((1..=10).chain(numbers.clone())) {
            for (unit, span) in [("days", count.days()), ("weeks", count.weeks()), ("months", count.months())] {
                all.extend([
                    (format!("in {count} {unit}"), start.saturating_add(span)),
                    (format!("{count} {unit} ago"), today.saturating_sub(span)),
                ]);
            }
        }
        let this_year = i64::from(start.year());
        let years = if years.is_empty() { (this_year - 1..=this_year + 1).collect() } else { years };
        for number in numbers.into_iter().filter(|&own| own <= 31) {
            let on = |year: i64, month| Date::new(year as i16, month, number as i8).ok();
            let mut every =
                Vec::from_iter(years.iter().flat_map(|&year| (1..=12).filter_map(move |month| on(year, month))));
            // How far it lies in the expected direction.
            let distance = |day: &Date| (*day - start).get_days() * if looks_back { -1 } else { 1 };
            every.sort_by_key(|day| (distance(day) < 0, distance(day).abs()));
            all.extend(every.first().map(|day| (format!("day {number}"), *day)));
            // A day that is just past is not meant to be a year away.
            every.sort_by_key(|day| self.last_day.is_some() || !(-7..0).contains(&distance(day)));
            let of_month = |month| {
                Some((
                    format!("{number} {}", date(2000, month, 1).strftime("%B")),
                    *every.iter().find(|day| day.month() == month)?,
                ))
            };
            all.extend((1..=12).filter_map(of_month));
        }
        all
    }

    /// A small model takes "two days later" for "2 days ago", so a day that `lies_ahead` is past only by its date or by
    /// the very words. And it adds a "next" that nobody has said.
    pub fn day_schema(&self, message: &str, lies_ahead: bool) -> Json {
        let is_offered = |(name, day): &(String, Date)| {
            let is_date = name.starts_with(|c: char| c.is_ascii_digit()) && !name.ends_with("ago");
            (!lies_ahead
                || *day >= self.today
                || is_date
                || name.split(' ').all(|word| word.len() < 3 || has_like(message, word)))
                && (!name.starts_with("next") || has_like(message, "next"))
        };
        let names = self.named_days(message, false).into_iter().filter(is_offered).map(|(name, _)| name);
        json!({"enum": BTreeSet::from_iter(names.chain([NONE.to_owned()]))})
    }

    pub fn time_schema() -> Json {
        json!({"type": "string", "pattern": format!("^(([01][0-9]|2[0-3]):[0-5][0-9]|after [0-9][0-9]?[0-9]? (minutes|hours)|{NONE})$")})
    }

    /// Early in a week, some people mean that week's Friday by "next Friday", and some the following one's.
    pub fn rivals(&self, name: &str) -> Option<[Date; 2]> {
        let weekday = name.strip_prefix("next ")?;
        let rest = (2..7).map(|count| self.today + count.days()).take_while(|day| day.weekday() != Weekday::Monday);
        let is_ahead = self.today.weekday() != Weekday::Sunday;
        rest.filter(|_| is_ahead).find(|day| day.strftime("%A").to_string() == weekday).map(|day| [day, day + 7.days()])
    }

    pub fn read_day(&mut self, name: &str, message: &str, looks_back: bool) -> Option<Date> {
        self.last_day = Some(self.named_days(message, looks_back).into_iter().find(|(own, _)| own == name)?.1);
        self.last_day
    }

    /// As a model should name the day of an example: in the most of its request's own words.
    pub fn name_day(&mut self, day: Date, request: &str, looks_back: bool) -> String {
        let names =
            self.named_days(request, looks_back).into_iter().filter(|(_, own)| *own == day).map(|(name, _)| name);
        let fit = |name: &String| name.split(' ').map(|word| if has_like(request, word) { 2 } else { -1 }).sum::<i32>();
        let best = names.rev().max_by_key(fit);
        self.last_day = Some(day);
        best.unwrap_or_else(|| day.to_string())
    }

    pub fn read_time(&mut self, name: &str) -> Option<TimeOfDay> {
        let time = match name.strip_prefix("after ").and_then(|rest| rest.split_once(' ')) {
            Some((count, unit)) => {
                let minutes = count.parse::<i64>().ok()? * if unit == "hours" { 60 } else { 1 };
                self.last_time?.checked_add(minutes.minutes()).ok()?
            }
            None => TimeOfDay::try_from(name.to_owned()).ok()?.0,
        };
        self.last_time = Some(time);
        Some(TimeOfDay(time))
    }

    pub fn name_time(&mut self, time: TimeOfDay, request: &str) -> String {
        let start = self.last_time.replace(time.0).filter(|start| *start < time.0 && !has_hour(request, time));
        match start.map(|start| time.0.duration_since(start).as_mins()) {
            Some(minutes) if minutes % 60 == 0 => format!("after {} hours", minutes / 60),
            Some(minutes) => format!("after {minutes} minutes"),
            None => time.to_string(),
        }
    }
}

/// Whether a message has a telling word or a number of a day's name.
pub(super) fn has_day(message: &str, name: &str) -> bool {
    let is_said = |part: &str| match part.parse::<i64>() {
        Ok(number) => digit_runs(message).any(|own| own == number),
        Err(_) => part.len() > 3 && has_like(message, part),
    };
    name.split(' ').any(is_said)
}

/// Whether a message has its hour in digits, on either kind of clock.
pub(super) fn has_hour(message: &str, time: TimeOfDay) -> bool {
    digit_runs(message).any(|own| own <= 24 && own % 12 == i64::from(time.0.hour()) % 12)
}

#[cfg(test)]
#[test]
fn days_and_times_count_from_today_and_an_end_from_its_start() {
    let wednesday = || Times::new(date(2027, 12, 29));
    for (name, looks_back, day) in [
        ("Friday", false, "2027-12-31"),
        ("Friday", true, "2027-12-24"),
        ("Wednesday", false, "2028-01-05"),
        ("Friday next week", false, "2028-01-07"),
        ("3 January", false, "2028-01-03"),
        ("3 December", true, "2027-12-03"),
        ("2 weeks ago", false, "2027-12-15"),
        ("3 December", false, "2028-12-03"),
        ("day 3", false, "2028-01-03"),
        ("3 days ago", true, "2027-12-26"),
    ] {
        assert_eq!(wednesday().read_day(name, "3", looks_back).unwrap().to_string(), day, "{name}");
    }
    assert_eq!(wednesday().read_day("12 March", "March 12, 2030", false), Some(date(2030, 3, 12)));
    assert_eq!(wednesday().read_day("27 December", "27", false), Some(date(2027, 12, 27)));
    assert_eq!(
        ["next Friday", "next Thursday", "next Monday"].map(|name| wednesday().rivals(name).is_some()),
        [true, false, false]
    );
    let mut past = wednesday();
    assert_eq!(
        ["1 February", "30 June"].map(|name| past.read_day(name, "1 to 30", true).unwrap().year()),
        [2027, 2027]
    );
    let mut times = wednesday();
    assert_eq!(times.read_day("4 January", "3", false), None);
    assert_eq!(["Monday", "Friday"].map(|name| times.read_day(name, "", false).unwrap().day()), [3, 7]);
    assert_eq!(times.read_time("after 2 hours"), None);
    assert_eq!(
        ["22:45", "after 30 minutes"].map(|name| times.read_time(name).unwrap().to_string()),
        ["22:45", "23:15"]
    );
    assert_eq!(times.read_time("after 1 hours"), None);
    assert_eq!(wednesday().name_day(date(2028, 1, 3), "what is free next week?", false), "Monday next week");
}
