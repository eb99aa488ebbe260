//! One person's plan: what of it has been applied before, running the rest, and the records of that.

use abiline_engine::internal::{Applied, Purpose, Receipt, ServerDraft, digest};
use abiline_engine::{Error, Id, Result};
use bson::doc;
use jiff::{SignedDuration, Timestamp};

use super::record::{ExecutedOperation, StoredExecution, summaries};
use crate::codec::{date, id};
use crate::connection::Connection;
use crate::records::{Call, ProposalEvent};
use crate::waiting::{Executed, Request};

/// How long a `proposalId` or an `Idempotency-Key` is honoured.
const KEY_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

impl Connection {
    /// The executions that have any of these keys.
    pub(super) async fn remembered(&self, keys: Vec<String>) -> Result<Vec<StoredExecution>> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        self.records(doc! {"keys": {"$in": keys}, "at": {"$gt": date(Timestamp::now() - KEY_LIFETIME)}}, summaries())
            .await
    }
}

impl Executed {
    /// The operations that were not applied before, with their places.
    pub(super) fn fresh(&self) -> impl Iterator<Item = (usize, &Applied)> {
        self.run.applied.iter().enumerate().filter(|(_, applied)| !applied.is_repeat)
    }
}

impl Request {
    fn digest(&self) -> String {
        digest(&self.plan.steps.iter().map(|step| step.digest()).collect::<Vec<_>>())
    }

    fn header_key(&self, index: usize) -> Option<String> {
        self.options.idempotency_key.as_ref().map(|key| digest(&(self.user, "header", key, index)))
    }

    fn keys(&self, index: usize) -> Vec<String> {
        let step = &self.plan.steps[index];
        let proposal =
            step.request.proposal_id.as_ref().map(|proposal| digest(&(self.user, "proposal", proposal, &step.temp_id)));
        proposal.into_iter().chain(self.header_key(index)).collect()
    }

    pub fn all_keys(&self) -> Vec<String> {
        (0..self.plan.steps.len()).flat_map(|index| self.keys(index)).collect()
    }

    /// For each operation that has been applied before, its execution and its receipt.
    fn recall(&self, records: &[StoredExecution]) -> Result<Vec<Option<(Id, Receipt)>>> {
        if records.is_empty() {
            return Ok(Vec::new());
        }
        let keys: Vec<Vec<String>> = (0..self.plan.steps.len()).map(|index| self.keys(index)).collect();
        let reused = |key: &str| Error::conflict(format!("This {key} has been used for other operations"));
        let has_header_key = |record: &&StoredExecution| {
            (0..keys.len()).filter_map(|i| self.header_key(i)).any(|key| record.keys.contains(&key))
        };
        if records.iter().filter(has_header_key).any(|record| record.request != self.digest()) {
            return Err(reused("Idempotency-Key"));
        }
        let recall = |(step, keys): (_, &Vec<String>)| {
            let mut earlier =
                records.iter().flat_map(|record| record.operations.iter().map(move |operation| (record, operation)));
            match earlier.find(|(_, operation)| operation.keys.iter().any(|key| keys.contains(key))) {
                Some((_, operation)) if operation.digest != step => Err(reused("proposalId")),
                found => Ok(found.map(|(record, operation)| (id(record.id), operation.receipt.clone()))),
            }
        };
        self.plan.steps.iter().map(|step| step.digest()).zip(&keys).map(recall).collect()
    }

    /// `remembered` must have the executions with its keys.
    pub(super) async fn run(
        &self,
        draft: &mut ServerDraft,
        remembered: &[StoredExecution],
        purpose: Purpose,
    ) -> Result<Executed> {
        let (executions, done): (Vec<_>, Vec<_>) = self.recall(remembered)?.into_iter().map(Option::unzip).unzip();
        let mut run = self.plan.run(draft, &done, purpose).await?;
        if self.options.atomic && run.failure.is_some() {
            run.applied.clear();
        }
        let earlier = executions.into_iter().take(run.applied.len()).flatten().next_back();
        let is_new = run.applied.iter().any(|applied| !applied.is_repeat);
        Ok(Executed { id: is_new.then(Id::generate).or(earlier), run })
    }

    /// Whether a proposal's confirmation has begun with this.
    fn confirms(&self, executed: &Executed) -> bool {
        let is_first = executed.fresh().count() == executed.run.applied.len().max(1);
        is_first && self.plan.steps[0].request.proposal_id.is_some()
    }

    pub fn log_entry(&self, executed: &Executed) -> Option<Call> {
        let (count, failure) = (executed.fresh().count(), &executed.run.failure);
        let call = self.options.call.clone().filter(|_| count > 0 || failure.is_some())?;
        Some(Call {
            count: count as u32,
            execution_id: executed.id.filter(|_| count > 0).map(|id| id.to_string()),
            proposal: self.confirms(executed).then_some(ProposalEvent::Confirmed),
            cause: failure.as_ref().and_then(|failure| crate::call::refusing_checks(failure.error.problems())),
            ..call.end(failure.as_ref().map_or(Ok(0), |failure| Err(failure.error.code().to_owned())))
        })
    }

    /// Nothing if it has done nothing new.
    pub(super) fn record(&self, executed: &Executed, draft: &ServerDraft) -> Option<StoredExecution> {
        let operation = |(index, applied): (usize, &Applied)| {
            let step = &self.plan.steps[index];
            ExecutedOperation {
                op: step.plugin.name.to_owned(),
                temp_id: step.temp_id.clone(),
                receipt: applied.receipt.clone(),
                keys: self.keys(index),
                digest: step.digest(),
            }
        };
        let operations: Vec<_> = executed.fresh().map(operation).collect();
        let execution = executed.id.filter(|_| !operations.is_empty())?;
        Some(StoredExecution {
            keys: operations.iter().flat_map(|operation| operation.keys.clone()).collect(),
            request: self.digest(),
            operations,
            confirms: self.confirms(executed),
            ..StoredExecution::of(execution, draft, self.user)
        })
    }
}
