//! Reading more entities than a page holds, a batch at a time.

use std::sync::Arc;
use std::time::Duration;

use abiline_engine::internal::{Batches, Caller, Entity};
use abiline_engine::{Query, Result};
use bson::oid::ObjectId;
use bson::{Document, doc};
use futures_util::stream::{StreamExt, TryStreamExt, poll_fn, try_unfold};
use mongodb::options::{FindOptions, Hint};
use mongodb::raw_batch_cursor::RawBatch;
use tokio::sync::Mutex;

use crate::codec::{oid, read_entity};
use crate::connection::{Connection, DriverResult, documents, storage_error};
use crate::filter;

/// MongoDB also ends a batch at 16 MiB.
const BATCH: u32 = 1_000;
/// How many of a whole type are read first, to see whether more are wanted and how many are hidden.
const PROBE: usize = 100;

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

/// A scan of a whole type. Testing rights would add a quarter to MongoDB's time, so they are tested here. Once most of
/// what has come is hidden, MongoDB tests the rest, and can use its index on rights.
struct Sweep {
    connection: Connection,
    type_name: String,
    caller: Caller,
    /// With the caller's rights.
    filter: Document,
    options: FindOptions,
}

/// `Probe` and `Unfiltered` read in the order of ids, so that the following stage can resume after the last id.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The first few, whoever may see them.
    Probe,
    /// The rest, whoever may see them.
    Unfiltered,
    /// The rest that the caller may see.
    Filtered,
}

/// Within one stage.
struct Progress {
    stage: Stage,
    batches: Batches,
    visible: usize,
    hidden: usize,
    last: Option<ObjectId>,
}

impl Sweep {
    /// `ids` is a test of the id.
    fn begin(&self, stage: Stage, ids: Document) -> Progress {
        let (mut filter, mut options) = (self.filter.clone(), self.options.clone());
        if stage != Stage::Filtered {
            filter = doc! {"private._type.string": &self.type_name};
            options.sort = Some(doc! {"_id": 1});
            options.hint = Some(Hint::Keys(doc! {"private._type.string": 1, "_id": 1}));
            options.limit = (stage == Stage::Probe).then_some(PROBE as i64);
        }
        filter.insert("_id", ids);
        Progress { stage, batches: self.connection.batches(filter, options), visible: 0, hidden: 0, last: None }
    }

    async fn next(&self, progress: &mut Progress) -> Result<Option<Vec<Entity>>> {
        let Progress { stage, visible, hidden, last, .. } = *progress;
        // The margin keeps a few hidden ones at the start from deciding.
        let is_mostly_hidden = hidden > visible + PROBE / 2;
        match stage {
            Stage::Probe | Stage::Unfiltered if is_mostly_hidden => {
                *progress = self.begin(Stage::Filtered, doc! {"$gt": last});
            }
            Stage::Probe if visible + hidden == PROBE => *progress = self.begin(Stage::Unfiltered, doc! {"$gt": last}),
            _ => {}
        }
        let Some(mut batch) = progress.batches.try_next().await? else { return Ok(None) };
        let count = batch.len();
        progress.last = batch.last().map(|entity| oid(entity.id)).or(progress.last);
        batch.retain(|entity| entity.is_seen_as(&self.type_name, self.caller));
        progress.visible += batch.len();
        progress.hidden += count - batch.len();
        Ok(Some(batch))
    }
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
        let whole_type = queries.first().filter(|_| queries.len() == 1).and_then(Query::whole_type);
        let Some(type_name) = whole_type.map(str::to_owned) else { return self.batches(filter, options) };
        let sweep = Sweep { connection: self.clone(), type_name, caller, filter, options };
        // An `_id` that is no ObjectId is not decoded, and would make a full probe look like the end.
        let start = (sweep.begin(Stage::Probe, doc! {"$type": "objectId"}), sweep);
        let next = async |(mut progress, sweep): (Progress, Sweep)| {
            Ok(sweep.next(&mut progress).await?.map(|batch| (batch, (progress, sweep))))
        };
        try_unfold(start, next).boxed()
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
