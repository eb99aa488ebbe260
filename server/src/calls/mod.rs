//! The call log: writing to it, reading it, and forgetting what is old.

mod report;

use std::sync::LazyLock;
use std::time::Duration;

use abiline_engine::host::{Language, parse_date};
use abiline_engine::say;
use abiline_engine::{Error, Result, Scenario};
use abiline_store::records::stamp;
use abiline_store::{Call, CallKind, Database, Store, Via};
use bson::{Document, doc};
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use report::{Period, Report, report};

use crate::http::ApiError;

const SWEEP: Duration = Duration::from_secs(600);

/// People paste tokens and keys into a chat.
pub fn without_secrets(text: &str) -> String {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        let named =
            r"\b(bearer\s|(password|passwd|parool|secret|token|api[ _-]?key)(\s+(is|to|on)\b|\W{0,3}[:=]))\W{0,3}\S+";
        Regex::new(&format!(r"(?i)eyJ[\w-]+\.[\w-]+\.[\w-]*|\b[0-9a-f]{{40,}}|\bsk-[\w-]{{16,}}|{named}"))
            .expect("a valid pattern")
    });
    format!("{:.4000}", SECRET.replace_all(text, "[secret]"))
}

/// A failure is logged by the store, and is no reason to fail the call.
pub async fn record(database: &Database, calls: Vec<Call>) {
    let _ = database.records().add(calls).await;
}

/// Logs how a call ended, with the `count` of what it gave.
pub async fn logged<T>(
    database: &Database,
    call: Call,
    outcome: Result<T, ApiError>,
    count: impl FnOnce(&T) -> usize,
) -> Result<T, ApiError> {
    record(database, vec![call.end(outcome.as_ref().map(count).map_err(ApiError::reason))]).await;
    outcome
}

/// For a write, which logs itself as it commits, and so needs an entry only if it never got that far.
pub async fn logged_if_failed<T>(database: &Database, call: Call, outcome: Result<T, ApiError>) -> Result<T, ApiError> {
    match outcome {
        Err(error) if error.reason() != "database_unavailable" => logged(database, call, Err(error), |_| 0).await,
        outcome => outcome,
    }
}

/// Removes old entries from every database, until it is dropped.
pub async fn forget(store: Store, days: u16) {
    loop {
        let oldest = stamp(Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days)));
        for database in store.databases().await.unwrap_or_default() {
            let _ = database.records::<Call>().remove(doc! {"at": {"$lt": &oldest}}).await;
        }
        tokio::time::sleep(SWEEP).await;
    }
}

/// A test for instants on these days, of which the last is included.
fn between(from: Option<Date>, to: Option<Date>, zone: &TimeZone) -> Document {
    let start = |day: Date| zone.to_timestamp(day.to_datetime(Time::MIN)).ok().map(stamp);
    let end = to.and_then(|day| start(day.tomorrow().ok()?));
    doc! {"$gte": from.and_then(start).unwrap_or_default(), "$lt": end.as_deref().unwrap_or("A")}
}

fn day(text: Option<&str>) -> Result<Option<Date>> {
    text.map(|text| parse_date(text).map_err(Error::from)).transpose()
}

/// Lists the newest entries of the assistant's call log.
#[derive(Deserialize, JsonSchema)]
pub struct LogFilter {
    /// The first day.
    from: Option<String>,
    /// The last day.
    to: Option<String>,
    kind: Option<CallKind>,
    scenario: Option<Scenario>,
    via: Option<Via>,
    /// A person's id.
    user: Option<String>,
    success: Option<bool>,
    reason: Option<String>,
    /// 100 by default, and 1,000 at most.
    pub limit: Option<u32>,
    skip: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct LogPage {
    logs: Vec<Call>,
    /// How many match in all.
    count: u64,
    limit: u32,
    skip: u32,
}

pub async fn page(database: &Database, filter: LogFilter, zone: &TimeZone) -> Result<LogPage> {
    let LogFilter { from, to, kind, scenario, via, user, success, reason, limit, skip } = filter;
    let equal =
        json!({"kind": kind, "scenario": scenario, "via": via, "user": user, "success": success, "reason": reason});
    let mut filter = doc! {"at": between(day(from.as_deref())?, day(to.as_deref())?, zone)};
    for (field, value) in equal.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        filter.insert(field, bson::Bson::try_from(value.clone()).unwrap_or_default());
    }
    let (records, limit, skip) = (database.records(), limit.unwrap_or(100).clamp(1, 1_000), skip.unwrap_or(0));
    let logs = records.page(filter.clone(), doc! {"at": -1, "_id": -1}, skip, limit).await?;
    Ok(LogPage { logs, count: records.count(filter).await?, limit, skip })
}

fn word(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or("general").replace('_', " ")
}

impl LogPage {
    pub fn in_words(&self, language: Language) -> String {
        let line = |call: &Call| {
            let outcome = call.reason.as_ref().map_or_else(|| "ok".to_owned(), word);
            format!(
                "\n- {:.19}Z {} ({}): {outcome}, {} ms",
                call.at,
                word(call.kind),
                word(call.scenario),
                call.latency_ms
            )
        };
        let heading = say!(language, "log", count = self.count);
        heading + &self.logs.iter().map(line).collect::<String>()
    }
}
