//! The figures of the call log.

use abiline_engine::internal::{Confidence, Language, names_of_people};
use abiline_engine::say;
use abiline_store::records::{
    CallStatistics, DailyTokens, FailureCount, ProposalEvent, SuccessRate, Tally, Use, Verdict,
};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::days::{between, parse_day};
use super::read::word;
use crate::error::Result;
use crate::member::Administrator;
use crate::service::Service;

/// Gives the assistant's success rates, failures by reason, latency, token use and proposals for some days, also by
/// person, agent, app and API.
#[derive(Deserialize, JsonSchema)]
pub struct Period {
    /// The first day. By default, 29 days before the last.
    from: Option<String>,
    /// The last day. By default, today.
    to: Option<String>,
}

/// It counts requests: questions, and statements, tool calls and executions that were no step of a question.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    from: String,
    to: String,
    scenarios: Vec<SuccessRate>,
    failures: Vec<FailureCount>,
    /// Of questions, by nearest rank. Null when there was none.
    latency_ms: Option<Latency>,
    tokens: Tokens,
    proposals: Proposals,
    answers: Answers,
    /// Each of these has the 50 with the most requests. A person's are without those of their agents and apps.
    people: Vec<Use>,
    agents: Vec<Use>,
    apps: Vec<Use>,
    apis: Vec<Use>,
}

#[derive(Serialize, JsonSchema)]
struct Latency {
    p50: u32,
    p90: u32,
    p95: u32,
    p99: u32,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Tokens {
    days: Vec<DailyTokens>,
    /// What counts against the limit: this calendar month in UTC, whatever the report's days.
    this_month: u64,
    limit: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
struct Proposals {
    proposed: u32,
    confirmed: u32,
    rejected: u32,
    undone: u32,
}

/// By the confidence that they were given with, and by what people have said of them.
#[derive(Serialize, JsonSchema)]
struct Answers {
    high: u32,
    low: u32,
    right: u64,
    wrong: u64,
}

pub async fn report(service: &Service, admin: &Administrator, period: Period) -> Result<Report> {
    Ok(report_in_zone(service, admin, period, &service.zone(admin, None).await?).await?)
}

pub(crate) async fn report_in_zone(
    service: &Service,
    admin: &Administrator,
    period: Period,
    zone: &TimeZone,
) -> abiline_engine::Result<Report> {
    let to = parse_day(period.to.as_deref())?.unwrap_or_else(|| zone.to_datetime(Timestamp::now()).date());
    let from = parse_day(period.from.as_deref())?.unwrap_or(to.saturating_sub(29.days()));
    let (database, limit) = (&admin.database, service.token_limit(admin).await?);
    let interval = between(Some(from), Some(to), zone);
    let CallStatistics { scenarios, failures, latencies, days, proposals, answers, mut people, agents, apps, apis } =
        database.call_log().statistics(interval, zone).await?;
    let names =
        names_of_people(&*database.latest(), people.iter().filter_map(|own| own.id.parse().ok()).collect()).await?;
    people.iter_mut().for_each(|own| own.name = own.id.parse().ok().and_then(|id| names.get(&id).cloned()));
    let given =
        |confidence| answers.iter().find(|tally| tally.value == Some(confidence)).map_or(0, |tally| tally.count);
    let marked = async |verdict| database.feedback().count(verdict, interval).await;

    let total: u64 = latencies.iter().map(|tally| u64::from(tally.count)).sum();
    let percentile = |percent: u64| {
        let mut seen = 0;
        let reaches = |tally: &&Tally<u32>| {
            seen += u64::from(tally.count);
            seen * 100 >= total * percent
        };
        latencies.iter().find(reaches).map_or(0, |tally| tally.value)
    };
    let [p50, p90, p95, p99] = [50, 90, 95, 99].map(percentile);
    let met = |event| proposals.iter().find(|tally| tally.value == Some(event)).map_or(0, |tally| tally.count);
    let [proposed, confirmed, rejected, undone] =
        [ProposalEvent::Proposed, ProposalEvent::Confirmed, ProposalEvent::Rejected, ProposalEvent::Undone].map(met);
    Ok(Report {
        from: from.to_string(),
        to: to.to_string(),
        scenarios,
        failures,
        latency_ms: (total > 0).then_some(Latency { p50, p90, p95, p99 }),
        tokens: Tokens { days, this_month: database.tokens_this_month().await?, limit },
        proposals: Proposals { proposed, confirmed, rejected, undone },
        answers: Answers {
            high: given(Confidence::High),
            low: given(Confidence::Low),
            right: marked(Verdict::Right).await?,
            wrong: marked(Verdict::Wrong).await?,
        },
        people,
        agents,
        apps,
        apis,
    })
}

impl Report {
    pub(crate) fn in_words(&self, language: Language) -> String {
        let Self { from, to, proposals: Proposals { proposed, confirmed, rejected, undone }, .. } = self;
        let Answers { high, low, right, wrong } = self.answers;
        let days = if from == to { from.clone() } else { format!("{from} – {to}") };
        let total: u32 = self.scenarios.iter().map(|rate| rate.total).sum();
        let failed: u32 = self.failures.iter().map(|failures| failures.count).sum();
        let cause = |failures: &FailureCount| {
            format!("\n- {}, {}: {}", word(failures.scenario), word(&failures.reason), failures.count)
        };
        let causes: String = self.failures.iter().map(cause).collect();
        let (tokens, month): (u64, _) = (self.tokens.days.iter().map(|day| day.tokens).sum(), self.tokens.this_month);
        let limit = self.tokens.limit.map(|limit| format!(" / {limit}")).unwrap_or_default();
        let median = self.latency_ms.as_ref().map_or(0, |latency| latency.p50);
        format!(
            "{}{causes}\n\n{} {} {}",
            say!(language, "report-requests", days = days, total = total, failed = failed),
            say!(language, "report-use", median = median, tokens = tokens, month = format!("{month}{limit}")),
            say!(language, "report-answers", high = high, low = low, right = right, wrong = wrong),
            say!(
                language,
                "report-proposals",
                proposed = proposed,
                confirmed = confirmed,
                rejected = rejected,
                undone = undone
            ),
        )
    }
}
