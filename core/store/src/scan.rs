//! Reading more entities than a page holds, a batch at a time.

use std::sync::Arc;
use std::time::Duration;

use abiline_engine::Query;
use abiline_engine::internal::{Batches, Caller, Entity};
use bson::{Document, doc};
use futures_util::stream::{StreamExt, TryStreamExt, poll_fn};
use mongodb::raw_batch_cursor::RawBatch;
use tokio::sync::Mutex;

use crate::codec::read_entity;
use crate::connection::{Connection, DriverResult, storage_error};
use crate::filter;

/// A statement that needs one row still gets this many. MongoDB ends a batch at 16 MiB.
const BATCH: u32 = 1_000;

impl Connection {
    /// MongoDB finds the next batch while the receiver decodes the last one. Between batches, the session is free for other reads.
    pub(crate) fn start_scan(
        &self,
        queries: &[Query],
        caller: Caller,
        paths: &[String],
        time_limit: Duration,
    ) -> Batches {
        let filter = doc! {"$or": queries.iter().map(|query| filter::matching(query, caller, &[])).collect::<Vec<_>>()};
        let in_views = ["private", "domain", "public"]
            .iter()
            .flat_map(|view| paths.iter().map(move |path| format!("{view}.{path}")));
        let projection: Document = in_views.chain(["access".to_owned()]).map(|path| (path, true.into())).collect();
        // MongoDB takes 0 for no limit.
        let limit =
            queries.iter().map(|query| query.sample.then_some(query.limit as i64)).sum::<Option<i64>>().unwrap_or(0);
        let (entities, (sender, mut batches)) =
            (self.database.collection::<Document>("entity"), tokio::sync::mpsc::channel(1));
        // The caller's own clock runs out first, and says so in better words.
        let (max_time, session) = (time_limit + Duration::from_secs(1), self.session.clone());
        tokio::spawn(async move {
            let read = async {
                let session = match session {
                    Some(session) => session,
                    None => Arc::new(Mutex::new(entities.client().start_session().await?)),
                };
                let find =
                    entities.find(filter).projection(projection).limit(limit).batch_size(BATCH).max_time(max_time);
                let mut cursor = find.session(&mut *session.lock().await).batch().await?;
                while let Ok(room) = sender.reserve().await {
                    let Some(batch) = cursor.stream(&mut *session.lock().await).try_next().await? else { break };
                    room.send(Ok(batch));
                }
                DriverResult::Ok(())
            };
            if let Err(error) = read.await {
                let _ = sender.send(Err(error)).await;
            }
        });
        let decoded = poll_fn(move |context| batches.poll_recv(context)).then(async |batch: DriverResult<RawBatch>| {
            // The task above has just been woken on this thread, and would otherwise ask only after the decoding.
            tokio::task::yield_now().await;
            batch.and_then(|batch| decode(&batch)).map_err(storage_error)
        });
        decoded.boxed()
    }
}

fn decode(batch: &RawBatch) -> DriverResult<Vec<Entity>> {
    Ok(batch.doc_slices()?.into_iter().flatten().filter_map(|document| read_entity(document.as_document()?)).collect())
}
