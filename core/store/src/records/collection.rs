//! Reading and writing one collection of records. Its filters are BSON, so it stays inside this crate.

use std::marker::PhantomData;

use abiline_engine::{Error, Result};
use bson::{Document, doc};
use mongodb::error::{ErrorKind, WriteFailure};
use mongodb::options::{Acknowledgment, CollectionOptions, FindOptions, ReturnDocument, WriteConcern};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::version::stale;
use crate::collections::SERVER_DATABASE;
use crate::connection::{Connection, call, detached, error_code, storage_error, unavailable};
use crate::database::Database;
use crate::store::Store;

const EDIT_ATTEMPTS: usize = 10;

pub trait Record: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Record for T {}

/// A write is acknowledged once a majority has it.
pub(super) struct Collection<T> {
    connection: Connection,
    name: &'static str,
    record: PhantomData<T>,
}

impl Connection {
    /// In a transaction, only its reads are a part of that.
    pub(super) fn collection<T>(&self, name: &'static str) -> Collection<T> {
        Collection { connection: self.clone(), name, record: PhantomData }
    }
}

impl Database {
    pub(super) fn collection<T>(&self, name: &'static str) -> Collection<T> {
        self.connection().collection(name)
    }

    /// A rename rewrites its records, so they are read at the same time as the entities.
    pub(super) fn collection_with_sql<T>(&self, name: &'static str) -> Collection<T> {
        self.reading().collection(name)
    }
}

impl Store {
    /// For records that belong to the whole server.
    pub(super) fn collection<T>(&self, name: &'static str) -> Collection<T> {
        self.connection(SERVER_DATABASE).collection(name)
    }
}

/// A unique index is the one thing that a caller can run into.
fn write_error(error: mongodb::error::Error) -> Error {
    const DUPLICATE: i32 = 11_000;
    let code = if let ErrorKind::Write(WriteFailure::WriteError(error)) = &*error.kind {
        Some(error.code)
    } else {
        error_code(&error)
    };
    if code == Some(DUPLICATE) { Error::conflict("That name is taken") } else { storage_error(error) }
}

impl<T: Record> Collection<T> {
    fn handle(&self) -> mongodb::Collection<T> {
        let concern =
            WriteConcern::builder().w(Acknowledgment::Majority).w_timeout(std::time::Duration::from_secs(10)).build();
        self.connection
            .database
            .collection_with_options(self.name, CollectionOptions::builder().write_concern(concern).build())
    }

    pub fn untyped(&self) -> Collection<Document> {
        self.connection.collection(self.name)
    }

    pub async fn get(&self, filter: Document) -> Result<Option<T>> {
        Ok(self.page(filter, doc! {}, 0, 1).await?.pop())
    }

    pub async fn page(&self, filter: Document, order: Document, skip: u32, limit: u32) -> Result<Vec<T>> {
        let options = FindOptions::builder().sort(order).skip(u64::from(skip)).limit(i64::from(limit)).build();
        let found = self.connection.find(self.name, filter, options).await?;
        found.iter().map(|document| bson::deserialize_from_slice(document.as_bytes()).map_err(unavailable)).collect()
    }

    pub async fn count(&self, filter: Document) -> Result<u64> {
        let collection = self.handle();
        call(async move { collection.count_documents(filter).await }).await
    }

    pub async fn aggregate<R: DeserializeOwned>(&self, pipeline: Vec<Document>) -> Result<Vec<R>> {
        let found = self.connection.query(self.name, pipeline).await?;
        found.iter().map(|document| bson::deserialize_from_slice(document.as_bytes()).map_err(unavailable)).collect()
    }

    /// Fails with a conflict if a unique index has the record's key.
    pub async fn add(&self, records: Vec<T>) -> Result<()> {
        let collection = self.handle();
        let written = detached(async move {
            match &records[..] {
                [] => Ok(()),
                [one] => collection.insert_one(one).await.map(drop),
                many => collection.insert_many(many).await.map(drop),
            }
        });
        written.await?.map_err(write_error)
    }

    /// Adds a record under an id that it does not hold itself. It is a conflict if another has that id.
    pub async fn add_as(&self, id: &str, record: T) -> Result<()> {
        self.replace_or_add(doc! {"_id": id, "_never": true}, record).await
    }

    /// Replaces the record that the filter finds, and says whether there was one.
    pub async fn replace(&self, filter: Document, record: T) -> Result<bool> {
        self.replace_one(filter, record, false).await
    }

    /// Replaces the record that the filter finds with what `edit` makes of it, and returns that. If somebody else
    /// writes in between, `edit` is given the newer record, so what it checks holds for the one that is replaced.
    pub async fn edit(&self, filter: Document, edit: impl Fn(T) -> Result<T>) -> Result<Option<T>>
    where
        T: Clone,
    {
        for _ in 0..EDIT_ATTEMPTS {
            let Some(stored) = self.untyped().get(filter.clone()).await? else { return Ok(None) };
            let edited = edit(bson::deserialize_from_document(stored.clone()).map_err(unavailable)?)?;
            let unchanged = doc! {"_id": stored.get("_id"), "$expr": {"$eq": ["$$ROOT", {"$literal": &stored}]}};
            if self.replace(unchanged, edited.clone()).await? {
                return Ok(Some(edited));
            }
        }
        Err(stale())
    }

    pub async fn replace_or_add(&self, filter: Document, record: T) -> Result<()> {
        self.replace_one(filter, record, true).await.map(drop)
    }

    async fn replace_one(&self, filter: Document, record: T, upsert: bool) -> Result<bool> {
        let collection = self.handle();
        let written = detached(async move { collection.replace_one(filter, record).upsert(upsert).await });
        Ok(written.await?.map_err(write_error)?.matched_count > 0)
    }

    /// Changes the record that the filter finds, in one step, and returns it as it is then.
    pub async fn change(&self, filter: Document, update: Document) -> Result<Option<T>> {
        self.change_one(filter, update, false).await
    }

    pub async fn change_or_add(&self, filter: Document, update: Document) -> Result<Option<T>> {
        self.change_one(filter, update, true).await
    }

    async fn change_one(&self, filter: Document, update: Document, upsert: bool) -> Result<Option<T>> {
        let collection = self.handle();
        let changed = detached(async move {
            let change = collection.find_one_and_update(filter, update);
            change.upsert(upsert).return_document(ReturnDocument::After).await
        });
        changed.await?.map_err(write_error)
    }

    pub async fn change_all(&self, filter: Document, update: Document) -> Result<()> {
        let collection = self.handle();
        call(async move { collection.update_many(filter, update).await }).await.map(drop)
    }

    /// Says whether there was any.
    pub async fn remove(&self, filter: Document) -> Result<bool> {
        let collection = self.handle();
        Ok(call(async move { collection.delete_many(filter).await }).await?.deleted_count > 0)
    }
}
