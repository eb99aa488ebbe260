//! Writing. Commands are encoded on one thread while MongoDB works on those before them.

use abiline_engine::Result;
use bson::raw::{CStr, cstr};
use bson::{RawArrayBuf, RawDocumentBuf, rawdoc};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::spawn_blocking;

use crate::collections::GUARD;
use crate::connection::{Connection, unavailable};

const MAX_BYTES: usize = 12_000_000;
const MAX_ITEMS: usize = 50_000;

/// Takes writes, which are sent in that order. A call with no items sends nothing.
pub(crate) struct WriteBatch {
    pub connection: Connection,
    commands: UnboundedSender<(Connection, RawDocumentBuf)>,
}

impl Connection {
    /// Sends what `encode` adds to the batch, until a command fails.
    pub(crate) async fn write<T: Send + 'static>(
        &self,
        encode: impl FnOnce(&WriteBatch) -> T + Send + 'static,
    ) -> Result<T> {
        let (sender, mut commands) = unbounded_channel();
        let batch = WriteBatch { connection: self.clone(), commands: sender };
        let encoding = spawn_blocking(move || encode(&batch));
        while let Some((connection, command)) = commands.recv().await {
            connection.send(command).await?;
        }
        encoding.await.map_err(unavailable)
    }
}

impl WriteBatch {
    /// For the server's own database.
    pub fn shared(&self) -> Self {
        Self { connection: self.connection.shared(), commands: self.commands.clone() }
    }

    pub fn update_guard(&self, update: RawDocumentBuf) {
        self.update(GUARD, [rawdoc! {"q": {"_id": "guard"}, "u": update}]);
    }

    pub fn insert(&self, collection: &str, documents: impl IntoIterator<Item = RawDocumentBuf>) {
        self.bulk(rawdoc! {"insert": collection}, cstr!("documents"), documents);
    }

    /// Inserts Abiline's own records.
    pub fn record<'r, R: serde::Serialize + 'r>(
        &self,
        collection: &str,
        records: impl IntoIterator<Item = &'r R>,
    ) -> Result<()> {
        let encoded = records.into_iter().map(bson::serialize_to_raw_document_buf);
        self.insert(collection, encoded.collect::<Result<Vec<_>, _>>().map_err(unavailable)?);
        Ok(())
    }

    /// Each statement is `{q, u, upsert?, multi?}`.
    pub fn update(&self, collection: &str, statements: impl IntoIterator<Item = RawDocumentBuf>) {
        self.bulk(rawdoc! {"update": collection}, cstr!("updates"), statements);
    }

    pub fn delete(&self, collection: &str, filter: RawDocumentBuf) {
        self.bulk(rawdoc! {"delete": collection}, cstr!("deletes"), [rawdoc! {"q": filter, "limit": 0}]);
    }

    /// Puts the items into as few commands as fit. The driver's own `bulk_write` would need MongoDB 8.
    fn bulk(&self, head: RawDocumentBuf, field: &CStr, items: impl IntoIterator<Item = RawDocumentBuf>) {
        let mut items = items.into_iter().peekable();
        while let Some(first) = items.next() {
            let mut batch = RawArrayBuf::from_iter([first]);
            for _ in 1..MAX_ITEMS {
                let fits = |item: &RawDocumentBuf| batch.as_bytes().len() + item.as_bytes().len() <= MAX_BYTES;
                let Some(item) = items.next_if(fits) else { break };
                batch.push(item);
            }
            let mut command = head.clone();
            command.append(field, batch);
            // Nobody listens once a command has failed.
            let _ = self.commands.send((self.connection.clone(), command));
        }
    }
}
