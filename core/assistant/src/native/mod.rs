//! Native mode: the model calls the tools itself.

mod opening;
mod query;
mod repair;
mod review;
mod routing;
mod runner;
mod times;
mod values;

use abiline_engine::{Error, Scenario, say};
use abiline_llm::{Constraint, Model, PromptMessage, Request, ToolCall};
use serde_json::{Value as Json, json};

pub use repair::decode_nested;
pub(crate) use repair::{fill_in_ids, text_and_calls};

use crate::conversation::{Conversation, Routing};
use crate::error::{Failure, Result};
use crate::meter::Stage;
use crate::outcome::Outcome;
use crate::tools::{GET_ENTITY_TYPE, RUN_QUERY, Toolbox};
use opening::Opening;
use runner::CallRunner;

/// Those that add to the proposal do not count, since a model may make one call at a time.
const MAX_STEPS: usize = 32;
const MAX_CALLS: usize = 120;
/// Steps in a row in which every call was refused or repeated.
const MAX_FRUITLESS: usize = 4;
/// Most services allow so many. A reply that is cut off gets twice its room, once.
const MAX_REPLY_TOKENS: usize = 4_000;
/// Until one has run, a statement that fails goes back to the model twice at most.
const MAX_FAILED_STATEMENTS: usize = 3;
const CUT_OFF: &str = "(Your reply was too long and was cut off, so none of it was used. You have more room now. \
                       Write it again, as short as it can be.)";
const REMINDER: &str = "(Your reply could not be read. Call one of the tools by its name with valid JSON, \
                        writing every letter as it is and not as an escape, or answer in words.)";

/// The model's text is not judged. If it has tried to propose, the server's own last sentence says what came of that.
pub(crate) async fn converse(model: &Model, toolbox: &mut Toolbox<'_>, conversation: &Conversation) -> Result<String> {
    if conversation.routing == Routing::ByModel && conversation.asks_something() {
        toolbox.begin(Stage::Understanding);
        let scenario = routing::route(model, toolbox, conversation).await;
        toolbox.narrow_to(scenario);
    }
    toolbox.begin(Stage::Retrieving);
    let Opening { messages, schema, hints } = Opening::load(toolbox, conversation, model.context()).await?;
    let mut runner = CallRunner::new(toolbox, conversation, schema, model.context());
    let text = run(model, &mut runner, messages).await?;

    let (remarks, language) = (runner.evidence.remarks(runner.toolbox, &hints, &text), runner.toolbox.language);
    let has_tried = runner.has_tried_to_write;
    let shown = statements(toolbox);
    toolbox.statements.extend(shown);
    let nothing_changed = say!(language, "nothing-changed");
    let text = match text.replace(&nothing_changed, "").replace(&say!(language, "not-applied"), "").trim() {
        "" if let Some(proposal) = toolbox.proposal_in_words() => proposal,
        "" if toolbox.workspace.has_proposal() => String::new(),
        "" => say!(language, if toolbox.result.is_some() { "result" } else { "gave-up" }),
        text => text.to_owned(),
    };
    let closing = (has_tried && !toolbox.has_proposal()).then_some(nothing_changed);
    Ok([text].into_iter().chain(remarks).chain(closing).collect::<Vec<_>>().join("\n\n"))
}

/// Those whose results the person sees, for later turns.
fn statements(toolbox: &Toolbox<'_>) -> Vec<String> {
    let answers = toolbox.shown.iter().chain(toolbox.result.iter().filter(|_| toolbox.shown.is_empty()));
    let on = |source: &Option<String>| source.as_ref().map(|name| format!(" /* on {name} */")).unwrap_or_default();
    answers.map(|answer| answer.table.sql.clone() + &on(&answer.source)).collect()
}

