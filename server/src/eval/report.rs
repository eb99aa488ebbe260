//! The figures of a run.

use std::collections::BTreeMap;
use std::fmt;

use abiline_engine::internal::Confidence;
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
    pub confidence: Option<Confidence>,
    /// The statement that gave the answer.
    pub sql: Option<String>,
    /// The statements that were sent back to the model, each with the reason.
    pub refused: Vec<String>,
    /// What each rule has found or repaired.
    pub findings: Vec<String>,
    pub proposed: bool,
    /// Its proposal then failed to execute.
    pub failed: bool,
    /// Why it is not right.
    pub miss: Option<String>,
    pub tokens: u32,
    pub largest_prompt: u32,
    pub seconds: f64,
    /// Without the wait for the answer's sentence.
    pub seconds_to_result: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Figures {
    cases: usize,
    right: usize,
    wrong: usize,
    unanswered: usize,
    /// The answers with high confidence, and those of them that are wrong.
    sure: usize,
    sure_and_wrong: usize,
    wrong_proposals: usize,
    failed_proposals: usize,
    tokens: u64,
    largest_prompt: u32,
    median_seconds: f64,
    median_seconds_to_result: f64,
}

impl Figures {
    fn of(outcomes: &[&Outcome]) -> Self {
        let count = |holds: fn(&Outcome) -> bool| outcomes.iter().filter(|outcome| holds(outcome)).count();
        let median = |of: fn(&Outcome) -> f64| {
            let mut seconds: Vec<f64> = outcomes.iter().map(|outcome| of(outcome)).collect();
            seconds.sort_by(f64::total_cmp);
            seconds.get(seconds.len() / 2).copied().unwrap_or(0.0)
        };
        Self {
            cases: outcomes.len(),
            right: count(|outcome| outcome.miss.is_none()),
            wrong: count(|outcome| outcome.verdict == Verdict::Wrong),
            unanswered: count(|outcome| outcome.verdict == Verdict::Unanswered),
            sure: count(|outcome| outcome.confidence == Some(Confidence::High)),
            sure_and_wrong: count(|outcome| outcome.confidence == Some(Confidence::High) && outcome.miss.is_some()),
            wrong_proposals: count(|outcome| outcome.proposed && outcome.miss.is_some()),
            failed_proposals: count(|outcome| outcome.failed),
            tokens: outcomes.iter().map(|outcome| u64::from(outcome.tokens)).sum(),
            largest_prompt: outcomes.iter().map(|outcome| outcome.largest_prompt).max().unwrap_or(0),
            median_seconds: median(|outcome| outcome.seconds),
            median_seconds_to_result: median(|outcome| outcome.seconds_to_result),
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
            "{:width$}         right  wrong  no answer  sure  sure and wrong  wrong proposals  failed    tokens  largest prompt  median s  to result",
            ""
        )?;
        let mut table = |rows: &mut dyn Iterator<Item = (&&str, &Figures)>| {
            for (name, figures) in rows {
                let Figures { cases, right, wrong, unanswered, sure, sure_and_wrong, .. } = figures;
                let score = format!("{right}/{cases} {:3.0}%", 100.0 * *right as f64 / *cases as f64);
                write!(f, "{name:width$} {score:>13} {wrong:6} {unanswered:10} {sure:5} {sure_and_wrong:15}")?;
                write!(f, " {:16} {:7} {:9}", figures.wrong_proposals, figures.failed_proposals, figures.tokens)?;
                let Figures { largest_prompt, median_seconds, median_seconds_to_result, .. } = figures;
                writeln!(f, " {largest_prompt:15} {median_seconds:9.1} {median_seconds_to_result:10.1}")?;
            }
            writeln!(f)
        };
        table(&mut self.tags.iter())?;
        table(&mut self.suites.iter().chain([(&"all", &self.total)]))
    }
}
