//! What a backup loses when it is restored under another name. The copy is another database, which must neither call the
//! original's webhooks nor let in whoever could once get into the original.

use abiline_engine::Result;
use abiline_engine::internal::{CREDENTIALS, SUPPORT_UNTIL};
use bson::{Document, doc};

use crate::collections::{DELIVERIES, LOGINS, PAUSED_WEBHOOKS, WEBHOOKS};
use crate::connection::call;
use crate::database::Database;

/// What the operator has asked a copy to keep.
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
    fn collection(&self, name: &str) -> mongodb::Collection<Document> {
        self.database.handle.collection(&format!("{}{name}", self.prefix))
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
        let own = doc! {"$in": self.distinct("entity", "_id", doc! {"private._type.string": "database"}).await?};
        self.erase(doc! {"_id": &own}, doc! {"entity": own}, &[SUPPORT_UNTIL]).await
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
