//! Entu's documents as the engine's types, and the ids and times of both.

use std::sync::Arc;

use abiline_engine::internal::{Entity, Properties, Row, Search, Stamp};
use abiline_engine::{Id, Sharing, Value};
use bson::oid::ObjectId;
use bson::{Bson, DateTime, RawBsonRef, RawDocument};
use jiff::Timestamp;

/// The field of an entity's document that makes it a mirror.
pub(crate) const MIRROR_MARK: &str = "_origin_db";

pub(crate) fn oid(id: Id) -> ObjectId {
    ObjectId::from_bytes(id.bytes())
}

pub(crate) fn oids(ids: &[Id]) -> Vec<ObjectId> {
    ids.iter().copied().map(oid).collect()
}

pub(crate) fn id(oid: ObjectId) -> Id {
    Id::from_bytes(oid.bytes())
}

/// 9999-12-31, which the engine has as `Timestamp::MAX`.
const LAST_DAY: DateTime = DateTime::from_millis(253_402_214_400_000);

pub(crate) fn date(instant: Timestamp) -> DateTime {
    if instant == Timestamp::MAX { LAST_DAY } else { DateTime::from_millis(instant.as_millisecond()) }
}

pub(crate) fn instant(date: DateTime) -> Option<Timestamp> {
    Timestamp::from_millisecond(date.timestamp_millis()).ok()
}

fn fields(document: &RawDocument) -> impl Iterator<Item = (&str, RawBsonRef<'_>)> {
    document.iter().flatten().map(|(key, field)| (key.as_str(), field))
}

fn items(array: RawBsonRef<'_>) -> impl Iterator<Item = RawBsonRef<'_>> {
    array.as_array().into_iter().flatten().flatten()
}

/// A field that is unknown, or not of its usual type, goes into `extra` and is written back from there.
fn read_field(value: &mut Value, key: &str, field: RawBsonRef<'_>) {
    match (key, field) {
        ("_id", RawBsonRef::ObjectId(oid)) => value.id = Some(id(oid)),
        ("string", RawBsonRef::String(text)) => value.string = Some(text.to_owned()),
        ("number", RawBsonRef::Int32(number)) => value.number = Some(number.into()),
        ("number", RawBsonRef::Int64(number)) => value.number = Some(number as f64),
        ("number", RawBsonRef::Double(number)) if number.is_finite() => value.number = Some(number),
        ("boolean", RawBsonRef::Boolean(boolean)) => value.boolean = Some(boolean),
        ("reference", RawBsonRef::ObjectId(oid)) => value.reference = Some(id(oid)),
        ("date", RawBsonRef::DateTime(LAST_DAY)) => value.date = Some(Timestamp::MAX),
        ("date", RawBsonRef::DateTime(date)) if instant(date).is_some() => value.date = instant(date),
        ("datetime", RawBsonRef::DateTime(date)) if instant(date).is_some() => value.datetime = instant(date),
        ("language", RawBsonRef::String(text)) => value.language = Some(text.to_owned()),
        ("property_type", RawBsonRef::String(text)) => value.property_type = Some(text.to_owned()),
        ("entity_type", RawBsonRef::String(text)) => value.entity_type = Some(text.to_owned()),
        ("inherited", RawBsonRef::Boolean(inherited)) => value.inherited = inherited,
        _ => {
            let json = Bson::try_from(field).unwrap_or_default().into_relaxed_extjson();
            value.extra.get_or_insert_default().insert(key.to_owned(), json);
        }
    }
}

fn read_stamp(field: RawBsonRef<'_>) -> Stamp {
    let stamp = field.as_document();
    Stamp {
        at: stamp.and_then(|stamp| instant(stamp.get_datetime("at").ok()?)),
        by: stamp.and_then(|stamp| stamp.get_object_id("by").ok()).map(id),
    }
}

pub(crate) fn read_row(document: &RawDocument) -> Option<Row> {
    let (mut value, mut entity, mut property, mut created, mut deleted) = (Value::default(), None, None, None, None);
    for (key, field) in fields(document) {
        match key {
            "entity" => entity = field.as_object_id().map(id),
            "type" => property = field.as_str().map(str::to_owned),
            "created" => created = Some(read_stamp(field)),
            "deleted" => deleted = Some(read_stamp(field)),
            // Flags of older Entu rows, which it leaves out of entities too.
            "search" | "public" => {}
            _ => read_field(&mut value, key, field),
        }
    }
    Some(Row {
        id: value.id.take()?,
        entity: entity?,
        property: property?,
        value,
        created: created.unwrap_or_default(),
        deleted,
    })
}

fn read_properties(view: Option<&RawDocument>) -> Arc<Properties> {
    let Some(view) = view else { return Arc::default() };
    let read_value = |item: RawBsonRef<'_>| {
        let mut value = Value::default();
        fields(item.as_document()?).for_each(|(key, field)| read_field(&mut value, key, field));
        Some(value)
    };
    let read_values = |values| {
        // A `Vec` starts with room for four, and most properties have one value.
        let mut read = Vec::with_capacity(1);
        read.extend(items(values).filter_map(read_value));
        read
    };
    // Collecting would sort them in a `Vec` first.
    let mut properties = Properties::new();
    properties.extend(fields(view).map(|(name, values)| (name.to_owned(), read_values(values))));
    Arc::new(properties)
}

/// Reads all but the search terms.
pub(crate) fn read_entity(document: &RawDocument) -> Option<Entity> {
    let (mut own_id, mut private, mut domain, mut public, mut sharing) = (None, None, None, None, None);
    let (mut access, mut hash, mut is_mirror) = (Vec::new(), "", false);
    for (key, field) in fields(document) {
        match key {
            "_id" => own_id = field.as_object_id().map(id),
            "private" => private = field.as_document(),
            "domain" => domain = field.as_document(),
            "public" => public = field.as_document(),
            "access" => items(field).for_each(|entry| {
                access.extend(entry.as_object_id().map(id));
                sharing = sharing.or_else(|| Sharing::from_word(entry.as_str()?));
            }),
            "hash" => hash = field.as_str().unwrap_or_default(),
            MIRROR_MARK => is_mirror = true,
            _ => {}
        }
    }
    let shared = match sharing {
        Some(Sharing::Domain) => domain,
        Some(Sharing::Public) => public,
        _ => None,
    };
    Some(Entity {
        id: own_id?,
        private: read_properties(private),
        shared: read_properties(shared),
        sharing,
        access,
        search: Search::default(),
        hash: hash.to_owned().into(),
        is_mirror,
        foreign: Vec::new(),
    })
}
