//! The batches of an import, and what the check has found for each.

use std::ops::Range;

use abiline_engine::Id;
use abiline_sheets::{Sheet, list_parts};
use abiline_store::records::BatchReport;
use serde::{Deserialize, Serialize};

use super::shapes::{Counts, SheetMapping};

/// One transaction takes this many rows, unless they have more values or text than that.
const BATCH_ROWS: usize = 500;
const BATCH_VALUES: usize = 10_000;
const BATCH_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub(super) struct Batch {
    pub sheet: usize,
    pub rows: Range<usize>,
}

/// It is stored with the check, since the batches before this one may change the keys and names that it has gone by.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Findings {
    /// The stored entity of each row that has one, by the row's place.
    pub entities: Vec<(usize, Id)>,
    /// What each text means in each column of references.
    pub targets: Vec<(usize, String, Id)>,
    pub counts: Counts,
    pub problems: usize,
}

impl Findings {
    /// Nothing if one has none.
    pub fn of_all(reports: &[BatchReport]) -> Option<Vec<Self>> {
        reports.iter().map(|report| Self::deserialize(&report.findings.as_ref()?.0).ok()).collect()
    }
}

pub(super) fn batches_of(sheet: usize, own: &Sheet, mapping: &SheetMapping) -> Vec<Batch> {
    let (mut batches, mut start, mut values, mut bytes) = (Vec::new(), 0, 0, 0);
    for (place, row) in own.rows.iter().enumerate() {
        for (cell, column) in row.cells.iter().zip(&mapping.columns) {
            let text = cell.as_text().unwrap_or_default();
            values += if column.list { list_parts(text).count() } else { 1 };
            bytes += text.len();
        }
        let is_full = place + 1 - start == BATCH_ROWS || values >= BATCH_VALUES || bytes >= BATCH_BYTES;
        if is_full || place + 1 == own.rows.len() {
            batches.push(Batch { sheet, rows: start..place + 1 });
            (start, values, bytes) = (place + 1, 0, 0);
        }
    }
    batches
}
