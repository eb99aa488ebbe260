//! Reading more entities than a page holds, a batch at a time.

use std::sync::Arc;
use std::time::Duration;

use abiline_engine::Query;
use abiline_engine::internal::{Batches, Caller};
use bson::{Document, doc};
use tokio::sync::Mutex;

use crate::codec::read_entity;
use crate::connection::{Connection, DriverResult, storage_error};
use crate::filter;

/// A statement that needs one row still gets this many.
const BATCH: usize = 1_000;
const BATCH_BYTES: usize = 8 << 20;

impl Connection {
    /// It reads one batch ahead of its receiver. Between batches, the session is free for other reads.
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
        let (entities, (sender, batches)) =
            (self.database.collection::<Document>("entity"), tokio::sync::mpsc::channel(1));
        // The caller's own clock runs out first, and says so in better words.
        let (max_time, session) = (time_limit + Duration::from_secs(1), self.session.clone());
        tokio::spawn(async move {
            let read = async {
                let session = match session {
                    Some(session) => session,
                    None => Arc::new(Mutex::new(entities.client().start_session().await?)),
                };
                let find = entities
                    .find(filter)
                    .projection(projection)
                    .limit(limit)
                    .batch_size(BATCH as u32)
                    .max_time(max_time);
                let (mut cursor, mut has_more) = (find.session(&mut *session.lock().await).await?, true);
                while has_more && let Ok(room) = sender.reserve().await {
                    let (session, mut batch, mut bytes) = (&mut *session.lock().await, Vec::new(), 0);
                    while has_more && batch.len() < BATCH && bytes < BATCH_BYTES && !sender.is_closed() {
                        has_more = cursor.advance(session).await?;
                        if has_more {
                            batch.extend(read_entity(cursor.current()));
                            bytes += cursor.current().as_bytes().len();
                        }
                    }
                    room.send(Ok(batch));
                }
                DriverResult::Ok(())
            };
            if let Err(error) = read.await {
                let _ = sender.send(Err(storage_error(error))).await;
            }
        });
        batches
    }
}
