//! Compiling changes in SQL to operations. No statement is run as a change: its rows are selected, as the caller.
//!
//! Each statement's writes are applied to a draft at once, so the next one sees them. At the end they are packed into
//! few operations, which are previewed on the same snapshot.

mod cells;
mod define;
mod formula;
mod pack;
mod rows;
mod verb;
mod write;

use std::collections::HashMap;

use abiline_engine::internal::{OperationPlugin, Plan, Proposed, Purpose, Run, ServerDraft};
use abiline_engine::{Error, Id, Result, View};
use abiline_query::Sql;
use serde_json::{Value as Json, json};

use crate::change::{Change, split};
use crate::schema::Schema;
use pack::Packer;
use rows::Reader;
use write::Write;

pub use verb::Verb;

const MAX_STATEMENTS: usize = 1_000;

/// What one statement has come to.
#[derive(Default)]
pub struct Compiled {
    /// The entities that an `UPDATE` or a `DELETE` has matched, as they were before it.
    pub matched: Vec<View>,
    /// How many entities or definitions it changes.
    pub changed: usize,
}

pub struct Compiler<'a> {
    sql: &'a Sql,
    offered: &'a [&'static OperationPlugin],
    stored: ServerDraft,
    /// With the earlier operations, and all the writes so far.
    draft: ServerDraft,
    earlier: Vec<Json>,
    /// What the earlier operations call the entities that they make.
    temp_ids: HashMap<Id, String>,
    /// Each with the number of its statement.
    writes: Vec<(usize, Write)>,
    last_row: Option<Id>,
}

async fn run(operations: &[Json], draft: &mut ServerDraft, purpose: Purpose) -> Result<(Plan, Run)> {
    let plan = Plan::check(&json!(operations))?;
    let run = plan.run(draft, &[], purpose).await?.succeeded()?;
    Ok((plan, run))
}

impl<'a> Compiler<'a> {
    /// It reads as `reader` does, from one snapshot, and uses only the `offered` operations. The `earlier` ones stand
    /// first in the proposal, and its statements see what they do.
    pub async fn open(
        reader: &ServerDraft,
        sql: &'a Sql,
        offered: &'a [&'static OperationPlugin],
        earlier: &[Proposed],
    ) -> Result<Self> {
        let mut stored = reader.frozen().await?;
        let mut draft = stored.branch();
        stored.allow_long_change();
        draft.sample_only_if_needed();
        let temp_ids = Self::lay_over(&mut draft, earlier).await?;
        let earlier = earlier.iter().map(Proposed::request).collect();
        Ok(Self { sql, offered, stored, draft, earlier, temp_ids, writes: Vec::new(), last_row: None })
    }

    /// Applies operations to a draft. Returns the entities that they make, each with the tempId that stands for it.
    pub async fn lay_over(draft: &mut ServerDraft, operations: &[Proposed]) -> Result<HashMap<Id, String>> {
        let mut temp_ids = HashMap::new();
        if operations.is_empty() {
            return Ok(temp_ids);
        }
        let (plan, run) =
            run(&Vec::from_iter(operations.iter().map(Proposed::request)), draft, Purpose::Execution).await?;
        for (step, applied) in plan.steps.iter().zip(run.applied) {
            for (place, id) in (1..).zip(applied.receipt.created) {
                let is_main = applied.receipt.entity == Some(id);
                temp_ids.insert(id, if is_main { step.temp_id.clone() } else { format!("{}_{place}", step.temp_id) });
            }
        }
        Ok(temp_ids)
    }

    /// Adds statements on the tables of `/ai/query`. Returns how many entities or definitions each changes.
    pub async fn add_text(&mut self, text: &str) -> Result<Vec<usize>> {
        let (statements, mut counts) = (split(text), Vec::new());
        if !(1..=MAX_STATEMENTS).contains(&statements.len()) {
            return Err(Error::invalid(format!("Give 1 to {MAX_STATEMENTS} statements")));
        }
        let numbered = |place: usize, error: Error| error.prefixed(&format!("Statement {}", place + 1));
        let parse = |(place, text): (usize, &&str)| Change::parse(text).map_err(|error| numbered(place, error));
        let changes: Vec<Option<Change>> = statements.iter().enumerate().map(parse).collect::<Result<_>>()?;
        for (place, change) in changes.into_iter().enumerate() {
            counts.push(match change {
                Some(change) => self.add(change, None).await.map_err(|error| numbered(place, error))?.changed,
                None => 0,
            });
        }
        Ok(counts)
    }

    /// Adds one statement, wholly or not at all. It is written for `schema`, or else for the tables of `/ai/query`.
    pub async fn add(&mut self, mut change: Change, schema: Option<&Schema>) -> Result<Compiled> {
        if change.fix_last_row(&self.last_row.map(|id| id.to_string()).unwrap_or_default()) && self.last_row.is_none() {
            return Err(Error::invalid("It uses last_insert_rowid(), and no row has been inserted before it"));
        }
        let reads_nothing = match &change {
            Change::Alter { .. } => true,
            Change::Insert { rows, .. } => rows.iter().flatten().all(|each| each.value.literal().is_some()),
            _ => false,
        };
        if !reads_nothing {
            self.draft.make_current().await?;
        }
        let reader = || Reader::new(&self.stored, &self.draft, self.sql, schema, change.table());
        let (writes, matched) = match &change {
            Change::Alter { table, steps } => (define::writes(&self.draft, table, steps, self.sql)?, Vec::new()),
            Change::Insert { rows, .. } => (reader()?.insert(rows).await?, Vec::new()),
            Change::InsertFrom { columns, query, .. } => (reader()?.insert_from(columns, query).await?, Vec::new()),
            Change::Update { rows, values } => reader()?.update(rows, values).await?,
            Change::Delete(rows) => reader()?.delete(rows).await?,
        };
        let changed = writes.len();
        self.apply(writes).await?;
        Ok(Compiled { matched, changed })
    }

    /// Adds an operation that SQL has no word for.
    pub async fn call(&mut self, plugin: &'static OperationPlugin, params: Json) -> Result<()> {
        self.apply(vec![Write::Call { name: plugin.name, params }]).await
    }

    async fn apply(&mut self, writes: Vec<Write>) -> Result<()> {
        if writes.is_empty() {
            return Ok(());
        }
        let number = self.writes.last().map_or(0, |(number, _)| number + 1);
        let mut writes: Vec<(usize, Write)> = writes.into_iter().map(|write| (number, write)).collect();
        let (operations, mut draft) =
            (Packer::new(self.offered, &[], HashMap::new()).pack(&writes)?, self.draft.branch());
        let (_, run) = run(&operations, &mut draft, Purpose::Execution).await?;
        let mut created = run.applied.into_iter().flat_map(|applied| applied.receipt.created);
        for (_, write) in &mut writes {
            if let Write::Create { id, .. } = write {
                *id = created.next();
                self.last_row = *id;
            }
        }
        self.draft = draft;
        self.writes.extend(writes);
        Ok(())
    }

    /// The earlier operations and then those of the statements, each with its diff.
    pub async fn finish(mut self) -> Result<Vec<Proposed>> {
        let own = Packer::new(self.offered, &self.earlier, self.temp_ids).pack(&self.writes)?;
        let operations = [self.earlier, own].concat();
        if operations.is_empty() {
            return Ok(Vec::new());
        }
        let (plan, run) = run(&operations, &mut self.stored, Purpose::Preview).await?;
        Ok(plan.proposal(run, self.sql.language))
    }
}
