//! The checks of a question, for a statement that the model has written on the tables of `/ai/query`.
//!
//! The statement runs as it is, and they only advise.

use abiline_engine::internal::Confidence;
use abiline_sql::{Context, Finding, Review, Schema, Statement, compared_texts, lower};
use jiff::civil::Date;
use serde_json::{Value as Json, json};

use crate::error::Result;
use crate::outcome::Outcome;
use crate::tools::{RUN_QUERY, Toolbox};

pub(super) async fn run(
    toolbox: &mut Toolbox<'_>,
    schema: &mut Schema,
    written: &str,
    today: Date,
) -> Result<Outcome<Json>> {
    let mut result = toolbox.call(RUN_QUERY, json!({"sql": written})).await?;
    if let Ok(result) = &mut result {
        let is_blank = [json!([]), json!([[0]]), json!([[null]])].contains(&result["rows"]);
        if let Some(advice) = advice(toolbox, schema, written, is_blank, today).await? {
            result["check"] = advice.into();
            toolbox.result.iter_mut().for_each(|answer| answer.confidence = Some(Confidence::Low));
        }
    }
    Ok(result)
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
