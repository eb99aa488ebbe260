//! The queue of rebuilds, as an administrator sees it.

use abiline_store::QueuedJob;
use abiline_store::records::stamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Result;
use crate::member::Administrator;

const LISTED: u32 = 100;

#[derive(Serialize, JsonSchema)]
pub struct Queue {
    /// How many jobs there are, with those that have failed.
    count: u64,
    /// The oldest 100. The server's log has each one's cause.
    failed: Vec<FailedJob>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FailedJob {
    /// The id of the entity that cannot be rebuilt.
    entity: String,
    failures: u32,
    /// Null if it is being tried now.
    retry_at: Option<String>,
}

pub async fn queue(admin: &Administrator) -> Result<Queue> {
    let shown = |QueuedJob { job, failures, retry_at, .. }| FailedJob {
        entity: job.target.to_string(),
        failures,
        retry_at: retry_at.map(stamp),
    };
    let failed = admin.database.failed_jobs(LISTED).await?.into_iter().map(shown).collect();
    Ok(Queue { count: admin.database.count_jobs().await?, failed })
}
