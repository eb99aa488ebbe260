//! Which type each sheet goes to, and by which key.

use abiline_engine::EntityType;
use abiline_engine::internal::ServerDraft;
use abiline_sheets::{Sheet, fold, free_name, name_for};

use super::choices::Choices;
use super::habits::Habits;
use super::links::find_link;
use super::matching::{file_stem, find_type};
use super::notes::{short_rows, tell_losses};
use super::properties::Mapper;
use super::questions::settle_spellings;
use super::shapes::{ColumnMapping, KeyCase, Question, SheetMapping};
use crate::columns::ID;
use crate::database_settings::parse_zone;
use crate::error::{Error, Result};

/// What is in doubt about where a sheet's table begins and ends.
fn frame_question(sheet: &Sheet) -> Question {
    let (mut open, header) = (Question::default(), sheet.header_row);
    if let Some(heading) = &sheet.doubtful_heading {
        let question = format!(
            "Is row {header} the header, with \"{heading:.50}\" in it? Give `headerRow`, or 0 if there is none"
        );
        open.ask(question, "headerRow", [header, sheet.other_header_row]);
    }
    if let Some(start) = sheet.doubtful_footer {
        let [before, first, last] = [start - 1, start, sheet.rows.len() - 1].map(|place| &sheet.rows[place]);
        let (quoted, [before, last]) = (first.quoted(), [before.number, last.number]);
        let question = format!(
            "From {quoted} on, the rows may be notes or another table. Which is its last record? Give `lastRow` as {before} or {last}"
        );
        open.ask(question, "lastRow", [before, last]);
    }
    open
}

fn map_type(
    reader: &ServerDraft,
    sheet: &Sheet,
    choices: &Choices,
    place: usize,
    earlier: &[SheetMapping],
) -> Result<SheetMapping> {
    let choice = &choices.sheets[place];
    let file_stem = choices.file_name.as_deref().map(file_stem);
    // One sheet is more often named after its program than after its contents.
    let is_alone = choices.sheets.len() == 1 && !sheet.is_from_database && find_type(reader, &sheet.name).is_none();
    let own = file_stem.filter(|_| is_alone).or(Some(sheet.name.as_str())).filter(|name| !name.is_empty());
    let wanted = choice.entity_type.as_deref().or(own);
    let wanted = wanted.ok_or_else(|| Error::invalid("Say which `type` the rows are of"))?.trim();
    let existing = find_type(reader, wanted);
    let is_free = |name: &str| {
        !EntityType::is_reserved(name)
            && reader.catalogue().named(name).is_none()
            && earlier.iter().all(|other| other.entity_type != name)
    };
    Ok(SheetMapping {
        name: sheet.name.clone(),
        entity_type: existing.map_or_else(|| free_name(&name_for(wanted), "imported", is_free), |own| own.name.clone()),
        label: format!("{wanted:.200}"),
        new: existing.is_none(),
        skip: choice.skip == Some(true),
        header_row: sheet.header_row,
        rows: sheet.rows.len(),
        left_out: sheet.left_out.clone(),
        notes: sheet.notes.iter().cloned().chain(short_rows(sheet)).collect(),
        clashes: choice.clashes,
        open: frame_question(sheet),
        ..SheetMapping::default()
    })
}

/// The sheets with their types, and as yet no columns.
pub(super) fn map_types(reader: &ServerDraft, sheets: &[Sheet], choices: &Choices) -> Result<Vec<SheetMapping>> {
    choices.refuse_unknown_columns(sheets)?;
    let mut mappings: Vec<SheetMapping> = Vec::new();
    for (place, sheet) in sheets.iter().enumerate() {
        let mapping = map_type(reader, sheet, choices, place, &mappings)?;
        if !mapping.skip && mappings.iter().any(|other| !other.skip && other.entity_type == mapping.entity_type) {
            let name = mapping.entity_type;
            return Err(Error::invalid(format!("Two sheets are for the type {name}; import them one by one")));
        }
        mappings.push(mapping);
    }
    Ok(mappings)
}

