//! A turn's proposal. Whatever is added or changed, the whole of it has passed a preview.

use std::time::Instant;

use abiline_engine::internal::{MAX_OPERATIONS, Plan, Proposed};
use abiline_engine::{Error, say};
use serde_json::{Value as Json, json};

use super::Toolbox;
use super::toolbox::receipt;
use crate::error::Result;
use crate::meter::Trace;
use crate::outcome::{Outcome, outcome};

impl Toolbox<'_> {
    /// The tempId that the operation after `ahead` more will get.
    pub fn temp_id(&self, ahead: usize) -> String {
        format!("${}", self.taken + self.proposal.len() + ahead + 1)
    }

    /// Keeps new tempIds apart from those of operations that may be put first.
    pub fn number_after(&mut self, waiting: &[Proposed]) {
        let numbers = waiting.iter().filter_map(|each| each.temp_id.as_ref()?.strip_prefix('$')?.parse().ok());
        self.taken = numbers.max().unwrap_or(0);
    }

    /// Adds operations to the proposal, all or none, if the whole of it then passes a preview. Returns the new ones.
    pub async fn propose(&mut self, operations: Vec<(&str, Json)>) -> Result<Outcome<&[Proposed]>> {
        let (known, started) = (self.proposal.len(), Instant::now());
        let name = operations.first().map_or("", |(name, _)| name);
        let input = operations.iter().map(|(_, params)| params.to_string()).collect::<Vec<_>>().join("\n");
        let new = operations
            .iter()
            .zip(0..)
            .map(|((op, params), ahead)| json!({"op": op, "tempId": self.temp_id(ahead), "params": params}));
        let requests = self.proposal.iter().map(request).chain(new).collect();
        let previewed = self.preview(requests).await;
        let added = previewed.as_ref().map(|()| operations.len());
        self.meter.record(Trace::of_call(name, &input, started, added, "operations proposed"));
        Ok(outcome(previewed)?.map(|()| &self.proposal[known..]))
    }

    /// Puts an earlier turn's operations before those of the proposal, if the whole of it then passes a preview.
    pub async fn put_first(&mut self, earlier: &[Proposed]) -> Result<Outcome<()>> {
        let requests = earlier.iter().chain(&self.proposal).map(request).collect();
        outcome(self.preview(requests).await)
    }

    /// Gives an operation other parameters or, with none, takes it out, if the whole proposal then passes a preview.
    pub async fn revise(&mut self, temp_id: &str, params: Option<Json>) -> Result<Outcome<Json>> {
        let Some(place) = self.proposal.iter().position(|each| each.temp_id.as_deref() == Some(temp_id)) else {
            return Ok(Err(Error::invalid(format!("No write of this turn has the tempId {temp_id:.20}"))));
        };
        let (mut requests, is_withdrawn): (Vec<Json>, _) =
            (self.proposal.iter().map(request).collect(), params.is_none());
        match params {
            Some(params) => requests[place]["params"] = params,
            None => drop(requests.remove(place)),
        }
        if requests.is_empty() {
            self.proposal.clear();
        } else if let Err(refusal) = outcome(self.preview(requests).await)? {
            return Ok(Err(refusal));
        }
        self.taken += usize::from(is_withdrawn);
        Ok(Ok(if is_withdrawn { json!({"status": "withdrawn"}) } else { receipt(&self.proposal[place]) }))
    }

    /// Makes these the proposal if they pass.
    async fn preview(&mut self, requests: Vec<Json>) -> abiline_engine::Result<()> {
        if requests.len() > MAX_OPERATIONS {
            return Err(Error::invalid(format!(
                "A proposal has at most {MAX_OPERATIONS} operations; ask for the rest afterwards"
            )));
        }
        let plan = Plan::check(&requests.into())?;
        let mut run = self.workspace.preview(&plan).await?;
        run.failure.take().map_or(Ok(()), |failure| Err(failure.error))?;
        self.proposal = plan.proposal(run, self.language);
        Ok(())
    }

    pub fn withdraw_all(&mut self) {
        self.proposal.clear();
    }

    pub fn proposal(&self) -> &[Proposed] {
        &self.proposal
    }

    /// Of operations, or by an administrator's tool.
    pub fn has_proposal(&self) -> bool {
        !self.proposal.is_empty() || self.workspace.has_proposal()
    }

    pub fn proposal_in_words(&self) -> Option<String> {
        let lines: String =
            self.proposal.iter().flat_map(|op| &op.description).map(|line| format!("\n- {line}")).collect();
        (!lines.is_empty()).then(|| say!(self.language, "propose") + &lines)
    }
}

/// An operation without its diff, which would count as approved.
fn request(proposed: &Proposed) -> Json {
    json!({"op": proposed.op, "tempId": proposed.temp_id, "params": proposed.params})
}
