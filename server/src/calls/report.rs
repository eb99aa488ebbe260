//! The figures of the call log.

use abiline_engine::host::Language;
use abiline_engine::say;
use abiline_engine::{Result, Scenario};
use abiline_store::{Call, Database, Fate};
use bson::{Bson, doc};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{between, day, word};

/// Gives the assistant's success rates, failures by reason, latency, token use and proposals for some days.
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
    scenarios: Vec<Rate>,
    failures: Vec<Failures>,
    /// Of questions, by nearest rank. Null when there was none.
    latency_ms: Option<Latency>,
    tokens: Tokens,
    proposals: Proposals,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Rate {
    /// Null for requests that came to no scenario.
    scenario: Option<Scenario>,
    total: u32,
    succeeded: u32,
    /// From 0 to 1.
    success_rate: f64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Failures {
    scenario: Option<Scenario>,
    reason: String,
    count: u32,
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
    days: Vec<Day>,
    /// What counts against the limit: this calendar month in UTC, whatever the report's days.
    this_month: u64,
    limit: Option<u64>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Day {
    date: String,
    tokens: u64,
}

#[derive(Serialize, JsonSchema)]
struct Proposals {
    proposed: u32,
    confirmed: u32,
    rejected: u32,
    undone: u32,
}

#[derive(Deserialize)]
struct Tally<T> {
    #[serde(rename = "_id")]
    value: T,
    count: u32,
}

#[derive(Deserialize)]
struct Facets {
    scenarios: Vec<Rate>,
    failures: Vec<Failures>,
    latencies: Vec<Tally<u32>>,
    days: Vec<Day>,
    fates: Vec<Tally<Option<Fate>>>,
}

pub async fn report(database: &Database, period: Period, zone: &TimeZone, limit: Option<u64>) -> Result<Report> {
    let to = day(period.to.as_deref())?.unwrap_or_else(|| zone.to_datetime(Timestamp::now()).date());
    let from = day(period.from.as_deref())?.unwrap_or(to.saturating_sub(29.days()));
    let tally = |key: Bson| doc! {"$group": {"_id": key, "count": {"$sum": 1}}};
    let (requests, questions) =
        (doc! {"$match": {"kind": {"$ne": "rejection"}}}, doc! {"$match": {"kind": "question"}});
    let date = doc! {"$dateToString": {"date": {"$toDate": "$at"}, "format": "%Y-%m-%d", "timezone": zone.iana_name().unwrap_or("UTC")}};
    let facets = doc! {
        "scenarios": [
            requests,
            {"$group": {"_id": "$scenario", "total": {"$sum": 1}, "succeeded": {"$sum": {"$toInt": "$success"}}}},
            {"$set": {"scenario": "$_id", "successRate": {"$divide": ["$succeeded", "$total"]}}},
            {"$sort": {"_id": 1}},
        ],
        "failures": [
            {"$match": {"success": false}},
            tally(doc! {"scenario": "$scenario", "reason": "$reason"}.into()),
            {"$set": {"scenario": "$_id.scenario", "reason": "$_id.reason"}},
            {"$sort": {"count": -1, "scenario": 1, "reason": 1}},
        ],
        "latencies": [&questions, tally("$latencyMs".into()), {"$sort": {"_id": 1}}],
        "days": [questions, {"$group": {"_id": date, "tokens": {"$sum": "$tokens"}}}, {"$set": {"date": "$_id"}}, {"$sort": {"_id": 1}}],
        "fates": [tally("$proposal".into())],
    };
    let pipeline =
        vec![doc! {"$match": {"at": between(Some(from), Some(to), zone), "turn": null}}, doc! {"$facet": facets}];
    let Facets { scenarios, failures, latencies, days, fates } =
        database.records::<Call>().aggregate(pipeline).await?.remove(0);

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
    let met = |fate| fates.iter().find(|tally| tally.value == Some(fate)).map_or(0, |tally| tally.count);
    let [proposed, confirmed, rejected, undone] =
        [Fate::Proposed, Fate::Confirmed, Fate::Rejected, Fate::Undone].map(met);
    Ok(Report {
        from: from.to_string(),
        to: to.to_string(),
        scenarios,
        failures,
        latency_ms: (total > 0).then_some(Latency { p50, p90, p95, p99 }),
        tokens: Tokens { days, this_month: database.tokens_this_month().await?, limit },
        proposals: Proposals { proposed, confirmed, rejected, undone },
    })
}

impl Report {
    pub fn in_words(&self, language: Language) -> String {
        let Self { from, to, proposals: Proposals { proposed, confirmed, rejected, undone }, .. } = self;
        let days = if from == to { from.clone() } else { format!("{from} – {to}") };
        let total: u32 = self.scenarios.iter().map(|rate| rate.total).sum();
        let failed: u32 = self.failures.iter().map(|failures| failures.count).sum();
        let cause = |failures: &Failures| {
            format!("\n- {}, {}: {}", word(failures.scenario), word(&failures.reason), failures.count)
        };
        let causes: String = self.failures.iter().map(cause).collect();
        let (tokens, month): (u64, _) = (self.tokens.days.iter().map(|day| day.tokens).sum(), self.tokens.this_month);
        let limit = self.tokens.limit.map(|limit| format!(" / {limit}")).unwrap_or_default();
        let median = self.latency_ms.as_ref().map_or(0, |latency| latency.p50);
        format!(
            "{}{causes}\n\n{} {}",
            say!(language, "report-requests", days = days, total = total, failed = failed),
            say!(language, "report-use", median = median, tokens = tokens, month = format!("{month}{limit}")),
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
