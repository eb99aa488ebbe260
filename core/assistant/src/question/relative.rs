//! Keeping "next month" relative, so that a statement which is saved or published is still right later.
//!
//! A model works such a period out into dates. It is asked what they were counted in, and code writes each as an offset
//! from today. Whatever it answers, the statement means the same today.

use jiff::civil::Date;

use crate::retrieve::{Schema, numerals};
use crate::sql::{Expr, Op, Select};
use crate::stop::Step;
use crate::work::Work;

const QUESTION: &str = "Counted from today, that period is in";
const EXAMPLES: [(&str, &str); 5] = [
    (
        "Wer war letzte Woche beim Arzt? |  | Counted from today, that period is in: days, weeks, months, years or none?",
        "weeks",
    ),
    ("fees since Easter |  | Counted from today, that period is in: days, weeks, months, years or none?", "none"),
    (
        "Which vaccines run out this month? |  | Counted from today, that period is in: days, weeks, months, years or none?",
        "months",
    ),
    (
        "How many visits were there in May? |  | Counted from today, that period is in: days, weeks, months, years or none?",
        "none",
    ),
    ("¿Quién viene mañana? |  | Counted from today, that period is in: days, weeks, months, years or none?", "days"),
];

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Days,
    Weeks,
    Months,
    Years,
}

/// The modifiers of SQLite's date functions that lead from today to `day`.
/// The 30th is today's day or a month's last, which `is_calendar` decides where it could be both.
fn modifiers(day: Date, today: Date, unit: Unit, is_calendar: bool) -> Option<Vec<String>> {
    let days = |from: Date| from.duration_until(day).as_hours() / 24;
    let years = i64::from(day.year() - today.year());
    let months = years * 12 + i64::from(day.month() - today.month());
    let is_same_day = day.day() == today.day() && day.day() > 1;
    let is_last = day == day.last_of_month() && (is_calendar || !is_same_day);
    let (start, offsets) = match unit {
        _ if day == today && day.day() > 1 && !is_last && unit != Unit::Weeks => (vec![], vec![]),
        Unit::Days => (vec![], vec![(days(today), "days")]),
        Unit::Weeks => {
            let since_monday = i64::from(today.weekday().to_monday_zero_offset());
            match days(today) {
                // "The last two weeks" begin on today's weekday, and "last week" on a Monday.
                whole if whole % 7 == 0 && (1..6).contains(&since_monday) => (vec![], vec![(whole, "days")]),
                other => (vec!["-6 days", "weekday 1"], vec![(other + since_monday, "days")]),
            }
        }
        Unit::Months if is_last => (vec!["start of month"], vec![(months + 1, "months"), (-1, "days")]),
        Unit::Months | Unit::Years if is_same_day && !is_last => (vec![], vec![(months, "months")]),
        Unit::Months => (vec!["start of month"], vec![(months, "months"), (i64::from(day.day()) - 1, "days")]),
        Unit::Years => {
            let (months, days) = if is_last { (day.month(), -1) } else { (day.month() - 1, day.day() - 1) };
            (vec!["start of year"], vec![(years * 12 + i64::from(months), "months"), (days.into(), "days")])
        }
    };
    let offsets = offsets.into_iter().filter(|(count, _)| *count != 0).map(|(count, unit)| format!("{count:+} {unit}"));
    (years.abs() <= 100).then(|| start.into_iter().map(str::to_owned).chain(offsets).collect())
}

/// A day, a month or a year that is written out, as its first day and the format that gives it.
fn period(expr: &Expr) -> Option<(Date, &'static str)> {
    let text = expr.text()?.trim_end_matches('%').trim_end_matches('-');
    let (rest, format) = match text.len() {
        4 => ("-01-01", "%Y"),
        7 => ("-01", "%Y-%m"),
        10 => ("", "%Y-%m-%d"),
        _ => return None,
    };
    Some((format!("{text}{rest}").parse().ok()?, format))
}

fn from_today(format: &str, day: Date, today: Date, unit: Unit, is_calendar: bool) -> Option<Expr> {
    // The first day of a month or a year is only its stand-in, and no day to count to.
    let unit = match format {
        "%Y" if unit != Unit::Months => Unit::Years,
        "%Y-%m" | "%m" if unit != Unit::Years => Unit::Months,
        _ => unit,
    };
    let arguments = ["now".to_owned()].into_iter().chain(modifiers(day, today, unit, is_calendar)?).map(Expr::Text);
    Some(match format {
        "%Y-%m-%d" => Expr::call("date", arguments.collect()),
        _ => Expr::call("strftime", [Expr::Text(format.to_owned())].into_iter().chain(arguments).collect()),
    })
}

/// The month that `strftime('%m', …)` is compared with.
fn month_alone(expr: &Expr) -> Option<i8> {
    let Expr::Apply(Op::Compare("="), sides) = expr else { return None };
    matches!(sides[0].as_call(), Some(("strftime", [format, ..])) if format.text() == Some("%m")).then_some(())?;
    sides[1].text()?.parse().ok()
}

/// What a comparison or a call has as its operands, if it is about a time. Elsewhere `'1984'` is no year.
fn time_operands<'e>(expr: &'e Expr, schema: &Schema) -> &'e [Expr] {
    let Expr::Apply(Op::Compare(_) | Op::Between | Op::In | Op::Function(_), operands) = expr else { return &[] };
    let is_time = |part: &Expr| {
        part.field().and_then(|field| field.place).is_some_and(|place| schema.column(place).is_time())
            || matches!(part.as_call(), Some(("date" | "datetime" | "julianday" | "strftime", _)))
    };
    if expr.parts().into_iter().any(is_time) { operands } else { &[] }
}

