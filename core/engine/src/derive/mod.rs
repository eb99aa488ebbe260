//! An entity as a pure function of its live rows, its type and the entities around it.

mod foreign;
mod rights;
mod size;
mod surroundings;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

pub(crate) use surroundings::Surroundings;

use crate::catalogue::EntityType;
use crate::formula::{Field, Link, Relation, Scalar};
use crate::model::{Entity, Id, Properties, Row, Search, Sharing, Value, is_credential, search_words, values};
use size::{Detail, MAX_DOCUMENT_BYTES, MAX_RESULT_BYTES, NameCutter, stored_bytes};

pub(crate) struct Built {
    pub entity: Entity,
    /// False when a formula kept its previous result because its inputs were too many to read.
    pub complete: bool,
    /// Of its document, without the search terms.
    bytes: usize,
}

/// Builds an entity, or nothing for one that is deleted. The formulas named in `silenced` give no result.
pub(crate) fn build(
    id: Id,
    rows: &[Arc<Row>],
    silenced: &BTreeSet<String>,
    around: &impl Surroundings,
) -> Option<Built> {
    if rows.is_empty() || rows.iter().any(|row| row.property == "_deleted") {
        return None;
    }
    let at = |detail| build_with(detail, id, rows, silenced, around);
    let fitting = [Detail::Everything, Detail::InheritedRights]
        .into_iter()
        .map(at)
        .find(|built| built.bytes <= MAX_DOCUMENT_BYTES);
    Some(fitting.unwrap_or_else(|| at(Detail::Nothing)))
}

fn build_with(
    detail: Detail,
    id: Id,
    rows: &[Arc<Row>],
    silenced: &BTreeSet<String>,
    around: &impl Surroundings,
) -> Built {
    let mut private = collect(rows, &NameCutter::new(rows, detail), around);
    let entity_type = values(&private, "_type").first().and_then(|value| around.catalogue().get(value.reference?));
    let (mut complete, mut result_bytes, stored) = (true, 0, around.entity(id));
    let previous = |name: &str| stored.as_ref().map(|entity| foreign::without_rows(entity, name)).unwrap_or_default();
    let mut foreign = foreign::properties(stored.as_deref(), entity_type);
    for name in foreign.iter().filter(|_| detail == Detail::Everything) {
        private.extend(Some(previous(name)).filter(|kept| !kept.is_empty()).map(|kept| (name.clone(), kept)));
    }
    for (name, formula) in entity_type.into_iter().flat_map(EntityType::formulas) {
        let unread = |link: &Link| link.relation.backlink().is_some() && around.linked(id, link).is_none();
        let result = if detail != Detail::Everything || silenced.contains(name) {
            Vec::new()
        } else if let Some(count) = formula.counted().and_then(|link| around.count(id, link)) {
            vec![Value::from(count as f64)]
        } else if formula.fields().filter_map(Field::link).any(unread) {
            complete = false;
            previous(name)
        } else {
            formula.evaluate(|field| read_field(id, &private, field, around)).unwrap_or_else(|_| {
                foreign.push(name.to_owned());
                previous(name)
            })
        };
        result_bytes += result.iter().map(|value| 32 + value.string.as_ref().map_or(0, String::len)).sum::<usize>();
        if !result.is_empty() && result_bytes <= MAX_RESULT_BYTES {
            private.insert(name.to_owned(), result);
        }
    }
    let sharing = Sharing::of(&private);
    let shared = shared_view(&private, sharing.unwrap_or_default(), entity_type);
    let search = search_of(&private, entity_type);
    let access = rights::resolve(&mut private, detail != Detail::Nothing, around);
    let bytes = stored_bytes(&private) + stored_bytes(&shared);
    let search = search.within(MAX_DOCUMENT_BYTES.saturating_sub(bytes));
    let (private, shared) = (Arc::new(private), Arc::new(shared));
    let entity =
        Entity { id, private, shared, sharing, access, search, hash: OnceLock::new(), is_mirror: false, foreign };
    Built { entity, complete, bytes }
}

/// Groups rows by property, and gives each reference its target's name and type.
fn collect(rows: &[Arc<Row>], names: &NameCutter, around: &impl Surroundings) -> Properties {
    let mut properties = Properties::new();
    for row in rows {
        let mut value = Value { id: Some(row.id), ..row.value.clone() };
        if let Some(target) = value.reference {
            if let Some(target) = around.entity(target) {
                value.property_type = Some(row.property.clone());
                value.string = target.name().and_then(|name| names.cut(&row.property, name));
                value.entity_type = target.type_name().map(str::to_owned);
            }
            if !row.property.starts_with('_') {
                properties.entry("_reference".to_owned()).or_default().push(value.clone());
            }
        }
        properties.entry(row.property.clone()).or_default().push(value);
    }
    properties
}

/// What a formula gets for one property of one entity. Credentials read as missing.
pub(crate) fn scalars(id: Id, properties: &Properties, property: &str) -> Vec<Scalar> {
    let is_link = |value: &Value| property == "_parent" && value.carries_roles();
    match property {
        "_id" => vec![Scalar::String(id.to_string())],
        _ if is_credential(property) => Vec::new(),
        _ => values(properties, property).iter().filter(|value| !is_link(value)).filter_map(Scalar::of).collect(),
    }
}

fn read_field(id: Id, own: &Properties, field: &Field, around: &impl Surroundings) -> Vec<Scalar> {
    match field.link() {
        None => scalars(id, own, field.own_property().unwrap_or_default()),
        Some(link @ Link { relation: Relation::Through(property), .. }) => (values(own, property).iter())
            .filter(|value| !value.carries_roles())
            .filter_map(|value| around.entity(value.reference?))
            .filter(|target| link.accepts(target.type_name()))
            .flat_map(|target| scalars(target.id, &target.private, &link.property))
            .collect(),
        Some(link) => around.linked(id, link).into_iter().flatten().cloned().collect(),
    }
}

pub(crate) fn search_of(private: &Properties, entity_type: Option<&EntityType>) -> Search {
    Search::new(|level| entity_type.map(|own| searchable_words(private, own, level)).unwrap_or_default())
}

fn searchable_words(private: &Properties, entity_type: &EntityType, level: Sharing) -> Vec<String> {
    (entity_type.definitions.iter())
        .filter(|d| d.search && entity_type.exposure(d) == level && !is_credential(&d.name))
        .flat_map(|definition| values(private, &definition.name))
        .filter_map(Scalar::of)
        .flat_map(|scalar| search_words(&scalar.to_string()).collect::<Vec<_>>())
        .collect()
}

fn shared_view(private: &Properties, sharing: Sharing, entity_type: Option<&EntityType>) -> Properties {
    if sharing == Sharing::Private {
        return Properties::new();
    }
    let exposed = entity_type.into_iter().flat_map(|entity_type| {
        let definitions = entity_type.definitions.iter();
        definitions.filter(move |definition| entity_type.exposure(definition) >= sharing).map(|d| d.name.as_str())
    });
    let names = ["_parent", "_sharing", "_type"].into_iter().chain(exposed);
    names.filter_map(|name| Some((name.to_owned(), private.get(name)?.clone()))).collect()
}
