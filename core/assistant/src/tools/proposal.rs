//! A turn's proposal. Whatever is added or changed, the whole of it has passed a preview.

use std::time::Instant;

use abiline_engine::internal::{MAX_OPERATIONS, OperationPlugin, Plan, Proposed};
use abiline_engine::{Error, say};
use abiline_sql::Compiler;
use serde_json::{Value as Json, json};

use super::fold::fold;
use super::tool::{PROPOSE_SQL, ProposeSql};
use super::toolbox::receipt;
use super::{Toolbox, parse};
use crate::error::Result;
use crate::meter::Trace;
use crate::outcome::{Outcome, outcome};

const PROPOSED: &str = "operations proposed";

impl Toolbox<'_> {
    fn next_temp_id(&self) -> String {
        let numbers = self.proposal.iter().filter_map(|each| each.temp_id.as_ref()?.strip_prefix('$')?.parse().ok());
        format!("${}", numbers.max().unwrap_or(0).max(self.withdrawn + self.proposal.len()) + 1)
    }

    /// Makes operations the proposal that the compiler has previewed.
    pub fn adopt(&mut self, operations: Vec<Proposed>) {
        let is_used = |plugin: &&&OperationPlugin| operations.iter().any(|each| each.op == plugin.name);
        self.operations.iter().filter(is_used).for_each(|plugin| self.meter.enter(plugin.scenario));
        if let Some(first) = operations.first() {
            self.meter.record(Trace::of_call(
                &first.op,
                &first.params.to_string(),
                Instant::now(),
                Ok(operations.len()),
                PROPOSED,
            ));
        }
        self.proposal = operations;
    }

    pub(super) async fn propose_sql(&mut self, arguments: Json) -> Result<Outcome<Json>> {
        let (known, started, input) = (self.proposal.len(), Instant::now(), arguments.to_string());
        let compiled = async {
            let (ProposeSql { sql }, offered) = (parse(arguments)?, self.offered());
            let earlier =
                Vec::from_iter(self.proposal.iter().map(|each| Proposed { proposal_id: None, ..each.clone() }));
            let mut compiler = Compiler::open(&self.workspace.reader().await?, self.sql(), &offered, &earlier).await?;
            Ok((compiler.add_text(&sql).await?, compiler.finish().await?, sql))
        };
        match outcome(compiled.await)? {
            Ok((changed, operations, sql)) => {
                self.statements.push(sql);
                self.adopt(operations);
                Ok(Ok(
                    json!({"changed": changed, "operations": Vec::from_iter(self.proposal[known..].iter().map(receipt))}),
                ))
            }
            Err(error) => {
                self.meter.record(Trace::of_call(PROPOSE_SQL, &input, started, Err(&error), ""));
                Ok(Err(error))
            }
        }
    }

    /// Adds an operation to the proposal, if the whole of it then passes a preview.
    pub(super) async fn propose(&mut self, name: &str, params: Json) -> Result<Outcome<Json>> {
        let (started, input) = (Instant::now(), params.to_string());
        let new = json!({"op": name, "tempId": self.next_temp_id(), "params": params});
        let mut requests: Vec<Json> = self.proposal.iter().map(request).chain([new]).collect();
        let note = if requests.len() > MAX_OPERATIONS { fold(&mut requests, &self.offered()) } else { None };
        let previewed = self.preview(requests).await;
        self.meter.record(Trace::of_call(name, &input, started, previewed.as_ref().map(|()| 1), PROPOSED));
        Ok(outcome(previewed)?.map(|()| {
            let mut receipt = self.proposal.last().map(receipt).unwrap_or_default();
            note.into_iter().for_each(|note| receipt["note"] = note.into());
            receipt
        }))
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
        self.withdrawn += usize::from(is_withdrawn);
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
        let run = self.workspace.preview(&plan).await?.succeeded()?;
        self.proposal = plan.proposal(run, self.language);
        Ok(())
    }

    pub fn proposal(&self) -> &[Proposed] {
        &self.proposal
    }

    /// Of operations, or by one of the server's tools.
    pub fn has_proposal(&self) -> bool {
        !self.proposal.is_empty() || self.workspace.has_proposal()
    }

    pub fn proposal_in_words(&self) -> Option<String> {
        let lines: String =
            self.proposal.iter().flat_map(|op| &op.description).map(|line| format!("\n- {line}")).collect();
        (!lines.is_empty()).then(|| say!(self.language, "propose") + &lines)
    }
}

/// All the operations of one turn get one `proposalId`.
fn request(proposed: &Proposed) -> Json {
    Proposed { proposal_id: None, ..proposed.clone() }.request()
}
