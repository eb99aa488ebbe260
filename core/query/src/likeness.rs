//! Whether one result holds the rows of another.

use serde_json::Value as Json;

use crate::result::Table;

/// How many choices of columns are tried. Many columns with the same values would give too many.
const MAX_TRIES: usize = 2_000;

/// A number to two places, and a date or a text without what only its storage adds.
fn comparable(cell: &Json) -> String {
    let text = Table::text(cell);
    match (text.trim().parse::<f64>(), text.trim().parse::<jiff::civil::DateTime>()) {
        (Ok(number), _) => format!("{:.2}", number + 0.0),
        (_, Ok(moment)) => moment.to_string(),
        _ => text.trim().to_owned(),
    }
}

/// Unlike in a score, a text of digits stays a text, and a small number keeps two digits.
fn strictly_comparable(cell: &Json) -> String {
    match cell.as_f64() {
        Some(number) if number != 0.0 && number.abs() < 0.1 => format!("{number:.1e}"),
        Some(_) => comparable(cell),
        None => Table::text(cell),
    }
}

fn project(rows: &[Vec<String>], columns: impl Iterator<Item = usize> + Clone) -> Vec<Vec<&String>> {
    let mut rows: Vec<Vec<_>> = rows.iter().map(|row| columns.clone().map(|place| &row[place]).collect()).collect();
    rows.sort();
    rows
}

impl Table {
    /// Whether some of its columns hold the other's rows, in any order, with numbers to two places.
    pub fn holds(&self, other: &Self) -> bool {
        self.holds_as(other, comparable)
    }

    /// Whether the other has the same rows. It may have more columns, or fewer if it lacks no figure.
    pub fn is_confirmed_by(&self, other: &Self) -> bool {
        let figures = |table: &Self| table.rows.iter().flatten().filter(|cell| cell.is_number()).count();
        other.holds_as(self, strictly_comparable)
            || figures(self) == figures(other) && self.holds_as(other, strictly_comparable)
    }

    fn holds_as(&self, other: &Self, comparable: fn(&Json) -> String) -> bool {
        if self.rows.len() != other.rows.len() || self.rows.is_empty() {
            return self.rows.len() == other.rows.len();
        }
        let [own, wanted] = [self, other]
            .map(|table| Vec::from_iter(table.rows.iter().map(|row| row.iter().map(comparable).collect::<Vec<_>>())));
        let all = 0..other.columns.len();
        if self.columns.len() == all.len() && project(&own, all.clone()) == project(&wanted, all) {
            return true;
        }
        let mut waiting: Vec<Vec<usize>> = vec![Vec::new()];
        for _ in 0..MAX_TRIES {
            let Some(chosen) = waiting.pop() else { break };
            if project(&own, chosen.iter().copied()) == project(&wanted, 0..chosen.len()) {
                if chosen.len() == other.columns.len() {
                    return true;
                }
                waiting.extend((0..self.columns.len()).rev().map(|next| [&chosen[..], &[next]].concat()));
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn table(rows: Json) -> Table {
        let rows: Vec<Vec<Json>> = serde_json::from_value(rows).unwrap();
        Table { columns: vec![String::new(); rows[0].len()], rows, ..Table::default() }
    }

    #[test]
    fn a_result_is_confirmed_only_with_its_figures() {
        let confirms = |rows| table(json!([["007", "a", 0.004]])).is_confirmed_by(&table(rows));
        assert!(confirms(json!([[0.004, "007"]])) && confirms(json!([["a", "007", 0.00401, 9]])));
        assert!(
            ![json!([["007"]]), json!([["007", "a", 0.001]]), json!([["7", "a", 0.004]])].into_iter().any(confirms)
        );
    }

    #[test]
    fn order_and_further_columns_do_not_count_and_pairs_and_repeats_do() {
        let right = table(json!([["a", 1.004, "2026-01-01 00:00:00"], ["b ", 2, "2026-01-02 00:00:00"]]));
        let is_right = |rows| table(rows).holds(&right);
        assert!(is_right(json!([[2, "x", "b", "2026-01-02"], [1, "y", "a", "2026-01-01"]])));
        assert!(!is_right(json!([[1, "b", "2026-01-02"], [2, "a", "2026-01-01"]])));
        assert!(!is_right(json!([[1, "a", "2026-01-01"], [2, "b", "2026-01-02"], [2, "b", "2026-01-02"]])));
    }
}
