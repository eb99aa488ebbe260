//! Excel's workbooks. A formula gives the result that was saved with it.

mod cells;
mod format;
mod parts;
mod survey;

use std::collections::{BTreeMap, HashMap};
use std::io::Cursor;

use abiline_engine::{Kind, Result};
use calamine::{DataRef, Reader, SheetType, Xlsx};
use format::NumberFormat;
use parts::unreadable;
use survey::{Position, SheetSurvey, Survey};

use super::size::{MAX_COLUMNS, MAX_SHEETS, Size, over};
use crate::cell::Cell;
use crate::frame::Frame;
use crate::header::Merge;
use crate::row::Row;
use crate::sheet::Sheet;

/// What the formats of a sheet's cells show.
#[derive(Default)]
struct Looks {
    /// By the column.
    codes: BTreeMap<usize, Kind>,
    labels: BTreeMap<usize, String>,
    struck_rows: Vec<u32>,
}

fn cell_name((row, column): Position) -> String {
    format!("{}{row}", rust_xlsxwriter::column_number_to_name(column as u16))
}

fn unsaved_formula(survey: &SheetSurvey, at: Position) -> Cell {
    let formula = survey.formulas.get(&at).map_or("a formula".to_owned(), |text| format!("the formula ={text}"));
    Cell::Fault(
        format!("has {formula} with no saved result, so the workbook must first be saved from a spreadsheet").into(),
    )
}

/// Cell by cell, because a range would take memory for every empty one too.
fn read_rows(workbook: &mut Xlsx<Cursor<&[u8]>>, survey: &SheetSurvey) -> Result<(Vec<Row>, Looks)> {
    let counts_from_1904 = workbook.has_1904_epoch();
    let mut stored = workbook.worksheet_cells_reader(&survey.name).map_err(unreadable)?;
    let (mut rows, mut looks, mut styles) = (Vec::<Row>::new(), Looks::default(), HashMap::new());
    while let Some((next, style)) = stored.next_cell_with_style_id().map_err(unreadable)? {
        let (format, is_struck) = styles.entry(style.min(stored.styles().len())).or_insert_with(|| {
            let style = stored.styles().get(style);
            let format = style.and_then(|own| own.number_format.as_ref()).map(|own| NumberFormat::of(&own.format_code));
            (format.unwrap_or_default(), style.and_then(|own| own.font.as_ref()).is_some_and(|font| font.strikethrough))
        });
        let at @ (number, column) = (next.get_position().0.saturating_add(1), next.get_position().1 as usize);
        let cell = match survey.unsaved.binary_search(&at) {
            Ok(_) => unsaved_formula(survey, at),
            Err(_) => cells::cell(next.get_value(), format, counts_from_1904),
        };
        match rows.last_mut() {
            _ if cell.is_empty() => continue,
            _ if column >= MAX_COLUMNS => return Err(over(MAX_COLUMNS, "columns")),
            Some(row) if row.number > number => return Err(unreadable("its rows are out of order")),
            Some(row) if row.number == number => {}
            last => {
                last.into_iter().for_each(|row| row.cells.shrink_to_fit());
                rows.push(Row { number, ..Row::default() });
            }
        }
        match format {
            _ if !matches!(next.get_value(), DataRef::Int(_) | DataRef::Float(_)) => {}
            NumberFormat::Digits(_) if cell.as_text().is_some() => _ = looks.codes.insert(column, Kind::String),
            NumberFormat::Labelled(label) => _ = looks.labels.entry(column).or_insert_with(|| label.clone()),
            _ => {}
        }
        looks.struck_rows.extend((*is_struck && looks.struck_rows.last() != Some(&number)).then_some(number));
        if let Some(row) = rows.last_mut() {
            row.set(column, cell);
        }
    }
    Ok((rows, looks))
}

/// A script writes an array formula in its first cell, and zeros or nothing in the others.
fn spread_unsaved(rows: &mut [Row], survey: &SheetSurvey, size: &mut Size) -> Result<()> {
    for Merge { rows: numbers, columns } in &survey.unsaved_arrays {
        let first = rows.partition_point(|row| row.number < *numbers.start());
        for row in rows[first..].iter_mut().take_while(|row| numbers.contains(&row.number)) {
            size.add_cells(columns.end.saturating_sub(row.cells.len()).max(columns.len()).max(1))?;
            columns.clone().for_each(|at| row.set(at, unsaved_formula(survey, (*numbers.start(), columns.start))));
        }
    }
    Ok(())
}

