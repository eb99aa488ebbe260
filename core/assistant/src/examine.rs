//! Proving that a model can do what each mode needs, and timing it.

use std::time::Instant;

use abiline_engine::Id;
use abiline_llm::{Constraint, Model, PromptMessage, Request, without_wrapping};
use serde_json::{Value as Json, json};

use crate::error::{Failure, Result};
use crate::native::{fill_in_ids, text_and_calls};
use crate::tools::Tool;

const MAX_TOKENS: usize = 200;

/// In tokens a second.
pub struct Speed {
    pub reading: f64,
    /// Unknown where a service sends its reply all at once.
    pub writing: Option<f64>,
}

fn shortfall(summary: &'static str, reply: &str) -> Failure {
    Failure::Model { summary, cause: format!("it wrote {:?}", format!("{reply:.200}")) }
}

/// Nothing but the schema tells the model its choices, so a service that ignores the schema fails.
pub(crate) async fn constrained_answer(model: &Model) -> Result<()> {
    let (messages, schema) =
        ([PromptMessage::User("Name a colour.".into())], json!({"enum": ["colour: ochre", "colour: teal"]}));
    let request = Request { messages: &messages, constraint: Constraint::Schema(&schema), max_tokens: MAX_TOKENS };
    let text = without_wrapping(&model.complete(&request).await?.text);
    match text.parse::<Json>() {
        Ok(answer) if jsonschema::is_valid(&schema, &answer) => Ok(()),
        _ => Err(shortfall("The answer breaks its schema", &text)),
    }
}

/// The model has to call a tool with an argument, and to pass on a result that it cannot guess.
pub(crate) async fn tool_round_trip(model: &Model) -> Result<()> {
    let schema = json!({
        "description": "Tells on which shelf of the library a book stands.",
        "type": "object", "properties": {"title": {"type": "string"}}, "required": ["title"],
    });
    let tools = [Tool { name: "find_shelf", schema }];
    let (declarations, shelf) = ([tools[0].declaration()], "4721");
    let ask = async |messages: &[PromptMessage]| {
        model
            .complete(&Request { messages, constraint: Constraint::Tools(&declarations), max_tokens: MAX_TOKENS })
            .await
    };
    let system = PromptMessage::System("You help in a library. Look things up with the tools.".into());
    let mut messages = vec![system, PromptMessage::User("On which shelf does Walden stand?".into())];
    let (text, mut calls) = text_and_calls(ask(&messages).await?, &tools);
    calls.truncate(1);
    fill_in_ids(&mut calls, 0);
    let Some(call) = calls.first().filter(|call| call.name == tools[0].name && call.arguments.contains("Walden"))
    else {
        return Err(shortfall("The model does not call a tool", &text));
    };
    let result = PromptMessage::Tool(call.clone(), json!({"shelf": shelf}).to_string());
    messages.extend([PromptMessage::Assistant(text, calls), result]);
    let text = ask(&messages).await?.text;
    if text.contains(shelf) { Ok(()) } else { Err(shortfall("The model does not use a tool's result", &text)) }
}

/// A stream begins when the prompt has been read, so the rest of the time is for writing.
pub(crate) async fn speed(model: &Model) -> Result<Speed> {
    // A new beginning keeps the service from using its cache.
    let lines: String = (1..=30).map(|shelf| format!("Shelf {shelf} has {} books.\n", shelf * 7 % 23)).collect();
    let messages = [PromptMessage::User(format!("{}\n{lines}Repeat that list.", Id::generate()))];
    let (request, started) =
        (Request { messages: &messages, constraint: Constraint::Free, max_tokens: 40 }, Instant::now());
    let completion = model.complete(&request).await?;
    let (reading, tokens) = (completion.first_bytes.as_secs_f64(), completion.tokens);
    let writing = started.elapsed().as_secs_f64() - reading;
    Ok(Speed {
        reading: f64::from(tokens.prompt) / reading.max(0.001),
        writing: (writing > 0.02).then(|| f64::from(tokens.completion) / writing),
    })
}
