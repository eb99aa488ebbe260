//! Ollama's `/api/chat`.
//!
//! `ollama-rs` is not used for this one request: its chat calls lose the HTTP status, swallow errors inside a
//! stream, drop a chunk that splits a character, and lack `truncate`, `shift` and `done_reason`.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::error::{Error, Result};
use crate::grammar;
use crate::message::{Completion, Constraint, Request, ToolCall};
use crate::quirks::Quirks;
use crate::usage::Tokens;

pub(crate) fn body(model: &str, context: usize, request: &Request<'_>, quirks: Quirks) -> Json {
    let arguments = |text: &str| serde_json::from_str(text).ok().filter(Json::is_object).unwrap_or_else(|| json!({}));
    let mut body = json!({
        "model": model,
        "messages": request.messages_as_json(arguments),
        "stream": true,
        "think": quirks.reasons,
        // Otherwise a prompt that overflows is cut silently, from the system prompt on.
        "truncate": false,
        "shift": false,
        "keep_alive": "1h",
        // A change of `num_ctx` reloads the model. The default temperature and penalty are wrong for JSON.
        "options": {"num_ctx": context, "num_predict": request.max_tokens, "temperature": 0, "repeat_penalty": 1},
    });
    match request.constraint {
        Constraint::Free => {}
        Constraint::Tools(tools) => body["tools"] = tools.into(),
        Constraint::Schema(schema) => (body["format"], body["logprobs"]) = (grammar::restrict(schema), true.into()),
        Constraint::Scored(_) => body["logprobs"] = true.into(),
    }
    if let stops @ [_, ..] = stops(request, quirks) {
        body["options"]["stop"] = json!(stops);
    }
    body
}

/// The texts at which the reply ends.
pub(crate) fn stops<'r>(request: &Request<'r>, quirks: Quirks) -> &'r [&'r str] {
    match request.constraint {
        // They would end the thinking too.
        _ if quirks.reasons || quirks.stops_too_soon => &[],
        // The grammar allows blank lines after a value, and a model that had more to say writes 20 tokens of them.
        Constraint::Schema(schema) if schema["type"] == "string" || schema["enum"].is_array() => &["\n"],
        Constraint::Scored(stops) => stops,
        _ => &[],
    }
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Chunk {
    message: Part,
    done: bool,
    done_reason: Option<String>,
    prompt_eval_count: u32,
    eval_count: u32,
    error: Option<Json>,
    logprobs: Json,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Part {
    content: String,
    thinking: String,
    tool_calls: Vec<Json>,
}

pub(crate) fn read(body: &str) -> Result<Completion> {
    let (mut completion, mut thinking) = (Completion::default(), String::new());
    for chunk in serde_json::Deserializer::from_str(body).into_iter::<Chunk>() {
        let chunk = chunk.map_err(Error::unreadable)?;
        if let Some(error) = chunk.error {
            return Err(Error::reported(&error.to_string()));
        }
        completion.text += &chunk.message.content;
        completion.add_probabilities(&chunk.logprobs);
        thinking += &chunk.message.thinking;
        completion.calls.extend(chunk.message.tool_calls.iter().map(|call| ToolCall {
            id: call["id"].as_str().unwrap_or_default().to_owned(),
            name: call["function"]["name"].as_str().unwrap_or_default().to_owned(),
            arguments: call["function"]["arguments"].to_string(),
            ..ToolCall::default()
        }));
        if chunk.done {
            completion.is_cut = chunk.done_reason.as_deref() == Some("length");
            completion.tokens = Tokens { prompt: chunk.prompt_eval_count, completion: chunk.eval_count, cached: 0 };
            completion.has_reasoned = !thinking.is_empty();
            completion
                .echo(completion.has_reasoned.then(|| ("thinking".to_owned(), thinking.into())).into_iter().collect());
            return Ok(completion);
        }
    }
    Err(Error::unreadable("the stream ended before it was done"))
}

/// Reads a reply of `/api/ps`.
pub(crate) fn lacks(running: &Json, model: &str) -> bool {
    let is_it = |own: &Json| {
        [model, &format!("{model}:latest")]
            .iter()
            .any(|name| own["name"].as_str().is_some_and(|own| own.eq_ignore_ascii_case(name)))
    };
    running["models"].as_array().is_some_and(|all| !all.iter().any(is_it))
}

/// Reads a reply of `/api/show`.
pub(crate) fn can_think(shown: &str) -> bool {
    let shown = shown.parse::<Json>().unwrap_or_default();
    shown["capabilities"].as_array().is_some_and(|all| all.contains(&json!("thinking")))
}
