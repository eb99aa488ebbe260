//! A mapping, as it is stored and shown.

use abiline_engine::Kind;
use abiline_engine::internal::{DateOrder, Decimal, Unit};
use abiline_sheets::{Percent, RepeatedHour, Spelling};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

/// Whether two keys that differ only in their letter case are one.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum KeyCase {
    Same,
    Different,
}

/// Whose value a cell of an export gets, if both the file and the database have changed it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Clashes {
    File,
    Database,
}

/// What must be answered, with a correction, before the import can be confirmed.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ImportQuestion")]
pub struct Question {
    pub question: Option<String>,
    /// The corrections that would answer it, such as `{"decimal": "comma"}`.
    #[serde(default)]
    pub answers: Vec<Json>,
}

impl Question {
    /// An earlier question is asked first.
    pub(super) fn ask(&mut self, question: String, field: &str, answers: impl IntoIterator<Item = impl Serialize>) {
        if self.question.is_none() {
            self.answers = answers.into_iter().map(|answer| json!({field: answer})).collect();
            self.question = Some(question);
        }
    }
}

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
    pub percent: Option<Percent>,
    /// The currency of its numbers, or `%`.
    pub unit: Option<String>,
    pub repeated_hour: Option<RepeatedHour>,
    /// A doubt that does not hold the import up.
    pub note: Option<String>,
    #[serde(flatten)]
    pub open: Question,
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
    pub key_case: Option<KeyCase>,
    pub clashes: Option<Clashes>,
    pub header_row: u32,
    pub rows: usize,
    /// What the file has that is in no row.
    pub left_out: Vec<String>,
    /// Doubts that do not hold the import up.
    #[serde(default)]
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub open: Question,
    pub columns: Vec<ColumnMapping>,
}

impl ColumnMapping {
    pub(super) fn add_note(&mut self, note: String) {
        self.note = Some(self.note.take().map(|earlier| format!("{earlier}. {note}")).unwrap_or(note));
    }

    pub(super) fn is_read_as(&self, kinds: &[Kind]) -> bool {
        !self.ignored && self.kind.is_some_and(|kind| kinds.contains(&kind))
    }

    pub(super) fn spelling(&self, zone: &TimeZone) -> Spelling {
        Spelling {
            decimal: self.decimal.unwrap_or(Decimal::Point),
            percent: self.percent.unwrap_or(Percent::Fraction),
            unit: self.unit.as_deref().and_then(Unit::named),
            date_order: self.date_order.unwrap_or(DateOrder::Dmy),
            zone: zone.clone(),
        }
    }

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
        let all =
            self.open.question.iter().chain(self.columns.iter().filter_map(|column| column.open.question.as_ref()));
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
    /// Of values, and not of rows: those that go with none in their place.
    #[serde(default)]
    pub removed: usize,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.new += other.new;
        self.changed += other.changed;
        self.unchanged += other.unchanged;
        self.refused += other.refused;
        self.removed += other.removed;
    }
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
    /// The column's cell, to be mended.
    pub cell: Option<String>,
    pub message: String,
    pub hint: String,
}
