//! One case: asked, executed and judged.

use std::time::Instant;

use abiline_assistant::{Assistant, Conversation, Meter, Reply, Routing, TraceKind, Workspace};
use abiline_engine::{EntityType, Scenario};
use abiline_query::{Sql, Table, describe};
use abiline_service::Member;
use abiline_service::executions::execute_unlogged;
use abiline_store::Scratch;
use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use serde_json::json;

use super::judge::State;
use super::report::{Outcome, Verdict};
use super::rows;
use super::suite::{Case, Suite};

pub struct Trial<'a> {
    pub assistant: &'a Assistant,
    pub sql: &'a Sql,
    pub suite: &'a Suite,
    pub member: &'a Member,
    pub workspace: &'a dyn Workspace,
    pub scratch: &'a Scratch,
    pub before: &'a State,
    /// The model gets the tables and the question, and no help.
    pub is_bare: bool,
}

impl Trial<'_> {
    /// On the source or the suite's SQLite file if there is one, and otherwise on the tables of `/ai/query`.
    async fn query(&self, sql: &str) -> Result<Table> {
        match self.suite.file() {
            _ if let Some(source) = self.workspace.source() => Ok(self.sql.run(source, sql).await?.approximated()),
            Some(file) => Ok(file.query(sql)?),
            None => Ok(self.sql.run(&self.member.reader().await?, sql).await?),
        }
    }

    async fn ask_bare(&self, conversation: &Conversation, meter: &Meter) -> Result<Reply> {
        let tables = match self.suite.file() {
            _ if let Some(source) = self.workspace.source() => {
                source.tables().iter().map(|table| table.describe(source.dialect()) + "\n").collect()
            }
            Some(file) => file.definitions()?,
            None => {
                let reader = self.member.reader().await?;
                let types = reader.catalogue().types().filter(|each| !EntityType::is_reserved(&each.name));
                types.map(|each| describe(each).replacen('(', "(_id, _parent, ", 1) + "\n").collect()
            }
        };
        let dialect = self.workspace.source().map(|source| source.dialect()).unwrap_or_default();
        let sql = self.assistant.write_sql_unaided(dialect, &tables, conversation, meter).await?;
        let result = self.query(&sql).await.with_context(|| sql.clone())?;
        Ok(Reply { message: json!(result.rows).to_string(), result: Some(result), ..Reply::default() })
    }

    pub async fn run(&self, case: &Case) -> Result<Outcome> {
        let Self { assistant, suite, member, scratch, before, is_bare, .. } = *self;
        let right = match &case.expect.sql {
            Some(sql) => Some(self.query(sql).await.with_context(|| format!("a case's statement fails: {sql}"))?),
            None => None,
        };
        let conversation = Conversation {
            messages: case.messages.clone(),
            zone: TimeZone::UTC,
            routing: Routing::Everything,
            waiting: Vec::new(),
        };
        let (meter, started) = (Meter::default(), Instant::now());
        let answered = match is_bare {
            true => self.ask_bare(&conversation, &meter).await,
            false => assistant.reply(self.workspace, &conversation, &meter).await.map_err(Into::into),
        };
        let (took, reading) = (started.elapsed(), meter.read());
        let mut miss = answered.as_ref().err().map(|error| format!("{error:#}"));
        let Reply { message: reply, operations, result, is_unanswered } = answered.unwrap_or_default();
        let (proposed, mut failed, mut after) = (!operations.is_empty(), false, None);
        let is_told = miss.is_none() && !is_unanswered && reading.scenario == Some(Scenario::DataQuery);
        if proposed {
            let failure = execute_unlogged(member, &json!(operations)).await?.failure;
            miss = failure.map(|failure| format!("the proposal failed: {}", failure.error));
            (failed, after) = (miss.is_some(), Some(State::read(&scratch.database).await?));
            scratch.restore().await?;
        }
        let miss = miss
            .or_else(|| (proposed && !case.expect.changes_something()).then(|| "nothing was to be proposed".into()))
            .or_else(|| case.expect.check(&reply, before, after.as_ref().unwrap_or(before)).err())
            .or_else(|| case.expect.check_rows(result.as_ref()).err())
            .or_else(|| rows::check(result.as_ref(), right.as_ref()?).err());
        let refused = reading.traces.iter().filter(|trace| trace.kind == TraceKind::Sql && !trace.success);
        Ok(Outcome {
            suite: suite.name.clone(),
            tag: case.tag.clone(),
            request: case.messages.last().map(|message| message.content.clone()).unwrap_or_default(),
            verdict: match miss {
                None => Verdict::Right,
                Some(_) if proposed || is_told || result.is_some() => Verdict::Wrong,
                Some(_) => Verdict::Unanswered,
            },
            miss,
            reply,
            sql: result.map(|table| table.sql),
            refused: refused
                .map(|trace| format!("{} -- {}", trace.input.as_deref().unwrap_or_default(), trace.summary))
                .collect(),
            proposed,
            failed,
            tokens: reading.usage.prompt + reading.usage.completion,
            largest_prompt: reading.usage.largest_prompt,
            seconds: (took + reading.usage.replayed).as_secs_f64(),
        })
    }
}
