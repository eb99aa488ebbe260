//! CSV and TSV, with whichever separator.

use std::collections::BTreeMap;
use std::io::Read;

use abiline_engine::internal::Decimal;
use abiline_engine::{Error, Result};
use csv::StringRecord;
use encoding_rs::Encoding;
use regex::Regex;

use super::size::{MAX_LINE_BYTES, Size};
use crate::cell::{Cell, looks_like_formula};
use crate::frame::Frame;
use crate::row::Row;
use crate::sheet::Sheet;
use crate::spelling::pattern;

/// Of two that fit equally well the later is taken, since a comma is the likeliest to stand inside a value.
const SEPARATORS: [u8; 4] = [b'|', b',', b';', b'\t'];
/// A line that is read after the file's own. If it does not come out as a row, a quote was left open.
const END: &str = "\0";

fn reader<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text)
}

/// The one with which the most lines have the same number of cells, and more than one.
fn find_separator(text: &str) -> u8 {
    let fit = |separator: &u8| {
        let mut widths = BTreeMap::<usize, usize>::new();
        for record in reader(text.as_bytes().take(1 << 20), *separator).into_byte_records().take(100).flatten() {
            *widths.entry(record.len()).or_default() += 1;
        }
        widths.into_iter().filter(|&(width, _)| width > 1).map(|(_, lines)| lines).max().unwrap_or(0)
    };
    SEPARATORS.into_iter().max_by_key(fit).filter(|best| fit(best) > 0).unwrap_or(b'\t')
}

/// Takes off what keeps a spreadsheet from running a text as a formula, or from dropping its zeros.
fn cell(text: &str) -> Cell {
    let quoted = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).filter(|inner| !inner.contains('"'));
    Cell::of_text(quoted.or(text.strip_prefix('\'').filter(|rest| looks_like_formula(rest))).unwrap_or(text))
}

/// What a row must look like. The reader would let two stray quotes swallow the rows between them.
fn well_quoted(separator: u8) -> Regex {
    let mark = format!(r"\x{separator:02X}");
    let cell = format!(r#"(?:"(?:[^"]|"")*" *|[^"{mark}][^{mark}]*|)"#);
    pattern(&format!("^{cell}(?:{mark}{cell})*$"))
}

/// Calls `see` with each row's number, its line, and its cells up to the last that is not empty.
fn for_each_row(
    text: &str,
    separator: u8,
    mut see: impl FnMut(u32, &str, &StringRecord, usize) -> Result<()>,
) -> Result<()> {
    let all = text.as_bytes().chain(&b"\n"[..]).chain(END.as_bytes());
    let (mut records, mut record, mut number, mut start) = (reader(all.take(0), separator), StringRecord::new(), 0, 0);
    loop {
        number += 1 + empty_lines(text.as_bytes(), start);
        let blank = text.as_bytes()[start..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        // The reader would hold a line of any length.
        records.get_mut().set_limit((blank + MAX_LINE_BYTES) as u64);
        let too_long = || {
            Error::invalid(format!(
                "Row {number} has over {} MiB, or a quote in it is never closed",
                MAX_LINE_BYTES >> 20
            ))
        };
        // It takes many bytes for each empty cell, so it is not given what is plainly too long.
        if text.as_bytes()[start + blank..]
            .get(..MAX_LINE_BYTES)
            .is_some_and(|own| !own.iter().any(|byte| matches!(byte, b'\r' | b'\n')))
        {
            return Err(too_long());
        }
        let has_row = records.read_record(&mut record);
        if records.get_ref().limit() == 0 {
            return Err(too_long());
        }
        if !has_row.map_err(|error| Error::invalid(error.to_string()))? || record.iter().eq([END]) {
            return Ok(());
        }
        if record.as_slice().ends_with(END) {
            return Err(Error::invalid(format!("A quote in row {number} is never closed")));
        }
        let end = text.len().min(records.position().byte() as usize);
        let line = text.get(std::mem::replace(&mut start, end)..end).unwrap_or_default().trim_matches(['\r', '\n']);
        let is_blank = record.as_slice().trim().is_empty();
        let width = if is_blank {
            0
        } else {
            record.len() - record.iter().rev().take_while(|own| own.trim().is_empty()).count()
        };
        see(number, line, &record, width)?;
    }
}

pub fn read(bytes: &[u8], encoding: Option<&str>, frame: Frame) -> Result<Sheet> {
    let label = encoding.unwrap_or("utf-8");
    let unknown = || Error::invalid(format!("`{label:.40}` is no encoding; give one such as windows-1252"));
    let (text, used, is_malformed) = Encoding::for_label(label.as_bytes()).ok_or_else(unknown)?.decode(bytes);
    if !is_malformed && text.contains(END) {
        return Err(Error::invalid(
            "The file has zero bytes in it, so it is damaged, is no text, or needs the `encoding` utf-16le",
        ));
    }
    if is_malformed {
        return Err(Error::invalid(format!(
            "The file is not text in {}. Save it as CSV UTF-8, or name its `encoding`, such as windows-1252",
            used.name()
        )));
    }
    // Excel's way of naming the separator.
    let (text, separator) = match text.as_bytes() {
        [b's', b'e', b'p', b'=', named, b'\r' | b'\n', ..] => (&text[5..], *named),
        _ => (&text[..], find_separator(&text)),
    };
    let (mut size, mut rows, well_quoted) = (Size::default(), Vec::new(), well_quoted(separator));
    for_each_row(text, separator, |number, line, _, width| {
        if line.contains('"') && !well_quoted.is_match(line) {
            return Err(Error::invalid(format!(
                "In row {number}, a cell begins with a quote and does not end with one. Put quotes around the whole cell, and double those inside it"
            )));
        }
        size.add_row(width)
    })?;
    for_each_row(text, separator, |number, _, record, width| {
        let cells: Vec<Cell> = record.iter().take(width).map(cell).collect();
        let row = Row { number, width: Some(record.len().try_into().unwrap_or(u16::MAX)), cells };
        rows.extend((row.filled() > 0).then_some(row));
        Ok(())
    })?;
    // Where decimals have a comma, spreadsheets separate the cells with something else.
    Ok(Sheet { decimal: (separator == b',').then_some(Decimal::Point), ..frame.sheet("", rows, &[])? })
}

/// How many stand at this place. The reader passes over them, and a spreadsheet counts them.
fn empty_lines(text: &[u8], start: usize) -> u32 {
    let is_line_end = |at: &usize| text[*at] == b'\r' || text[..*at].last() != Some(&b'\r');
    (start..text.len()).take_while(|&at| matches!(text[at], b'\r' | b'\n')).filter(is_line_end).count() as u32
}
