//! The file of an import's refused rows, and its way back.

use std::collections::BTreeMap;

use abiline_engine::internal::Decimal;
use abiline_engine::{Id, Kind};
use abiline_sheets::{Cell, Format, Row, Sheet, Writer, fold};
use abiline_store::records::{ImportStatus, ReportLines, StoredImport};

use super::choices::{ColumnChoice, Mend, SheetChoice, fits_record};
use super::details::{Details, READING};
use super::report::{lines, stored};
use super::shapes::{ColumnMapping, RowProblem, SheetMapping};
use crate::columns::PROBLEM;
use crate::error::{Error, Result};
use crate::member::Member;

/// After a row's problems, with the import's id, the sheet's place and the row's number.
const MARK: &str = " (import ";

/// That of the numbers which have none of their own.
fn file_decimal(mapping: &SheetMapping) -> Decimal {
    if mapping.columns.iter().any(|own| own.decimal == Some(Decimal::Comma)) { Decimal::Comma } else { Decimal::Point }
}

/// As a spreadsheet would save it, so that one opens it in the same way.
fn separator(mapping: &SheetMapping) -> u8 {
    if file_decimal(mapping) == Decimal::Comma { b';' } else { b',' }
}

/// Nothing for a column that is not of numbers.
fn decimal_of(column: &ColumnMapping, mapping: &SheetMapping) -> Option<Decimal> {
    column.is_read_as(&[Kind::Number]).then(|| column.decimal.unwrap_or(file_decimal(mapping)))
}

/// In its column's own spelling.
fn written(row: &Row, at: usize, mapping: &SheetMapping) -> Cell {
    match (row.cell(at), mapping.columns.get(at).and_then(|own| decimal_of(own, mapping))) {
        (cell @ (Cell::Number(_) | Cell::Amount(..)), Some(decimal)) => Cell::of_text(&cell.text_with(decimal)),
        (cell, _) => cell.clone(),
    }
}

/// As CSV, each with its problems in a first column: those of the named sheet, or of the first that has any.
pub async fn refused_rows(member: &Member, id: Id, sheet: Option<&str>) -> Result<Vec<u8>> {
    let details = Details::of(&stored(member, id).await?)?;
    let problems: Vec<RowProblem> = lines(member, id, details.check, ReportLines::Problems, 0, u32::MAX).await?;
    let name = sheet.or(problems.first().map(|first| first.sheet.as_str()));
    let name = name.ok_or_else(|| Error::not_found("No row is refused"))?;
    let place = details.mappings.iter().position(|own| fold(&own.name) == fold(name));
    let place = place.ok_or_else(|| Error::not_found("The file has no such sheet"))?;
    let _turn = READING.acquire().await;
    let (sheets, mapping) = (details.sheets(&member.database, id).await?, &details.mappings[place]);
    let sheet = sheets.get(place).ok_or_else(|| Error::not_found("The file has no such sheet"))?;
    let mut reasons: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for RowProblem { row, column, message, hint, .. } in problems.iter().filter(|problem| problem.sheet == sheet.name) {
        let column = column.as_ref().map(|column| format!(", {column}")).unwrap_or_default();
        reasons.entry(*row).or_default().push(format!("Row {row}{column}: {message}; {hint}"));
    }
    let (mut file, headings) = (Vec::new(), [&[PROBLEM.to_owned()], &sheet.columns[..]].concat());
    let mut writer = Writer::with_separator(Format::Csv, &mut file, "", &headings, separator(mapping))?;
    for (row, reasons) in sheet.rows.iter().filter_map(|row| Some((row, reasons.get(&row.number)?))) {
        let problem = Cell::of_text(&format!("{}{MARK}{id}/{place}/{})", reasons.join(". "), row.number));
        let columns = (0..row.cells.len().max(sheet.columns.len())).filter(|&at| !row.lacks(at));
        writer.write(&[problem].into_iter().chain(columns.map(|at| written(row, at, mapping))).collect::<Vec<_>>())?;
    }
    writer.finish()?;
    Ok(file)
}

fn read_mark(row: &Row) -> Option<(Id, usize, u32)> {
    let (_, mark) = row.cell(0).as_text()?.strip_suffix(')')?.rsplit_once(MARK)?;
    let [import, sheet, row] = mark.split('/').collect::<Vec<_>>()[..] else { return None };
    Some((import.parse().ok()?, sheet.parse().ok()?, row.parse().ok()?))
}

