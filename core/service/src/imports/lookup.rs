//! Finding stored entities by what a cell says.

use std::collections::HashSet;
use std::time::Duration;

use abiline_engine::internal::ServerDraft;
use abiline_engine::{Id, Kind, Query, Result, Value, View};
use abiline_sheets::tidy;

use super::index::{Index, loose};
use super::shapes::ColumnMapping;
use crate::columns::{ID, definitions, values_of};

pub(crate) const SCAN_TIME: Duration = Duration::from_secs(600);
const NAMES_AT_ONCE: usize = 1_000;

/// A value as a part of a key.
pub(super) fn key_text(value: &Value) -> String {
    value.reference.map_or_else(|| tidy(&value.to_string()), |target| target.to_string())
}

fn key_texts(entity: &View, property: &str) -> Vec<String> {
    if property == ID { vec![entity.id().to_string()] } else { entity.values(property).iter().map(key_text).collect() }
}

async fn visit(reader: &ServerDraft, query: Query, properties: &[&str], mut see: impl FnMut(&View)) -> Result<()> {
    let paths: Vec<String> = properties.iter().filter(|own| **own != ID).map(|own| (*own).to_owned()).collect();
    let mut batches = reader.scan(&[query], &paths, SCAN_TIME);
    while let Some(batch) = batches.next().await? {
        batch.iter().for_each(&mut see);
    }
    Ok(())
}

/// Those of a type's entities that have one of these keys, in any letter case. A key of several properties has a line end
/// between their values.
pub(super) async fn by_key(
    reader: &ServerDraft,
    type_name: &str,
    key: &[&ColumnMapping],
    keys: &[&str],
) -> Result<Index> {
    let (mut index, wanted) = (Index::default(), keys.iter().map(|key| loose(key)).collect::<HashSet<_>>());
    let properties: Vec<&str> = key.iter().filter_map(|column| column.property.as_deref()).collect();
    let see = |entity: &View| {
        let part = |(column, &property): (&&ColumnMapping, &&str)| match property {
            ID => Some(entity.id().to_string()),
            _ => values_of(entity, property, column.own_language()).first().copied().map(key_text),
        };
        let parts: Option<Vec<String>> = key.iter().zip(&properties).map(part).collect();
        let own = parts.map(|parts| parts.join("\n")).filter(|own| wanted.contains(&loose(own)));
        own.into_iter().for_each(|own| index.add(own, entity.id()));
    };
    // A few rows of an export need no look at the whole type.
    if properties == [ID] && keys.len() <= NAMES_AT_ONCE {
        let ids: Vec<Id> = keys.iter().filter_map(|key| key.parse().ok()).collect();
        reader.trial().views(&ids).await?.values().filter(|own| own.type_name() == type_name).for_each(see);
        return Ok(index);
    }
    visit(reader, Query::of_type(type_name), &properties, see).await.map(|()| index)
}

/// The entities of a type that `wanted` names: by id, or by one property. Unless that is given, it is the name, or else
/// the property that has the most of them. Returns the property too.
pub(super) async fn in_type(
    reader: &ServerDraft,
    type_name: &str,
    given: Option<&str>,
    wanted: &HashSet<String>,
) -> Result<(String, Index)> {
    let own = reader.catalogue().named(type_name).into_iter().flat_map(definitions);
    let codes = own.filter(|own| {
        matches!(own.kind, Kind::String | Kind::Number | Kind::Counter) && !own.list && own.set.is_empty()
    });
    let codes = codes.map(|own| own.name.as_str()).filter(|name| *name != "name");
    let candidates: Vec<&str> = given.map_or_else(|| ["name"].into_iter().chain(codes).collect(), |given| vec![given]);
    let mut indexes: Vec<Index> = candidates.iter().map(|_| Index::default()).collect();
    let see = |entity: &View| {
        for (property, index) in candidates.iter().zip(&mut indexes) {
            let texts = key_texts(entity, property).into_iter().chain([entity.id().to_string()]);
            texts.filter(|text| wanted.contains(&text.to_lowercase())).for_each(|text| index.add(text, entity.id()));
        }
    };
    visit(reader, Query::of_type(type_name), &candidates, see).await?;
    let most = indexes.iter().map(Index::len).max();
    let mut tied = candidates.into_iter().zip(indexes).filter(|(_, index)| Some(index.len()) == most);
    let (property, mut best) = tied.next().unwrap_or_default();
    // Where another property fits as well and means another entity, the cell is ambiguous.
    tied.for_each(|(_, other)| best.merge_rivals(other));
    Ok((property.to_owned(), best))
}

/// For a reference that may be to any type: by id, or by the name exactly as it is written. The import's own entities are
/// passed over, since they are there when it goes on after a crash and were not when it was checked.
pub(super) async fn anywhere(
    reader: &ServerDraft,
    texts: &HashSet<String>,
    is_own: impl Fn(Id) -> bool,
) -> Result<Index> {
    let mut index = Index::default();
    for names in texts.iter().map(String::as_str).collect::<Vec<_>>().chunks(NAMES_AT_ONCE) {
        let see = |entity: &View| {
            key_texts(entity, "name")
                .into_iter()
                .filter(|_| !is_own(entity.id()))
                .for_each(|name| index.add(name, entity.id()))
        };
        visit(reader, Query::default().filter_any("name.string.in", names)?, &["name"], see).await?;
        names.iter().filter_map(|text| text.parse::<Id>().ok()).for_each(|id| index.add(id.to_string(), id));
    }
    Ok(index)
}
