//! Finding a table's header, which may have groups of columns in the rows above it.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use crate::cell::Cell;
use crate::row::Row;

/// How far down a header is looked for.
pub(crate) const HEADER_WITHIN: usize = 30;

/// Cells of a workbook that are shown as one.
pub(crate) struct Merge {
    pub rows: RangeInclusive<u32>,
    pub columns: Range<usize>,
}

/// A year is as likely to head a column as to be in one.
pub(crate) fn is_odd_heading(cell: &Cell) -> bool {
    cell.is_data_like() && !cell.text().parse::<u16>().is_ok_and(|year| (1900..2100).contains(&year))
}

/// The first row that is about as full as the fullest. A title is shorter, or has an empty row after it.
fn first_full_row(rows: &[Row]) -> usize {
    let top = &rows[..rows.len().min(HEADER_WITHIN)];
    let widest = top.iter().map(Row::filled).max().unwrap_or(0);
    let is_header = |place: &usize| {
        let (row, next) = (&top[*place], top.get(place + 1));
        let is_all_words = |row: &Row| !row.cells.iter().any(is_odd_heading);
        let is_set_apart = next.is_some_and(|next| next.number > row.number + 1 && is_all_words(next));
        let is_title = row.filled() < widest && (is_set_apart || !is_all_words(row));
        row.filled() * 2 > widest && !is_title
    };
    (0..top.len()).find(is_header).unwrap_or(0)
}

/// The columns that each of `upper`'s headings stands over, if it groups those of `lower`. `record` is the first row of data.
fn groups(upper: &Row, lower: &Row, record: Option<&Row>, merges: &[Merge]) -> Option<Vec<Range<usize>>> {
    let filled = |row: &Row| (0..row.cells.len()).filter(|&at| !row.cell(at).is_empty()).collect::<Vec<_>>();
    let starts = filled(upper);
    let is_title = starts.len() == 1 && filled(lower).first() == starts.first();
    if upper.number + 1 != lower.number
        || is_title
        || lower.cells.iter().any(|cell| is_odd_heading(cell) || cell.is_placeholder())
    {
        return None;
    }
    let merged: Vec<&Merge> =
        merges.iter().filter(|own| own.rows.contains(&upper.number) && own.columns.len() > 1).collect();
    // In a CSV file, all that is left of a merge is the empty cells after its first.
    let span = |(place, &start): (usize, &usize)| match merged.iter().find(|own| own.columns.start == start) {
        Some(merge) => merge.columns.clone(),
        None if merged.is_empty() => start..starts.get(place + 1).copied().unwrap_or(lower.cells.len().max(start + 1)),
        None => start..start + 1,
    };
    let spans: Vec<Range<usize>> = starts.iter().enumerate().map(span).collect();
    let is_divided = |span: &&Range<usize>| (*span).clone().filter(|&at| !lower.cell(at).is_empty()).count() > 1;
    let (wide, single): (Vec<_>, Vec<_>) = spans.iter().partition(is_divided);
    let is_over_data = |at: usize| record.is_some_and(|row| row.cell(at).is_data_like()) && !lower.cell(at).is_empty();
    let is_whole =
        |span: &&Range<usize>| lower.cell(span.start).is_empty() || lower.cell(span.start) == upper.cell(span.start);
    let is_likely = if merged.is_empty() {
        let repeats = lower.cells.iter().map(Cell::text).collect::<HashSet<_>>().len() < lower.cells.len();
        let is_needed = repeats || wide.len() > 1 || single.iter().any(is_whole);
        let has_words = |at: usize| is_over_data(at) && (repeats || !lower.cell(at).is_data_like());
        is_needed && wide.iter().any(|span| (span.start + 1..span.end).any(has_words))
    } else {
        !wide.is_empty() && (single.iter().all(is_whole) || (0..lower.cells.len()).any(is_over_data))
    };
    (is_likely && (!merged.is_empty() || !upper.cells.iter().any(is_odd_heading))).then_some(spans)
}

/// The place of the header's last row.
pub(crate) fn find_header(rows: &[Row], merges: &[Merge]) -> usize {
    let has_headings_below = |&place: &usize| {
        rows.get(place + 1).is_some_and(|lower| groups(&rows[place], lower, rows.get(place + 2), merges).is_some())
    };
    (first_full_row(rows)..).find(|place| !has_headings_below(place)).unwrap_or(0)
}

/// Each column's heading, after those of its groups. Also returns the place of the header's first row.
pub(crate) fn headings(rows: &[Row], last: usize, merges: &[Merge]) -> (Vec<String>, usize) {
    const MAX_LEVELS: usize = 4;
    let mut parts: Vec<Vec<String>> = rows[last].cells.iter().map(|cell| vec![cell.text().into_owned()]).collect();
    let mut first = last;
    while first > last.saturating_sub(MAX_LEVELS - 1)
        && let Some(spans) = groups(&rows[first - 1], &rows[first], rows.get(last + 1), merges)
    {
        first -= 1;
        for span in spans {
            parts.resize(parts.len().max(span.start + 1), Vec::new());
            let group = rows[first].cell(span.start).text();
            parts.iter_mut().take(span.end).skip(span.start).for_each(|own| own.insert(0, group.to_string()));
        }
    }
    let joined = |mut own: Vec<String>| {
        own.dedup();
        own.iter().flat_map(|part| part.split_whitespace()).take(200).collect::<Vec<_>>().join(" ")
    };
    (parts.into_iter().map(joined).collect(), first)
}