/// Where a reference leads to a column of another sheet, that column's property is what its cells name.
fn follow_links(sheets: &[Sheet], mappings: &mut [SheetMapping], place: usize) {
    for column in 0..mappings[place].columns.len() {
        let Some((to, key)) = find_link(sheets, |to| !mappings[to].skip, place, column) else { continue };
        let (target, key) = (mappings[to].entity_type.clone(), mappings[to].columns[key].property.clone());
        let own = &mut mappings[place].columns[column];
        if own.target.as_ref() == Some(&target) {
            own.target_key = own.target_key.take().or(key);
        }
    }
}

/// The key as properties, from properties or headings.
fn resolve_key(mapping: &SheetMapping, key: &str) -> Result<String> {
    let property = |part: &str| {
        let is_named =
            |column: &&ColumnMapping| column.property.as_ref() == Some(&fold(part)) || fold(&column.name) == fold(part);
        let known = || mapping.columns.iter().filter_map(|own| own.property.as_deref()).collect::<Vec<_>>().join(", ");
        let missing =
            || Error::invalid(format!("No column is for the key `{:.100}`; there are {:.500}", part.trim(), known()));
        mapping.columns.iter().find(is_named).and_then(|column| column.property.clone()).ok_or_else(missing)
    };
    Ok(key.split(',').map(property).collect::<Result<Vec<_>>>()?.join(","))
}

/// The key that the file itself has, or else the one that the type was last imported by.
fn usual_key(sheet: &Sheet, mapping: &mut SheetMapping, remembered: Option<String>) -> Option<String> {
    let primary: Option<Vec<String>> =
        sheet.primary_key.iter().map(|&at| mapping.columns[at].property.clone()).collect();
    let primary = primary.filter(|key| !key.is_empty()).map(|key| key.join(","));
    primary.or(mapping.column_of(ID).filter(|_| !mapping.new).map(|_| ID.to_owned())).or_else(|| {
        let key = remembered?;
        let is_whole = key.split(',').all(|property| mapping.column_of(property).is_some());
        mapping.notes.push(match is_whole {
            true => format!("The key is {key}, as in the type's earlier files. To add every row, give `key` as null"),
            false => format!("The type's earlier files had the key {key}, which this one lacks, so every row is new"),
        });
        is_whole.then_some(key)
    })
}

/// `habits` are those of each sheet's type.
pub(super) fn map_columns(
    reader: &ServerDraft,
    sheets: &[Sheet],
    choices: &Choices,
    mut mappings: Vec<SheetMapping>,
    habits: &[Habits],
) -> Result<Vec<SheetMapping>> {
    for (place, (choice, habits)) in choices.sheets.iter().zip(habits).enumerate() {
        mappings[place].columns = Mapper { reader, sheets, mappings: &mappings, place, habits }.columns(choice)?;
    }
    (0..sheets.len()).for_each(|place| follow_links(sheets, &mut mappings, place));

    let common_key = |mapping: &SheetMapping| choices.key.as_ref().map(|key| resolve_key(mapping, key));
    if let Some(Err(error)) = mappings.iter().filter_map(common_key).max_by_key(Result::is_ok) {
        return Err(error);
    }
    let zone = parse_zone(&choices.time_zone)?;
    for (((mapping, sheet), choice), habits) in mappings.iter_mut().zip(sheets).zip(&choices.sheets).zip(habits) {
        let entity_type = reader.catalogue().named(&mapping.entity_type);
        mapping.key = match &choice.key {
            Some(given) => {
                given.as_deref().filter(|key| !key.is_empty()).map(|key| resolve_key(mapping, key)).transpose()?
            }
            None if let Some(Ok(key)) = common_key(mapping) => Some(key),
            None => usual_key(sheet, mapping, entity_type.and_then(|own| habits.key(own))),
        };
        let id_of = |column: &ColumnMapping| entity_type?.definition(column.property.as_deref()?)?.id();
        let definitions: Vec<_> = mapping.columns.iter().map(id_of).collect();
        let key: Vec<_> = mapping.key_columns().into_iter().map(|at| definitions[at]).collect();
        let is_primary = !key.is_empty() && mapping.key_columns() == sheet.primary_key;
        mapping.key_case = choice.key_case.or(habits.key_case(&key)).or(is_primary.then_some(KeyCase::Different));
        settle_spellings(sheet, &mut mapping.columns, &definitions, habits, &zone);
        mapping.columns.iter_mut().enumerate().for_each(|(at, column)| tell_losses(sheet, at, column, &zone));
    }
    Ok(mappings)
}
