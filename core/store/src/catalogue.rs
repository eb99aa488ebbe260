//! Decoding a database's types.
//!
//! Every request reads them anew, so none can act on stale types or rights. Only the decoding is spared, of each
//! document that is byte for byte as it was at the last read.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use abiline_engine::internal::Entity;
use abiline_engine::{Catalogue, Id};
use bson::RawDocumentBuf;

use crate::codec::{id, read_entity};

const KEPT_DATABASES: usize = 8;

/// A document, with what it was decoded to.
type Source = Arc<(RawDocumentBuf, Arc<Entity>)>;

#[derive(Default)]
struct LastRead {
    database: String,
    sources: BTreeMap<Id, Source>,
    catalogue: Arc<Catalogue>,
}

/// Newest first.
static RECENT: Mutex<VecDeque<Arc<LastRead>>> = Mutex::new(VecDeque::new());

pub(crate) fn read_catalogue(database: &str, documents: Vec<RawDocumentBuf>) -> Arc<Catalogue> {
    let recent = || RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    let last = recent().iter().find(|read| read.database == database).cloned().unwrap_or_default();
    let known = |document: &RawDocumentBuf| {
        last.sources.get(&id(document.get_object_id("_id").ok()?)).filter(|source| source.0 == *document).cloned()
    };
    if documents.len() == last.sources.len() && documents.iter().all(|document| known(document).is_some()) {
        return Arc::clone(&last.catalogue);
    }
    let decode = |document: RawDocumentBuf| read_entity(&document).map(|entity| Arc::new((document, Arc::new(entity))));
    let sources = documents.into_iter().filter_map(|document| known(&document).or_else(|| decode(document)));
    let sources: BTreeMap<Id, Source> = sources.map(|source| (source.1.id, source)).collect();
    let catalogue =
        Arc::new(last.catalogue.revised(sources.iter().map(|(&id, source)| (id, Arc::clone(&source.1))).collect()));

    let mut recent = recent();
    recent.retain(|read| read.database != database);
    recent.push_front(Arc::new(LastRead { database: database.to_owned(), sources, catalogue: Arc::clone(&catalogue) }));
    recent.truncate(KEPT_DATABASES);
    catalogue
}
