//! Finding a type by a sheet's name, and a property by a heading.

use abiline_engine::internal::ServerDraft;
use abiline_engine::{Definition, EntityType, Kind};
use abiline_sheets::{fold, name_for, signs_of};

use super::shapes::ColumnMapping;
use crate::columns::{ID, PARENT, VERSION, definitions};

pub(super) fn find_type<'a>(reader: &'a ServerDraft, text: &str) -> Option<&'a EntityType> {
    let (types, folded) = (|| reader.catalogue().types().filter(|each| !each.system), fold(text));
    let is_labelled =
        |each: &&EntityType| each.labels.iter().chain(&each.plurals).any(|label| fold(&label.string) == folded);
    types().find(|each| each.name == text || each.name == name_for(text)).or_else(|| types().find(is_labelled))
}

/// Without its extension, and without what a browser adds to a second download, as in `parts (1).csv`.
pub(super) fn file_stem(name: &str) -> &str {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let numbered = stem.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let is_copy = |(stem, number): &(&str, &str)| !stem.trim().is_empty() && number.parse::<u8>().is_ok();
    numbered.filter(is_copy).map_or(stem, |(stem, _)| stem)
}

/// How well a heading fits a property.
pub(super) enum Fit<'a> {
    Same(&'a Definition),
    /// Its words are the property's, but only one of the two is a percentage.
    Doubtful(&'a Definition),
    /// Its words are the property's, with another sign, as with `Margin %` and `Margin €`.
    Other(&'a Definition),
}

pub(super) fn find_definition<'a>(entity_type: &'a EntityType, heading: &str) -> Option<Fit<'a>> {
    let (name, folded, signs) = (name_for(heading), fold(heading), signs_of(heading));
    let ways: [&dyn Fn(&Definition) -> bool; 4] = [
        &|own| own.name == heading,
        &|own| own.labels.iter().any(|label| fold(&label.string) == folded),
        &|own| own.name == name,
        &|own| own.kind == Kind::Reference && name.strip_suffix("_id") == Some(&own.name),
    ];
    let (way, own) = ways
        .iter()
        .enumerate()
        .find_map(|(way, is_it)| Some((way, definitions(entity_type).find(|own| is_it(own))?)))?;
    let alike = own.labels.iter().find(|label| name_for(&label.string) == name);
    Some(match alike.map(|label| signs_of(&label.string)).unwrap_or_default() {
        theirs if way < 2 || theirs == signs => Fit::Same(own),
        theirs if !theirs.is_empty() && !signs.is_empty() => Fit::Other(own),
        theirs if theirs.contains('%') || signs.contains('%') => Fit::Doubtful(own),
        _ => Fit::Same(own),
    })
}

/// As an export heads each language of a multilingual property: `Name (et)`.
pub(super) fn split_language(heading: &str) -> (&str, Option<&str>) {
    match heading.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")) {
        Some((stem, code)) if code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_lowercase()) => {
            (stem, Some(code))
        }
        _ => (heading, None),
    }
}

/// One of those that an export has besides the properties.
pub(super) fn system_column(heading: &str, property: &str) -> Option<ColumnMapping> {
    [ID, VERSION, PARENT].contains(&property).then(|| ColumnMapping {
        name: heading.to_owned(),
        property: Some(property.to_owned()),
        kind: Some(if property == PARENT { Kind::Reference } else { Kind::String }),
        ignored: property != PARENT,
        note: (property == VERSION).then(|| {
            "Only the cells that you have edited since the export are applied. To put back all of them, leave this column out".into()
        }),
        ..ColumnMapping::default()
    })
}

pub(super) fn column_for(heading: &str, definition: &Definition) -> ColumnMapping {
    ColumnMapping {
        name: heading.to_owned(),
        property: Some(definition.name.clone()),
        kind: Some(definition.kind),
        ignored: !definition.is_writable(),
        list: definition.list,
        multilingual: definition.multilingual,
        language: split_language(heading).1.filter(|_| definition.multilingual).map(str::to_owned),
        target: definition.target_type(),
        ..ColumnMapping::default()
    }
}
