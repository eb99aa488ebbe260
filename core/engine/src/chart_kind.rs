//! The kinds of chart.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChartKind {
    /// One number.
    Figure,
    Bar,
    /// Bars whose series stand end to end.
    Stacked,
    Pie,
    /// Over days, months or years.
    Line,
    /// No picture says it better than the rows do.
    Table,
}
