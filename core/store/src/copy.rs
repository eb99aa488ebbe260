//! What a restore does not take from the backup. A copy under another name must neither call the original's webhooks nor
//! let in whoever could once get into the original. A restore over the original must not let in whom it has shut out since.

use abiline_engine::internal::{CREDENTIALS, DISABLED, SUPPORT_UNTIL};
use abiline_engine::{Id, Result};
use bson::{Document, doc};

use crate::codec::id;
use crate::collections::{DELIVERIES, LOGINS, PAUSED_WEBHOOKS, WEBHOOKS};
use crate::connection::call;
use crate::database::Database;

/// What the operator has asked to keep as the backup has it.
#[derive(Clone, Copy)]
pub struct Kept {
    pub credentials: bool,
    pub webhooks: bool,
}

/// The collections of a restore that are not in their place yet, so that no server can see them.
pub(crate) struct Staged<'a> {
    pub database: &'a Database,
    pub prefix: &'static str,
}

impl Staged<'_> {
    fn name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    fn collection(&self, name: &str) -> mongodb::Collection<Document> {
        self.database.handle.collection(&self.name(name))
    }

    /// The collections that are in place.
    fn present(&self) -> Self {
        Self { database: self.database, prefix: "" }
    }

    async fn run(&self, name: &str, pipeline: Vec<Document>) -> Result<()> {
        let collection = self.collection(name);
        call(async move { collection.aggregate(pipeline).await }).await.map(drop)
    }

    async fn remove(&self, name: &str, filter: Document) -> Result<()> {
        let collection = self.collection(name);
        call(async move { collection.delete_many(filter).await }).await.map(drop)
    }

    async fn distinct(&self, name: &str, field: &'static str, filter: Document) -> Result<Vec<bson::Bson>> {
        let collection = self.collection(name);
        call(async move { collection.distinct(field, filter).await }).await
    }

    /// Takes the properties from the entities that the filter finds, and from their history.
    async fn erase(&self, entities: Document, mut rows: Document, properties: &[&str]) -> Result<()> {
        rows.insert("type", doc! {"$in": properties});
        self.remove("property", rows).await?;
        let in_view = |view| properties.iter().map(move |property| format!("{view}.{property}"));
        let paths = ["private", "domain", "public"].into_iter().flat_map(in_view).chain(["auth".to_owned()]);
        let (collection, unset) = (self.collection("entity"), paths.map(|path| (path, true.into())));
        let unset = doc! {"$unset": unset.collect::<Document>()};
        call(async move { collection.update_many(entities, unset).await }).await.map(drop)
    }

    pub async fn remove_credentials(&self) -> Result<()> {
        self.remove(LOGINS, doc! {}).await?;
        self.erase(doc! {}, doc! {}, &CREDENTIALS).await?;
        let own = doc! {"$in": self.database_entities().await?};
        self.erase(doc! {"_id": &own}, doc! {"entity": own}, &[SUPPORT_UNTIL]).await
    }

    async fn database_entities(&self) -> Result<Vec<bson::Bson>> {
        self.distinct("entity", "_id", doc! {"private._type.string": "database"}).await
    }

    /// Not if what is in place has only the name in common, as when `init` has made it anew.
    pub async fn replaces_its_original(&self) -> Result<bool> {
        let present = self.present().database_entities().await?;
        Ok(self.database_entities().await?.iter().any(|own| present.contains(own)))
    }

    /// Takes over the logins, the revoking of keys and the disabling of people from the database in place. Returns the
    /// people who must be rebuilt for that.
    pub async fn keep_present_access(&self) -> Result<Vec<Id>> {
        let (present, rows) = (self.present(), self.name("property"));
        let of_restored = |filter: Document, person: &str, write: Document| {
            vec![
                doc! {"$match": filter},
                doc! {"$set": {"person": {"$toObjectId": person}}},
                doc! {"$lookup": {"from": self.name("entity"), "localField": "person", "foreignField": "_id", "as": "person"}},
                doc! {"$match": {"person": {"$ne": []}}},
                doc! {"$unset": "person"},
                write,
            ]
        };
        present.run(LOGINS, of_restored(doc! {}, "$_id", doc! {"$out": self.name(LOGINS)})).await?;
        let ended = doc! {"$or": [
            {"type": {"$in": &CREDENTIALS[..]}, "deleted": {"$exists": true}},
            {"type": DISABLED, "deleted": {"$exists": false}},
        ]};
        let merge = doc! {"$merge": {"into": rows, "whenMatched": "replace"}};
        present.run("property", of_restored(ended.clone(), "$entity", merge)).await?;
        let people = self.distinct("property", "entity", ended).await?;
        Ok(people.iter().filter_map(|person| person.as_object_id().map(id)).collect())
    }

    /// The events that wait are the original's to send.
    pub async fn pause_webhooks(&self) -> Result<()> {
        self.remove(DELIVERIES, doc! {}).await?;
        // By their rows, since an undo can bring back one that is deleted.
        let types =
            self.distinct("entity", "_id", doc! {"private._type.string": "entity", "private.name.string": "plugin"});
        let of_type = doc! {"type": "_type", "reference": {"$in": types.await?}};
        let plugins = self.distinct("property", "entity", of_type).await?;
        let plugins = plugins.iter().filter_map(|id| Some(id.as_object_id()?.to_hex().into()));
        for id in self.distinct(WEBHOOKS, "_id", doc! {}).await?.into_iter().chain(plugins) {
            let (paused, record) = (self.collection(PAUSED_WEBHOOKS), doc! {"_id": id});
            call(async move { paused.replace_one(record.clone(), record).upsert(true).await }).await?;
        }
        Ok(())
    }
}
