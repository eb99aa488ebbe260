//! Reading more entities than a page holds, a batch at a time.

use std::sync::Arc;
use std::time::Duration;

use abiline_engine::internal::{Batches, Caller, Entity};
use abiline_engine::{Query, Result};
use bson::{Document, doc};
use futures_util::stream::{StreamExt, TryStreamExt, poll_fn, try_unfold};
use mongodb::options::{FindOptions, Hint};
use mongodb::raw_batch_cursor::RawBatch;
use tokio::sync::Mutex;

use crate::codec::{oid, read_entity};
use crate::connection::{Connection, DriverResult, documents, storage_error};
use crate::filter;

/// A statement that needs one row still gets this many. MongoDB ends a batch at 16 MiB.
const BATCH: u32 = 1_000;

/// The paths in each view, and what decides who sees which view.
fn projection(paths: &[String]) -> Document {
    let in_views =
        ["private", "domain", "public"].iter().flat_map(|view| paths.iter().map(move |path| format!("{view}.{path}")));
    let mut projection: Document = in_views.map(|path| (path, true.into())).collect();
    for (property, part) in [("private._noaccess", "reference"), ("domain._type", "string"), ("public._type", "string")]
    {
        // MongoDB refuses a path beside a part of it.
        if !projection.contains_key(property) {
            projection.insert(format!("{property}.{part}"), true);
        }
    }
    projection.insert("access", true);
    projection
}

impl Connection {
    pub(crate) fn start_scan(
        &self,
        queries: &[Query],
        caller: Caller,
        paths: &[String],
        time_limit: Duration,
    ) -> Batches {
        let filter = doc! {"$or": queries.iter().map(|query| filter::matching(query, caller, &[])).collect::<Vec<_>>()};
        let limit = queries.iter().map(|query| query.sample.then_some(query.limit as i64)).sum::<Option<i64>>();
        // The caller's own clock runs out first, and says so in better words.
        let options = FindOptions::builder().max_time(time_limit + Duration::from_secs(1));
        let options = options.projection(projection(paths)).limit(limit).batch_size(BATCH).build();
        match queries {
            [only] if let Some(type_name) = only.whole_type() => self.sweep(type_name, caller, filter, options),
            _ => self.batches(filter, options),
        }
    }

    /// A whole type. Testing rights would add a quarter to MongoDB's time, so they are tested here. Once most of what
    /// has come is hidden, MongoDB gets `filter` for the rest, and can use its index on rights.
    fn sweep(&self, type_name: &str, caller: Caller, filter: Document, options: FindOptions) -> Batches {
        let mut in_order = options.clone();
        in_order.sort = Some(doc! {"_id": 1});
        in_order.hint = Some(Hint::Keys(doc! {"private._type.string": 1, "_id": 1}));
        let all = self.batches(doc! {"private._type.string": type_name}, in_order);
        let fixed = Arc::new((self.clone(), type_name.to_owned(), filter, options));
        // `slack` is how many more may be hidden, and `None` once MongoDB filters.
        let next = move |(mut batches, slack): (Batches, Option<usize>)| {
            let fixed = Arc::clone(&fixed);
            async move {
                let (this, type_name, filter, options) = &*fixed;
                let Some(mut batch) = batches.try_next().await? else { return Ok(None) };
                let (count, last) = (batch.len(), batch.last().map(|entity| oid(entity.id)));
                batch.retain(|entity| entity.is_seen_as(type_name, caller));
                let left = slack.and_then(|slack| (slack + batch.len()).checked_sub(count - batch.len()));
                if slack.is_some() && left.is_none() {
                    batches = this.batches(doc! {"$and": [filter, {"_id": {"$gt": last}}]}, options.clone());
                }
                Ok(Some((batch, (batches, left))))
            }
        };
        try_unfold((all, Some(BATCH as usize / 2)), next).boxed()
    }

    /// MongoDB finds the next batch while the receiver decodes the last one. Between batches, the session is free for other reads.
    fn batches(&self, filter: Document, options: FindOptions) -> Batches {
        let (entities, session) = (self.database.collection::<Document>("entity"), self.session.clone());
        let (sender, mut batches) = tokio::sync::mpsc::channel(1);
        tokio::spawn(async move {
            let read = async {
                let session = match session {
                    Some(session) => session,
                    None => Arc::new(Mutex::new(entities.client().start_session().await?)),
                };
                let find = entities.find(filter).with_options(options);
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
            decode(batch.map_err(storage_error)?)
        });
        decoded.boxed()
    }
}

fn decode(batch: RawBatch) -> Result<Vec<Entity>> {
    Ok(documents(&[batch])?.into_iter().filter_map(read_entity).collect())
}
