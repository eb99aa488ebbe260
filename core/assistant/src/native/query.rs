//! A statement that the model has written: running it, showing its result, and the checks of a question.
//!
//! The statement runs as it is, and they only advise.

use abiline_engine::internal::{Confidence, schema_of};
use abiline_engine::{Error, Scenario};
use abiline_query::{Chart, Table};
use abiline_sql::{Context, Finding, Review, Schema, Statement, compared_texts, lower};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::answer::{Answer, KEPT_ROWS, Showing};
use crate::error::Result;
use crate::outcome::Outcome;
use crate::tools::{RUN_QUERY, Toolbox, parse};

const MAX_SHOWN: usize = 20;
/// A reply is stored as one document, with all its results.
const MAX_SHOWN_BYTES: usize = 4 << 20;
const MAX_TITLE: usize = 200;
const MAX_TOLD_ROWS: usize = 200;

#[derive(Deserialize, JsonSchema)]
struct RunQuery {
    sql: String,
    /// An outside database to run it on, in that one's dialect.
    source: Option<String>,
    #[serde(flatten)]
    showing: Showing,
}

/// Adds to the tool's schema what this turn can do beyond running a statement.
pub(super) fn extend(schema: &mut Json, toolbox: &Toolbox<'_>) {
    let mut all = schema_of::<RunQuery>();
    // The descriptions of the kinds would be read again with every prompt.
    let chart = &mut all["properties"]["chart"];
    *chart = json!({"description": chart["description"], "enum": ["bar", "stacked", "line", "pie", "table"]});
    // A turn that edits has the longest prompt, and the least use for a chart.
    let is_wanted = |name: &&str| *name != "chart" || toolbox.scenario != Some(Scenario::DataEditing);
    let showing =
        ["show", "title", "chart"].into_iter().filter(|name| toolbox.workspace.is_stored() && is_wanted(name));
    for name in showing.chain((!toolbox.workspace.other_sources().is_empty()).then_some("source")) {
        schema["properties"][name] = all["properties"][name].take();
    }
}

/// The model is told of as many rows as take up to `room` bytes.
pub(super) async fn run(
    toolbox: &mut Toolbox<'_>,
    schema: &mut Schema,
    arguments: Json,
    today: Date,
    room: usize,
) -> Result<Outcome<Json>> {
    let RunQuery { sql, source, mut showing } = match parse(arguments.clone()) {
        Ok(own) => own,
        Err(error) => return Ok(Err(toolbox.refuse(RUN_QUERY, &arguments.to_string(), error))),
    };
    let source = source.map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty());
    let table = match toolbox.run_on(source.as_deref(), &sql).await? {
        Ok(table) => table,
        Err(error) => return Ok(Err(error)),
    };
    let mut told = told_of(&table, room, toolbox.workspace.is_stored());
    let is_blank = [json!([]), json!([[0]]), json!([[null]])].contains(&told["rows"]) && table.rows.len() < 2;
    let advice = if source.is_none() { advice(toolbox, schema, &sql, is_blank, today).await? } else { None };
    let confidence = advice.map(|advice| {
        told["check"] = advice.into();
        Confidence::Low
    });
    showing.title = showing.title.map(|title| format!("{title:.MAX_TITLE$}"));
    showing.show = showing.show.or((showing.title.is_some() || showing.chart.is_some()).then_some(true));
    let answer = Answer { showing, source, ..Answer::new(table, confidence) };
    if answer.showing.show == Some(true) {
        match show(toolbox, &answer) {
            Ok(how) => told["shown"] = how.into(),
            Err(error) => return Ok(Err(error)),
        }
    }
    toolbox.result = Some(answer);
    Ok(Ok(told))
}

fn told_of(table: &Table, mut room: usize, is_stored: bool) -> Json {
    let fits = |row: &&Vec<Json>| room.checked_sub(json!(row).to_string().len()).inspect(|&left| room = left).is_some();
    let (count, seen) = (table.rows.len(), table.rows.iter().take(MAX_TOLD_ROWS).take_while(fits).count());
    let rows = &table.rows[..seen.max(1).min(count)];
    let mut told = json!({"count": count, "columns": table.columns, "rows": rows, "truncated": table.truncated});
    let rest = match count {
        _ if !is_stored => String::new(),
        ..=KEPT_ROWS => format!(" The person is shown all {count}, so do not fetch the rest to show them."),
        _ => format!(" The person is shown the first {KEPT_ROWS}, and can download the whole result."),
    };
    if rows.len() < count {
        told["note"] = format!("You see the first {} rows.{rest}", rows.len()).into();
    }
    told
}

/// Returns what the model is told of it. It replaces an earlier one with its title.
fn show(toolbox: &mut Toolbox<'_>, answer: &Answer) -> Outcome<String> {
    let shown = &mut toolbox.shown;
    shown.retain(|own| {
        let is_same = (&own.table.sql, &own.source) == (&answer.table.sql, &answer.source);
        own.showing.title != answer.showing.title || own.showing.title.is_none() && !is_same
    });
    let bytes = || shown.iter().chain([answer]).map(|own| json!(own.table).to_string().len()).sum::<usize>();
    if shown.len() == MAX_SHOWN || !shown.is_empty() && bytes() > MAX_SHOWN_BYTES {
        return Err(Error::invalid(format!("A reply shows at most {MAX_SHOWN} results, of 4 MB together")));
    }
    shown.push(answer.clone());
    let (wanted, kind) = (answer.showing.chart, Chart::as_wanted(&answer.table, answer.showing.chart).kind);
    let why = wanted.filter(|own| *own != kind).map(|_| {
        ", since it lacks the shape: 2 to 40 labels, or dates for a line, and up to 8 series or slices, none negative if they add up. Show another with the same title to replace it"
    });
    Ok(format!("as {}{}", json!(kind).as_str().unwrap_or_default(), why.unwrap_or_default()))
}

/// A finding or, for a statement that has found nothing, one that may find what was meant.
async fn advice(
    toolbox: &Toolbox<'_>,
    schema: &mut Schema,
    written: &str,
    is_blank: bool,
    today: Date,
) -> Result<Option<String>> {
    let Some(statement) = Statement::parse(written, schema.dialect) else { return Ok(None) };
    let reader = toolbox.workspace.reader().await?;
    for (place, text) in compared_texts(&statement, schema) {
        toolbox.data(&reader).look_up_value(schema, place, &text).await?;
    }
    let Review { statement: repaired, findings } =
        toolbox.rules.check(&statement, &Context { schema, question: None, today });
    let faults = findings.iter().map(|(_, finding)| finding).filter(|finding| !finding.is_repair());
    if let Some(faults) = faults.map(Finding::for_writer).reduce(|one, other| format!("{one} {other}")) {
        return Ok(Some(faults));
    }
    // A list is stored as JSON, and only the mapped statement compares its items.
    let meant = lower(&repaired, schema);
    let differs =
        repaired != statement || meant.matches("FROM json_each").count() > written.matches("json_each").count();
    Ok((is_blank && differs).then(|| format!("Before you answer, see whether this is what was meant: {meant}")))
}
