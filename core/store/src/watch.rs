//! Learning of what other programs write, through one change stream for all databases.

use std::collections::HashMap;
use std::time::Duration;

use abiline_engine::Result;
use bson::doc;
use futures_util::TryStreamExt;
use jiff::Timestamp;
use mongodb::change_stream::event::OperationType;

use crate::connection::DriverResult;
use crate::database::DatabaseName;
use crate::jobs::Rebuilds;
use crate::store::{SCRATCH_PREFIX, Store};
use crate::tickets::JobKind;

/// Marks that come within this time of the first share its ticket.
const LULL: Duration = Duration::from_millis(200);
const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// Without the privilege for a change stream, this is how often every database is looked at.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

impl Store {
    /// Until it is dropped. Whatever a stream may have missed is found by a survey of every database.
    pub async fn watch(self, rebuilds: Rebuilds) {
        let mut pause = FIRST_PAUSE;
        loop {
            let began = Timestamp::now();
            if let Err(error) = self.follow(rebuilds).await {
                tracing::debug!(%error, "the change stream has ended");
            }
            pause = if began + LONGEST_PAUSE < Timestamp::now() { FIRST_PAUSE } else { (pause * 2).min(LONGEST_PAUSE) };
            tokio::time::sleep(pause).await;
        }
    }

    async fn survey_all(&self) -> Result<()> {
        for database in self.databases().await? {
            database.schedule(JobKind::Survey, "", Timestamp::now()).await?;
        }
        Ok(())
    }

    async fn follow(&self, rebuilds: Rebuilds) -> DriverResult<()> {
        let mut wanted = vec![doc! {"operationType": "drop"}];
        if rebuilds == Rebuilds::OwnAndEntus {
            let marks = ["fullDocument.queued", "updateDescription.updatedFields.queued"];
            wanted.extend(marks.map(|path| doc! {path: {"$exists": true}}));
        }
        let stages = [
            doc! {"$match": {"ns.coll": "entity", "$or": wanted}},
            doc! {"$project": {"operationType": true, "ns": true}},
        ];
        let events = self.client.watch().pipeline(stages).await;
        // The store logs a failure, and MongoDB's being away ends the stream too.
        let _ = self.survey_all().await;
        let (mut events, mut due) = (events?, HashMap::<DatabaseName, Timestamp>::new());
        while let Some(event) = events.try_next().await? {
            let name = event.ns.filter(|ns| !ns.db.starts_with(SCRATCH_PREFIX)).and_then(|ns| ns.db.parse().ok());
            let Some(name) = name else { continue };
            due.retain(|_, time| *time > Timestamp::now());
            if event.operation_type == OperationType::Drop {
                self.forget(&name);
            } else if !due.contains_key(&name) {
                let time = *due.entry(name.clone()).or_insert(Timestamp::now() + LULL);
                let _ = self.handle(&name).schedule(JobKind::Rebuild, "", time).await;
            }
        }
        Ok(())
    }
}
