//! Reading the entries.

use std::collections::BTreeMap;

use abiline_engine::internal::{Confidence, Language, names_of_people};
use abiline_engine::{Scenario, say};
use abiline_store::records::{Call, CallFilter, CallKind, Via};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::days::{between, parse_day};
use crate::error::Result;
use crate::member::Administrator;
use crate::service::Service;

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
    confidence: Option<Confidence>,
    /// Text in the input, or in the name of the tool, agent, app or source.
    q: Option<String>,
    /// 100 by default, and 1,000 at most.
    pub limit: Option<u32>,
    skip: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct LogPage {
    logs: Vec<Call>,
    /// The name of each `user`.
    people: BTreeMap<String, String>,
    /// How many match in all.
    count: u64,
    limit: u32,
    skip: u32,
}

pub async fn page(service: &Service, admin: &Administrator, filter: LogFilter) -> Result<LogPage> {
    Ok(page_in_zone(admin, filter, &service.zone(admin, None).await?).await?)
}

pub(crate) async fn page_in_zone(
    admin: &Administrator,
    filter: LogFilter,
    zone: &TimeZone,
) -> abiline_engine::Result<LogPage> {
    let LogFilter { from, to, kind, scenario, via, user, success, reason, confidence, q, limit, skip } = filter;
    let pattern = q.map(|text| regex::escape(&format!("{:.200}", text.trim().replace('\0', ""))));
    let interval = between(parse_day(from.as_deref())?, parse_day(to.as_deref())?, zone);
    let filter = CallFilter { interval, kind, scenario, via, user, success, reason, confidence, pattern };
    let (log, limit, skip) = (admin.database.call_log(), limit.unwrap_or(100).clamp(1, 1_000), skip.unwrap_or(0));
    let logs = log.page(&filter, skip, limit).await?;
    let users = logs.iter().filter_map(|call| call.user.parse().ok()).collect();
    let names = names_of_people(&*admin.database.latest(), users).await?;
    let people = names.into_iter().map(|(id, name)| (id.to_string(), name)).collect();
    Ok(LogPage { logs, people, count: log.count(&filter).await?, limit, skip })
}

/// A kind, a scenario or a reason as it stands in a sentence.
pub(super) fn word(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or("general").replace('_', " ")
}

impl LogPage {
    pub(crate) fn in_words(&self, language: Language) -> String {
        let line = |call: &Call| {
            let outcome = call.cause.clone().or(call.reason.as_ref().map(word)).unwrap_or_else(|| "ok".to_owned());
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
