//! The figures of a run.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Right,
    /// An answer or a proposal that is not the right one.
    Wrong,
    /// Neither, where one was expected.
    Unanswered,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["right", "WRONG", "no answer"][*self as usize])
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub suite: String,
    pub tag: String,
    pub request: String,
    pub reply: String,
    pub verdict: Verdict,
    /// The statement that gave the answer.
    pub sql: Option<String>,
    /// The statements that were sent back to the model, each with the reason.
    pub refused: Vec<String>,
    pub proposed: bool,
    /// Its proposal then failed to execute.
    pub failed: bool,
    /// Why it is not right.
    pub miss: Option<String>,
    pub tokens: u32,
    pub largest_prompt: u32,
    pub seconds: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Figures {
    cases: usize,
    right: usize,
    wrong: usize,
    unanswered: usize,
    wrong_proposals: usize,
    failed_proposals: usize,
    tokens: u64,
    largest_prompt: u32,
    median_seconds: f64,
}

impl Figures {
    fn of(outcomes: &[&Outcome]) -> Self {
        let count = |holds: fn(&Outcome) -> bool| outcomes.iter().filter(|outcome| holds(outcome)).count();
        let mut seconds: Vec<f64> = outcomes.iter().map(|outcome| outcome.seconds).collect();
        seconds.sort_by(f64::total_cmp);
        Self {
            cases: outcomes.len(),
            right: count(|outcome| outcome.miss.is_none()),
            wrong: count(|outcome| outcome.verdict == Verdict::Wrong),
            unanswered: count(|outcome| outcome.verdict == Verdict::Unanswered),
            wrong_proposals: count(|outcome| outcome.proposed && outcome.miss.is_some()),
            failed_proposals: count(|outcome| outcome.failed),
            tokens: outcomes.iter().map(|outcome| u64::from(outcome.tokens)).sum(),
            largest_prompt: outcomes.iter().map(|outcome| outcome.largest_prompt).max().unwrap_or(0),
            median_seconds: seconds.get(seconds.len() / 2).copied().unwrap_or(0.0),
        }
    }
}

#[derive(Serialize)]
pub struct Report<'a> {
    model: String,
    total: Figures,
    suites: BTreeMap<&'a str, Figures>,
    tags: BTreeMap<&'a str, Figures>,
    cases: &'a [Outcome],
}

impl<'a> Report<'a> {
    pub fn new(model: String, cases: &'a [Outcome]) -> Self {
        let by = |key: fn(&Outcome) -> &str| {
            let group = |name: &str| Figures::of(&cases.iter().filter(|case| key(case) == name).collect::<Vec<_>>());
            cases.iter().map(|case| (key(case), group(key(case)))).collect()
        };
        let total = Figures::of(&cases.iter().collect::<Vec<_>>());
        Self { model, total, suites: by(|case| &case.suite), tags: by(|case| &case.tag), cases }
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.tags.keys().chain(self.suites.keys());
        let width = names.map(|name| name.chars().count()).max().unwrap_or(0).max(5);
        writeln!(f, "\n{}", self.model)?;
        writeln!(
            f,
            "{:width$}         right  wrong  no answer  wrong proposals  failed    tokens  largest prompt  median s",
            ""
        )?;
        let mut table = |rows: &mut dyn Iterator<Item = (&&str, &Figures)>| {
            for (name, figures) in rows {
                let Figures {
                    cases,
                    right,
                    wrong,
                    unanswered,
                    wrong_proposals,
                    failed_proposals,
                    tokens,
                    largest_prompt,
                    median_seconds,
                } = figures;
                let score = format!("{right}/{cases} {:3.0}%", 100.0 * *right as f64 / *cases as f64);
                let cost = format!("{tokens:9} {largest_prompt:15} {median_seconds:9.1}");
                writeln!(
                    f,
                    "{name:width$} {score:>13} {wrong:6} {unanswered:10} {wrong_proposals:16} {failed_proposals:7} {cost}"
                )?;
            }
            writeln!(f)
        };
        table(&mut self.tags.iter())?;
        table(&mut self.suites.iter().chain([(&"all", &self.total)]))
    }
}
