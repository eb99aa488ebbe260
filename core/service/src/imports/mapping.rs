//! Which type each sheet goes to, and which property each column.

use abiline_engine::internal::{ServerDraft, is_protected};
use abiline_engine::{Definition, EntityType, Kind, Name, Right};
use abiline_sheets::{Sheet, fold, free_name, kind_of, name_for};

use super::choices::{Choices, ColumnChoice, SheetChoice};
use super::links::find_link;
use super::questions::settle_spellings;
use super::shapes::{ColumnMapping, SheetMapping};
use crate::columns::{ID, PARENT, PROBLEM, definitions};
use crate::error::{Error, Result};

fn find_type<'a>(reader: &'a ServerDraft, text: &str) -> Option<&'a EntityType> {
    let (types, folded) = (|| reader.catalogue().types().filter(|each| !each.system), fold(text));
    let is_labelled =
        |each: &&EntityType| each.labels.iter().chain(&each.plurals).any(|label| fold(&label.string) == folded);
    types().find(|each| each.name == text || each.name == name_for(text)).or_else(|| types().find(is_labelled))
}

fn find_definition<'a>(entity_type: &'a EntityType, heading: &str) -> Option<&'a Definition> {
    let (name, folded) = (name_for(heading), fold(heading));
    let ways: [&dyn Fn(&Definition) -> bool; 4] = [
        &|own| own.name == heading,
        &|own| own.labels.iter().any(|label| fold(&label.string) == folded),
        &|own| own.name == name,
        &|own| own.kind == Kind::Reference && name.strip_suffix("_id") == Some(&own.name),
    ];
    ways.iter().find_map(|is_it| definitions(entity_type).find(|own| is_it(own)))
}

fn map_type(
    reader: &ServerDraft,
    sheet: &Sheet,
    choices: &Choices,
    place: usize,
    earlier: &[SheetMapping],
) -> Result<SheetMapping> {
    let choice = &choices.sheets[place];
    let file_stem = choices.file_name.as_deref().map(|name| name.rsplit_once('.').map_or(name, |(stem, _)| stem));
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
    let doubt = |heading| {
        format!(
            "Is row {} the header, with \"{heading:.50}\" in it? Give `headerRow`, or 0 if there is none",
            sheet.header_row
        )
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
        question: sheet.doubtful_heading.as_ref().map(doubt),
        ..SheetMapping::default()
    })
}

/// The column of a property that is there already, if its heading or the person names one.
fn existing_column(entity_type: Option<&EntityType>, heading: &str, choice: &ColumnChoice) -> Option<ColumnMapping> {
    let chosen = choice.property.clone().flatten();
    let (name, wanted) = (heading.to_owned(), chosen.as_deref().unwrap_or(heading));
    if let ID | PARENT = wanted {
        let kind = Some(if wanted == ID { Kind::String } else { Kind::Reference });
        return Some(ColumnMapping {
            name,
            property: Some(wanted.to_owned()),
            kind,
            ignored: wanted == ID,
            ..Default::default()
        });
    }
    // As an export heads each language of a multilingual property: `Name (et)`.
    let (stem, language) = match heading.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")) {
        Some((stem, code)) if code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_lowercase()) => {
            (stem, Some(code))
        }
        _ => (heading, None),
    };
    let translated = || find_definition(entity_type?, stem).filter(|own| own.multilingual && chosen.is_none());
    let definition = find_definition(entity_type?, wanted).or_else(translated)?;
    Some(ColumnMapping {
        name,
        property: Some(definition.name.clone()),
        kind: Some(definition.kind),
        ignored: !definition.is_writable(),
        list: definition.list,
        multilingual: definition.multilingual,
        language: language.filter(|_| definition.multilingual).map(str::to_owned),
        target: definition.target_type(),
        ..ColumnMapping::default()
    })
}

struct Mapper<'a> {
    reader: &'a ServerDraft,
    sheets: &'a [Sheet],
    mappings: Vec<SheetMapping>,
}

