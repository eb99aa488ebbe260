//! Any OpenAI-compatible `/chat/completions`. A stream is asked for, and a plain reply is read as well.

use std::convert::Infallible;

use eventsource_stream::Eventsource;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Map, Value as Json, json};

use crate::error::{Error, Result};
use crate::message::{Completion, Constraint, Request, ToolCall};
use crate::quirks::Quirks;
use crate::usage::Tokens;
use crate::{grammar, strict};

/// The fields of a message that come back with its calls: DeepSeek's, OpenRouter's and Gemini's record of its reasoning.
const ECHOED: [&str; 3] = ["reasoning_content", "reasoning_details", "extra_content"];

pub(crate) fn body(model: &str, request: &Request<'_>, quirks: Quirks) -> Json {
    // Some services parse the history's arguments, and fail on those that the model got wrong.
    let arguments = |text: &str| Json::from(if serde_json::from_str::<Json>(text).is_ok() { text } else { "{}" });
    let mut body = json!({"model": model, "messages": request.messages_as_json(arguments), "stream": true});
    body[if quirks.renames_limit { "max_completion_tokens" } else { "max_tokens" }] = request.max_tokens.into();
    if !quirks.refuses_temperature {
        body["temperature"] = 0.into();
    }
    if !quirks.refuses_stream_options {
        body["stream_options"] = json!({"include_usage": true});
    }
    if matches!(request.constraint, Constraint::Scored(_) | Constraint::Schema(_)) && !quirks.refuses_probabilities {
        body["logprobs"] = true.into();
    }
    match request.constraint {
        Constraint::Free => {}
        Constraint::Scored(stops) => {
            if !quirks.refuses_stop && !quirks.reasons && !stops.is_empty() {
                body["stop"] = json!(stops);
            }
        }
        Constraint::Tools(tools) => body["tools"] = tools.iter().map(grammar::without_large_bounds).collect(),
        Constraint::Schema(schema) => {
            let format = match grammar::restrict(schema) {
                schema if quirks.is_strict => {
                    json!({"name": "answer", "strict": true, "schema": strict::schema(schema)})
                }
                schema => json!({"name": "answer", "schema": schema}),
            };
            body["response_format"] = json!({"type": "json_schema", "json_schema": format});
        }
    }
    body
}

/// The JSON values of a stream of server-sent events, and whether it ends in `[DONE]`.
async fn read_stream(body: &str) -> Result<(Vec<Json>, bool)> {
    // The parser panics on a byte order mark, and copies the rest of a piece after each line. The last event may lack
    // its blank line.
    let lines = body.trim_start_matches('\u{feff}').split_inclusive('\n').chain(["\n\n"]);
    let (mut events, mut values) = (stream::iter(lines).map(Ok::<_, Infallible>).eventsource(), Vec::new());
    while let Some(event) = events.try_next().await.map_err(Error::unreadable)? {
        // Where a service leaves out the blank lines, one event has several values.
        let last = event.data.trim_end().strip_suffix("[DONE]");
        for value in serde_json::Deserializer::from_str(last.unwrap_or(&event.data)).into_iter() {
            values.push(value.map_err(Error::unreadable)?);
        }
        if last.is_some() {
            return Ok((values, true));
        }
    }
    Ok((values, false))
}

pub(crate) async fn read(body: &str) -> Result<Completion> {
    let is_plain = body.trim_start().starts_with('{');
    let (events, mut is_finished) =
        if is_plain { (vec![body.parse().map_err(Error::unreadable)?], false) } else { read_stream(body).await? };
    let (mut completion, mut calls, mut echoed) = (Completion::default(), Calls::default(), Map::new());
    for event in events {
        if !event["error"].is_null() {
            return Err(Error::reported(&event["error"].to_string()));
        }
        let count = |pointer: &str| {
            event["usage"].pointer(pointer).and_then(Json::as_u64).map_or(0, |count| count.min(u32::MAX.into()) as u32)
        };
        if let prompt @ 1.. = count("/prompt_tokens") {
            let cached = count("/prompt_tokens_details/cached_tokens");
            // Gemini counts its reasoning in the total alone.
            let (listed, written) = (count("/completion_tokens"), count("/total_tokens").saturating_sub(prompt));
            completion.tokens = Tokens { prompt, completion: listed.max(written), cached };
            completion.has_reasoned |= written > listed || count("/completion_tokens_details/reasoning_tokens") > 0;
        }
        let choice = &event["choices"][0];
        let part = choice.get("delta").unwrap_or(&choice["message"]);
        add_content(&mut completion, part);
        completion.add_probabilities(&choice["logprobs"]["content"]);
        ECHOED.into_iter().for_each(|field| append(&mut echoed, field, &part[field]));
        part["tool_calls"].as_array().into_iter().flatten().for_each(|fragment| calls.add(fragment, is_plain));
        completion.is_cut |= choice["finish_reason"] == "length";
        is_finished |= choice["finish_reason"].is_string() || (is_plain && part.is_object());
    }
    completion.calls = calls.0.into_iter().map(|(_, call)| call).collect();
    completion.echo(echoed);
    if is_finished { Ok(completion) } else { Err(Error::unreadable("it has no finished choice")) }
}

