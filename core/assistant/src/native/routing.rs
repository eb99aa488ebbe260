//! Choosing a turn's scenario, so that the model is then offered a few tools and not all. Guided mode needs no such step:
//! its first one chooses the very operation.

use abiline_engine::Scenario;
use abiline_llm::{Constraint, Model, PromptMessage, Request};
use serde_json::json;

use crate::conversation::Conversation;
use crate::tools::Toolbox;
use abiline_llm::without_reasoning;

const MEANINGS: [(Scenario, &str); 5] = [
    (
        Scenario::DataQuery,
        "a question about the data, its history or who may see it; pinning or unpinning a result, teaching a term",
    ),
    (Scenario::DataEditing, "adding, changing, deleting or sharing records, giving access, or undoing a change"),
    (Scenario::SchemaDesign, "new or changed types, properties or formulas, with no records"),
    (Scenario::Operations, "a question about the assistant's own log, failures, token use or sources"),
    (Scenario::ApiDevelopment, "listing, trying or publishing APIs, or issuing and revoking apps' keys"),
];

/// `None` if the model is unsure, or its answer is of no use.
pub(super) async fn route(model: &Model, toolbox: &Toolbox<'_>, conversation: &Conversation) -> Option<Scenario> {
    let is_open = |(scenario, _): &(Scenario, &str)| {
        *scenario == Scenario::DataQuery
            || toolbox.operations.iter().any(|plugin| plugin.scenario == *scenario && toolbox.offers(plugin))
            || toolbox.server_tools().iter().any(|tool| tool.scenarios[0] == *scenario)
    };
    let open: Vec<_> = MEANINGS.into_iter().filter(is_open).collect();
    let lines: String = open.iter().map(|(scenario, meaning)| format!("\n{}: {meaning}", json!(scenario))).collect();
    let system =
        format!("Say which kind of work the last request asks for.{lines}\n\"unsure\": several of these, or none");
    let mut recent: Vec<String> = conversation.requests().take(2).map(|text| format!("{text:.1000}")).collect();
    recent.reverse();
    let choices: Vec<_> = open.iter().map(|(scenario, _)| json!(scenario)).chain([json!("unsure")]).collect();
    let schema = json!({"type": "object", "properties": {"scenario": {"enum": choices}}, "required": ["scenario"], "additionalProperties": false});
    let messages = [PromptMessage::System(system), PromptMessage::User(json!({"requests": recent}).to_string())];
    let request = Request { messages: &messages, constraint: Constraint::Schema(&schema), max_tokens: 40 };
    let answer = without_reasoning(&toolbox.meter.complete(model, &request).await.ok()?.text);
    let mut named =
        open.into_iter().map(|(scenario, _)| scenario).filter(|scenario| answer.contains(&json!(scenario).to_string()));
    named.next().filter(|_| named.next().is_none())
}
