//! Commands to one database, inside a transaction or outside one.
//!
//! The driver's futures must not be dropped, as a timeout or a client's disconnect would do. Every call is
//! therefore a task of its own.

use std::sync::Arc;
use std::time::Duration;

use abiline_engine::{Error, ErrorKind, Result};
use bson::{Document, RawBsonRef, RawDocument, RawDocumentBuf};
use futures_util::TryStreamExt;
use mongodb::ClientSession;
use mongodb::error::TRANSIENT_TRANSACTION_ERROR;
use mongodb::options::{AggregateOptions, FindOptions, SessionOptions};
use mongodb::raw_batch_cursor::RawBatch;
use tokio::sync::Mutex;

use crate::collections::{GUARD, SERVER_DATABASE};
use crate::guard::{Guard, Lock};

/// Marks Abiline's sessions, so that it ends no other program's transaction.
pub(crate) const APP_NAME: &str = "abiline";
/// For a read whose cost the caller decides.
pub(crate) const QUERY_TIME: Duration = Duration::from_secs(5);
const MAX_COMMAND_BYTES: usize = 16 << 20;
const READ_TIME: Duration = Duration::from_secs(30);
/// So large that a reply is cut only by its size, and a second round trip is rare.
const BATCH_SIZE: u32 = 1_000_000;

pub(crate) type DriverResult<T> = mongodb::error::Result<T>;

pub(crate) fn error_code(error: &mongodb::error::Error) -> Option<i32> {
    if let mongodb::error::ErrorKind::Command(error) = &*error.kind { Some(error.code) } else { None }
}

/// The cause goes to the log. The client learns only that the database failed.
pub(crate) fn storage_error(error: mongodb::error::Error) -> Error {
    const SNAPSHOT_TOO_OLD: i32 = 239;
    let is_unreachable = matches!(*error.kind, mongodb::error::ErrorKind::ServerSelection { .. });
    if error.contains_label(TRANSIENT_TRANSACTION_ERROR) && !is_unreachable {
        tracing::debug!(%error, "a transaction was interrupted");
        return Error::new(ErrorKind::Interrupted, "The database is busy; try again");
    }
    if error_code(&error) == Some(SNAPSHOT_TOO_OLD) {
        let message = "MongoDB no longer has the data as it was when this began; raise its \
                       minSnapshotHistoryWindowInSeconds, or wait for a large change to end";
        return Error::new(ErrorKind::Unavailable, message);
    }
    unavailable(error)
}

pub(crate) fn unavailable(cause: impl std::fmt::Display) -> Error {
    tracing::error!(%cause, "MongoDB failed");
    Error::new(ErrorKind::Unavailable, "The database is unavailable; try again later")
}

const REFUSED_DOCUMENT: &str = "The database has refused to store an entity; the server's log has the cause";

fn refused_document(cause: &str) -> Error {
    tracing::error!(cause = format!("{cause:.2000}"), "MongoDB cannot store a document");
    Error::new(ErrorKind::Unavailable, REFUSED_DOCUMENT)
}

/// Unlike other failures of the database, this one comes again at every attempt.
pub fn is_refused_document(error: &impl std::fmt::Display) -> bool {
    error.to_string() == REFUSED_DOCUMENT
}

/// Runs `work` to its end, even if the caller goes away.
pub(crate) async fn detached<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> Result<T> {
    tokio::spawn(work).await.map_err(unavailable)
}

pub(crate) async fn call<T: Send + 'static>(work: impl Future<Output = DriverResult<T>> + Send + 'static) -> Result<T> {
    detached(work).await?.map_err(storage_error)
}

#[derive(Clone)]
pub(crate) struct Connection {
    pub database: mongodb::Database,
    pub session: Option<Arc<Mutex<ClientSession>>>,
    /// As the session has read it, if it has.
    pub guard: Option<Arc<Guard>>,
    pub lock: Option<Arc<Lock>>,
}

pub(crate) fn documents(batches: &[RawBatch]) -> Result<Vec<&RawDocument>> {
    let arrays = batches.iter().map(RawBatch::doc_slices).collect::<DriverResult<Vec<_>>>().map_err(unavailable)?;
    Ok(arrays.into_iter().flatten().flatten().filter_map(RawBsonRef::as_document).collect())
}

impl Connection {
    pub fn to(database: mongodb::Database) -> Self {
        Self { database, session: None, guard: None, lock: None }
    }

    /// Outside its transaction, which takes one command at a time.
    pub fn beside(&self) -> Self {
        Self::to(self.database.clone())
    }

    /// To the server's own database, in the same transaction.
    pub fn shared(&self) -> Self {
        Self { database: self.database.client().database(SERVER_DATABASE), ..self.clone() }
    }

    /// With all reads from one moment: this one, or else that of the first.
    pub async fn at(&self, time: Option<bson::Timestamp>) -> Result<Self> {
        let client = self.database.client().clone();
        let options = SessionOptions::builder().snapshot(true).snapshot_time(time).build();
        let session = call(async move { client.start_session().with_options(options).await }).await?;
        Ok(Self { session: Some(Arc::new(Mutex::new(session))), ..self.beside() })
    }

