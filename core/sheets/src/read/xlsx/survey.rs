//! A first pass over a workbook, which keeps no cell. It counts the limits, and notes what the reader of cells does not tell.

use std::collections::{BTreeMap, HashMap, HashSet};

use abiline_engine::Result;
use quick_xml::events::BytesStart;

use super::parts::{Parts, Xml, attribute, is_set, too_long, unreadable};
use crate::header::Merge;
use crate::read::size::{MAX_CELL_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, MAX_SHEETS, Size, over};

/// Of the parts that are loaded whole, such as the styles.
const MAX_ELEMENTS: usize = 500_000;
const MAX_ELEMENT_BYTES: usize = 32 << 20;
/// How many formulas of a sheet are quoted in their refusals.
const MAX_QUOTED: usize = 1_000;

/// A row's number, from 1, and a column's place, from 0.
pub(super) type Position = (u32, usize);

#[derive(Default)]
pub(super) struct SheetSurvey {
    pub name: String,
    pub hidden_rows: Vec<u32>,
    pub hidden_columns: HashSet<usize>,
    pub merges: Vec<Merge>,
    /// The formulas that have no saved result, in order.
    pub unsaved: Vec<Position>,
    /// The cells that such formulas would fill, where that is more than their own.
    pub unsaved_arrays: Vec<Merge>,
    pub formulas: BTreeMap<Position, String>,
    /// What it has besides its cells, each with the first place where it stands, if that is told.
    pub extras: BTreeMap<&'static str, Option<String>>,
}

#[derive(Default)]
pub(super) struct Survey {
    pub sheets: Vec<SheetSurvey>,
    pub hidden_sheets: Vec<String>,
    pub size: Size,
    /// The length of each shared string.
    strings: Vec<u32>,
    /// A script says so, since it has worked out no formula. It may have saved 0 for each.
    needs_calculation: bool,
}

fn position(name: &str) -> Option<Position> {
    let (letters, digits) = name.split_at(name.find(|c: char| c.is_ascii_digit()).filter(|&at| at <= 3)?);
    let column = letters.bytes().fold(0, |column, letter| column * 26 + usize::from(letter & 31));
    Some((digits.parse().ok()?, column.checked_sub(1)?))
}

fn range(element: &BytesStart<'_>) -> Option<Merge> {
    let (from, to) =
        attribute(element, "ref")?.split_once(':').and_then(|(from, to)| position(from).zip(position(to)))?;
    Some(Merge { rows: from.0..=to.0, columns: from.1..(to.1 + 1).min(MAX_COLUMNS) })
}

/// The cell that is being read.
#[derive(Default)]
struct Current {
    kind: Option<String>,
    formula: Option<String>,
    /// The cells that its formula fills.
    array: Option<Merge>,
    has_value: bool,
    /// The start of its value.
    value: String,
    length: usize,
}

impl Survey {
    pub fn of(bytes: &[u8]) -> Result<Self> {
        let (mut parts, mut survey) = (Parts::open(bytes)?, Self::default());
        let (mut listed, mut targets, mut elements, mut bytes) = (Vec::new(), HashMap::new(), 0, 0);
        let whole = ["workbook.xml", "workbook.xml.rels", ".rels", "styles.xml", "theme1.xml"]
            .map(|name| (name, parts.find(name)));
        for (part, place) in whole.into_iter().flat_map(|(name, places)| places.into_iter().map(move |own| (name, own)))
        {
            parts.read(place, |xml| {
                match xml {
                    Xml::Start("calcPr", element) => survey.needs_calculation = is_set(element, "fullCalcOnLoad"),
                    Xml::Start("sheet", element) => {
                        listed.push(["name", "id", "state"].map(|name| attribute(element, name).unwrap_or_default()))
                    }
                    Xml::Start("Relationship", element) if part == "workbook.xml.rels" => {
                        targets.extend(attribute(element, "Id").zip(attribute(element, "Target")));
                    }
                    _ => {}
                }
                match xml {
                    Xml::Start(_, element) => (elements, bytes) = (elements + 1, bytes + element.len()),
                    Xml::Text(text) | Xml::End(text) => bytes += text.len(),
                }
                if elements > MAX_ELEMENTS || bytes > MAX_ELEMENT_BYTES {
                    Err(over(MAX_ELEMENTS, "styles and names"))
                } else {
                    Ok(())
                }
            })?;
        }
        parts.find("sharedStrings.xml").into_iter().try_for_each(|place| survey.read_strings(&mut parts, place))?;
        for [name, id, state] in listed {
            if !["", "visible"].contains(&state.as_str()) {
                survey.hidden_sheets.push(name);
                continue;
            }
            if survey.sheets.len() == MAX_SHEETS {
                return Err(over(MAX_SHEETS, "sheets"));
            }
            let [place] = targets.get(&id).map(|path| parts.find(path)).unwrap_or_default()[..] else {
                return Err(unreadable(format!("the sheet \"{name:.80}\" is missing")));
            };
            let sheet = survey.read_sheet(&mut parts, place)?;
            survey.sheets.push(SheetSurvey { name, ..sheet });
        }
        Ok(survey)
    }

