//! Stretches of days, as in "last year" and "in March".

use abiline_engine::host::month;
use jiff::ToSpan;
use jiff::civil::Date;

use super::lexicon::PREPOSITION;
use super::literals::{Literal, Reader};

fn months(year: i16, first: i16, length: i16) -> Option<Literal> {
    let from = Date::new(year, 1, 1).ok()?.checked_add((first - 1).months()).ok()?;
    Some(Literal::Period(from, from.checked_add(length.months()).ok()?))
}

impl Reader<'_> {
    pub(super) fn period(&self, start: usize) -> Option<(usize, Literal)> {
        let (year, this_month) = (self.today.year(), i16::from(self.today.month()));
        let step: i16 = match self.word(start) {
            "this" | "sel" | "sellel" | "selle" => 0,
            "last" | "past" | "previous" | "eelmisel" | "eelmise" | "viimase" => -1,
            "next" | "coming" | "jargmisel" | "jargmise" => 1,
            "tanavu" => return Some((1, months(year, 1, 12)?)),
            "mullu" => return Some((1, months(year - 1, 1, 12)?)),
            _ => return self.named_period(start),
        };
        if let Some((1, Literal::Number(amount))) = self.number(start + 1).filter(|_| step != 0) {
            let (amount, none) = (amount as i64, jiff::Span::new());
            let length = match self.word(start + 2) {
                "days" | "paeva" => none.try_days(amount),
                "weeks" | "nadala" => none.try_weeks(amount),
                "months" | "kuu" => none.try_months(amount),
                "years" | "aasta" => none.try_years(amount),
                _ => return None,
            };
            let (length, end) = (length.ok()?, self.today.tomorrow().ok()?);
            return Some(match step {
                -1 => (3, Literal::Period(end.checked_sub(length).ok()?, end)),
                _ => (3, Literal::Period(self.today, end.checked_add(length).ok()?)),
            });
        }
        let period = match self.word(start + 1) {
            "year" | "aastal" | "aasta" => months(year + step, 1, 12)?,
            "quarter" | "kvartalis" => months(year, this_month - (this_month - 1) % 3 + 3 * step, 3)?,
            "month" | "kuul" | "kuu" => months(year, this_month + step, 1)?,
            "week" | "nadalal" | "nadala" => {
                let days = 7 * step - i16::from(self.today.weekday().to_monday_zero_offset());
                let monday = self.today.checked_add(days.days()).ok()?;
                Literal::Period(monday, monday.checked_add(7.days()).ok()?)
            }
            _ => return None,
        };
        Some((2, period))
    }

    /// A month or a quarter. Without its year it is the nearest such one.
    fn named_period(&self, start: usize) -> Option<(usize, Literal)> {
        let word = &self.words[start];
        let quarter = ["q1", "q2", "q3", "q4"].iter().position(|name| *name == word.folded);
        let (first, length) = match quarter {
            Some(quarter) => (3 * quarter as i16 + 1, 3),
            None => (month(&self.text[word.bytes.clone()].to_lowercase())?, 1),
        };
        let lead = usize::from(self.word(start + 1) == "of");
        match (self.word(start + 1 + lead).parse(), self.period_at(start + 1 + lead)) {
            (Ok(year @ 1000..=9000), _) => return Some((2 + lead, months(year, first, length)?)),
            (_, Some((words, from))) => return Some((1 + lead + words, months(from.year(), first, length)?)),
            _ => {}
        }
        let is_led = start > 0 && (self.words[start - 1].is(PREPOSITION) || self.word(start - 1) == "only");
        let is_case_form = word.folded.len() > 4 && word.folded.ends_with(['s', 't']) && !word.is_capitalised;
        let ahead = (first - i16::from(self.today.month()) + 8).rem_euclid(12) - 8;
        let period = months(self.today.year(), i16::from(self.today.month()) + ahead, length)?;
        (is_led || is_case_form || quarter.is_some() || word.break_before == Some(':')).then_some((1, period))
    }

    /// The year of "March last year".
    fn period_at(&self, start: usize) -> Option<(usize, Date)> {
        match (self.word(start + 1) == "year").then(|| self.period(start))?? {
            (words, Literal::Period(from, _)) => Some((words, from)),
            _ => None,
        }
    }
}
