//! A database that lives for one evaluation, and goes back to its saved state after each case.

use std::time::{Duration, SystemTime};

use abiline_engine::{Error, Id, Result};
use bson::{Bson, DateTime, Document, RawDocumentBuf, doc};
use mongodb::options::FindOptions;
use tokio::task::AbortHandle;

use crate::database::Database;
use crate::jobs::Rebuilds;
use crate::store::{SCRATCH_PREFIX, Store};

const COLLECTIONS: [&str; 2] = ["entity", "property"];
/// Its one document says until when the database is in use, so that the next evaluation can drop what a killed one left.
const LEASE: &str = "abiline_lease";
const LEASE_TIME: Duration = Duration::from_secs(60);

pub struct Scratch {
    pub database: Database,
    saved: Checkpoint,
    renewal: AbortHandle,
}

/// The entities and their values at one moment.
#[derive(Clone, Default)]
pub struct Checkpoint([Vec<RawDocumentBuf>; 2]);

fn renewal(upsert: bool) -> Document {
    let until = DateTime::from_system_time(SystemTime::now() + LEASE_TIME);
    doc! {"update": LEASE, "updates": [{"q": {}, "u": {"until": until}, "upsert": upsert}]}
}

impl Store {
    pub async fn scratch(&self) -> Result<Scratch> {
        for name in self.all_names().await?.iter().filter(|name| name.starts_with(SCRATCH_PREFIX)) {
            let (old, in_use) = (self.connection(name), doc! {"until": {"$gt": DateTime::now()}});
            if old.find(LEASE, in_use, FindOptions::default()).await?.is_empty() {
                old.command(doc! {"dropDatabase": 1}).await?;
            }
        }
        let database = self.handle(&format!("{SCRATCH_PREFIX}{}", Id::generate()).parse()?);
        let connection = database.connection();
        connection.command(renewal(true)).await?;
        database.prepare().await?;
        let renewal = tokio::spawn(async move {
            loop {
                tokio::time::sleep(LEASE_TIME / 6).await;
                // If MongoDB is away, the evaluation fails by itself.
                let _ = connection.command(renewal(false)).await;
            }
        });
        Ok(Scratch { database, saved: Default::default(), renewal: renewal.abort_handle() })
    }
}

impl Scratch {
    /// Writes the base types, and returns the first administrator.
    pub async fn initialise(&self, owner: &str) -> Result<Id> {
        self.database.initialise(owner, false).await
    }

    /// Takes the `entity` and `property` collections as `mongoexport` writes them.
    pub async fn import(&mut self, exports: [&str; 2]) -> Result<()> {
        for ((saved, export), name) in self.saved.0.iter_mut().zip(exports).zip(COLLECTIONS) {
            let documents = serde_json::Deserializer::from_str(export).into_iter::<Bson>();
            let invalid = |error: String| Error::invalid(format!("{name}: {error}"));
            let documents: Vec<Bson> =
                documents.collect::<Result<_, _>>().map_err(|error| invalid(error.to_string()))?;
            let raw = documents.iter().filter_map(Bson::as_document).map(RawDocumentBuf::try_from);
            *saved = raw.collect::<Result<_, _>>().map_err(|error| invalid(error.to_string()))?;
        }
        self.restore().await
    }

    pub async fn checkpoint(&self) -> Result<Checkpoint> {
        self.database.finish(Rebuilds::Own).await?;
        let mut checkpoint = Checkpoint::default();
        for (saved, name) in checkpoint.0.iter_mut().zip(COLLECTIONS) {
            *saved = self.database.connection().find(name, doc! {}, FindOptions::default()).await?;
        }
        Ok(checkpoint)
    }

    pub async fn save(&mut self) -> Result<()> {
        self.saved = self.checkpoint().await?;
        Ok(())
    }

    pub async fn restore(&self) -> Result<()> {
        self.go_back_to(&self.saved).await
    }

    pub async fn go_back_to(&self, checkpoint: &Checkpoint) -> Result<()> {
        let (connection, saved) = (self.database.connection(), checkpoint.0.clone());
        let write = connection.write(|writes| {
            for (documents, name) in saved.into_iter().zip(COLLECTIONS) {
                writes.delete(name, RawDocumentBuf::new());
                writes.insert(name, documents);
            }
        });
        write.await
    }

    pub async fn remove(self) -> Result<()> {
        self.renewal.abort();
        // A write that is still under way would make the database anew.
        let _last = self.database.queue.lock().await;
        self.database.store().tickets().remove_of(self.database.name()).await?;
        self.database.connection().command(doc! {"dropDatabase": 1}).await.map(drop)
    }
}