/// The days, months and years that a statement has written out.
fn written_days(select: &Select, schema: &Schema) -> Vec<Date> {
    let operands = select.parts().into_iter().flat_map(|part| time_operands(part, schema));
    operands.filter_map(period).map(|(day, _)| day).collect()
}

/// Whether it compares a month, a week or a day apart from its year.
fn compares_part_of_year(expr: &Expr) -> bool {
    let is_part =
        |part: &Expr| matches!(part.as_call(), Some(("strftime", [Expr::Text(format), ..])) if !format.contains("%Y"));
    matches!(expr, Expr::Apply(Op::Compare(_) | Op::Between | Op::In, _)) && expr.parts().into_iter().any(is_part)
}

/// Nothing if a date cannot be written as an offset, since half of a period would then move.
fn make_relative(mut select: Select, schema: &Schema, today: Date, unit: Unit) -> Option<Select> {
    let month = select.parts().into_iter().find_map(month_alone).filter(|_| unit == Unit::Months);
    let stays = |part: &Expr| compares_part_of_year(part) && (month.is_none() || month_alone(part) != month);
    if unit != Unit::Years && select.parts().into_iter().any(stays) {
        return None;
    }
    let days = written_days(&select, schema);
    let (year, is_calendar) = (days.first().unwrap_or(&today).year(), days.iter().any(|day| day.day() == 1));
    let first_of_month = month.map(|month| Date::new(year, month, 1)).transpose().ok()?;
    let mut is_whole = true;
    let mut change = |expr: &mut Expr| {
        let is_month = month.is_some() && month_alone(expr) == month;
        let (false, Expr::Apply(_, parts)) = (time_operands(expr, schema).is_empty(), expr) else { return };
        for part in parts {
            let written = match period(part) {
                Some((day, "%Y")) => Some((first_of_month.unwrap_or(day), "%Y")),
                None if is_month && part.text().is_some() => first_of_month.map(|day| (day, "%m")),
                other => other,
            };
            let Some((day, format)) = written else {
                is_whole &= part.text().and_then(|text| text.get(..10)?.parse::<Date>().ok()).is_none();
                continue;
            };
            let unit = if format == "%Y" && month.is_none() { Unit::Years } else { unit };
            match from_today(format, day, today, unit, is_calendar) {
                Some(own) if part.text().is_some_and(|text| text.ends_with('%')) => {
                    *part = Expr::Apply(Op::Compute("||"), vec![own, Expr::Text("%".into())]);
                }
                Some(own) => *part = own,
                None => is_whole = false,
            }
        }
    };
    select.for_each(&mut |each| each.rewrite(&mut change));
    is_whole.then_some(select)
}

impl Work<'_, '_> {
    /// The statement with offsets in place of dates that the person has not given, if it has any.
    pub(super) async fn relative(&mut self, select: &Select) -> Step<Option<Select>> {
        let (said, parts) = (numerals(&self.asked.requests), select.parts());
        let years: Vec<f64> = written_days(select, &self.schema).iter().map(|day| day.year().into()).collect();
        // A year that is said fixes the period, also where it ends in the next.
        let is_given = |year: &f64| said.iter().any(|own| (own - year).abs() <= 1.0);
        if years.iter().any(is_given) || years.is_empty() && !parts.iter().any(|part| month_alone(part).is_some()) {
            return Ok(None);
        }
        let picked = self.pick(&EXAMPLES, QUESTION, &["days", "weeks", "months", "years"]).await?;
        let unit = picked.map(|place| [Unit::Days, Unit::Weeks, Unit::Months, Unit::Years][place]);
        Ok(unit.and_then(|unit| make_relative(select.clone(), &self.schema, self.conversation.today(), unit)))
    }
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;
    use jiff::civil::date;

    use super::*;

    fn evaluate(connection: &rusqlite::Connection, today: Date, modifiers: &[String]) -> String {
        let arguments: String = modifiers.iter().map(|modifier| format!(", '{modifier}'")).collect();
        connection.query_row(&format!("SELECT date('{today}'{arguments})"), [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn an_offset_gives_the_same_day_today_and_moves_by_its_unit() {
        let (connection, mut random) = (rusqlite::Connection::open_in_memory().unwrap(), fastrand::Rng::with_seed(1));
        for _ in 0..4_000 {
            let today = date(2027, 1, 1) + random.i32(0..800).days();
            let (day, unit) = (
                today + random.i32(-400..400).days(),
                random.choice([Unit::Days, Unit::Weeks, Unit::Months, Unit::Years]).unwrap(),
            );
            assert_eq!(
                evaluate(&connection, today, &modifiers(day, today, unit, random.bool()).unwrap()),
                day.to_string()
            );
        }
        for (day, unit, later) in [
            (date(2027, 1, 1), Unit::Months, "2027-02-01"),
            (date(2027, 1, 31), Unit::Months, "2027-02-28"),
            (date(2026, 9, 30), Unit::Months, "2026-10-15"),
            (date(2026, 1, 1), Unit::Years, "2027-01-01"),
            (date(2026, 12, 21), Unit::Weeks, "2027-01-04"),
            (date(2026, 12, 31), Unit::Days, "2027-01-16"),
        ] {
            assert_eq!(
                evaluate(&connection, date(2027, 1, 15), &modifiers(day, date(2026, 12, 30), unit, false).unwrap()),
                later
            );
        }
    }
}
