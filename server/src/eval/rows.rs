//! Whether a result holds the rows of the right statement.

use abiline_query::Table;
use serde_json::Value as Json;

/// A number to two places, and a date or a text without what only its storage adds.
fn comparable(cell: &Json) -> String {
    let text = Table::text(cell);
    match (text.trim().parse::<f64>(), text.trim().parse::<jiff::civil::DateTime>()) {
        (Ok(number), _) => format!("{:.2}", number + 0.0),
        (_, Ok(moment)) => moment.to_string(),
        _ => text.trim().to_owned(),
    }
}

fn project(table: &Table, columns: &[usize]) -> Vec<Vec<String>> {
    let mut rows: Vec<Vec<_>> =
        table.rows.iter().map(|row| columns.iter().map(|&c| comparable(&row[c])).collect()).collect();
    rows.sort();
    rows
}

/// Whether more of the result's columns can be chosen, so that they hold all that the right one does.
fn completes(result: &Table, right: &Table, chosen: &[usize]) -> bool {
    let wanted: Vec<usize> = (0..chosen.len()).collect();
    project(result, chosen) == project(right, &wanted)
        && (chosen.len() == right.columns.len()
            || (0..result.columns.len()).any(|next| completes(result, right, &[chosen, &[next]].concat())))
}

/// Some of the result's columns must hold the right rows, in any order.
pub fn check(result: Option<&Table>, right: &Table) -> Result<(), String> {
    let result = result.ok_or("no statement was run")?;
    let first = |table: &Table| {
        format!("{} rows, first {:.120}", table.rows.len(), Json::from(table.rows.first().cloned()).to_string())
    };
    match completes(result, right, &[]) {
        true => Ok(()),
        false => Err(format!("the result has {}, and the right one {}", first(result), first(right))),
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
    fn order_and_further_columns_do_not_count_and_pairs_and_repeats_do() {
        let right = table(json!([["a", 1.004, "2026-01-01 00:00:00"], ["b ", 2, "2026-01-02 00:00:00"]]));
        let is_right = |rows| check(Some(&table(rows)), &right).is_ok();
        assert!(is_right(json!([[2, "x", "b", "2026-01-02"], [1, "y", "a", "2026-01-01"]])));
        assert!(!is_right(json!([[1, "b", "2026-01-02"], [2, "a", "2026-01-01"]])));
        assert!(!is_right(json!([[1, "a", "2026-01-01"], [2, "b", "2026-01-02"], [2, "b", "2026-01-02"]])));
    }
}
