//! A type's columns in a file: what an export writes, and so what an import must read back.

use abiline_engine::internal::{Language, is_protected};
use abiline_engine::{Definition, EntityType, Value, View};
use abiline_sheets::{Cell, list_text};
use jiff::tz::TimeZone;
use jiff::{Timestamp, Unit};

pub(crate) const ID: &str = "_id";
pub(crate) const PARENT: &str = "_parent";
/// The column in which a file of refused rows says why. An import leaves it out, so that the file can be sent again.
pub(crate) const PROBLEM: &str = "_problem";
/// The column of an export that has each row's [version](crate::row_version).
pub(crate) const VERSION: &str = "_version";

pub(crate) fn definitions(entity_type: &EntityType) -> impl Iterator<Item = &Definition> {
    entity_type.definitions.iter().filter(|definition| !is_protected(&definition.name))
}

/// Its label, unless that could be taken for another property.
pub(crate) fn heading(entity_type: &EntityType, definition: &Definition, language: Language) -> String {
    let own = definition.labels.iter().find(|label| label.language.as_deref() == Some(language.code()));
    let label = own.or(definition.labels.first()).map_or(&definition.name, |label| &label.string);
    let name = abiline_sheets::name_for(label);
    let is_rival = |other: &Definition| {
        other.name != definition.name && (other.name == name || other.labels.iter().any(|own| own.string == *label))
    };
    if definitions(entity_type).any(is_rival) { definition.name.clone() } else { label.clone() }
}

/// Of a multilingual property, `language` picks the values of one column.
pub(crate) fn values_of<'a>(entity: &'a View, property: &str, language: Option<Option<&str>>) -> Vec<&'a Value> {
    let is_own = |value: &&Value| language.is_none_or(|language| value.language.as_deref() == language);
    entity.values(property).iter().filter(|value| !value.carries_roles()).filter(is_own).collect()
}

/// The time on the clock. In the hour that comes twice, it needs its offset too.
fn clock_cell(at: Timestamp, zone: &TimeZone) -> Cell {
    let at = at.round(Unit::Second).unwrap_or(at).to_zoned_datetime(zone.clone());
    match zone.to_ambiguous_timestamp(at.datetime()).is_ambiguous() {
        true => Cell::Text(at.strftime("%F %T%:z").to_string().into()),
        false => Cell::Moment(at.datetime()),
    }
}

/// A reference is its target's name.
pub(crate) fn cell_of(values: &[&Value], is_list: bool, zone: &TimeZone) -> Cell {
    let one = |value: &Value| match value {
        Value { string: None, number: Some(number), .. } => Cell::Number(*number),
        Value { boolean: Some(truth), .. } => Cell::Boolean(*truth),
        Value { datetime: Some(at), .. } => clock_cell(*at, zone),
        _ if let Some(day) = value.day() => Cell::Date(day),
        _ => Cell::Text(value.to_string().into()),
    };
    match values {
        [] => Cell::Empty,
        [value] if !is_list || value.string.is_none() => one(value),
        values => Cell::Text(list_text(values.iter().map(|value| one(value).text().into_owned())).into()),
    }
}