/// Makes the model's calls until it answers in words.
async fn run(model: &Model, runner: &mut CallRunner<'_, '_>, mut messages: Vec<PromptMessage>) -> Result<String> {
    let (declarations, language) = (runner.declarations(), runner.toolbox.language);
    // Between the system's message and the newest message.
    let mut droppable = messages.len().saturating_sub(2);
    let (mut calls_made, mut fruitless, mut failed_statements, mut was_reminded) = (0, 0, 0, false);
    let (mut last_statement_error, usual_room) = (None, MAX_REPLY_TOKENS.min(model.context() / 8));
    let (mut room, mut steps) = (usual_room, 0);

    while steps < MAX_STEPS {
        let steps_before = steps;
        steps += 1;
        let without = |dropped: usize| [&messages[..1], &messages[1 + dropped..]].concat();
        let excess = (0..=droppable).find(|&dropped| model.fits(&request(&without(dropped), &declarations, room)));
        let excess = excess.ok_or(Failure::TooLong)?;
        messages.drain(1..1 + excess);
        droppable -= excess;
        runner.toolbox.begin(Stage::Thinking);
        let completion = runner.toolbox.meter.complete(model, &request(&messages, &declarations, room)).await?;

        let is_cut = completion.is_cut;
        if is_cut && room == usual_room && model.fits(&request(&messages, &declarations, 3 * room)) {
            room *= 2;
            messages.push(PromptMessage::User(CUT_OFF.to_owned()));
            continue;
        }
        let (text, mut calls) = text_and_calls(completion, &runner.tools);
        if calls.is_empty() && runner.toolbox.scenario == Some(Scenario::DataQuery) && runner.toolbox.result.is_none() {
            calls.extend(repair::statement_in_prose(&text));
        }
        // Ollama gives an empty reply in place of a call that it cannot parse.
        let has_nothing = !runner.toolbox.has_proposal() && runner.toolbox.result.is_none();
        if calls.is_empty() && text.is_empty() && has_nothing && !std::mem::replace(&mut was_reminded, true) {
            messages.push(PromptMessage::User(REMINDER.to_owned()));
            continue;
        }
        if calls.is_empty() {
            // With no rows to go by, a model makes a figure up.
            if let Some(error) = last_statement_error.filter(|_| has_nothing) {
                return Ok(no_query(runner.toolbox, &error));
            }
            return Ok(if is_cut && !text.is_empty() { text + &say!(language, "cut-short") } else { text });
        }

        calls.truncate(MAX_CALLS - calls_made);
        fill_in_ids(&mut calls, calls_made);
        calls_made += calls.len();
        messages.push(PromptMessage::Assistant(text, calls.clone()));
        runner.begin_step();
        fruitless += 1;
        for call in calls {
            if is_cut && call.arguments.parse::<Json>().is_err() {
                runner.has_tried_to_write |= runner.is_write(&call.name);
                let error = format!("This call was cut off at {room} tokens; make it as several shorter ones");
                messages.push(PromptMessage::Tool(
                    ToolCall { arguments: "{}".into(), ..call },
                    json!({"error": error}).to_string(),
                ));
                continue;
            }
            let Some(result) = runner.call(&call).await? else {
                let error = "This call has been made already; use its result and answer";
                messages.push(PromptMessage::Tool(call, json!({"error": error}).to_string()));
                continue;
            };
            match &result {
                // Definitions are no ground for a figure.
                Ok(_) if call.name == GET_ENTITY_TYPE => fruitless = 0,
                Ok(receipt) if receipt["tempId"].is_string() => {
                    (steps, fruitless, last_statement_error) = (steps_before, 0, None)
                }
                Ok(_) => (fruitless, last_statement_error) = (0, None),
                Err(error) if call.name == RUN_QUERY => {
                    failed_statements += 1;
                    let has_nothing = !runner.toolbox.has_proposal() && runner.toolbox.result.is_none();
                    if failed_statements >= MAX_FAILED_STATEMENTS && has_nothing {
                        return Ok(no_query(runner.toolbox, error));
                    }
                    last_statement_error = Some(error.clone());
                }
                Err(_) => {}
            }
            messages.push(PromptMessage::Tool(call, report(result, model.context())));
        }
        if fruitless == MAX_FRUITLESS || calls_made == MAX_CALLS {
            break;
        }
    }
    Ok(say!(language, if runner.toolbox.proposal().is_empty() { "gave-up" } else { "unfinished" }))
}

fn no_query(toolbox: &mut Toolbox<'_>, cause: &Error) -> String {
    (toolbox.result, toolbox.is_unanswered) = (None, true);
    say!(toolbox.language, "no-query", cause = cause)
}

fn request<'a>(messages: &'a [PromptMessage], tools: &'a [Json], max_tokens: usize) -> Request<'a> {
    Request { messages, constraint: Constraint::Tools(tools), max_tokens }
}

/// A result may take about a quarter of the context. A larger one is refused, because a cut one would mislead.
fn report(result: Outcome<Json>, context: usize) -> String {
    match result.map(|result| (result.to_string(), result)) {
        Ok((text, _)) if text.len() <= context => text,
        Ok((_, result)) => json!({"error": "The result is too long; ask for fewer `props` or a lower `limit`", "count": result["count"]}).to_string(),
        // Told only that SQL is read-only, a model tells the person that nothing can be changed.
        Err(error) if error.problems().iter().any(|problem| problem.code == "sql_not_read_only") => {
            json!({"error": format!("{error}. A change is made with `propose_sql`, if you have that tool")}).to_string()
        }
        Err(error) => json!({"error": error.to_string()}).to_string(),
    }
}
