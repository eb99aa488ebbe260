//! A database that lives for one evaluation, and goes back to its saved state after each case.

use abiline_engine::{Error, Id, Result};
use bson::{Bson, RawDocumentBuf, doc};
use mongodb::options::FindOptions;

use crate::database::Database;
use crate::store::Store;

const COLLECTIONS: [&str; 2] = ["entity", "property"];

pub struct Scratch {
    pub database: Database,
    saved: [Vec<RawDocumentBuf>; 2],
}

impl Store {
    pub async fn scratch(&self) -> Result<Scratch> {
        let database = self.handle(&format!("abiline_eval_{}", Id::generate()).parse()?);
        database.prepare().await?;
        Ok(Scratch { database, saved: Default::default() })
    }
}

impl Scratch {
    /// Writes the base types, and returns the first administrator.
    pub async fn initialise(&self, owner: &str) -> Result<Id> {
        self.database.initialise(owner, false).await
    }

    /// Takes the `entity` and `property` collections as `mongoexport` writes them.
    pub async fn import(&mut self, exports: [&str; 2]) -> Result<()> {
        for ((saved, export), name) in self.saved.iter_mut().zip(exports).zip(COLLECTIONS) {
            let documents = serde_json::Deserializer::from_str(export).into_iter::<Bson>();
            let invalid = |error: String| Error::invalid(format!("{name}: {error}"));
            let documents: Vec<Bson> =
                documents.collect::<Result<_, _>>().map_err(|error| invalid(error.to_string()))?;
            let raw = documents.iter().filter_map(Bson::as_document).map(RawDocumentBuf::try_from);
            *saved = raw.collect::<Result<_, _>>().map_err(|error| invalid(error.to_string()))?;
        }
        self.restore().await
    }

    pub async fn save(&mut self) -> Result<()> {
        self.database.drain().await?;
        for (saved, name) in self.saved.iter_mut().zip(COLLECTIONS) {
            *saved = self.database.connection().find(name, doc! {}, FindOptions::default()).await?;
        }
        Ok(())
    }

    pub async fn restore(&self) -> Result<()> {
        let (connection, saved) = (self.database.connection(), self.saved.clone());
        let write = connection.write(|outbox| {
            for (documents, name) in saved.into_iter().zip(COLLECTIONS) {
                outbox.delete(name, RawDocumentBuf::new());
                outbox.insert(name, documents);
            }
        });
        write.await
    }

    pub async fn remove(self) -> Result<()> {
        self.database.connection().command(doc! {"dropDatabase": 1}).await.map(drop)
    }
}
