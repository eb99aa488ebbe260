//! CSV and TSV, with whichever separator.

use std::collections::BTreeMap;
use std::io::Read;

use abiline_engine::{Error, Result};
use encoding_rs::Encoding;
use regex::Regex;

use super::size::Size;
use crate::cell::{Cell, looks_like_formula};
use crate::sheet::Sheet;
use crate::spelling::{Decimal, pattern};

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
        for record in reader(text.as_bytes(), *separator).into_byte_records().take(100).flatten() {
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

pub fn read(bytes: &[u8], encoding: Option<&str>, header_row: Option<u32>) -> Result<Sheet> {
    let label = encoding.unwrap_or("utf-8");
    let unknown = || Error::invalid(format!("`{label:.40}` is no encoding; give one such as windows-1252"));
    let (text, used, is_malformed) = Encoding::for_label(label.as_bytes()).ok_or_else(unknown)?.decode(bytes);
    if is_malformed || text.contains(END) {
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
    let (mut size, mut rows, mut record) = (Size::default(), Vec::new(), csv::StringRecord::new());
    let mut records = reader(text.as_bytes().chain(&b"\n"[..]).chain(END.as_bytes()), separator);
    let (mut number, mut start, well_quoted) = (0, 0, well_quoted(separator));
    while records.read_record(&mut record).map_err(|error| Error::invalid(error.to_string()))? {
        number += 1 + empty_lines(text.as_bytes(), start);
        let end = text.len().min(records.position().byte() as usize);
        let line = text.get(std::mem::replace(&mut start, end)..end).unwrap_or_default().trim_matches(['\r', '\n']);
        if record.iter().eq([END]) {
            break;
        }
        if record.as_slice().ends_with(END) {
            return Err(Error::invalid(format!("A quote in row {number} is never closed")));
        }
        if line.contains('"') && !well_quoted.is_match(line) {
            return Err(Error::invalid(format!(
                "In row {number}, a cell begins with a quote and does not end with one. Put quotes around the whole cell, and double those inside it"
            )));
        }
        size.add(&mut rows, number, record.iter().map(cell).collect())?;
    }
    // Where decimals have a comma, spreadsheets separate the cells with something else.
    Ok(Sheet { decimal: (separator == b',').then_some(Decimal::Point), ..Sheet::new("", rows, header_row)? })
}

/// How many stand at this place. The reader passes over them, and a spreadsheet counts them.
fn empty_lines(text: &[u8], start: usize) -> u32 {
    let is_line_end = |at: &usize| text[*at] == b'\r' || text[..*at].last() != Some(&b'\r');
    (start..text.len()).take_while(|&at| matches!(text[at], b'\r' | b'\n')).filter(is_line_end).count() as u32
}
