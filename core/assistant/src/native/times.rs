//! SQL shows a time in the person's zone with no offset, while an operation reads such a time as UTC. For the model, both
//! are the person's.

use abiline_engine::internal::parse_datetime;
use jiff::tz::TimeZone;
use serde_json::Value as Json;

/// Calls `change` with every field of this name, and with every key of a filter that is of this kind.
fn for_each_datetime(value: &mut Json, change: &impl Fn(&mut Json)) {
    match value {
        Json::Object(fields) => {
            fields.iter_mut().for_each(|(name, field)| match name.split('.').nth(1).unwrap_or(name) {
                "datetime" => change(field),
                _ => for_each_datetime(field, change),
            })
        }
        Json::Array(items) => items.iter_mut().for_each(|item| for_each_datetime(item, change)),
        _ => {}
    }
}

pub(super) fn add_offsets(arguments: &mut Json, zone: &TimeZone) {
    fn fix(value: &mut Json, zone: &TimeZone) {
        match value {
            Json::String(text) if let Ok(instant) = parse_datetime(text, zone) => *text = instant.to_string(),
            Json::Object(bounds) => bounds.values_mut().for_each(|bound| fix(bound, zone)),
            Json::Array(items) => items.iter_mut().for_each(|item| fix(item, zone)),
            _ => {}
        }
    }
    for_each_datetime(arguments, &|value| fix(value, zone));
}

/// A tool's declaration, saying so.
pub(super) fn described(mut declaration: Json) -> Json {
    for_each_datetime(&mut declaration, &|schema| {
        if let Some(text) = schema.get_mut("description") {
            *text = "ISO 8601. Without an offset it is in the person's time zone, as in SQL.".into();
        }
    });
    declaration
}
