//! What shape a result has, and bringing it into one that can be drawn.

use std::collections::HashSet;

use jiff::civil::Date;
use serde_json::Value as Json;

use crate::result::Table;

pub(super) const MAX_POINTS: usize = 1_000;
/// More colours cannot be told apart.
pub(super) const MAX_SERIES: usize = 8;

/// A number too large to lay out is left to the table.
pub(super) fn is_numeric(table: &Table, column: usize) -> bool {
    let cells = || table.rows.iter().map(|row| &row[column]).filter(|cell| !cell.is_null());
    cells().next().is_some() && cells().all(|cell| cell.as_f64().is_some_and(|number| number.abs() < 1e15))
}

/// A line has no place for a row without a day, or for two on the same one.
pub(super) fn is_over_time(table: &Table) -> bool {
    let days = table.rows.iter().filter_map(|row| moment(&row[0]).map(f64::to_bits));
    days.collect::<HashSet<_>>().len() == table.rows.len()
}

/// Rows of a label, a category and a number, as a row for each label with a column for each category.
pub(super) fn spread_by_category(table: &Table) -> Option<Table> {
    // Where labels repeat, whole numbers beside them are years, quarters or ratings rather than amounts.
    let is_category =
        || !is_numeric(table, 1) || table.rows.iter().all(|row| row[1].as_f64().is_none_or(|own| own.fract() == 0.0));
    if table.columns.len() != 3 || table.rows.len() > MAX_POINTS * MAX_SERIES || !is_category() {
        return None;
    }
    let mut spread = Table { columns: table.columns[..1].to_vec(), rows: Vec::new(), ..table.clone() };
    let mut places = std::collections::HashMap::new();
    for row in &table.rows {
        let category = Table::text(&row[1]);
        let column = spread.columns[1..].iter().position(|own| *own == category).map(|at| at + 1);
        let column = column.unwrap_or_else(|| {
            spread.columns.push(category);
            spread.columns.len() - 1
        });
        let place = *places.entry(&row[0]).or_insert_with(|| {
            spread.rows.push([vec![row[0].clone()], vec![Json::Null; MAX_SERIES]].concat());
            spread.rows.len() - 1
        });
        *spread.rows[place].get_mut(column).filter(|cell| cell.is_null())? = row[2].clone();
    }
    spread.rows.iter_mut().for_each(|row| row.truncate(spread.columns.len()));
    if adds_up(table) {
        let amounts = spread.rows.iter_mut().flat_map(|row| &mut row[1..]);
        amounts.filter(|cell| cell.is_null()).for_each(|cell| *cell = 0.into());
    }
    (spread.rows.len() < table.rows.len()).then_some(spread)
}

/// Where a day, a month, a quarter or a year lies, in days.
pub(super) fn moment(cell: &Json) -> Option<f64> {
    let text = Table::text(cell);
    let day = match text.len() {
        4 if ("1000".."3000").contains(&text.as_str()) => format!("{text}-01-01"),
        7 if let Some(quarter @ 1..=4) = text.get(5..).and_then(|own| own.strip_prefix('Q')?.parse::<u8>().ok()) => {
            format!("{text:.4}-{:02}-01", quarter * 3 - 2)
        }
        7 => format!("{text}-01"),
        _ => text.get(..10).filter(|day| day.matches('-').count() == 2)?.to_owned(),
    };
    Some(Date::ZERO.duration_until(day.parse().ok()?).as_hours() as f64 / 24.0)
}

/// Whether it has counts or sums of all there is, so that what has no row is zero. An average has no such value.
fn adds_up(table: &Table) -> bool {
    let sql = table.sql.to_lowercase();
    let calls = |names: &[&str]| names.iter().any(|name| sql.contains(&format!("{name}(")));
    // These may have left a row out on purpose.
    let is_partial = [" limit ", " having ", " over ", " or ", " in ('"].iter().any(|part| sql.contains(part));
    calls(&["count", "sum", "total"]) && !calls(&["avg", "min", "max"]) && !is_partial
}

/// Counts or sums by month, with zeros for the months in between that have no row.
pub(super) fn with_empty_months(table: &Table) -> Option<Table> {
    let sql = adds_up(table).then(|| table.sql.to_lowercase())?;
    let number = |row: &Vec<Json>| {
        let text = row[0].as_str()?;
        let (year, month) =
            text.split_once('-').or((sql.contains("'%m'") || sql.contains("'mm'")).then_some(("0", text)))?;
        let month = month.parse::<u32>().ok().filter(|month| (1..=12).contains(month))?;
        Some(u32::from(year.parse::<u16>().ok()?) * 12 + month - 1)
    };
    let months: HashSet<u32> = table.rows.iter().map(number).collect::<Option<_>>()?;
    let span = *months.iter().min()?..=*months.iter().max()?;
    let mut filled = (span.clone().count() <= MAX_POINTS && months.len() == table.rows.len()).then(|| table.clone())?;
    for month in span.filter(|month| !months.contains(month)) {
        let label = format!("{:04}-{:02}", month / 12, month % 12 + 1);
        let zeros = table.columns[1..].iter().map(|_| Json::from(0));
        filled.rows.push([label.trim_start_matches("0000-").into()].into_iter().chain(zeros).collect());
    }
    (filled.rows.len() > table.rows.len()).then(|| {
        filled.rows.sort_by_key(number);
        filled
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_month_without_rows_is_zero_for_a_sum_and_absent_for_an_average() {
        let filled = |sql: &str, rows: Json| {
            let (columns, rows) = (vec!["month".into(), "figure".into()], serde_json::from_value(rows).unwrap());
            json!(
                with_empty_months(&Table { sql: sql.into(), columns, rows, ..Table::default() })
                    .map(|table| table.rows)
            )
        };
        let rows = json!([["2025-12", 5], ["2026-02", 7]]);
        assert_eq!(filled("SELECT m, SUM(x)", rows.clone()), json!([["2025-12", 5], ["2026-01", 0], ["2026-02", 7]]));
        assert_eq!(filled("SELECT m, avg(x)", rows), Json::Null);
        let of_a_year = filled("SELECT strftime('%m', d), count(*)", json!([["01", 5], ["03", 7]]));
        assert_eq!(of_a_year, json!([["01", 5], ["02", 0], ["03", 7]]));
    }
}
