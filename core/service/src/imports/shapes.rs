//! A mapping, as it is stored and shown.

use abiline_engine::Kind;
use abiline_sheets::{DateOrder, Decimal};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ColumnMapping {
    /// The heading.
    pub name: String,
    /// Null for a column that is left out.
    pub property: Option<String>,
    pub kind: Option<Kind>,
    /// Whether the import defines the property.
    pub new: bool,
    /// The property is computed or read-only, so the column can only serve as the key.
    pub ignored: bool,
    /// A cell holds several values, with semicolons between them.
    pub list: bool,
    pub multilingual: bool,
    pub language: Option<String>,
    /// The type that a reference is to.
    pub target: Option<String>,
    /// The target's property that the cells name it by.
    pub target_key: Option<String>,
    pub date_order: Option<DateOrder>,
    pub decimal: Option<Decimal>,
    /// A doubt that does not hold the import up.
    pub note: Option<String>,
    /// What must be answered, with a correction, before the import can be confirmed.
    pub question: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SheetMapping {
    /// Empty for a CSV file.
    pub name: String,
    #[serde(rename = "type")]
    pub entity_type: String,
    pub label: String,
    /// Whether the import defines the type.
    pub new: bool,
    pub skip: bool,
    pub key: Option<String>,
    pub header_row: u32,
    pub rows: usize,
    /// What the file has that is in no row.
    pub left_out: Vec<String>,
    pub question: Option<String>,
    pub columns: Vec<ColumnMapping>,
}

impl ColumnMapping {
    /// The language of the values that it stands for, or nothing if it stands for all.
    pub(super) fn own_language(&self) -> Option<Option<&str>> {
        self.multilingual.then_some(self.language.as_deref())
    }
}

impl SheetMapping {
    pub(super) fn column_of(&self, property: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.property.as_deref() == Some(property))
    }

    pub(super) fn key_columns(&self) -> Vec<usize> {
        self.key.iter().flat_map(|key| key.split(',')).filter_map(|property| self.column_of(property)).collect()
    }

    pub fn questions(&self) -> impl Iterator<Item = &String> {
        let all = self.question.iter().chain(self.columns.iter().filter_map(|column| column.question.as_ref()));
        all.filter(|_| !self.skip)
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ImportCounts")]
pub struct Counts {
    pub new: usize,
    pub changed: usize,
    pub unchanged: usize,
    pub refused: usize,
}

impl Counts {
    pub(super) fn total(self) -> usize {
        self.new + self.changed + self.unchanged + self.refused
    }
}

/// One row that the import would write.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RowDiff {
    pub sheet: String,
    pub row: u32,
    /// The entity that it changes. With none, it makes one.
    #[serde(rename = "_id", skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub changes: Vec<CellDiff>,
}

/// The values as text, the way an export writes them.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CellDiff {
    pub property: String,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct RowProblem {
    pub sheet: String,
    pub row: u32,
    pub column: Option<String>,
    pub message: String,
    pub hint: String,
}
