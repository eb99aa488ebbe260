//! One case: asked, executed and judged.

use std::time::{Duration, Instant};

use abiline_assistant::{Answer, Assistant, Conversation, Meter, Reply, Routing, TraceKind, Workspace};
use abiline_engine::Scenario;
use abiline_engine::internal::Confidence;
use abiline_query::{Sql, SqliteFile, Table};
use abiline_service::Member;
use abiline_service::executions::execute_unlogged;
use abiline_store::Scratch;
use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use serde_json::json;

use super::judge::State;
use super::report::{Outcome, Verdict};
use super::suite::{Case, Suite};

pub struct Trial<'a> {
    pub assistant: &'a Assistant,
    pub sql: &'a Sql,
    pub suite: &'a Suite,
    pub member: &'a Member,
    pub workspace: &'a dyn Workspace,
    pub scratch: &'a Scratch,
    pub before: &'a State,
    /// The SQLite file that is asked, as a source or as entities.
    pub file: Option<SqliteFile>,
    /// The model gets the plain prompt, and no help.
    pub is_bare: bool,
}

impl Trial<'_> {
    /// On the SQLite file or the source if there is one, and otherwise on the tables of `/ai/query`.
    async fn query(&self, sql: &str) -> Result<Table> {
        match (&self.file, self.workspace.source()) {
            (Some(file), _) => Ok(file.query(sql)?),
            (_, Some(source)) => Ok(self.sql.run(source, sql).await?),
            _ => Ok(self.sql.run(&self.member.reader().await?, sql).await?),
        }
    }

    async fn ask_bare(&self, conversation: &Conversation, meter: &Meter) -> Result<Reply> {
        let table = self.assistant.answer_plainly(self.workspace, conversation, meter).await?;
        let message = json!(table.rows).to_string();
        Ok(Reply { message, result: Some(Answer::new(table, Some(Confidence::High))), ..Reply::default() })
    }

    pub async fn run(&self, case: &Case) -> Result<Outcome> {
        let Self { assistant, suite, member, scratch, before, is_bare, .. } = *self;
        let mut right = Vec::new();
        for sql in &case.expect.sql {
            right.push(self.query(sql).await.with_context(|| format!("a case's statement fails: {sql}"))?);
        }
        let conversation = Conversation {
            messages: case.messages.clone(),
            zone: TimeZone::UTC,
            routing: Routing::Everything,
            waiting: Vec::new(),
        };
        let (meter, started, read_before) = (Meter::default(), Instant::now(), assistant.reading_time());
        let answered = match is_bare {
            true => self.ask_bare(&conversation, &meter).await,
            false => assistant.reply(self.workspace, &conversation, &meter).await.map_err(Into::into),
        };
        let (ended, reading) = (Instant::now(), meter.read());
        let cold = assistant.reading_time() - read_before;
        let seconds =
            |(at, replayed): (Instant, Duration)| ((at - started).saturating_sub(cold) + replayed).as_secs_f64();
        let whole = (ended, reading.usage.replayed);
        let mut miss = answered.as_ref().err().map(|error| format!("{error:#}"));
        let Reply { message: reply, operations, result, is_unanswered, .. } = answered.unwrap_or_default();
        let (confidence, result) = result.map(|answer| (answer.confidence, answer.table)).unzip();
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
            .or_else(|| check_against(result.as_ref(), &right).err());
        let refused = reading.traces.iter().filter(|trace| trace.kind == TraceKind::Sql && !trace.success);
        let rules = reading.traces.iter().filter(|trace| trace.kind == TraceKind::Check);
        Ok(Outcome {
            suite: suite.name.clone(),
            tag: case.tag.clone(),
            request: case.messages.last().map(|message| message.content.clone()).unwrap_or_default(),
            verdict: match miss {
                None => Verdict::Right,
                Some(_) if proposed || is_told || result.is_some() => Verdict::Wrong,
                Some(_) => Verdict::Unanswered,
            },
            confidence: confidence.flatten(),
            miss,
            reply,
            sql: result.map(|table| table.sql),
            refused: refused
                .map(|trace| format!("{} -- {}", trace.input.as_deref().unwrap_or_default(), trace.summary))
                .collect(),
            findings: rules.map(|trace| format!("{}: {}", trace.name, trace.summary)).collect(),
            proposed,
            failed,
            tokens: reading.usage.prompt + reading.usage.completion,
            largest_prompt: reading.usage.largest_prompt,
            seconds: seconds(whole),
            seconds_to_result: seconds(reading.delivered.unwrap_or(whole)),
        })
    }
}

/// Some of the result's columns must hold the rows of one of the right tables, in any order.
fn check_against(result: Option<&Table>, right: &[Table]) -> Result<(), String> {
    let Some(wanted) = right.first() else { return Ok(()) };
    let result = result.ok_or("no statement was run")?;
    let first =
        |table: &Table| format!("{} rows, first {:.120}", table.rows.len(), json!(table.rows.first()).to_string());
    match right.iter().any(|table| result.holds(table)) {
        true => Ok(()),
        false => Err(format!("the result has {}, and the right one {}", first(result), first(wanted))),
    }
}
