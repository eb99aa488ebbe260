//! Comparing each stored entity with what its rows give, looking for those with no owner and for values with no definition, and
//! mending all that.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use abiline_engine::internal::{CREDENTIALS, Caller, Commit, Job, Stranded};
use abiline_engine::{Id, Result};
use bson::{Bson, Document, RawDocumentBuf, doc};
use mongodb::options::FindOptions;
use serde_json::Value as Json;

use crate::codec::{MIRROR_MARK, id, oid, oids};
use crate::connection::Connection;
use crate::database::Database;
use crate::encode::derived_fields;
use crate::jobs::Rebuilds;

const BATCH: usize = 200;

/// An entity that is not as its rows have it, that has no owner, or that is not understood.
pub struct Damage {
    pub entity: Id,
    pub what: String,
    /// It is only not understood, and so is left as it is.
    pub is_foreign: bool,
}

struct Findings {
    damage: Vec<Damage>,
    /// Those that have no owner once they are rebuilt.
    orphans: Arc<[Id]>,
    /// One for each entity and property.
    stranded: Vec<Stranded>,
}

/// Numbers are alike whatever their type, and an empty list or document is as none.
fn canonical(field: Option<&Bson>) -> Json {
    match field {
        Some(Bson::Document(fields)) => {
            let fields = fields
                .iter()
                .map(|(name, field)| (name.clone(), canonical(Some(field))))
                .filter(|(_, field)| !field.is_null());
            let fields: serde_json::Map<_, _> = fields.collect();
            if fields.is_empty() { Json::Null } else { fields.into() }
        }
        Some(Bson::Array(items)) if !items.is_empty() => items.iter().map(|item| canonical(Some(item))).collect(),
        Some(Bson::Int32(number)) => f64::from(*number).into(),
        Some(Bson::Int64(number)) => (*number as f64).into(),
        None | Some(Bson::Array(_)) => Json::Null,
        Some(other) => other.clone().into_relaxed_extjson(),
    }
}

/// Older Entu writes no `auth`. Newer Entu has the credentials there, and only masks of them in the views, so
/// those are compared by id.
fn differs(name: &str, derived: Option<&Bson>, stored: &Document) -> bool {
    let mut sides = [derived, stored.get(name)].map(canonical);
    if !stored.contains_key("auth") {
        return name != "auth" && sides[0] != sides[1];
    }
    let fields = sides.iter_mut().filter_map(Json::as_object_mut).flatten();
    let credentials = fields.filter(|(property, _)| CREDENTIALS.contains(&property.as_str()));
    for value in credentials.filter_map(|(_, values)| values.as_array_mut()).flatten() {
        *value = value["_id"].clone();
    }
    sides[0] != sides[1]
}

impl Connection {
    /// The next ids that have a document or a row.
    async fn ids_after(&self, last: Option<Id>) -> Result<Vec<Id>> {
        let mut ids = BTreeSet::new();
        let mut end = None;
        for (collection, field, limit) in [("entity", "_id", BATCH), ("property", "entity", 20 * BATCH)] {
            let filter = doc! {field: last.map_or(doc! {"$type": "objectId"}, |last| doc! {"$gt": oid(last)})};
            let options =
                FindOptions::builder().sort(doc! {field: 1}).projection(doc! {field: true}).limit(limit as i64).build();
            let found: Vec<Id> = self
                .find(collection, filter, options)
                .await?
                .iter()
                .filter_map(|row| row.get_object_id(field).ok())
                .map(id)
                .collect();
            // Beyond a full page, that collection's ids are not known yet.
            end = end.into_iter().chain(found.get(limit - 1).copied()).min();
            ids.extend(found);
        }
        Ok(ids.into_iter().filter(|&id| end.is_none_or(|end| id <= end)).take(BATCH).collect())
    }