/// The import that a file of refused rows has come from.
pub(super) struct Origin {
    pub import: StoredImport,
    pub details: Details,
    place: usize,
}

impl Origin {
    /// Nothing for any other file, and if the import is another person's or is gone.
    pub async fn of(member: &Member, sheets: &[Sheet]) -> Result<Option<Self>> {
        let [sheet] = sheets else { return Ok(None) };
        let mark = sheet.rows.iter().take_while(|_| sheet.columns[0] == PROBLEM).find_map(read_mark);
        let Some((id, place, _)) = mark else { return Ok(None) };
        let Some(import) = member.database.imports().get(id).await?.filter(|own| own.user == member.person) else {
            return Ok(None);
        };
        let details = Details::of(&import)?;
        Ok((place < details.mappings.len()).then_some(Self { import, details, place }))
    }

    pub fn mapping(&self) -> &SheetMapping {
        &self.details.mappings[self.place]
    }

    /// With another separator, a spreadsheet has written the numbers in its own way.
    fn keeps_spelling(&self, sheet: &Sheet) -> bool {
        sheet.name.is_empty() && sheet.decimal.is_some() == (separator(self.mapping()) == b',')
    }

    /// The cells in which the file differs, if the import still waits and they are all that differs.
    pub async fn mends(&self, member: &Member, sheet: &Sheet) -> Result<Option<SheetChoice>> {
        let mapping = self.mapping();
        let has_its_columns = sheet.columns[1..].iter().eq(mapping.columns.iter().map(|own| &own.name));
        let is_waiting = self.import.status == ImportStatus::Pending && self.details.applied_rows.is_none();
        if !is_waiting || !has_its_columns || !self.keeps_spelling(sheet) {
            return Ok(None);
        }
        let original = self.details.sheets(&member.database, self.import.id).await?.swap_remove(self.place);
        let mut old_rows: BTreeMap<u32, &Row> = original.rows.iter().map(|row| (row.number, row)).collect();
        let mut cells = Vec::new();
        for row in &sheet.rows {
            let mark = read_mark(row).filter(|(import, place, _)| (*import, *place) == (self.import.id, self.place));
            let old = mark.and_then(|(.., number)| old_rows.remove(&number));
            let Some(old) = old.filter(|old| row.cells.len() <= 1 + old.cells.len().max(mapping.columns.len())) else {
                return Ok(None);
            };
            for at in 0..old.cells.len().max(mapping.columns.len()) {
                let column = original.columns.get(at).cloned().unwrap_or_else(|| format!("Column {}", at + 1));
                let value = row.cell(at + 1).text().into_owned();
                cells.extend((value != written(old, at, mapping).text()).then_some(Mend {
                    row: old.number,
                    column,
                    value,
                }));
            }
        }
        let fits = fits_record(self.details.choices.sheets.iter().flat_map(|own| &own.cells).chain(&cells));
        Ok(fits.then(|| SheetChoice { name: mapping.name.clone(), cells, ..SheetChoice::default() }))
    }

    /// For an import of its own, which reads the rows as the first one did.
    pub fn choice(&self, sheet: &Sheet) -> SheetChoice {
        let (mapping, chosen) = (self.mapping(), &self.details.choices.sheets[self.place]);
        let column = |own: &ColumnMapping| {
            let (chosen, is_settled) = (chosen.column(&own.name), own.open.question.is_none());
            ColumnChoice {
                name: own.name.clone(),
                property: own.property.clone().map(Some).or(chosen.property),
                kind: own.kind,
                target: own.target.clone(),
                target_key: own.target_key.clone(),
                date_order: own.date_order.filter(|_| is_settled),
                decimal: decimal_of(own, mapping).filter(|_| is_settled && self.keeps_spelling(sheet)),
                percent: own.percent,
                ..chosen
            }
        };
        let is_there = |own: &&ColumnMapping| sheet.columns.contains(&own.name);
        SheetChoice {
            name: sheet.name.clone(),
            entity_type: Some(mapping.entity_type.clone()),
            key: mapping.key.clone().map(Some).or(chosen.key.clone()),
            key_case: mapping.key_case,
            clashes: mapping.clashes,
            header_row: Some(sheet.header_row),
            last_row: Some(u32::MAX),
            columns: mapping.columns.iter().filter(is_there).map(column).collect(),
            ..SheetChoice::default()
        }
    }
}
