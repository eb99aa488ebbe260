//! Data questions, in SQL or in plain language.

use std::sync::Arc;

use abiline_assistant::Meter;
use abiline_engine::Scenario;
use abiline_engine::internal::{Confidence, Language};
use abiline_query::{Chart, ChartKind, ResultLimit, Sql, Table};
use abiline_store::records::{Call, CallKind, Via};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::{logged, without_secrets};
use crate::chat::{self, ChatRequest};
use crate::error::Result;
use crate::member::Member;
use crate::service::Service;
use crate::sources;
use crate::turn::Usage;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    #[serde(flatten)]
    pub table: Table,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chart: Option<Chart>,
    /// Only the answer to a question has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
    /// The statement's tables, filters and groups, if they can be put shortly.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub how: Option<String>,
    /// Another reading of the question, which has given other rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alternative: Option<Box<Answer>>,
    /// The model's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The source that it is of, if that is not its message's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl From<Table> for Answer {
    fn from(table: Table) -> Self {
        Self { table, chart: None, confidence: None, how: None, alternative: None, title: None, source: None }
    }
}

impl Answer {
    pub fn charted(table: Table, kind: Option<ChartKind>) -> Self {
        Self { chart: Some(Chart::as_wanted(&table, kind)), ..table.into() }
    }

    /// With no more than `rows` of each reading.
    pub(crate) fn of(answer: abiline_assistant::Answer, rows: usize) -> Self {
        let alternative = answer.alternative.map(|other| Self::of(*other, rows).into());
        let abiline_assistant::Answer { confidence, how, showing, source, .. } = answer;
        let table = answer.table.cut(rows);
        let chart = Some(Chart::as_wanted(&table, showing.chart));
        Self { table, chart, confidence, how, alternative, title: showing.title, source }
    }
}

/// Runs one read-only statement on a source, or else on the entities that the member can see.
pub async fn run_sql(
    service: &Service,
    member: &Member,
    source: Option<&str>,
    sql: &str,
    time_zone: Option<&str>,
    language: Language,
    result_limit: ResultLimit,
) -> Result<Table> {
    let runner = Sql { result_limit, ..service.sql(service.zone(member, time_zone).await?, language) };
    let call = Call::begin(member.person, CallKind::Sql, Via::Query, None);
    let call = Call { scenario: Some(Scenario::DataQuery), input: Some(without_secrets(sql)), ..call };
    let call = Call { data_source: source.map(|name| format!("{:.64}", name.trim().to_lowercase())), ..call };
    let table = async { Ok(runner.run(&*sources::open_or_entities(service, member, source).await?, sql).await?) }.await;
    logged(member, call, table, |table| table.rows.len()).await
}

pub struct Answered {
    /// Empty if the question has led to no statement.
    pub answer: Answer,
    pub message: String,
    pub usage: Usage,
}

/// Has the assistant turn a question into a statement, and runs that.
pub async fn ask(service: &Arc<Service>, member: Member, request: ChatRequest) -> Result<Answered> {
    let question = ChatRequest { scenario: Some(Scenario::DataQuery), ..request };
    let (reply, usage) = chat::take_turn(service, member, question, Via::Query, Meter::default()).await?;
    let answer =
        reply.result.map_or_else(|| Answer::charted(Table::default(), None), |own| Answer::of(own, usize::MAX));
    Ok(Answered { answer, message: reply.message, usage })
}
