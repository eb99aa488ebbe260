//! Reading a database's types.
//!
//! Every request reads them anew, so none can act on stale types or rights. Only the decoding is spared, of each
//! document that is byte for byte as it was at the last read.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use abiline_engine::internal::{Entity, Replacement};
use abiline_engine::{Catalogue, Result};
use bson::oid::ObjectId;
use bson::{RawDocument, RawDocumentBuf, doc};
use mongodb::options::FindOptions;

use crate::codec::read_entity;
use crate::connection::{Connection, documents};

const KEPT_DATABASES: usize = 8;

/// A document, with what it was decoded to.
type Source = Arc<(RawDocumentBuf, Arc<Entity>)>;

#[derive(Default)]
struct LastRead {
    database: String,
    sources: HashMap<ObjectId, Source>,
    catalogue: Arc<Catalogue>,
}

/// Newest first.
static RECENT: Mutex<VecDeque<Arc<LastRead>>> = Mutex::new(VecDeque::new());

impl Connection {
    pub(crate) async fn read_catalogue(&self) -> Result<Arc<Catalogue>> {
        let filter = doc! {"private._type.string": {"$in": Catalogue::SOURCE_TYPES.as_slice()}};
        let options = FindOptions::builder().projection(doc! {"search": false}).build();
        let batches = self.find_batches("entity", filter, options).await?;
        let (recent, database) = (|| RECENT.lock().unwrap_or_else(PoisonError::into_inner), self.database.name());
        let last = recent().iter().find(|read| read.database == database).cloned().unwrap_or_default();
        let Some(read) = last.revised(database, &documents(&batches)?) else {
            return Ok(Arc::clone(&last.catalogue));
        };
        let (catalogue, mut recent) = (Arc::clone(&read.catalogue), recent());
        recent.retain(|read| read.database != database);
        recent.push_front(Arc::new(read));
        recent.truncate(KEPT_DATABASES);
        Ok(catalogue)
    }
}

impl LastRead {
    /// Nothing if the documents are the same.
    fn revised(&self, database: &str, documents: &[&RawDocument]) -> Option<Self> {
        let (mut sources, mut changes) = (HashMap::<_, Source>::with_capacity(self.sources.len()), Vec::new());
        let entity_of = |source: &Source| Arc::clone(&source.1);
        for &document in documents {
            let Ok(id) = document.get_object_id("_id") else { continue };
            // Outside a transaction, one that changes meanwhile can come twice.
            let source = match sources.get(&id).or(self.sources.get(&id)) {
                Some(known) if known.0.as_bytes() == document.as_bytes() => Source::clone(known),
                known => {
                    let Some(entity) = read_entity(document).map(Arc::new) else { continue };
                    changes.push(Replacement { old: known.map(entity_of), new: Some(Arc::clone(&entity)) });
                    Arc::new((document.to_owned(), entity))
                }
            };
            sources.insert(id, source);
        }
        let gone = self.sources.iter().filter(|(id, _)| !sources.contains_key(*id));
        changes.extend(gone.map(|(_, source)| Replacement { old: Some(entity_of(source)), new: None }));
        if changes.is_empty() {
            return None;
        }
        let catalogue = Arc::new(self.catalogue.revised(&changes));
        Some(Self { database: database.to_owned(), sources, catalogue })
    }
}
