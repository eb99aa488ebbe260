//! A chart, chosen from the shape of a result.

mod draw;
mod shape;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::result::Table;
pub use abiline_engine::internal::ChartKind;
use shape::{MAX_POINTS, MAX_SERIES, is_numeric, is_over_time, spread_by_category, with_empty_months};

const MAX_BARS: usize = 40;
/// With more columns than this, a result is drawn only on request.
const USUAL_SERIES: usize = 4;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Chart {
    pub kind: ChartKind,
    /// The column of the labels and then those of the numbers, or that of the categories and that of the number.
    pub columns: Vec<String>,
    /// Absent for a table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub svg: Option<String>,
}

impl Chart {
    pub fn of(table: &Table) -> Self {
        Self::as_wanted(table, None)
    }

    /// A result that does not have the shape for the `wanted` kind gets the one that suits it.
    pub fn as_wanted(table: &Table, wanted: Option<ChartKind>) -> Self {
        let columns = table.columns.clone();
        // Unasked, three columns are as likely to be a list as a figure for each category.
        let has_names = || !is_numeric(table, 1) || table.columns[1].ends_with("year");
        let spread = spread_by_category(table).filter(|own| wanted.is_some() || is_over_time(own) && has_names());
        let is_spread = spread.is_some();
        let most = if wanted.is_some() || is_spread { MAX_SERIES } else { USUAL_SERIES };
        let table = spread.as_ref().unwrap_or(table);
        let filled = with_empty_months(table);
        let table = filled.as_ref().unwrap_or(table);
        let (width, height) = (table.columns.len(), table.rows.len());
        let is_amount =
            |column: usize| is_numeric(table, column) && (is_spread || !table.columns[column].ends_with("year"));
        let has_series = (2..=1 + most).contains(&width) && (1..width).all(is_amount) && height > 1 && !table.truncated;
        let amounts = || table.rows.iter().flat_map(|row| &row[1..]).filter_map(Json::as_f64);
        let are_shares = || has_series && amounts().all(|own| own >= 0.0) && amounts().any(|own| own > 0.0);
        let fits = |kind: &ChartKind| match kind {
            ChartKind::Figure => (width, height) == (1, 1) && is_numeric(table, 0),
            ChartKind::Line => has_series && height <= MAX_POINTS && is_over_time(table),
            ChartKind::Bar => has_series && height <= MAX_BARS,
            ChartKind::Stacked => are_shares() && height <= MAX_BARS,
            ChartKind::Pie => are_shares() && width == 2 && height <= MAX_SERIES,
            ChartKind::Table => true,
        };
        let kinds = wanted.into_iter().chain([ChartKind::Figure, ChartKind::Line, ChartKind::Bar]);
        let kind = kinds.into_iter().find(fits).unwrap_or(ChartKind::Table);
        Self { kind, columns, svg: draw::svg(kind, table) }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_category_is_a_series_whatever_it_is_called_and_a_missing_sum_is_zero() {
        for [one, other] in [[json!(2024), json!(2025)], [json!("last year"), json!("this year")]] {
            let rows = json!([["2026-01", one, 7], ["2026-01", other, 5], ["2026-02", one, 3]]);
            let (columns, rows) =
                (["month", "yr", "sold"].map(String::from).into(), serde_json::from_value(rows).unwrap());
            let table = Table { sql: "SELECT m, y, sum(x)".into(), columns, rows, ..Table::default() };
            assert_eq!(json!(spread_by_category(&table).unwrap().rows), json!([["2026-01", 7, 5], ["2026-02", 3, 0]]));
            assert_eq!(Chart::as_wanted(&table, Some(ChartKind::Stacked)).kind, ChartKind::Stacked);
        }
    }
}
