//! What a person has said about a file. Whatever they have not said is worked out from it.

use std::collections::HashSet;

use abiline_engine::Kind;
use abiline_engine::internal::{DateOrder, Decimal};
use abiline_sheets::{Cell, Frame, Percent, ReadOptions, RepeatedHour, Sheet, fold};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use super::shapes::{Clashes, KeyCase, SheetMapping};
use crate::database_settings::parse_zone;
use crate::error::{Error, Result};

/// The mended cells of one import are kept in its record.
const MAX_MENDS: usize = 10_000;
const MAX_MEND_BYTES: usize = 1 << 20;

/// Tells a field that is null from one that is left out.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(given: D) -> Result<Option<T>, D::Error> {
    T::deserialize(given).map(Some)
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ColumnChoice {
    /// The column's heading.
    pub name: String,
    /// With null, the column is left out.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub property: Option<Option<String>>,
    /// For a new property.
    pub kind: Option<Kind>,
    /// The type that a new reference is to.
    pub target: Option<String>,
    /// The target's property that the cells name it by.
    pub target_key: Option<String>,
    pub date_order: Option<DateOrder>,
    pub decimal: Option<Decimal>,
    pub percent: Option<Percent>,
    /// The currency of its numbers, or `%`. A row with another is refused.
    pub unit: Option<String>,
    pub repeated_hour: Option<RepeatedHour>,
}

/// A text that takes the place of one of the file's cells.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Mend {
    pub row: u32,
    /// The column's heading, or `Column 7` for a cell past the header.
    pub column: String,
    pub value: String,
}

pub(super) fn fits_record<'a>(mends: impl Iterator<Item = &'a Mend> + Clone) -> bool {
    mends.clone().count() <= MAX_MENDS
        && mends.map(|own| own.column.len() + own.value.len()).sum::<usize>() <= MAX_MEND_BYTES
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SheetChoice {
    /// The sheet's or the table's.
    pub name: String,
    #[serde(rename = "type")]
    pub entity_type: Option<String>,
    /// The properties by which a row finds the entity that it updates, separated by commas. With null, every row is new.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub key: Option<Option<String>>,
    /// Leaves the sheet out.
    pub skip: Option<bool>,
    /// The number of the header's row, or 0 if there is none.
    pub header_row: Option<u32>,
    /// The number of the last row that is a record.
    pub last_row: Option<u32>,
    pub key_case: Option<KeyCase>,
    pub clashes: Option<Clashes>,
    pub columns: Vec<ColumnChoice>,
    pub cells: Vec<Mend>,
}

/// Only what is to change need be given. The fields beside `sheets` are for the first sheet that is not left out.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Correction {
    #[serde(flatten)]
    pub first: SheetChoice,
    pub sheets: Vec<SheetChoice>,
    /// For times that have no offset.
    pub time_zone: Option<String>,
}

