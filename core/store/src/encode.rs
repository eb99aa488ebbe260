//! The engine's types as Entu's documents. They are written straight to bytes, which is much of an execute's time.

use abiline_engine::internal::{ENTU_USER, Entity, Properties, Row, Stamp};
use abiline_engine::{Sharing, Value};
use bson::raw::{CStr, cstr};
use bson::{Bson, RawArrayBuf, RawBson, RawBsonRef, RawDocumentBuf, rawdoc};
use jiff::Timestamp;

use crate::codec::{date, oid};

/// Adds a value's fields, apart from its id.
fn with_value(mut document: RawDocumentBuf, value: &Value) -> RawDocumentBuf {
    // As Entu's driver stores them: a small whole number is an int32.
    let number = |number: f64| {
        if f64::from(number as i32) == number { RawBsonRef::Int32(number as i32) } else { number.into() }
    };
    let known = [
        (cstr!("string"), value.string.as_deref().map(RawBsonRef::from)),
        (cstr!("number"), value.number.map(number)),
        (cstr!("boolean"), value.boolean.map(RawBsonRef::from)),
        (cstr!("reference"), value.reference.map(oid).map(RawBsonRef::from)),
        (cstr!("date"), value.date.map(date).map(RawBsonRef::from)),
        (cstr!("datetime"), value.datetime.map(date).map(RawBsonRef::from)),
        (cstr!("language"), value.language.as_deref().map(RawBsonRef::from)),
        (cstr!("property_type"), value.property_type.as_deref().map(RawBsonRef::from)),
        (cstr!("entity_type"), value.entity_type.as_deref().map(RawBsonRef::from)),
        (cstr!("inherited"), value.inherited.then_some(RawBsonRef::Boolean(true))),
    ];
    for (key, field) in known.into_iter().filter_map(|(key, field)| Some((key, field?))) {
        document.append(key, field);
    }
    for (key, json) in value.extra.iter().flat_map(|extra| extra.iter()) {
        if let Ok(None) = document.get(key)
            && let Ok(key) = <&CStr>::try_from(key.as_str())
            && let Ok(Ok(field)) = Bson::try_from(json.clone()).map(RawBson::try_from)
        {
            document.append(key, field);
        }
    }
    document
}

pub(crate) fn write_stamp(stamp: Stamp) -> RawDocumentBuf {
    let at = stamp.at.map_or(RawBson::Null, |at| date(at).into());
    rawdoc! {"at": at, "by": stamp.by.map_or_else(|| RawBson::from("entu"), |person| oid(person).into())}
}

pub(crate) fn write_row(row: &Row) -> RawDocumentBuf {
    let head = rawdoc! {"_id": oid(row.id), "entity": oid(row.entity), "type": row.property.as_str()};
    let mut document = with_value(head, &row.value);
    document.append(cstr!("created"), write_stamp(row.created));
    if let Some(stamp) = row.deleted {
        document.append(cstr!("deleted"), write_stamp(stamp));
    }
    document
}

fn write_value(value: &Value) -> RawDocumentBuf {
    with_value(value.id.map(|id| (cstr!("_id"), oid(id))).into_iter().collect(), value)
}

/// Entu's first logins have only an address, in `string`. It finds those by `email` and the mark `legacy`.
fn as_login(value: &Value) -> Value {
    let mut login = value.clone();
    let (address, fields) = (login.string.take(), login.extra.get_or_insert_default());
    if let Some(address) =
        address.filter(|_| ["provider", "email", "invite"].iter().all(|key| !fields.contains_key(*key)))
    {
        fields.extend([("email".to_owned(), address.into()), ("legacy".to_owned(), true.into())]);
    }
    login
}

/// Where newer Entu looks up credentials. A disabled person has none there.
fn write_auth(entity: &Entity) -> Option<RawBson> {
    let keys: RawArrayBuf = entity.api_keys().iter().map(write_value).collect();
    let logins: RawArrayBuf = entity.values(ENTU_USER).iter().map(|value| write_value(&as_login(value))).collect();
    let kinds = [(cstr!("api"), keys), (cstr!("user"), logins)].into_iter();
    let auth: RawDocumentBuf = kinds.filter(|(_, values)| !values.is_empty()).collect();
    (!auth.is_empty() && !entity.is_disabled()).then(|| auth.into())
}

fn write_properties(properties: &Properties) -> RawDocumentBuf {
    let named = properties.iter().filter_map(|(name, values)| Some((<&CStr>::try_from(name.as_str()).ok()?, values)));
    named.map(|(name, values)| (name, values.iter().map(write_value).collect::<RawArrayBuf>())).collect()
}

/// Every derived field of an entity's document. `None` is one that the document must not have.
pub(crate) fn derived_fields(entity: &Entity, at: Option<Timestamp>) -> [(&'static CStr, Option<RawBson>); 8] {
    let view = |sharing| (entity.sharing == Some(sharing)).then(|| write_properties(&entity.shared).into());
    let word = entity.sharing.map(|sharing| RawBsonRef::from(sharing.word()));
    let access: RawArrayBuf = word.into_iter().chain(entity.access.iter().map(|&person| oid(person).into())).collect();
    let name = |view| match view {
        Sharing::Private => cstr!("private"),
        Sharing::Domain => cstr!("domain"),
        Sharing::Public => cstr!("public"),
    };
    let search: RawDocumentBuf = (entity.search.terms())
        .map(|(view, terms)| (name(view), terms.into_iter().collect::<RawArrayBuf>()))
        .filter(|(_, terms)| !terms.is_empty())
        .collect();
    [
        (cstr!("aggregated"), at.map(date).map(RawBson::from)),
        (cstr!("private"), Some(write_properties(&entity.private).into())),
        (cstr!("domain"), view(Sharing::Domain)),
        (cstr!("public"), view(Sharing::Public)),
        (cstr!("access"), (!access.is_empty()).then(|| access.into())),
        (cstr!("search"), (!search.is_empty()).then(|| search.into())),
        (cstr!("auth"), write_auth(entity)),
        (cstr!("hash"), Some(entity.hash().into())),
    ]
}