/// A value that is merged over several rows belongs to each of them.
fn fill_down(rows: &mut [Row], merges: &[Merge], size: &mut Size) -> Result<()> {
    for Merge { rows: numbers, columns } in merges.iter().filter(|merge| !merge.columns.is_empty()) {
        let Ok(first) = rows.binary_search_by_key(numbers.start(), |row| row.number) else { continue };
        let Some((top, below)) = rows[first..].split_first_mut() else { continue };
        for row in
            below.iter_mut().take_while(|row| !top.cell(columns.start).is_empty() && numbers.contains(&row.number))
        {
            size.add_cells((columns.start + 1).saturating_sub(row.cells.len()).max(1))?;
            size.add_text(top.cell(columns.start).as_text().map_or(0, str::len))?;
            row.set(columns.start, top.cell(columns.start).clone());
        }
    }
    Ok(())
}

fn report(sheet: &mut Sheet, survey: &SheetSurvey, looks: Looks) {
    let listed = |what: &str, items: Vec<String>| {
        let more = if items.len() > 10 { format!(" and {} more", items.len() - 10) } else { String::new() };
        (!items.is_empty()).then(|| format!("{what}: {}{more}", items[..items.len().min(10)].join(", ")))
    };
    let rows =
        |numbers: &[u32]| numbers.iter().filter(|&&own| sheet.place_of(own).is_some()).map(u32::to_string).collect();
    let hidden = sheet.columns.iter().enumerate().filter(|(at, _)| survey.hidden_columns.contains(at));
    let merged = survey.merges.iter().filter(|own| sheet.place_of(*own.rows.start()).is_some());
    let is_early = |cell: &Cell| matches!(cell, Cell::Date(day) if day.year() < 1900);
    let early = sheet.rows.iter().filter(|row| row.cells.iter().any(is_early)).map(|row| row.number.to_string());
    let notes = [
        listed("These rows have a date before 1900, which some programs write a day early", early.collect()),
        listed("These rows are hidden, and are imported too", rows(&survey.hidden_rows)),
        listed("These columns are hidden, and are imported too", hidden.map(|(_, name)| name.clone()).collect()),
        listed("These rows have text that is struck through, and are imported too", rows(&looks.struck_rows)),
        listed(
            "These cells are merged, and give their value to each of their rows in the first of their columns",
            merged.map(|own| cell_name((*own.rows.start(), own.columns.start))).collect(),
        ),
    ];
    sheet.notes.extend(notes.into_iter().flatten());
    let label = |(at, label): (usize, String)| {
        Some(format!("the \"{label:.40}\" that the numbers in \"{}\" are shown with", sheet.columns.get(at)?))
    };
    let extra = |(what, at): (&&str, &Option<String>)| {
        at.as_ref().map_or((*what).to_owned(), |at| format!("{what}, as in {at:.20}"))
    };
    let left_out: Vec<String> =
        looks.labels.into_iter().filter_map(label).chain(survey.extras.iter().map(extra)).collect();
    sheet.left_out.extend(left_out);
    sheet.declared = looks.codes;
}

/// A hidden sheet is left out.
pub fn read(bytes: &[u8], frames: &BTreeMap<String, Frame>) -> Result<Vec<Sheet>> {
    let Survey { sheets: surveys, hidden_sheets, mut size, .. } = Survey::of(bytes)?;
    let (mut workbook, mut sheets) = (Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?, Vec::new());
    for survey in surveys {
        if workbook.sheets_metadata().iter().any(|own| own.name == survey.name && own.typ != SheetType::WorkSheet) {
            continue;
        }
        let (mut rows, looks) = read_rows(&mut workbook, &survey)?;
        spread_unsaved(&mut rows, &survey, &mut size)?;
        fill_down(&mut rows, &survey.merges, &mut size)?;
        let mut sheet =
            frames.get(&survey.name).copied().unwrap_or_default().sheet(&survey.name, rows, &survey.merges)?;
        report(&mut sheet, &survey, looks);
        sheets.push(sheet);
    }
    if let Some(first) = sheets.iter_mut().find(|sheet| !sheet.columns.is_empty()) {
        first
            .left_out
            .extend(hidden_sheets.iter().take(MAX_SHEETS).map(|name| format!("the hidden sheet \"{name:.80}\"")));
    }
    Ok(sheets)
}
