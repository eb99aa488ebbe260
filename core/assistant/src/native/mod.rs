//! Native mode: the model calls the tools itself.

mod opening;
mod repair;
mod routing;

use std::collections::HashSet;

use abiline_engine::host::digest;
use abiline_engine::{Error, Scenario, closest, say};
use abiline_llm::{Constraint, Model, Request, ToolCall, Turn};
use serde_json::{Value as Json, json};

pub(crate) use repair::without_reasoning;

use crate::conversation::{Conversation, Routing};
use crate::dialogue::Dialogue;
use crate::error::{Failure, Result};
use crate::retrieve::inert;
use crate::tools::{Outcome, RUN_QUERY, Tool, Toolbox};

/// Enough for a model that makes one call at a time to read a little and then fill a proposal.
const MAX_STEPS: usize = 32;
const MAX_CALLS: usize = 60;
/// Steps in a row in which every call was refused or repeated.
const MAX_FRUITLESS: usize = 4;
const MAX_REPLY_TOKENS: usize = 2_000;
/// A statement that fails goes back to the model twice at most.
const MAX_FAILED_STATEMENTS: usize = 3;

const UNBACKED_CLAIM: &str = "[You said that something was changed or proposed, but no write tool has succeeded. \
Call one, or say that nothing was changed.]";

pub(crate) async fn converse(model: &Model, toolbox: &mut Toolbox<'_>, conversation: &Conversation) -> Result<String> {
    // A service that cannot answer under a schema may still call tools, so a side question may fail.
    let mut aside = Dialogue::new(model, toolbox.meter, Vec::new());
    if conversation.routing == Routing::ByModel && conversation.asks_something() {
        let scenario = routing::route(model, toolbox, conversation).await;
        toolbox.narrow_to(scenario);
    }
    let mut tools = toolbox.tools();
    // After a note on a proposal's outcome there is nothing to write, whatever the model makes of it.
    tools.retain(|tool| {
        conversation.asks_something() || toolbox.operations.iter().all(|plugin| plugin.name != tool.name)
    });
    let declarations: Vec<Json> = tools.iter().map(Tool::declaration).collect();
    let mut turns = opening::turns(toolbox, conversation).await?;
    let mut droppable = conversation.messages.len().saturating_sub(1);
    let (mut made, mut calls_made, mut fruitless, mut was_corrected) = (HashSet::new(), 0, 0, false);
    let mut failed_statements = 0;

    for _ in 0..MAX_STEPS {
        let without = |dropped: usize| [&turns[..1], &turns[1 + dropped..]].concat();
        let excess = (0..=droppable).find(|&dropped| model.fits(&request(model, &without(dropped), &declarations)));
        let excess = excess.ok_or(Failure::TooLong)?;
        turns.drain(1..1 + excess);
        droppable -= excess;
        let completion = toolbox.meter.complete(model, &request(model, &turns, &declarations)).await?;

        let mut text = repair::without_reasoning(&completion.text);
        let mut calls = completion.calls;
        if calls.is_empty() {
            (text, calls) = repair::calls_in_prose(&text, &toolbox.tools());
        }
        if calls.is_empty() && toolbox.scenario == Some(Scenario::DataQuery) && toolbox.result.is_none() {
            calls.extend(repair::statement_in_prose(&text));
        }
        if calls.is_empty() {
            let has_proposal = !toolbox.proposal().is_empty() || toolbox.workspace.has_proposal();
            // After a confirmation it is true that something was changed.
            let may_be_true = conversation.messages.last().is_some_and(|message| message.is_outcome_note());
            let deed = if has_proposal { "has been" } else { "has been proposed, or has been" };
            let question =
                format!("{:.1000}\n\nDoes that reply claim that a change {deed} made by its writer?", inert(&text));
            let is_claim = !may_be_true && !text.is_empty() && aside.agrees(&question).await.unwrap_or(false);
            match (is_claim, has_proposal) {
                (true, true) => return Ok(String::new()),
                (true, false) if !was_corrected => {
                    turns.extend([Turn::Assistant(text, calls), Turn::User(UNBACKED_CLAIM.into())])
                }
                (true, false) => break,
                (false, false) if text.is_empty() && toolbox.result.is_some() => {
                    return Ok(say!(toolbox.language, "result"));
                }
                (false, false) if text.is_empty() => break,
                (false, _) if completion.is_cut => {
                    return Ok(text + &say!(toolbox.language, "cut-short"));
                }
                (false, _) => return Ok(text),
            }
            was_corrected = true;
            continue;
        }

        calls.truncate(MAX_CALLS - calls_made);
        for call in &mut calls {
            calls_made += 1;
            if call.id.is_empty() {
                call.id = format!("call_{calls_made}");
            }
        }
        turns.push(Turn::Assistant(text, calls.clone()));
        // Two equal calls in one step may well be meant. One that repeats an earlier step's is not.
        let earlier = made.clone();
        fruitless += 1;
        for call in calls {
            let mut is_repeat = false;
            let result = match arguments(&call, &tools) {
                Ok(arguments) => {
                    let identity = digest(&(&call.name, &arguments));
                    let repeated = Error::invalid("This call has been made already; use its result and answer");
                    is_repeat = earlier.contains(&identity);
                    let result = if is_repeat { Err(repeated) } else { toolbox.call(&call.name, arguments).await? };
                    made.extend(result.is_ok().then_some(identity));
                    result
                }
                Err(error) => Err(toolbox.refuse(&call.name, &call.arguments, error)),
            };
            match &result {
                Ok(_) => fruitless = 0,
                Err(error) if call.name == RUN_QUERY && !is_repeat => {
                    failed_statements += 1;
                    if failed_statements == MAX_FAILED_STATEMENTS {
                        toolbox.result = None;
                        return Ok(say!(toolbox.language, "no-query", cause = error));
                    }
                }
                Err(_) => {}
            }
            turns.push(Turn::Tool(call, report(result, model.context())));
        }
        if fruitless == MAX_FRUITLESS || calls_made == MAX_CALLS {
            break;
        }
    }
    Ok(say!(toolbox.language, if toolbox.proposal().is_empty() { "gave-up" } else { "unfinished" }))
}

fn request<'a>(model: &Model, turns: &'a [Turn], tools: &'a [Json]) -> Request<'a> {
    Request { turns, constraint: Constraint::Tools(tools), max_tokens: MAX_REPLY_TOKENS.min(model.context() / 8) }
}

fn arguments(call: &ToolCall, tools: &[Tool]) -> Outcome<Json> {
    let Some(tool) = tools.iter().find(|tool| tool.name == call.name) else {
        let similar =
            closest(&call.name, tools.iter().map(|tool| tool.name)).map(|name| format!("; did you mean `{name}`?"));
        return Err(Error::invalid(format!(
            "There is no tool `{:.60}` in this turn{}",
            call.name,
            similar.unwrap_or_default()
        )));
    };
    let text = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
    let mut arguments =
        serde_json::from_str(text).map_err(|error| Error::invalid(format!("The arguments are not JSON: {error}")))?;
    repair::decode_nested(&mut arguments, &tool.schema);
    Ok(arguments)
}

/// A result may take about a quarter of the context. A larger one is refused, because a cut one would mislead.
fn report(result: Outcome<Json>, context: usize) -> String {
    match result.map(|result| (result.to_string(), result)) {
        Ok((text, _)) if text.len() <= context => text,
        Ok((_, result)) => json!({"error": "The result is too long; ask for fewer `props` or a lower `limit`", "count": result["count"]}).to_string(),
        Err(error) => json!({"error": error.to_string()}).to_string(),
    }
}