impl Mapper<'_> {
    fn new_column(
        &self,
        place: usize,
        column: usize,
        choice: &ColumnChoice,
        is_free: impl Fn(&str) -> bool,
    ) -> Result<ColumnMapping> {
        let (sheet, own) = (&self.sheets[place], &self.mappings[place]);
        let linked = find_link(self.sheets, |to| !self.mappings[to].skip, place, column)
            .map(|(to, _)| self.mappings[to].entity_type.clone());
        let target = choice
            .target
            .as_ref()
            .map(|given| find_type(self.reader, given).map_or(given, |own| &own.name).clone())
            .or(linked);
        let kind =
            choice.kind.unwrap_or_else(|| if target.is_some() { Kind::Reference } else { kind_of(sheet, column) });
        if kind.field().is_none() {
            return Err(Error::invalid(format!("A column cannot be of the kind {kind}")));
        }
        let name = name_for(&sheet.columns[column]);
        let stem = name.strip_suffix("_id").filter(|stem| kind == Kind::Reference && is_free(stem)).unwrap_or(&name);
        let property = match choice.property.clone().flatten() {
            Some(given) if Name::check(&given).is_ok() && is_free(&given) => given,
            Some(given) => {
                return Err(Error::invalid(format!(
                    "`{given:.100}` cannot be a new property's name; use a-z, digits and _"
                )));
            }
            None if stem.is_empty() => free_name(&format!("column_{}", column + 1), &own.entity_type, is_free),
            None => free_name(stem, &own.entity_type, is_free),
        };
        Ok(ColumnMapping {
            name: sheet.columns[column].clone(),
            property: Some(property),
            kind: Some(kind),
            new: true,
            note: find_type(self.reader, &sheet.columns[column])
                .filter(|other| target.is_none() && other.name != own.entity_type)
                .map(|other| {
                    format!(
                        "There is a type {0}. If the cells name its entities, give this column the `target` {0}",
                        other.name
                    )
                }),
            target: target.filter(|_| kind == Kind::Reference),
            ..ColumnMapping::default()
        })
    }

    fn map_columns(&self, place: usize, choice: &SheetChoice) -> Result<Vec<ColumnMapping>> {
        let (sheet, own) = (&self.sheets[place], &self.mappings[place]);
        let entity_type = self.reader.catalogue().named(&own.entity_type);
        let may_define = entity_type.is_none_or(|own| self.reader.right_on_type(own) >= Some(Right::Expander));
        let mut columns: Vec<ColumnMapping> = Vec::new();
        for (at, heading) in sheet.columns.iter().enumerate() {
            let choice = choice.column(heading);
            let is_free = |name: &str| {
                !is_protected(name)
                    && entity_type.is_none_or(|own| own.definition(name).is_none())
                    && columns.iter().all(|other| other.property.as_deref() != Some(name))
            };
            let left_out = |question| ColumnMapping { name: heading.clone(), question, ..ColumnMapping::default() };
            let is_filler = *heading == format!("Column {}", at + 1) && sheet.cells(at).next().is_none();
            let column = match existing_column(entity_type, heading, &choice) {
                _ if choice.property == Some(None) || is_filler || heading == PROBLEM => left_out(None),
                Some(found)
                    if let Some(other) = columns
                        .iter()
                        .find(|other| (&other.property, &other.language) == (&found.property, &found.language)) =>
                {
                    left_out(Some(format!(
                        "\"{heading}\" is for the same property as \"{}\". Give it another `property`, or null",
                        other.name
                    )))
                }
                Some(found) => found,
                None if may_define => self.new_column(place, at, &choice, is_free)?,
                None => left_out(Some(format!(
                    "\"{heading}\" is no property of {}, and you may not add one. Give its `property`, or null",
                    own.entity_type
                ))),
            };
            columns.push(ColumnMapping {
                target_key: choice.target_key,
                date_order: choice.date_order,
                decimal: choice.decimal,
                ..column
            });
        }
        Ok(columns)
    }

    /// Where a reference leads to a column of another sheet, that column's property is what its cells name.
    fn follow_links(&mut self, place: usize) {
        for column in 0..self.mappings[place].columns.len() {
            let Some((to, key)) = find_link(self.sheets, |to| !self.mappings[to].skip, place, column) else { continue };
            let (target, key) =
                (self.mappings[to].entity_type.clone(), self.mappings[to].columns[key].property.clone());
            let own = &mut self.mappings[place].columns[column];
            if own.target.as_ref() == Some(&target) {
                own.target_key = own.target_key.take().or(key);
            }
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

pub(super) fn map(reader: &ServerDraft, sheets: &[Sheet], choices: &Choices) -> Result<Vec<SheetMapping>> {
    choices.refuse_unknown_columns(sheets)?;
    let mut mapper = Mapper { reader, sheets, mappings: Vec::new() };
    for (place, sheet) in sheets.iter().enumerate() {
        let mapping = map_type(reader, sheet, choices, place, &mapper.mappings)?;
        if !mapping.skip && mapper.mappings.iter().any(|other| !other.skip && other.entity_type == mapping.entity_type)
        {
            return Err(Error::invalid(format!(
                "Two sheets are for the type {}; import them one by one",
                mapping.entity_type
            )));
        }
        mapper.mappings.push(mapping);
    }
    for (place, choice) in choices.sheets.iter().enumerate() {
        mapper.mappings[place].columns = mapper.map_columns(place, choice)?;
    }
    (0..sheets.len()).for_each(|place| mapper.follow_links(place));

    let mut mappings = mapper.mappings;
    let common_key = |mapping: &SheetMapping| choices.key.as_ref().map(|key| resolve_key(mapping, key));
    if let Some(Err(error)) = mappings.iter().filter_map(common_key).max_by_key(Result::is_ok) {
        return Err(error);
    }
    for ((mapping, sheet), choice) in mappings.iter_mut().zip(sheets).zip(&choices.sheets) {
        let primary: Option<Vec<String>> =
            sheet.primary_key.iter().map(|&at| mapping.columns[at].property.clone()).collect();
        let primary = primary.filter(|key| !key.is_empty()).map(|key| key.join(","));
        mapping.key = match &choice.key {
            Some(given) => {
                given.as_deref().filter(|key| !key.is_empty()).map(|key| resolve_key(mapping, key)).transpose()?
            }
            None => common_key(mapping)
                .and_then(Result::ok)
                .or(primary)
                .or(mapping.column_of(ID).filter(|_| !mapping.new).map(|_| ID.to_owned())),
        };
        settle_spellings(sheet, &mut mapping.columns);
    }
    Ok(mappings)
}
