//! Decoding a database's types.
//!
//! Every request reads them anew, so none can act on stale types or rights. Only the decoding is spared, when the
//! documents are byte for byte those of a recent read.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use abiline_engine::Catalogue;
use bson::RawDocumentBuf;

use crate::codec::read_entity;

const KEPT: usize = 8;

/// Newest first, whichever database each is of.
static RECENT: Mutex<VecDeque<(Vec<RawDocumentBuf>, Arc<Catalogue>)>> = Mutex::new(VecDeque::new());

pub(crate) fn read_catalogue(documents: Vec<RawDocumentBuf>) -> Arc<Catalogue> {
    let recent = || RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, catalogue)) = recent().iter().find(|(known, _)| *known == documents) {
        return Arc::clone(catalogue);
    }
    let entities = documents.iter().filter_map(|document| read_entity(document));
    let catalogue = Arc::new(Catalogue::new(entities.map(|entity| (entity.id, Arc::new(entity))).collect()));
    let mut recent = recent();
    recent.push_front((documents, Arc::clone(&catalogue)));
    recent.truncate(KEPT);
    catalogue
}