    pub async fn guard(&self) -> Result<Arc<Guard>> {
        if let Some(known) = &self.guard {
            return Ok(Arc::clone(known));
        }
        let stored = self.find_one(GUARD, bson::doc! {"_id": "guard"}).await?;
        let read =
            stored.map(|guard| bson::deserialize_from_slice(guard.as_bytes())).transpose().map_err(unavailable)?;
        Ok(Arc::new(read.unwrap_or_default()))
    }

    pub async fn find(
        &self,
        collection: &'static str,
        filter: Document,
        options: FindOptions,
    ) -> Result<Vec<RawDocumentBuf>> {
        self.find_as(collection, filter, options, |document| Some(document.to_owned())).await
    }

    /// What `read` makes of each document, without those that it cannot read.
    pub async fn find_as<T>(
        &self,
        collection: &'static str,
        filter: Document,
        options: FindOptions,
        read: fn(&RawDocument) -> Option<T>,
    ) -> Result<Vec<T>> {
        let mut found = Vec::new();
        for batch in self.find_batches(collection, filter, options).await? {
            found.extend(documents(&[batch])?.into_iter().filter_map(read));
        }
        Ok(found)
    }

    /// MongoDB's replies as they came, for a reader that would not keep a copy of each document.
    pub async fn find_batches(
        &self,
        collection: &'static str,
        filter: Document,
        mut options: FindOptions,
    ) -> Result<Vec<RawBatch>> {
        (options.batch_size, options.max_time) = (Some(BATCH_SIZE), Some(READ_TIME));
        let this = self.clone();
        call(async move {
            let collection = this.database.collection::<RawDocumentBuf>(collection);
            let find = collection.find(filter).with_options(options);
            let Some(session) = &this.session else { return find.batch().await?.try_collect().await };
            let session = &mut *session.lock().await;
            find.session(&mut *session).batch().await?.stream(session).try_collect().await
        })
        .await
    }

    pub async fn find_one(&self, collection: &'static str, filter: Document) -> Result<Option<RawDocumentBuf>> {
        Ok(self.find(collection, filter, FindOptions::builder().limit(1).build()).await?.pop())
    }

    /// Runs a pipeline that was built from a caller's query, who is told when it is at fault.
    pub async fn query(&self, collection: &'static str, pipeline: Vec<Document>) -> Result<Vec<RawDocumentBuf>> {
        const TIME_EXCEEDED: i32 = 50;
        const BAD_PATTERN: [i32; 2] = [51091, 51156];
        let this = self.clone();
        let options = AggregateOptions::builder().batch_size(BATCH_SIZE).max_time(QUERY_TIME).build();
        let outcome: DriverResult<_> = detached(async move {
            let collection = this.database.collection::<Document>(collection);
            let aggregate = collection.aggregate(pipeline).with_options(options).with_type::<RawDocumentBuf>();
            let Some(session) = &this.session else { return aggregate.await?.try_collect().await };
            let session = &mut *session.lock().await;
            aggregate.session(&mut *session).await?.stream(session).try_collect().await
        })
        .await?;
        // Any error ends a transaction, so inside one it cannot count as the failure of just one operation.
        let kind = if self.session.is_some() { ErrorKind::Unavailable } else { ErrorKind::Invalid };
        outcome.map_err(|error| match error_code(&error) {
            Some(TIME_EXCEEDED) => {
                Error::new(kind, format!("The query ran for over {} s; narrow it", QUERY_TIME.as_secs()))
            }
            Some(code) if BAD_PATTERN.contains(&code) => {
                Error::new(kind, "MongoDB cannot run the regular expression; simplify it")
            }
            _ => storage_error(error),
        })
    }

    /// How many documents come out of these stages, within the limits of `query`.
    pub async fn count(&self, collection: &'static str, mut stages: Vec<Document>) -> Result<usize> {
        stages.push(bson::doc! {"$count": "count"});
        let counted = self.query(collection, stages).await?;
        Ok(counted.first().and_then(|document| document.get_i32("count").ok()).unwrap_or(0) as usize)
    }

    pub async fn command(&self, command: Document) -> Result<Document> {
        self.send(command.try_into().map_err(unavailable)?).await
    }

    pub async fn send(&self, command: RawDocumentBuf) -> Result<Document> {
        // Commands are cut to fit, so this one has a single document that is too large.
        if command.as_bytes().len() > MAX_COMMAND_BYTES {
            return Err(refused_document("it is over 16 MiB"));
        }
        let this = self.clone();
        let reply = call(async move {
            match &this.session {
                Some(session) => this.database.run_raw_command(command).session(&mut *session.lock().await).await,
                None => this.database.run_raw_command(command).await,
            }
        });
        let reply = reply.await?;
        match reply.get("writeErrors") {
            Some(errors) => Err(refused_document(&errors.to_string())),
            None => Ok(reply),
        }
    }
}
