//! What a person has said about a file. Whatever they have not said is worked out from it.

use abiline_engine::Kind;
use abiline_sheets::{DateOrder, Decimal, ReadOptions, Sheet, fold};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::shapes::SheetMapping;
use crate::error::{Error, Result};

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
    pub columns: Vec<ColumnChoice>,
}

/// Only what is to change need be given. The fields beside `sheets` are for the first sheet that is not left out.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Correction {
    #[serde(flatten)]
    pub first: SheetChoice,
    pub sheets: Vec<SheetChoice>,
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
            self.columns.clear();
        }
        self.entity_type = newer.entity_type.or(self.entity_type.take());
        self.key = newer.key.or(self.key.take());
        (self.skip, self.header_row) = (newer.skip.or(self.skip), newer.header_row.or(self.header_row));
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
            });
        }
    }
}

impl Choices {
    pub fn read_options(&self) -> ReadOptions {
        let header_rows =
            self.sheets.iter().filter_map(|sheet| Some((sheet.name.clone(), sheet.header_row?))).collect();
        ReadOptions { encoding: self.encoding.clone(), header_rows }
    }

    pub fn correct(&mut self, Correction { first, sheets }: Correction, mappings: &[SheetMapping]) -> Result<()> {
        for newer in sheets {
            let unknown = || Error::invalid(format!("The file has no sheet \"{:.100}\"", newer.name));
            let place = self.sheets.iter().position(|own| fold(&own.name) == fold(&newer.name)).ok_or_else(unknown)?;
            self.sheets[place].take(newer, mappings[place].header_row);
        }
        let place = self.sheets.iter().position(|sheet| sheet.skip != Some(true)).unwrap_or(0);
        self.sheets[place].take(first, mappings[place].header_row);
        Ok(())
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
