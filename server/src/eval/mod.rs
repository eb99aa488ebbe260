//! `abiline eval`: requests on scratch databases, judged by the rows or the data that result.

mod calls;
mod case;
mod judge;
mod perfect;
mod report;
mod sqlite;
mod suite;
mod trial;

use std::path::PathBuf;

use abiline_engine::internal::Confidence;
use abiline_query::{Address, ExternalSource, ResultLimit, Sql, SqliteFile};
use abiline_service::{MemberWorkspace, semantics};
use abiline_sql::Rules;
use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::PossibleValuesParser;
use jiff::tz::TimeZone;
use serde_json::json;

use crate::backends::Backends;
use crate::interrupts::Interrupts;
use crate::settings::{ModelSettings, source_url};
use case::{Case, Turn};
use judge::State;
use perfect::PerfectModel;
use report::{Outcome, Report};
use suite::Suite;
use trial::Trial;

#[derive(Args)]
pub struct Eval {
    /// A built-in suite's name, a suite's folder, or a file of cases for the library [default: all built-in suites]
    #[arg(value_name = "SUITE")]
    suites: Vec<String>,
    /// Ask this plugin, on its sample. Each suite is then a file of cases [default: its examples, each hidden from the model in its turn]
    #[arg(long, value_name = "NAME", conflicts_with = "source")]
    plugin: Option<String>,
    /// Only the cases with one of these tags
    #[arg(long, value_delimiter = ',')]
    tag: Vec<String>,
    /// Only this many cases, picked at random
    #[arg(long, value_name = "CASES")]
    sample: Option<usize>,
    /// The same seed picks the same sample
    #[arg(long, default_value_t = 1, requires = "sample")]
    seed: u64,
    /// Keep the model's replies in this folder, and use them again for the same requests
    #[arg(long, value_name = "FOLDER")]
    replies: Option<PathBuf>,
    /// The baseline: the plain prompt, one retry and no checks. Only cases with `sql` or `rows` are run
    #[arg(long)]
    bare: bool,
    /// Answer each case with its own `sql` in place of the model, which shows the right statements that are spoilt
    #[arg(long, conflicts_with = "replies")]
    perfect: bool,
    /// Switch these rules off. Without `sentence` a result is not put in words, which saves time
    #[arg(long, value_name = "RULES", value_delimiter = ',', value_parser = PossibleValuesParser::new(Rules::names().chain([abiline_assistant::NAMED_ENTITY, abiline_assistant::SENTENCE])))]
    without: Vec<String>,
    /// Ask this PostgreSQL, MySQL or SQLite database as a source. Each suite is then a file of cases, or a folder with one
    #[arg(long, value_name = "URL", requires = "suites")]
    source: Option<String>,
    /// Also write the figures and every case to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    model: ModelSettings,
}

