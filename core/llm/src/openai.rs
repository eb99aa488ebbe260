//! Any OpenAI-compatible `/chat/completions`. A stream is asked for, and a plain reply is read as well.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::error::{Error, Result};
use crate::grammar;
use crate::message::{Completion, Constraint, Request, ToolCall};
use crate::usage::Tokens;

pub(crate) fn body(model: &str, request: &Request<'_>) -> Json {
    // Some services parse the history's arguments, and fail on those that the model got wrong.
    let arguments = |text: &str| Json::from(if serde_json::from_str::<Json>(text).is_ok() { text } else { "{}" });
    let mut body = json!({
        "model": model,
        "messages": request.turns.iter().map(|turn| turn.to_json(arguments)).collect::<Json>(),
        "stream": true,
        "stream_options": {"include_usage": true},
        "temperature": 0,
        "max_tokens": request.max_tokens,
    });
    match request.constraint {
        Constraint::Free => {}
        Constraint::Tools(tools) => body["tools"] = tools.into(),
        Constraint::Schema(schema) => {
            body["response_format"] =
                json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": grammar::restrict(schema)}});
        }
    }
    body
}

pub(crate) fn read(body: &str) -> Result<Completion> {
    let is_plain = body.trim_start().starts_with('{');
    let events: Vec<&str> = if is_plain {
        vec![body]
    } else {
        body.lines().filter_map(|line| line.strip_prefix("data:")).map(str::trim).collect()
    };
    let mut completion = Completion::default();
    let mut calls: BTreeMap<u64, ToolCall> = BTreeMap::new();
    let mut is_finished = false;
    for event in events.into_iter().filter(|event| !event.is_empty()) {
        if event == "[DONE]" {
            is_finished = true;
            break;
        }
        let event: Json = serde_json::from_str(event).map_err(Error::unreadable)?;
        if !event["error"].is_null() {
            return Err(Error::reported(&event["error"].to_string()));
        }
        let count = |pointer: &str| {
            event.pointer(pointer).and_then(Json::as_u64).map(|count| count.min(u32::MAX.into()) as u32)
        };
        if let Some(prompt) = count("/usage/prompt_tokens") {
            let [written, cached] =
                ["/usage/completion_tokens", "/usage/prompt_tokens_details/cached_tokens"].map(count);
            completion.tokens = Tokens { prompt, completion: written.unwrap_or(0), cached: cached.unwrap_or(0) };
        }
        let choice = &event["choices"][0];
        let part = choice.get("delta").unwrap_or(&choice["message"]);
        completion.text += part["content"].as_str().unwrap_or_default();
        for fragment in part["tool_calls"].as_array().into_iter().flatten() {
            // Without an index, a fragment that has a name starts the next call.
            let next = (calls.len() as u64).saturating_sub(fragment["function"]["name"].is_null().into());
            let call = calls.entry(fragment["index"].as_u64().filter(|_| !is_plain).unwrap_or(next)).or_default();
            for (field, text) in [(&mut call.id, &fragment["id"]), (&mut call.name, &fragment["function"]["name"])] {
                if let Some(text) = text.as_str().filter(|text| !text.is_empty()) {
                    text.clone_into(field);
                }
            }
            match &fragment["function"]["arguments"] {
                Json::Null => {}
                Json::String(text) => call.arguments += text,
                object => call.arguments = object.to_string(),
            }
        }
        completion.is_cut |= choice["finish_reason"] == "length";
        is_finished |= choice["finish_reason"].is_string() || (is_plain && part.is_object());
    }
    completion.calls = calls.into_values().collect();
    if is_finished { Ok(completion) } else { Err(Error::unreadable("it has no finished choice")) }
}
