//! A type's columns in a file: what an export writes, and so what an import must read back.

use abiline_engine::internal::{Language, is_protected};
use abiline_engine::{Definition, EntityType, Value, View};
use abiline_sheets::Cell;
use jiff::Unit;
use jiff::tz::TimeZone;

pub(crate) const ID: &str = "_id";
pub(crate) const PARENT: &str = "_parent";
/// The column in which a file of refused rows says why. An import leaves it out, so that the file can be sent again.
pub(crate) const PROBLEM: &str = "_problem";
/// Between the values of a list.
pub(crate) const SEPARATOR: &str = "; ";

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

/// A reference is its target's name, and an instant is the time on the clock in `zone`.
pub(crate) fn cell_of(values: &[&Value], zone: &TimeZone) -> Cell {
    let one = |value: &Value| match value {
        Value { string: None, number: Some(number), .. } => Cell::Number(*number),
        Value { boolean: Some(truth), .. } => Cell::Boolean(*truth),
        Value { datetime: Some(at), .. } => Cell::Moment(zone.to_datetime(at.round(Unit::Second).unwrap_or(*at))),
        _ if let Some(day) = value.day() => Cell::Date(day),
        _ => Cell::Text(value.to_string().into()),
    };
    match values {
        [] => Cell::Empty,
        [value] => one(value),
        values => Cell::Text(
            values.iter().map(|value| one(value).text().into_owned()).collect::<Vec<_>>().join(SEPARATOR).into(),
        ),
    }
}
