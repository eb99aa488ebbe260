//! What a type remembers of how its files were read. A property is named by its definition's id, which outlasts a rename.

use abiline_engine::internal::{DateOrder, Decimal, ServerDraft};
use abiline_engine::{Definition, EntityType, Id, Kind};
use abiline_sheets::{Percent, fold};
use abiline_store::Database;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::choices::SheetChoice;
use super::details::Details;
use super::shapes::{ColumnMapping, KeyCase, SheetMapping};
use crate::columns::ID;
use crate::error::Result;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ColumnHabit {
    heading: String,
    /// None for a column that was left out.
    pub definition: Option<Id>,
    /// A person has said where it goes, so that counts before a property's name or label.
    pub is_chosen: bool,
    pub target_key: Option<Id>,
    pub decimal: Option<Decimal>,
    pub date_order: Option<DateOrder>,
    pub percent: Option<Percent>,
    pub unit: Option<String>,
    pub time_zone: Option<String>,
}

/// Of one sheet of one import.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Habit {
    /// It is empty if a person has said that there is none.
    key: Option<Vec<Id>>,
    key_case: Option<KeyCase>,
    columns: Vec<ColumnHabit>,
}

/// Newest first.
#[derive(Default)]
pub(super) struct Habits(Vec<Habit>);

pub(super) fn definition_of(entity_type: &EntityType, id: Id) -> Option<&Definition> {
    entity_type.definitions.iter().find(|own| own.id() == Some(id))
}

impl Habits {
    pub async fn of_type(database: &Database, entity_type: Option<&EntityType>) -> Result<Self> {
        let Some(entity_type) = entity_type else { return Ok(Self::default()) };
        let stored = database.import_habits().of_type(entity_type.id).await?;
        Ok(Self(stored.into_iter().filter_map(|own| serde_json::from_value(own).ok()).collect()))
    }

    pub fn of_heading(&self, heading: &str) -> impl Iterator<Item = &ColumnHabit> {
        let heading = fold(heading);
        self.0.iter().flat_map(|own| &own.columns).filter(move |own| own.heading == heading)
    }

    pub fn of_definition(&self, id: Option<Id>) -> impl Iterator<Item = &ColumnHabit> {
        self.0.iter().flat_map(|own| &own.columns).filter(move |own| id.is_some() && own.definition == id)
    }

    /// As properties, with commas between them.
    pub fn key(&self, entity_type: &EntityType) -> Option<String> {
        let key = self.0.iter().find_map(|own| own.key.as_ref()).filter(|key| !key.is_empty())?;
        let names: Option<Vec<&str>> =
            key.iter().map(|&id| Some(definition_of(entity_type, id)?.name.as_str())).collect();
        Some(names?.join(","))
    }

    pub fn key_case(&self, key: &[Option<Id>]) -> Option<KeyCase> {
        let is_of_key = |own: &&Habit| own.key.iter().flatten().copied().map(Some).eq(key.iter().copied());
        self.0.iter().filter(is_of_key).find_map(|own| own.key_case)
    }
}

fn habit(
    reader: &ServerDraft,
    own: &EntityType,
    mapping: &SheetMapping,
    choice: &SheetChoice,
    earlier: &Habits,
    zone: &str,
) -> Habit {
    let id_of = |column: &ColumnMapping| own.definition(column.property.as_deref()?)?.id();
    let of_column = |column: &ColumnMapping| {
        let (chosen, definition) = (choice.column(&column.name), id_of(column));
        let was_chosen =
            earlier.of_heading(&column.name).next().is_some_and(|own| own.is_chosen && own.definition == definition);
        let is_chosen = chosen.property.is_some() || was_chosen;
        let target = column.target.as_deref().and_then(|name| reader.catalogue().named(name));
        let target_key = target.zip(chosen.target_key).and_then(|(target, key)| target.definition(&key)?.id());
        (definition.is_some() || is_chosen && column.property.is_none()).then(|| ColumnHabit {
            heading: fold(&column.name),
            definition,
            is_chosen,
            target_key,
            decimal: column.decimal,
            date_order: column.date_order,
            percent: column.percent,
            unit: column.unit.clone(),
            time_zone: column.is_read_as(&[Kind::Datetime]).then(|| zone.to_owned()),
        })
    };
    let key: Option<Vec<Id>> = mapping.key_columns().into_iter().map(|at| id_of(&mapping.columns[at])).collect();
    Habit {
        key: key.filter(|key| !key.is_empty() || choice.key.is_some()),
        key_case: mapping.key_case,
        columns: mapping.columns.iter().filter_map(of_column).collect(),
    }
}

/// Only somebody who has written to the type teaches it. An export is in Abiline's own form, and teaches nothing.
pub(super) async fn remember(database: &Database, reader: &ServerDraft, import: Id, details: &Details) -> Result<()> {
    for (mapping, choice) in details.mappings.iter().zip(&details.choices.sheets) {
        let is_telling =
            details.written_sheets.contains(&mapping.name) && (mapping.new || mapping.column_of(ID).is_none());
        if let Some(own) = reader.catalogue().named(&mapping.entity_type).filter(|_| is_telling) {
            let habit = habit(
                reader,
                own,
                mapping,
                choice,
                &Habits::of_type(database, Some(own)).await?,
                &details.choices.time_zone,
            );
            database.import_habits().save(own.id, import, json!(habit)).await?;
        }
    }
    Ok(())
}
