//! Proposing a change: the model writes it as SQL, and code checks it and turns it into operations.

mod arithmetic;
mod call;
mod define;
mod delete;
mod explain;
mod formula;
mod insert;
mod merge;
mod reshape;
mod rows;
mod update;
mod values;
mod verb;
mod waiting;

use abiline_engine::internal::OperationPlugin;
use abiline_engine::{View, say};
use serde_json::{Value as Json, json};

use crate::retrieve::Doubt;
use crate::sql::Statement;
use crate::stop::{Step, Stop};
use crate::work::Work;

pub(crate) use verb::Verb;

/// How many columns or items the model picks from.
const MAX_CHOICES: usize = 20;

/// An operation's name and parameters.
type Call = (&'static str, Json);

impl Work<'_, '_> {
    /// Adds a statement's operations to the proposal: all of them, or none.
    pub async fn change(&mut self, statement: Statement) -> Step<()> {
        if self.schema.is_external {
            return Err(Stop::Say(say!(self.language(), "source-read-only")));
        }
        // A doubtful number may still be settled by the values that its column has.
        if let Some(doubt) = self.asked.doubts.iter().find(|doubt| !matches!(doubt, Doubt::Number(..))) {
            return Err(Stop::Say(doubt.question(self.language())));
        }
        let before = self.progress.clone();
        let is_merge = self.is_merge(&statement).await?;
        let calls = match statement {
            _ if is_merge => self.merge().await,
            Statement::Insert(table, rows) => self.insert(&table, rows).await,
            Statement::Update(rows, assignments) => self.update(rows, assignments).await,
            Statement::Delete(rows) => self.delete(rows).await,
            Statement::CreateTable(table, columns) => self.define_type(&table, columns).await,
            Statement::AddColumns(table, columns) => self.define_properties(&table, columns).await,
            Statement::Call(name) => self.call(&name).await,
            Statement::Reshape(table, changes) => self.reshape(&table, changes).await,
            Statement::RenameTable(table) if let Err(stop) = self.whole_table(&table) => Err(stop),
            Statement::Select(_) | Statement::RenameTable(_) | Statement::Unsupported => {
                Err(self.give_up(say!(self.language(), "cause-unsupported")))
            }
        };
        let proposed = match calls {
            Ok(calls) => self.propose(calls).await,
            Err(stop) => Err(stop),
        };
        if proposed.is_err() {
            self.progress = before;
        }
        proposed
    }

    async fn propose(&mut self, mut calls: Vec<Call>) -> Step<()> {
        // A model may reach one change by two statements.
        calls.retain(|(name, params)| {
            !self.toolbox.proposal().iter().any(|old| old.op == *name && old.params == *params)
        });
        if calls.is_empty() {
            return Ok(());
        }
        let language = self.language();
        let refusal = self.toolbox.propose(calls).await?.err();
        refusal.map_or(Ok(()), |refusal| Err(Stop::Say(say!(language, "refused", cause = refusal))))
    }

    /// Ends the work on a statement, with no second attempt.
    fn give_up(&self, cause: String) -> Stop {
        Stop::Say(say!(self.language(), "no-change", cause = cause))
    }

    fn offered(&self, verb: Verb) -> Option<&'static OperationPlugin> {
        self.toolbox
            .operations
            .iter()
            .copied()
            .find(|plugin| self.toolbox.offers(plugin) && Verb::of(plugin) == Some(verb))
    }

    /// The name of the operation that does this, if it is offered.
    fn operation(&self, verb: Verb) -> Step<&'static str> {
        let plugin = self.offered(verb).ok_or_else(|| self.give_up(say!(self.language(), "cause-not-offered")))?;
        self.toolbox.meter.enter(plugin.scenario);
        Ok(plugin.name)
    }

    fn is_changed(&self, entity: &View) -> bool {
        self.toolbox.proposal().iter().any(|operation| operation.params["_id"] == json!(entity.id()))
    }
}
