//! Abiline's own collections, such as conversations and the call log. The server decides what their records hold.

use std::marker::PhantomData;

use abiline_engine::{Error, Result};
use bson::{Document, doc};
use mongodb::error::{ErrorKind, WriteFailure};
use mongodb::options::{Acknowledgment, CollectionOptions, FindOptions, ReturnDocument, WriteConcern};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::connection::{Connection, call, detached, error_code, storage_error, unavailable};
use crate::database::Database;
use crate::store::Store;

pub const APIS: &str = "abiline_apis";
pub const CARDS: &str = "abiline_cards";
pub const MESSAGES: &str = "abiline_messages";
pub const SESSIONS: &str = "abiline_sessions";
pub const SEMANTICS: &str = "abiline_semantics";
pub const SETTINGS: &str = "abiline_settings";

/// An instant as records keep it: text of one length, so that it sorts as time does.
pub fn stamp(instant: jiff::Timestamp) -> String {
    format!("{instant:.3}")
}

/// A value that is stored as its JSON text, since a user's keys need not be ones that MongoDB takes.
#[derive(Clone)]
pub struct Packed<T>(pub T);

impl<T: Serialize> Serialize for Packed<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::to_string(&self.0).map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de, T: DeserializeOwned> serde::Deserialize<'de> for Packed<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde_json::from_str(&String::deserialize(deserializer)?).map(Self).map_err(serde::de::Error::custom)
    }
}

pub trait Record: Serialize + DeserializeOwned + Send + Sync + 'static {
    const COLLECTION: &str;
}

/// A write is acknowledged once a majority has it.
pub struct Records<T> {
    connection: Connection,
    record: PhantomData<T>,
}

impl Database {
    pub fn records<T: Record>(&self) -> Records<T> {
        Records { connection: self.connection(), record: PhantomData }
    }
}

impl Store {
    /// Records that belong to the whole server. They are in the database `abiline`.
    pub fn records<T: Record>(&self) -> Records<T> {
        Records { connection: self.connection("abiline"), record: PhantomData }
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

impl<T: Record> Records<T> {
    fn collection(&self) -> mongodb::Collection<T> {
        let concern =
            WriteConcern::builder().w(Acknowledgment::Majority).w_timeout(std::time::Duration::from_secs(10)).build();
        self.connection
            .database
            .collection_with_options(T::COLLECTION, CollectionOptions::builder().write_concern(concern).build())
    }

    pub async fn get(&self, filter: Document) -> Result<Option<T>> {
        Ok(self.page(filter, doc! {}, 0, 1).await?.pop())
    }

    pub async fn page(&self, filter: Document, order: Document, skip: u32, limit: u32) -> Result<Vec<T>> {
        let options = FindOptions::builder().sort(order).skip(u64::from(skip)).limit(i64::from(limit)).build();
        let found = self.connection.find(T::COLLECTION, filter, options).await?;
        found.iter().map(|document| bson::deserialize_from_slice(document.as_bytes()).map_err(unavailable)).collect()
    }

    pub async fn count(&self, filter: Document) -> Result<u64> {
        let collection = self.collection();
        call(async move { collection.count_documents(filter).await }).await
    }

    pub async fn aggregate<R: DeserializeOwned>(&self, pipeline: Vec<Document>) -> Result<Vec<R>> {
        let found = self.connection.query(T::COLLECTION, pipeline).await?;
        found.iter().map(|document| bson::deserialize_from_slice(document.as_bytes()).map_err(unavailable)).collect()
    }

    /// Fails with a conflict if a unique index has the record's key.
    pub async fn add(&self, records: Vec<T>) -> Result<()> {
        let collection = self.collection();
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
        self.replace(doc! {"_id": id, "_never": true}, record, true).await.map(drop)
    }

    /// Replaces the record that the filter finds, and says whether there was one.
    pub async fn replace(&self, filter: Document, record: T, or_add: bool) -> Result<bool> {
        let collection = self.collection();
        let written = detached(async move { collection.replace_one(filter, record).upsert(or_add).await });
        Ok(written.await?.map_err(write_error)?.matched_count > 0)
    }

    /// Changes the record that the filter finds, in one step, and returns it as it is then.
    pub async fn change(&self, filter: Document, update: Document, or_add: bool) -> Result<Option<T>> {
        let collection = self.collection();
        let changed = detached(async move {
            collection.find_one_and_update(filter, update).upsert(or_add).return_document(ReturnDocument::After).await
        });
        changed.await?.map_err(write_error)
    }

    pub async fn change_all(&self, filter: Document, update: Document) -> Result<()> {
        let collection = self.collection();
        call(async move { collection.update_many(filter, update).await }).await.map(drop)
    }

    /// Says whether there was any.
    pub async fn remove(&self, filter: Document) -> Result<bool> {
        let collection = self.collection();
        Ok(call(async move { collection.delete_many(filter).await }).await?.deleted_count > 0)
    }
}
