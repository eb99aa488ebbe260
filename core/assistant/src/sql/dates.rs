//! SQLite's date functions in PostgreSQL and MySQL.

use abiline_query::Dialect;

use super::print::Printer;
use super::tree::Expr;

/// A part of a format in SQLite, PostgreSQL and MySQL.
const FORMATS: [[&str; 3]; 10] = [
    ["%G", "IYYY", "%x"],
    ["%Y", "YYYY", "%Y"],
    ["%m", "MM", "%m"],
    ["%d", "DD", "%d"],
    ["%H", "HH24", "%H"],
    ["%M", "MI", "%i"],
    ["%S", "SS", "%s"],
    ["%j", "DDD", "%j"],
    ["%V", "IW", "%v"],
    ["%W", "IW", "%v"],
];
const UNITS: [&str; 6] = ["second", "minute", "hour", "day", "month", "year"];

impl Printer<'_> {
    /// Nothing for another function, or for a use that cannot be translated. The database then refuses it.
    pub(super) fn date_function(&self, name: &str, arguments: &[Expr]) -> Option<String> {
        let is_postgres = self.dialect() == Dialect::Postgres;
        let seconds = |moment: String| match is_postgres {
            true => format!("extract(EPOCH FROM CAST({moment} AS TIMESTAMP))"),
            false => format!("timestampdiff(SECOND, '1970-01-01', {moment})"),
        };
        Some(match (name, arguments) {
            ("date", _) => format!("CAST({} AS DATE)", self.moment(arguments)?),
            ("time", _) => format!("CAST({} AS TIME)", self.moment(arguments)?),
            ("datetime", _) => self.moment(arguments)?,
            ("unixepoch", _) => seconds(self.moment(arguments)?),
            ("julianday", _) if is_postgres => {
                format!("(CAST({} AS DOUBLE PRECISION) / 86400 + 2440587.5)", seconds(self.moment(arguments)?))
            }
            ("julianday", _) => format!("({} / 86400e0 + 2440587.5)", seconds(self.moment(arguments)?)),
            ("strftime", [Expr::Text(format), rest @ ..]) => match (format.as_str(), self.moment(rest)?) {
                ("%s", moment) => self.dialect().as_text(&seconds(moment)),
                ("%w", moment) => self.dialect().as_text(&self.weekday(&moment)),
                (format, moment) if is_postgres => format!("to_char({moment}, {})", self.format(format, 1)?),
                (format, moment) => format!("date_format({moment}, {})", self.format(format, 2)?),
            },
            _ => return None,
        })
    }

    /// Sunday is 0.
    fn weekday(&self, moment: &str) -> String {
        match self.dialect() {
            Dialect::Postgres => format!("extract(DOW FROM {moment})"),
            _ => format!("(dayofweek({moment}) - 1)"),
        }
    }

    /// `column` is the dialect's in [`FORMATS`].
    fn format(&self, format: &str, column: usize) -> Option<String> {
        // The weeks are ISO's, so a year beside one must be too, or the end of December would join its January.
        let has_week = format.contains("%W") || format.contains("%V");
        let format = if has_week { format.replace("%Y", "%G") } else { format.to_owned() };
        let (mut text, mut rest) = (String::new(), format.as_str());
        while let Some(first) = rest.chars().next() {
            let known = FORMATS.iter().find(|known| rest.starts_with(known[0]));
            match known {
                Some(known) => text += known[column],
                None if first == '%' => return None,
                // PostgreSQL would take a letter for a part of the date.
                None if first.is_alphabetic() && column == 1 => text += &format!("\"{first}\""),
                None => text.push(first),
            }
            rest = &rest[known.map_or(first.len_utf8(), |known| known[0].len())..];
        }
        Some(self.dialect().literal(&text))
    }

    /// A time, and then its modifiers.
    fn moment(&self, arguments: &[Expr]) -> Option<String> {
        let is_postgres = self.dialect() == Dialect::Postgres;
        let start = match arguments.first() {
            Some(time) if self.is_moment(time) => self.operand(time),
            Some(time) if time.text().is_none_or(|text| !text.eq_ignore_ascii_case("now")) => {
                format!("CAST({} AS {})", self.expr(time), if is_postgres { "TIMESTAMP" } else { "DATETIME" })
            }
            _ => "localtimestamp".to_owned(),
        };
        let modify = |moment: String, modifier: &Expr| {
            let modifier = modifier.text()?.to_lowercase();
            Some(match modifier.split_whitespace().collect::<Vec<_>>()[..] {
                ["localtime" | "utc"] => moment,
                ["start", "of", unit @ ("day" | "month" | "year")] if is_postgres => {
                    format!("date_trunc('{unit}', {moment})")
                }
                ["start", "of", unit @ ("day" | "month" | "year")] => {
                    let format = if unit == "day" {
                        "%Y-%m-%d"
                    } else if unit == "month" {
                        "%Y-%m-01"
                    } else {
                        "%Y-01-01"
                    };
                    format!("CAST(date_format({moment}, '{format}') AS DATETIME)")
                }
                ["weekday", day] => {
                    let days =
                        format!("(({} - {}) % 7)", day.parse::<u8>().ok()?.checked_add(7)?, self.weekday(&moment));
                    self.later(&moment, &days, "day")
                }
                [count, unit] => {
                    let unit = UNITS.into_iter().find(|known| *known == unit.trim_end_matches('s'))?;
                    self.later(&moment, &format!("({})", count.parse::<i32>().ok()?), unit)
                }
                _ => return None,
            })
        };
        arguments.iter().skip(1).try_fold(start, modify)
    }

    fn later(&self, moment: &str, count: &str, unit: &str) -> String {
        match self.dialect() {
            Dialect::Postgres => format!("({moment} + {count} * INTERVAL '1 {unit}')"),
            _ => format!("date_add({moment}, INTERVAL {count} {})", unit.to_uppercase()),
        }
    }
}
