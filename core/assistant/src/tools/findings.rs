//! Running a plugin's read tool in a turn.

use std::time::Instant;

use abiline_engine::Scenario;
use abiline_engine::internal::{ReadToolPlugin, run_read_tool};
use abiline_query::{ChartKind, Table};
use serde_json::{Value as Json, json};

use super::Toolbox;
use crate::answer::{Answer, KEPT_ROWS, Showing};
use crate::error::Result;
use crate::meter::Trace;
use crate::outcome::{Outcome, outcome};

/// How many rows a model is told of.
const TOLD_ROWS: usize = 50;

/// A read tool's rows as the cells of a table. It has no statement.
pub fn table_of_rows(tool: &ReadToolPlugin, rows: &[Json]) -> Table {
    let schema = (tool.row_schema)();
    let columns: Vec<String> =
        schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect();
    let cell = |value: &Json| match value {
        Json::Array(items) => Vec::from_iter(items.iter().map(Table::text)).join(", ").into(),
        Json::Bool(_) | Json::Object(_) => value.to_string().into(),
        _ => value.clone(),
    };
    let cells = rows.iter().take(KEPT_ROWS).map(|row| columns.iter().map(|name| cell(&row[name])).collect()).collect();
    Table { sql: String::new(), columns, rows: cells, truncated: rows.len() > KEPT_ROWS, behind: false }
}

impl Toolbox<'_> {
    pub fn offered_read_tools(&self) -> impl Iterator<Item = &'static ReadToolPlugin> {
        let reads_data = matches!(self.scenario, None | Some(Scenario::DataQuery | Scenario::DataEditing));
        self.read_tools.iter().copied().filter(move |_| reads_data && self.workspace.source().is_none())
    }

    pub async fn run_read_tool(&self, tool: &'static ReadToolPlugin, params: Json) -> Result<Outcome<Answer>> {
        let (started, input) = (Instant::now(), params.to_string());
        let findings = run_read_tool(tool, params, &self.workspace.reader().await?).await;
        self.meter.record(Trace::of_call(
            tool.name,
            &input,
            started,
            findings.as_ref().map(|own| own.rows.len()),
            "rows",
        ));
        self.meter.enter(Scenario::DataQuery);
        Ok(outcome(findings)?.map(|own| Answer {
            how: Some(own.description.get(self.language).to_owned()),
            showing: Showing { chart: Some(ChartKind::Table), ..Showing::default() },
            ..Answer::new(table_of_rows(tool, &own.rows), None)
        }))
    }

    /// For a model that calls tools. The rows become the turn's result.
    pub(super) async fn call_read_tool(
        &mut self,
        tool: &'static ReadToolPlugin,
        params: Json,
    ) -> Result<Outcome<Json>> {
        Ok(self.run_read_tool(tool, params).await?.map(|answer| {
            let Table { columns, rows, truncated, .. } = &self.result.insert(answer).table;
            let told = &rows[..rows.len().min(TOLD_ROWS)];
            json!({"columns": columns, "rows": told, "count": rows.len(), "truncated": *truncated || told.len() < rows.len()})
        }))
    }
}
