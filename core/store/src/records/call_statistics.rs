//! The call log, summed up by MongoDB.

use abiline_engine::internal::Confidence;
use abiline_engine::{Result, Scenario};
use bson::{Bson, Document, bson, doc};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::calls::{CallLog, Interval};
use crate::call::ProposalEvent;

const MOST_USED: i32 = 50;

/// Of requests: the steps inside a question are left out.
#[derive(Deserialize)]
pub struct CallStatistics {
    pub scenarios: Vec<SuccessRate>,
    pub failures: Vec<FailureCount>,
    /// Of questions, in milliseconds, the lowest first.
    pub latencies: Vec<Tally<u32>>,
    pub days: Vec<DailyTokens>,
    pub proposals: Vec<Tally<Option<ProposalEvent>>>,
    pub answers: Vec<Tally<Option<Confidence>>>,
    /// By their ids.
    pub people: Vec<Use>,
    pub agents: Vec<Use>,
    pub apps: Vec<Use>,
    /// By the path or the tool's name that was called.
    pub apis: Vec<Use>,
}

/// The requests of one person, agent or app, or to one API.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Use {
    #[serde(rename = "_id")]
    pub id: String,
    /// Only a person has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub total: u32,
    pub failed: u32,
    pub tokens: u64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Rate")]
pub struct SuccessRate {
    /// Null for requests that came to no scenario.
    pub scenario: Option<Scenario>,
    pub total: u32,
    pub succeeded: u32,
    /// From 0 to 1.
    pub success_rate: f64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Failures")]
pub struct FailureCount {
    pub scenario: Option<Scenario>,
    pub reason: String,
    pub count: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Day")]
pub struct DailyTokens {
    pub date: String,
    pub tokens: u64,
}

/// How often a value occurs.
#[derive(Deserialize)]
pub struct Tally<T> {
    #[serde(rename = "_id")]
    pub value: T,
    pub count: u32,
}

impl CallLog {
    /// `zone` decides on which day a call was.
    pub async fn statistics(&self, interval: Interval, zone: &TimeZone) -> Result<CallStatistics> {
        let tally = |key: Bson| doc! {"$group": {"_id": key, "count": {"$sum": 1}}};
        let requests = doc! {"$match": {"kind": {"$ne": "rejection"}}};
        let questions = doc! {"$match": {"kind": "question"}};
        let zone = zone.iana_name().unwrap_or("UTC");
        let date = doc! {"$dateToString": {"date": {"$toDate": "$at"}, "format": "%Y-%m-%d", "timezone": zone}};
        let most_used = |key: &str, filter: Document| {
            let failed = doc! {"$sum": {"$toInt": {"$not": "$success"}}};
            let group = doc! {"_id": key, "total": {"$sum": 1}, "failed": failed, "tokens": {"$sum": "$tokens"}};
            bson!([requests.clone(), {"$match": filter}, {"$group": group}, {"$sort": {"total": -1, "_id": 1}}, {"$limit": MOST_USED}])
        };
        let facets = doc! {
            "people": most_used("$user", doc! {"via": {"$nin": ["agent", "app"]}}),
            "agents": most_used("$source", doc! {"via": "agent", "source": {"$ne": null}}),
            "apps": most_used("$source", doc! {"via": "app", "source": {"$ne": null}}),
            "apis": most_used("$name", doc! {"kind": "tool", "via": {"$in": ["app", "rest"]}, "name": {"$ne": null}}),
            "scenarios": [
                &requests,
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
            "days": [
                questions,
                {"$group": {"_id": date, "tokens": {"$sum": "$tokens"}}},
                {"$set": {"date": "$_id"}},
                {"$sort": {"_id": 1}},
            ],
            "proposals": [tally("$proposal".into())],
            "answers": [tally("$confidence".into())],
        };
        let pipeline = vec![doc! {"$match": {"at": interval.to_test(), "turn": null}}, doc! {"$facet": facets}];
        Ok(self.0.aggregate(pipeline).await?.remove(0))
    }
}
