//! Reading more entities than a page holds.

use std::time::Duration;

use super::Host;
use crate::error::Result;
use crate::model::{Caller, View};
use crate::query::Query;
use crate::snapshot::Batches;

pub struct Scan {
    batches: Batches,
    caller: Caller,
}

impl Scan {
    pub async fn next(&mut self) -> Result<Option<Vec<View>>> {
        let batch = self.batches.recv().await.transpose()?;
        Ok(batch.map(|entities| entities.iter().filter_map(|entity| entity.view(self.caller)).collect()))
    }
}

impl Host {
    /// Every stored entity that one of the queries finds. Only `paths`, such as `price.number`, need be in its view.
    pub fn scan(&self, queries: &[Query], paths: &[String], time_limit: Duration) -> Scan {
        Scan { batches: self.base.snapshot.scan(queries, self.caller, paths, time_limit), caller: self.caller }
    }
}
