//! The tool that shows who has changed an entity, and when.

use std::time::Instant;

use abiline_engine::Id;
use abiline_engine::internal::{History, is_protected, last_changes, schema_of, unless_refused};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::read::{parse, show_value};
use super::toolbox::count;
use super::{Tool, Toolbox};
use crate::error::Result;
use crate::meter::Trace;
use crate::outcome::{Outcome, outcome};

pub(crate) const GET_HISTORY: &str = "get_history";
const SHOWN_CHANGES: usize = 20;
/// The oldest of more changes than this are out of the tool's reach.
const READ_CHANGES: usize = 1_000;

/// Shows the last 20 changes of an entity, newest first: when, by whom, and the old and the new value.
#[derive(Deserialize, JsonSchema)]
struct GetHistory {
    #[serde(rename = "_id")]
    id: Id,
    /// Only of this property.
    property: Option<String>,
}

pub(crate) fn history_tool() -> Tool {
    Tool { name: GET_HISTORY, schema: schema_of::<GetHistory>() }
}

pub(crate) async fn history(toolbox: &Toolbox<'_>, arguments: Json) -> Result<Outcome<Json>> {
    let (started, input) = (Instant::now(), arguments.to_string());
    let result = read_history(toolbox, arguments).await;
    toolbox.meter.record(Trace::of_call(GET_HISTORY, &input, started, result.as_ref().map(count), "found"));
    outcome(result)
}

async fn read_history(toolbox: &Toolbox<'_>, arguments: Json) -> abiline_engine::Result<Json> {
    let (GetHistory { id, property }, reader) = (parse(arguments)?, toolbox.workspace.reader().await?);
    let History { mut changes, .. } = last_changes(&reader, id, READ_CHANGES).await?;
    changes.retain(|change| {
        (change.property == "_parent" || !is_protected(&change.property))
            && !change.old.iter().chain(&change.new).all(|value| value.carries_roles())
            && property.as_ref().is_none_or(|wanted| *wanted == change.property)
    });
    let mut shown = Vec::new();
    for change in changes.iter().rev().take(SHOWN_CHANGES) {
        let author = match change.by.parse() {
            Ok(person) => unless_refused(reader.entity(person).await)?.map(|person| person.name().to_string()),
            Err(_) => None,
        };
        shown.push(json!({
            "property": change.property, "at": change.at, "by": author.as_ref().unwrap_or(&change.by),
            "old": change.old.as_ref().map(show_value), "new": change.new.as_ref().map(show_value),
        }));
    }
    Ok(json!({"count": changes.len(), "changes": shown}))
}