    async fn damage(&self, ids: &[Id]) -> Result<Findings> {
        let stored = self.find("entity", doc! {"_id": {"$in": oids(ids)}}, FindOptions::default()).await?;
        let read = |raw: RawDocumentBuf| Some((id(raw.get_object_id("_id").ok()?), Document::try_from(raw).ok()?));
        let stored: BTreeMap<Id, Document> = stored.into_iter().filter_map(read).collect();
        let mut draft = self.operator_draft().await?;
        draft.refresh(&[], ids).await?;
        let Commit { new_entities, changed_entities, deleted_entities, .. } = draft.to_commit();
        let mut damage: BTreeMap<Id, String> =
            deleted_entities.into_iter().map(|id| (id, "has a document, and is deleted".into())).collect();
        damage.extend(new_entities.iter().map(|entity| (entity.id, "has rows and no document".into())));
        for (entity, document) in changed_entities.iter().filter_map(|entity| Some((entity, stored.get(&entity.id)?))) {
            let fields = derived_fields(entity, None)
                .into_iter()
                .map(|(name, field)| (name.as_str(), field.and_then(|field| Bson::try_from(field).ok())))
                .filter(|(name, _)| !["aggregated", "hash"].contains(name));
            let differing = fields.filter(|(name, field)| differs(name, field.as_ref(), document));
            let differing: Vec<&str> = differing.map(|(name, _)| name).collect();
            damage.extend((!differing.is_empty()).then(|| (entity.id, format!("differs in {}", differing.join(", ")))));
        }
        let orphans = draft.find_orphans(ids).await?;
        damage.extend(orphans.iter().map(|&id| (id, "has no owner who can sign in".into())));
        let rowless = stored.iter().filter(|(id, _)| draft.is_foreign(**id)).map(|(&id, document)| {
            let what =
                if document.contains_key(MIRROR_MARK) { "is a mirror from another database" } else { "has no rows" };
            (id, what.to_owned())
        });
        let in_part = changed_entities.iter().filter(|entity| !entity.foreign.is_empty());
        let in_part = in_part
            .map(|entity| (entity.id, format!("has {}, which Abiline cannot compute", entity.foreign.join(", "))));
        let foreign = rowless.chain(in_part).map(|(entity, what)| Damage { entity, what, is_foreign: true });
        let damage = damage.into_iter().map(|(entity, what)| Damage { entity, what, is_foreign: false });
        Ok(Findings {
            damage: damage.chain(foreign).filter(|own| ids.contains(&own.entity)).collect(),
            orphans: orphans.into(),
            stranded: ids.iter().flat_map(|&id| draft.stranded_on(id)).collect(),
        })
    }
}

impl Database {
    /// Reports each damaged entity, and returns how many were looked at. Each batch has a snapshot of its own, so
    /// servers can carry on meanwhile.
    pub async fn check(&self, repair: bool, mut report: impl FnMut(&Damage)) -> Result<usize> {
        let (mut last, mut count, mut ownerless) = (None, 0, Vec::new());
        let mut undefined = BTreeMap::<_, (Stranded, usize)>::new();
        loop {
            let ids = &self.connection().ids_after(last).await?;
            if ids.is_empty() {
                break;
            }
            (last, count) = (ids.last().copied(), count + ids.len());
            let Findings { damage, orphans, stranded } =
                self.on_snapshot(|connection| async move { connection.damage(ids).await }).await?;
            for own in stranded {
                let (known, count) =
                    undefined.entry((own.entity_type, own.property.clone())).or_insert((own.clone(), 0));
                (known.is_list, known.is_multilingual) =
                    (known.is_list || own.is_list, known.is_multilingual || own.is_multilingual);
                *count += 1;
            }
            damage.iter().for_each(&mut report);
            ownerless.extend((!orphans.is_empty()).then_some(orphans));
            let mendable = damage.iter().filter(|damage| !damage.is_foreign);
            if repair {
                self.ask_for_rebuilds(mendable.map(|damage| Job::of_entity(damage.entity)).collect()).await?;
            }
        }
        for (own, count) in undefined.into_values() {
            // A long change moves values before their definition.
            self.connection().guard().await?.admit_writer()?;
            let Stranded { entity_type, type_name, property, kind, .. } = &own;
            let what =
                format!("has no definition of `{property}`, which {count} of the type {type_name} have as a {kind}");
            report(&Damage { entity: *entity_type, what, is_foreign: false });
            if repair {
                let define = self.change(Caller::Operator, move |draft| {
                    let own = own.clone();
                    Box::pin(async move { draft.define_stranded(&own).await })
                });
                define.await?;
            }
        }
        if repair {
            // Rebuilding comes first, since it may bring back an owner or the administrator.
            self.finish(Rebuilds::Own).await?;
            for orphans in ownerless {
                self.mend_orphans(orphans).await?;
            }
            self.finish(Rebuilds::Own).await?;
        }
        Ok(count)
    }
}