    fn read_strings(&mut self, parts: &mut Parts<'_>, place: usize) -> Result<()> {
        let mut all = Size::default();
        parts.read(place, |xml| match xml {
            Xml::Start("si", _) => {
                self.strings.push(0);
                all.add_cells(1)
            }
            Xml::Text(text) if let Some(length) = self.strings.last_mut() => {
                *length += text.len() as u32;
                if *length as usize > MAX_CELL_BYTES { Err(too_long()) } else { all.add_text(text.len()) }
            }
            _ => Ok(()),
        })
    }

    fn read_sheet(&mut self, parts: &mut Parts<'_>, place: usize) -> Result<SheetSurvey> {
        let (mut sheet, mut cell) = (SheetSurvey::default(), Current::default());
        let (mut at, mut width, mut is_hidden, mut inside): (Position, _, _, _) = ((0, 0), 0, false, ' ');
        parts.read(place, |xml| {
            match xml {
                Xml::Start("row", row) => {
                    at = (attribute(row, "r").and_then(|own| own.parse().ok()).unwrap_or(at.0.saturating_add(1)), 0);
                    is_hidden = is_set(row, "hidden");
                }
                Xml::Start("c", element) => {
                    at = attribute(element, "r").and_then(|name| position(&name)).unwrap_or(at);
                    cell = Current { kind: attribute(element, "t"), ..Current::default() };
                }
                Xml::Start("f", element) => {
                    (inside, cell.formula) = ('f', Some(String::new()));
                    cell.array = range(element).filter(|_| attribute(element, "t").as_deref() == Some("array"));
                }
                Xml::Start("v" | "t", _) => (inside, cell.has_value) = ('v', true),
                Xml::End("f" | "v" | "t") => inside = ' ',
                Xml::Text(text) if inside != ' ' => {
                    let kept = cell.formula.as_mut().filter(|_| inside == 'f').unwrap_or(&mut cell.value);
                    kept.extend(text.chars().take(80_usize.saturating_sub(kept.len())));
                    cell.length += text.len();
                    if cell.length > MAX_CELL_BYTES {
                        return Err(too_long());
                    }
                }
                Xml::End("c") => {
                    if self.count(std::mem::take(&mut cell), at, &mut sheet)? {
                        width = width.max(at.1 + 1);
                    }
                    at.1 += 1;
                }
                Xml::End("row") => {
                    sheet.hidden_rows.extend((is_hidden && width > 0).then_some(at.0));
                    self.size.add_row(std::mem::take(&mut width))?;
                }
                Xml::Start("col", element) if is_set(element, "hidden") => {
                    let [min, max] = ["min", "max"]
                        .map(|name| attribute(element, name).and_then(|own| own.parse().ok()).unwrap_or(1_usize));
                    sheet.hidden_columns.extend(min.saturating_sub(1)..max.min(MAX_COLUMNS));
                }
                Xml::Start("mergeCell", _) if sheet.merges.len() == MAX_ROWS => {
                    return Err(over(MAX_ROWS, "merged cells"));
                }
                Xml::Start("mergeCell", element) => sheet.merges.extend(range(element)),
                Xml::Start("hyperlink", link) => {
                    _ = sheet.extras.entry("the addresses of its links").or_insert_with(|| attribute(link, "ref"))
                }
                Xml::Start("legacyDrawing", _) => _ = sheet.extras.insert("its comments and controls", None),
                Xml::Start("drawing", _) => _ = sheet.extras.insert("its pictures and charts", None),
                _ => {}
            }
            Ok(())
        })?;
        sheet.unsaved.sort_unstable();
        Ok(sheet)
    }

    /// Says whether the cell has anything in it.
    fn count(&mut self, cell: Current, at: Position, sheet: &mut SheetSurvey) -> Result<bool> {
        let Current { kind, formula, array, has_value, value, length } = cell;
        let is_unsaved = match value.trim() {
            "" => self.needs_calculation || !has_value || kind.as_deref() != Some("str"),
            value => self.needs_calculation && value == "0",
        };
        let has_formula = formula.is_some();
        if let Some(formula) = formula.filter(|_| is_unsaved) {
            if sheet.unsaved.len() == MAX_CELLS {
                return Err(over(MAX_CELLS, "cells"));
            }
            sheet.unsaved.push(at);
            sheet.unsaved_arrays.extend(array);
            sheet.formulas.extend((sheet.formulas.len() < MAX_QUOTED && !formula.is_empty()).then_some((at, formula)));
        }
        let length = match kind.as_deref() {
            Some("s") => value
                .trim()
                .parse()
                .ok()
                .and_then(|place: usize| self.strings.get(place))
                .map_or(0, |own| *own as usize),
            None | Some("n" | "b") => usize::from(!value.is_empty()),
            _ if value.is_empty() => 0,
            _ => length,
        };
        self.size.add_text(length).map(|()| length > 0 || has_formula && is_unsaved)
    }
}