impl Correction {
    pub(super) fn has_only_key_case(&self) -> bool {
        let rest = |own: &SheetChoice| json!(SheetChoice { name: String::new(), key_case: None, ..own.clone() });
        self.time_zone.is_none()
            && self.sheets.iter().chain([&self.first]).all(|own| rest(own) == json!(SheetChoice::default()))
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Choices {
    pub file_name: Option<String>,
    pub encoding: Option<String>,
    pub time_zone: String,
    /// For every sheet that has these properties.
    pub key: Option<String>,
    #[serde(default)]
    pub unique_key: bool,
    /// One for each sheet, in the file's order.
    pub sheets: Vec<SheetChoice>,
}

impl SheetChoice {
    pub(super) fn column(&self, heading: &str) -> ColumnChoice {
        self.columns.iter().find(|own| fold(&own.name) == fold(heading)).cloned().unwrap_or_default()
    }

    fn take(&mut self, newer: Self, header_row: u32) {
        // What was said of the columns was said of another header.
        if newer.header_row.is_some_and(|row| row != header_row) {
            (self.columns, self.cells) = (Vec::new(), Vec::new());
        }
        self.entity_type = newer.entity_type.or(self.entity_type.take());
        self.key = newer.key.or(self.key.take());
        (self.skip, self.header_row) = (newer.skip.or(self.skip), newer.header_row.or(self.header_row));
        (self.last_row, self.key_case) = (newer.last_row.or(self.last_row), newer.key_case.or(self.key_case));
        self.clashes = newer.clashes.or(self.clashes);
        let replaced: HashSet<(u32, String)> = newer.cells.iter().map(|own| (own.row, fold(&own.column))).collect();
        self.cells.retain(|own| !replaced.contains(&(own.row, fold(&own.column))));
        self.cells.extend(newer.cells);
        for new in newer.columns {
            let old = self.column(&new.name);
            self.columns.retain(|own| fold(&own.name) != fold(&new.name));
            self.columns.push(ColumnChoice {
                name: new.name,
                property: new.property.or(old.property),
                kind: new.kind.or(old.kind),
                target: new.target.or(old.target),
                target_key: new.target_key.or(old.target_key),
                date_order: new.date_order.or(old.date_order),
                decimal: new.decimal.or(old.decimal),
                percent: new.percent.or(old.percent),
                unit: new.unit.or(old.unit),
                repeated_hour: new.repeated_hour.or(old.repeated_hour),
            });
        }
    }

    /// A mend of a row that `lastRow` has since left out does nothing.
    pub(super) fn mend(&self, sheet: &mut Sheet) -> Result<()> {
        let width = sheet.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let unnamed = (sheet.columns.len()..width).map(|at| format!("column {}", at + 1));
        let headings: Vec<String> = sheet.columns.iter().map(|own| fold(own)).chain(unnamed).collect();
        for Mend { row, column, value } in
            self.cells.iter().filter(|own| self.last_row.is_none_or(|last| own.row <= last))
        {
            let (heading, place) = (fold(column), sheet.place_of(*row));
            let missing = || Error::invalid(format!("There is no cell in row {row} and the column \"{column:.100}\""));
            let (place, at) = place.zip(headings.iter().position(|own| *own == heading)).ok_or_else(missing)?;
            sheet.rows[place].set(at, Cell::of_text(value));
        }
        Ok(())
    }
}

impl Choices {
    pub fn read_options(&self) -> ReadOptions {
        let frame =
            |own: &SheetChoice| (own.name.clone(), Frame { header_row: own.header_row, last_row: own.last_row });
        ReadOptions { encoding: self.encoding.clone(), frames: self.sheets.iter().map(frame).collect() }
    }

    pub fn correct(&mut self, correction: Correction, mappings: &[SheetMapping]) -> Result<()> {
        let Correction { first, sheets, time_zone } = correction;
        if let Some(zone) = time_zone {
            self.time_zone = parse_zone(&zone)?.iana_name().unwrap_or("UTC").to_owned();
        }
        for newer in sheets {
            let unknown = || Error::invalid(format!("The file has no sheet \"{:.100}\"", newer.name));
            let place = self.sheets.iter().position(|own| fold(&own.name) == fold(&newer.name)).ok_or_else(unknown)?;
            self.sheets[place].take(newer, mappings[place].header_row);
        }
        let place = self.sheets.iter().position(|sheet| sheet.skip != Some(true)).unwrap_or(0);
        self.sheets[place].take(first, mappings[place].header_row);
        match fits_record(self.sheets.iter().flat_map(|sheet| &sheet.cells)) {
            true => Ok(()),
            false => Err(Error::invalid(format!(
                "An import takes {MAX_MENDS} mended cells with 1 MiB of text; correct the file"
            ))),
        }
    }

    /// A heading that is misspelt would otherwise change nothing, without a word.
    pub fn refuse_unknown_columns(&self, sheets: &[Sheet]) -> Result<()> {
        for (choice, sheet) in self.sheets.iter().zip(sheets) {
            let is_unknown = |given: &&ColumnChoice| sheet.columns.iter().all(|own| fold(own) != fold(&given.name));
            if let Some(unknown) = choice.columns.iter().find(is_unknown) {
                return Err(Error::invalid(format!(
                    "There is no column \"{:.100}\"; there are {:.500}",
                    unknown.name,
                    sheet.columns.join(", ")
                )));
            }
        }
        Ok(())
    }
}
