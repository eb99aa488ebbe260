//! `abiline eval`: requests on scratch databases, judged by the data that results.

mod judge;
mod report;
mod suite;

use std::path::PathBuf;
use std::time::Instant;

use abiline_assistant::{Assistant, Conversation, Meter, Reply, Routing};
use abiline_engine::host::Plan;
use abiline_store::{ExecuteOptions, Scratch};
use anyhow::{Context, Result, ensure};
use clap::Args;
use jiff::tz::TimeZone;
use serde_json::json;

use crate::cli::Interrupts;
use crate::member::Member;
use crate::runtime::Runtime;
use crate::settings::ModelSettings;
use judge::State;
use report::{Outcome, Report};
use suite::{Case, Suite};

#[derive(Args)]
pub struct Eval {
    /// A built-in suite's name, a suite's folder, or a file of cases for the library [default: all built-in suites]
    #[arg(value_name = "SUITE")]
    suites: Vec<String>,
    /// Only the cases with one of these tags
    #[arg(long, value_delimiter = ',')]
    tag: Vec<String>,
    /// Also write the figures and every case to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    model: ModelSettings,
}

impl Eval {
    pub async fn run(mut self, runtime: &mut Runtime, interrupts: Interrupts) -> Result<()> {
        if self.suites.is_empty() {
            self.suites.extend(Suite::built_in().map(str::to_owned));
        }
        let load = |name: &String| Suite::load(name).with_context(|| format!("cannot use the suite {name}"));
        let mut suites = self.suites.iter().map(load).collect::<Result<Vec<_>>>()?;
        let is_wanted =
            |case: &Case| self.tag.is_empty() || self.tag.iter().any(|tag| tag.trim().eq_ignore_ascii_case(&case.tag));
        suites.iter_mut().for_each(|suite| suite.cases.retain(is_wanted));
        suites.retain(|suite| !suite.cases.is_empty());
        let total: usize = suites.iter().map(|suite| suite.cases.len()).sum();
        ensure!(total > 0, "there is no case to run");

        let (store, unready) = interrupts.guard(runtime.store_and_assistant(&self.model)).await?;
        interrupts.guard(unready.prepare()).await?;
        let mut outcomes = Vec::new();
        for suite in &suites {
            let mut scratch = store.scratch().await?;
            let ran = interrupts.guard(async {
                let member = suite.fill(&mut scratch).await?;
                for entry in suite.vocabulary() {
                    let sql = unready.assistant.sql(TimeZone::UTC, Default::default());
                    crate::semantics::save(&member, &sql, entry.clone(), None).await?;
                }
                let before = State::read(&member.database).await?;
                for case in &suite.cases {
                    let trial =
                        Trial { assistant: &unready.assistant, member: &member, scratch: &scratch, before: &before };
                    outcomes.push(trial.run(suite, case).await?);
                    show_progress(&outcomes, total);
                }
                Ok(())
            });
            let ran = ran.await;
            scratch.remove().await?;
            ran.with_context(|| format!("the suite {} stopped", suite.name))?;
        }
        let report = Report::new(unready.assistant.model_name(), &outcomes);
        print!("{report}");
        if let Some(path) = self.json {
            std::fs::write(&path, format!("{:#}\n", json!(report)))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

fn show_progress(outcomes: &[Outcome], total: usize) {
    let Some(Outcome { request, reply, miss, seconds, .. }) = outcomes.last() else { return };
    let verdict = if miss.is_some() { "MISS " } else { "right" };
    eprintln!("{}/{total} {verdict} {seconds:5.1} s  {request:?}", outcomes.len());
    if let Some(miss) = miss {
        eprintln!("    {miss}\n    {:.400}", format!("{reply:?}"));
    }
}

struct Trial<'a> {
    assistant: &'a Assistant,
    member: &'a Member,
    scratch: &'a Scratch,
    before: &'a State,
}

impl Trial<'_> {
    async fn run(self, suite: &Suite, case: &Case) -> Result<Outcome> {
        let Self { assistant, member, scratch, before } = self;
        let conversation =
            Conversation { messages: case.messages.clone(), zone: TimeZone::UTC, routing: Routing::Everything };
        let (meter, started) = (Meter::default(), Instant::now());
        let answered = assistant.reply(member, &conversation, &meter).await;
        let (seconds, usage) = (started.elapsed().as_secs_f64(), meter.read().usage);
        let mut miss = answered.as_ref().err().map(ToString::to_string);
        let Reply { message: reply, operations, result } = answered.unwrap_or_default();
        let (proposed, mut failed, mut after) = (!operations.is_empty(), false, None);
        if proposed {
            let plan = Plan::check(&json!(operations))?;
            let executed = member.database.execute(member.person, plan, ExecuteOptions::default()).await?;
            miss = executed.run.failure.map(|failure| format!("the proposal failed: {}", failure.error));
            (failed, after) = (miss.is_some(), Some(State::read(&member.database).await?));
            scratch.restore().await?;
        }
        let wants_no_proposal =
            || (proposed && !case.expect.changes_something()).then(|| "nothing was to be proposed".into());
        Ok(Outcome {
            suite: suite.name.clone(),
            tag: case.tag.clone(),
            request: case.messages.last().map(|message| message.content.clone()).unwrap_or_default(),
            miss: miss
                .or_else(wants_no_proposal)
                .or_else(|| case.expect.check(&reply, before, after.as_ref().unwrap_or(before)).err())
                .or_else(|| case.expect.check_rows(result.as_ref()).err()),
            reply,
            proposed,
            failed,
            tokens: usage.prompt + usage.completion,
            largest_prompt: usage.largest_prompt,
            seconds,
        })
    }
}
