//! Finding stored entities by what a cell says.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use abiline_engine::internal::ServerDraft;
use abiline_engine::{Id, Kind, Query, Result, Value, View};
use abiline_sheets::fold;

use super::shapes::ColumnMapping;
use crate::columns::{ID, definitions, values_of};

pub(crate) const SCAN_TIME: Duration = Duration::from_secs(600);
const NAMES_AT_ONCE: usize = 1_000;

/// Entities by a folded text. `None` stands for several.
#[derive(Default)]
pub(super) struct Index(HashMap<String, Option<Id>>);

impl Index {
    pub fn add(&mut self, text: String, id: Id) {
        self.0.entry(text).and_modify(|known| *known = known.filter(|known| *known == id)).or_insert(Some(id));
    }

    pub fn get(&self, text: &str) -> Option<Option<Id>> {
        self.0.get(text).copied()
    }

    pub fn merge(&mut self, other: Self) {
        for (text, id) in other.0 {
            self.0.entry(text).and_modify(|known| *known = known.filter(|_| *known == id)).or_insert(id);
        }
    }
}

/// A value as a part of a key.
pub(super) fn key_text(value: &Value) -> String {
    value.reference.map_or_else(|| fold(&value.to_string()), |target| target.to_string())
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

/// A type's entities by the values of its key, with a line end between those of several properties.
pub(super) async fn by_key(reader: &ServerDraft, type_name: &str, key: &[&ColumnMapping]) -> Result<Index> {
    let mut index = Index::default();
    let properties: Vec<&str> = key.iter().filter_map(|column| column.property.as_deref()).collect();
    let see = |entity: &View| {
        let part = |(column, &property): (&&ColumnMapping, &&str)| match property {
            ID => Some(entity.id().to_string()),
            _ => values_of(entity, property, column.own_language()).first().copied().map(key_text),
        };
        let parts: Option<Vec<String>> = key.iter().zip(&properties).map(part).collect();
        parts.into_iter().for_each(|parts| index.add(parts.join("\n"), entity.id()));
    };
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
            texts.filter(|text| wanted.contains(text)).for_each(|text| index.add(text, entity.id()));
        }
    };
    visit(reader, Query::of_type(type_name), &candidates, see).await?;
    let most = indexes.iter().map(|index| index.0.len()).max();
    let mut tied = candidates.into_iter().zip(indexes).filter(|(_, index)| Some(index.0.len()) == most);
    let (property, mut best) = tied.next().unwrap_or_default();
    // Where another property fits as well and means another entity, the cell is ambiguous.
    for (_, mut other) in tied {
        other.0.retain(|text, _| best.0.contains_key(text));
        best.merge(other);
    }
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
