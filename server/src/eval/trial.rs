//! One case: asked, executed and judged.

use std::time::{Duration, Instant};

use abiline_assistant::{Answer, Assistant, Conversation, Message, Meter, Reply, Role, Routing, TraceKind, Workspace};
use abiline_engine::Scenario;
use abiline_engine::internal::{Confidence, Proposed, clock};
use abiline_query::{Sql, SqliteFile, Table};
use abiline_service::Member;
use abiline_service::conversations::{CONFIRMED, DECLINED};
use abiline_service::executions::execute_unlogged;
use abiline_store::Scratch;
use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use serde_json::json;

use super::case::{Case, Decision, Expectation};
use super::judge::State;
use super::report::{Outcome, Verdict};
use super::suite::Suite;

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

    /// An outcome for each turn.
    pub async fn run(&self, case: &Case) -> Result<Vec<Outcome>> {
        clock::set(case.today.map(|day| TimeZone::UTC.to_timestamp(day.at(12, 0, 0, 0))).transpose()?);
        let (messages, waiting) = (case.earlier.clone(), Vec::new());
        let mut conversation = Conversation {
            messages,
            zone: TimeZone::UTC,
            routing: Routing::Everything,
            waiting,
            waiting_steps: Vec::new(),
        };
        let (mut outcomes, mut confirmed) = (Vec::new(), None);
        for turn in &case.turns {
            conversation.messages.push(Message::new(Role::User, turn.say.clone()));
            let before = confirmed.as_ref().unwrap_or(self.before);
            outcomes.push(self.take_turn(&case.tag, &mut conversation, &turn.expect, before).await?);
            if turn.then == Decision::Wait || conversation.waiting.is_empty() {
                continue;
            }
            let operations = json!(std::mem::take(&mut conversation.waiting));
            let note = if turn.then == Decision::Confirm { CONFIRMED } else { DECLINED };
            conversation.messages.push(Message::new(Role::User, note.to_owned()));
            if turn.then == Decision::Confirm {
                execute_unlogged(self.member, &operations).await?;
                confirmed = Some(State::read(&self.scratch.database).await?);
            }
        }
        if confirmed.is_some() {
            self.scratch.restore().await?;
        }
        Ok(outcomes)
    }

    /// The data as the card would leave it, and why it fails if it does. The database stays as it is.
    async fn try_card(&self, operations: &[Proposed]) -> Result<(State, Option<String>)> {
        let checkpoint = self.scratch.checkpoint().await?;
        // The same id is applied only once, and the card may yet be confirmed.
        let anew = operations.iter().map(|each| Proposed { proposal_id: None, ..each.clone() });
        let failure = execute_unlogged(self.member, &json!(Vec::from_iter(anew))).await?.failure;
        let after = State::read(&self.scratch.database).await?;
        self.scratch.go_back_to(&checkpoint).await?;
        Ok((after, failure.map(|failure| format!("the proposal failed: {}", failure.error))))
    }

    /// Adds the reply to the conversation, and its proposal as the waiting card.
    async fn take_turn(
        &self,
        tag: &str,
        conversation: &mut Conversation,
        expect: &Expectation,
        before: &State,
    ) -> Result<Outcome> {
        let Self { assistant, suite, is_bare, .. } = *self;
        let mut right = Vec::new();
        for sql in expect.sql.iter().filter(|_| !expect.changes_something()) {
            right.push(self.query(sql).await.with_context(|| format!("a case's statement fails: {sql}"))?);
        }
        let (meter, started, read_before) = (Meter::default(), Instant::now(), assistant.reading_time());
        let answered = match is_bare {
            true => self.ask_bare(conversation, &meter).await,
            false => assistant.reply(self.workspace, conversation, &meter).await.map_err(Into::into),
        };
        let (ended, reading) = (Instant::now(), meter.read());
        let cold = assistant.reading_time() - read_before;
        let seconds =
            |(at, replayed): (Instant, Duration)| ((at - started).saturating_sub(cold) + replayed).as_secs_f64();
        let whole = (ended, reading.usage.replayed);
        let mut miss = answered.as_ref().err().map(|error| format!("{error:#}"));
        let Reply { message: reply, operations, result, is_unanswered, memory, .. } = answered.unwrap_or_default();
        let (confidence, result) = result.map(|answer| (answer.confidence, answer.table)).unzip();
        let (proposed, mut failed, mut after) = (!operations.is_empty(), false, None);
        let is_told = miss.is_none() && !is_unanswered && reading.scenario == Some(Scenario::DataQuery);
        let request = conversation.messages.last().map(|message| message.content.clone()).unwrap_or_default();
        let statements = Some(memory.statements.join("; ")).filter(|all| !all.is_empty());
        conversation.messages.push(Message { memory, ..Message::new(Role::Assistant, reply.clone()) });
        if proposed {
            conversation.waiting = operations;
        }
        if !conversation.waiting.is_empty() {
            let (state, failure) = self.try_card(&conversation.waiting).await?;
            (failed, after, miss) = (failure.is_some(), Some(state), miss.or(failure));
        }
        let of_changes = match &expect.call {
            Some(call) => call
                .miss(self.member, before, &conversation.waiting, result.as_ref())
                .await
                .with_context(|| format!("a case's call of {} fails", call.op))?,
            None if proposed && !expect.changes_something() => Some("nothing was to be proposed".into()),
            None => expect.check(&reply, before, after.as_ref().unwrap_or(before)).err(),
        };
        let miss = miss
            .or(of_changes)
            .or_else(|| expect.check_rows(result.as_ref()).err())
            .or_else(|| check_against(result.as_ref(), &right).err());
        let refused = reading
            .traces
            .iter()
            .filter(|trace| matches!(trace.kind, TraceKind::Sql | TraceKind::Tool) && !trace.success);
        let rules = reading.traces.iter().filter(|trace| trace.kind == TraceKind::Check);
        Ok(Outcome {
            suite: suite.name.clone(),
            tag: tag.to_owned(),
            request,
            verdict: match miss {
                None => Verdict::Right,
                Some(_) if proposed || is_told || result.is_some() => Verdict::Wrong,
                Some(_) => Verdict::Unanswered,
            },
            confidence: confidence.flatten(),
            miss,
            reply,
            sql: result.map(|table| table.sql).filter(|sql| !sql.is_empty()).or(statements),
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
