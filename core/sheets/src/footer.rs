//! The notes under a table, and the lines that are drawn in one.

use std::sync::LazyLock;

use regex::Regex;

use crate::cell::Cell;
use crate::row::Row;
use crate::spelling::pattern;

/// More rows than this under a table are a part of it.
const MAX_NOTES: usize = 50;

/// A line of dashes, or the fence around a block of code.
pub(crate) fn is_rule(row: &Row) -> bool {
    static RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[:+|]?[-=_]{3}[-=_+:| ]*|(?:```|~~~)\w*)$"));
    let is_dashes = |cell: &Cell| cell.as_text().is_some_and(|text| RULE.is_match(text));
    row.cells.iter().all(|cell| cell.is_empty() || is_dashes(cell))
}

pub(crate) enum Footer {
    None,
    /// From the row at this place on.
    Sure(usize),
    Doubtful(usize),
}

/// `rows` are those under a header of `width` columns.
pub(crate) fn find_footer(rows: &[Row], width: usize) -> Footer {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:[*†‡§¹²³©]|#\s|//|[(\[]?(?:[0-9]{1,2}|[a-z])[)\]]\s|\([0-9]+ \p{L}+\)$)"));
    static LABEL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\p{L}+(?: \p{L}+){0,2} ?:(?:\s|$)"));
    let has = |place: usize, mark: &Regex| rows[place].first_text().is_some_and(|text| mark.is_match(text));
    let is_apart = |place: usize| place > 0 && rows[place].number > rows[place - 1].number + 1;
    let is_ragged = |place: usize| rows[place].width.is_some_and(|own| usize::from(own) != width);
    let is_marked = |place: usize| has(place, &MARK) || has(place, &LABEL);
    let is_prose = |place: usize| rows[place].first_text().is_some_and(|text| text.split_whitespace().nth(3).is_some());
    let tail = || (rows.len().saturating_sub(MAX_NOTES).max(1)..rows.len()).rev();

    // A note in a CSV file falls into several cells if it has the separator in it.
    let may_be_note = |&place: &usize| {
        width > 1 && rows[place].filled() == 1 || is_marked(place) && (is_ragged(place) || is_apart(place))
    };
    let is_note = |&place: &usize| is_marked(place) || is_prose(place) && (is_apart(place) || is_ragged(place));
    let start = tail().take_while(may_be_note).filter(is_note).last();
    let has_such_records = |start: usize| rows[..start].iter().any(|row| row.filled() <= rows[start].filled());

    // What is set apart and sparser than any record, as a statement's closing balance is.
    let end = start.unwrap_or(rows.len());
    let block = tail().find(|&place| place < end && is_apart(place)).filter(|&first| {
        let fullest = rows[first..end].iter().map(Row::filled).max().unwrap_or(0);
        (1..first).all(|place| !is_apart(place)) && rows[..first].iter().all(|row| row.filled() > fullest)
    });
    // Words that are set apart, between two rows that have numbers or dates there, head another table.
    let is_header = |&place: &usize| {
        let [above, own, below] = [place - 1, place, place + 1].map(|place| &rows[place]);
        let is_amid_data =
            |at| own.cell(at).as_text().is_some() && [above, below].iter().any(|row| row.cell(at).is_data_like());
        is_apart(place)
            && own.filled() > 1
            && !own.cells.iter().any(|cell| cell.is_data_like() || cell.is_placeholder())
            && (0..width).any(is_amid_data)
    };
    let is_sentence =
        |place: usize| is_ragged(place) || rows[place].first_text().is_some_and(|text| text.ends_with('.'));
    match ((1..end.saturating_sub(1)).find(is_header).or(block), start) {
        (Some(first), _) => Footer::Doubtful(first),
        (_, Some(start)) if !is_marked(start) && !is_sentence(start) => Footer::Doubtful(start),
        (_, Some(start)) if has_such_records(start) && !(is_apart(start) && is_marked(start)) => {
            Footer::Doubtful(start)
        }
        (_, Some(start)) => Footer::Sure(start),
        _ => Footer::None,
    }
}