/// Content is a text, or a list of parts of which some are reasoning.
fn add_content(completion: &mut Completion, message: &Json) {
    completion.text += message["content"].as_str().unwrap_or_default();
    for part in message["content"].as_array().into_iter().flatten() {
        match part["type"].as_str() {
            Some("thinking" | "reasoning") => completion.has_reasoned = true,
            _ => completion.text += part["text"].as_str().or(part.as_str()).unwrap_or_default(),
        }
    }
    let reasoning = ["reasoning_content", "reasoning"].map(|field| message[field].as_str().unwrap_or_default());
    completion.has_reasoned |= reasoning.iter().any(|text| !text.is_empty());
}

/// Adds a piece of a streamed field.
fn append(fields: &mut Map<String, Json>, name: &str, piece: &Json) {
    match (fields.get_mut(name), piece) {
        (_, Json::Null) => {}
        (Some(Json::String(text)), Json::String(more)) => *text += more,
        (Some(Json::Array(items)), Json::Array(more)) => items.extend_from_slice(more),
        _ => drop(fields.insert(name.to_owned(), piece.clone())),
    }
}

/// The calls so far, each with the index that its fragments have.
#[derive(Default)]
struct Calls(Vec<(Option<u64>, ToolCall)>);

impl Calls {
    /// Some gateways give every call the same index, or none, so an id counts for more.
    fn add(&mut self, fragment: &Json, is_whole: bool) {
        let [id, name] = [&fragment["id"], &fragment["function"]["name"]].map(|own| own.as_str().unwrap_or_default());
        let (index, given) = (fragment["index"].as_u64(), &fragment["function"]["arguments"]);
        let arguments =
            if given.is_object() { given.to_string() } else { given.as_str().unwrap_or_default().to_owned() };
        let has_index = |own: &Option<u64>| index.is_none() || *own == index;
        let by_id = self.0.iter().rposition(|(own, call)| has_index(own) && !id.is_empty() && call.id == id);
        let open = by_id.or_else(|| self.0.iter().rposition(|(own, _)| has_index(own)));
        let starts_another = |call: &ToolCall| {
            let has_other_id = !id.is_empty() && !call.id.is_empty() && call.id != id;
            let is_complete = || call.arguments.parse::<Json>().is_ok() && (call.name != name || !arguments.is_empty());
            !name.is_empty() && !call.name.is_empty() && (has_other_id || is_complete())
        };
        let place = open.filter(|&place| !is_whole && !starts_another(&self.0[place].1)).unwrap_or_else(|| {
            self.0.push((index, ToolCall::default()));
            self.0.len() - 1
        });
        let call = &mut self.0[place].1;
        for (field, text) in [(&mut call.id, id), (&mut call.name, name)] {
            if field.is_empty() {
                text.clone_into(field);
            }
        }
        call.arguments += &arguments;
        append(&mut call.echo.on_call, "extra_content", &fragment["extra_content"]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_stream_is_read_however_its_events_are_framed() {
        let [first, second] = ["No ", "book"].map(|text| json!({"choices": [{"delta": {"content": text}}]}));
        let over_lines = format!("{first:#}").replace('\n', "\ndata: ");
        for body in [
            format!(": hello\r\n\r\ndata: {first}\r\n\r\ndata:{second}\r\n\r\ndata: [DONE]"),
            format!("\u{feff}data: {first}\ndata: {second}\ndata: [DONE]\n"),
            format!("data: {over_lines}\n\ndata: {second}\n\ndata: [DONE]\n\n"),
        ] {
            assert_eq!(read(&body).await.unwrap().text, "No book", "{body}");
        }
    }
}