impl Eval {
    pub async fn run(mut self, backends: &mut Backends, interrupts: Interrupts) -> Result<()> {
        if self.suites.is_empty() && self.plugin.is_none() {
            self.suites.extend(Suite::built_in().map(str::to_owned));
        }
        let load = |name: &String| {
            let suite = self
                .plugin
                .as_ref()
                .map_or_else(|| Suite::load(name, self.source.is_some()), |own| Suite::of_plugin(own, Some(name)));
            suite.with_context(|| format!("cannot use the suite {name}"))
        };
        let mut suites = self.suites.iter().map(load).collect::<Result<Vec<_>>>()?;
        if let Some(name) = self.plugin.as_ref().filter(|_| suites.is_empty()) {
            suites.push(Suite::of_plugin(name, None).with_context(|| format!("cannot use the plugin {name}"))?);
            self.without.push(abiline_assistant::OWN_EXAMPLE.to_owned());
        }
        let is_wanted =
            |case: &Case| self.tag.is_empty() || self.tag.iter().any(|tag| tag.trim().eq_ignore_ascii_case(&case.tag));
        suites.iter_mut().for_each(|suite| suite.cases.retain(is_wanted));
        let can_run = |case: &Case| match &case.turns[..] {
            [Turn { expect, .. }] if self.bare && !expect.changes_something() && !self.perfect => {
                !expect.sql.is_empty() || expect.rows.is_some()
            }
            [Turn { expect, .. }] if self.perfect => !expect.sql.is_empty(),
            _ => !self.bare && !self.perfect,
        };
        suites.iter_mut().for_each(|suite| suite.cases.retain(can_run));
        self.sample.into_iter().for_each(|count| take_sample(&mut suites, count, self.seed));
        suites.retain(|suite| !suite.cases.is_empty());
        let total: usize = suites.iter().flat_map(|suite| &suite.cases).map(|case| case.turns.len()).sum();
        ensure!(total > 0, "there is no case to run");

        if let Some(folder) = &self.replies {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot use the folder {}", folder.display()))?;
        }
        self.source = self.source.as_deref().map(source_url).transpose()?;
        self.model.recordings = self.replies.take();
        self.model.rules = Rules::without(self.without);
        let mut perfect = None;
        if self.perfect {
            let (model, url) = PerfectModel::start().await?;
            self.model.use_stand_in(url, "the cases' own statements");
            perfect = Some(model);
        }
        let (store, pending) = interrupts.guard(backends.store_and_assistant(&self.model)).await?;
        interrupts.guard(pending.prepare()).await?;
        let sql = Sql {
            zone: TimeZone::UTC,
            language: Default::default(),
            time_limit: self.model.sql_time_limit(),
            result_limit: ResultLimit::USUAL,
        };
        let mut outcomes = Vec::new();
        for suite in &suites {
            let mut scratch = store.scratch().await?;
            let ran = interrupts.guard(async {
                // The baseline asks a suite's SQLite file where it is.
                let own_file = suite.file().filter(|_| self.bare).map(|file| Address::File(file.path().to_owned()));
                let address = self.source.as_deref().map(Address::parse).transpose()?.or(own_file);
                let file = match &address {
                    Some(Address::File(path)) => Some(SqliteFile::new(path.clone())),
                    _ => suite.file().cloned(),
                };
                let member = suite.fill(&mut scratch, address.is_none()).await?;
                for entry in suite.vocabulary() {
                    semantics::add_with(&sql, &member.require_administrator().await?, entry.clone()).await?;
                }
                let before = State::read(&scratch.database).await?;
                let (assistant, is_bare) = (&*pending.assistant, self.bare);
                let source = match address {
                    Some(address) => Some(ExternalSource::open(address, "eval", "eval", None, &sql).await?),
                    None => None,
                };
                let workspace = &MemberWorkspace::new(member.clone(), source);
                let trial = Trial {
                    assistant,
                    sql: &sql,
                    suite,
                    member: &member,
                    workspace,
                    scratch: &scratch,
                    before: &before,
                    file,
                    is_bare,
                };
                for case in &suite.cases {
                    perfect.iter().for_each(|model| model.will_write(&case.turns[0].expect.sql[0]));
                    for outcome in trial.run(case).await? {
                        outcomes.push(outcome);
                        show_progress(&outcomes, total);
                    }
                }
                Ok(())
            });
            let ran = ran.await;
            scratch.remove().await?;
            ran.with_context(|| format!("the suite {} stopped", suite.name))?;
        }
        let report = Report::new(pending.assistant.model_name(), &outcomes);
        print!("{report}");
        if let Some(path) = self.json {
            std::fs::write(&path, format!("{:#}\n", json!(report)))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

/// Keeps `count` of all the suites' cases, in their order.
fn take_sample(suites: &mut [Suite], count: usize, seed: u64) {
    let mut is_kept: Vec<bool> =
        suites.iter().flat_map(|suite| &suite.cases).zip(0..).map(|(_, n)| n < count).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut is_kept);
    suites.iter_mut().for_each(|suite| suite.cases.retain(|_| is_kept.pop() == Some(true)));
}

fn show_progress(outcomes: &[Outcome], total: usize) {
    let Some(Outcome { request, reply, verdict, confidence, miss, seconds, sql, refused, .. }) = outcomes.last() else {
        return;
    };
    let doubt = if *confidence == Some(Confidence::Low) { "unsure" } else { "" };
    eprintln!("{}/{total} {verdict:9} {doubt:6} {seconds:5.1} s  {request:?}", outcomes.len());
    if let Some(miss) = miss {
        let reply = format!("{reply:?}");
        refused.iter().chain(sql).chain([miss, &reply]).for_each(|line| eprintln!("    {line:.600}"));
    }
}
