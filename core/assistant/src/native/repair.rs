//! The ways in which small models get tool calling wrong, each undone as a kind.

use std::sync::LazyLock;

use abiline_llm::ToolCall;
use regex::Regex;
use serde_json::{Value as Json, json};

use crate::tools::{RUN_QUERY, Tool};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Drops reasoning: all up to a closing tag, whose opening may have been in the prompt, and all after an unclosed one.
pub(crate) fn without_reasoning(text: &str) -> String {
    static REASONING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?is)\A.*</(think|thinking|reasoning)>|<(think|thinking|reasoning)>.*\z"));
    REASONING.replace_all(text, "").trim().to_owned()
}

/// Finds calls that were printed into the reply as `{"name", "arguments"}` or `name({...})`, and returns the rest.
pub(super) fn calls_in_prose(text: &str, tools: &[Tool]) -> (String, Vec<ToolCall>) {
    static WRAPPING: LazyLock<Regex> = LazyLock::new(|| pattern(r"</?tool_calls?>|```(json)?|\[TOOL_CALLS\]"));
    const MAX_TRIES: usize = 200;
    let (mut prose, mut calls, mut rest) = (String::new(), Vec::new(), text);
    for _ in 0..MAX_TRIES {
        let Some(start) = rest.find('{') else { break };
        prose += &rest[..start];
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Json>();
        let object = values.next().and_then(Result::ok).unwrap_or_default();
        let call = object.get("function").filter(|function| function.is_object()).unwrap_or(&object);
        let named = tools.iter().find_map(|tool| {
            if ["name", "op", "tool"].iter().any(|key| call[key] == tool.name) {
                return Some((tool.name, ["arguments", "parameters", "params"].iter().find_map(|key| call.get(key))?));
            }
            (object.is_object() && prose.trim_end().strip_suffix('(')?.ends_with(tool.name))
                .then_some((tool.name, &object))
        });
        match named {
            Some((name, arguments)) => {
                calls.push(ToolCall { id: String::new(), name: name.to_owned(), arguments: arguments.to_string() });
                rest = &rest[start + values.byte_offset()..];
            }
            None => {
                prose.push('{');
                rest = &rest[start + 1..];
            }
        }
    }
    if calls.is_empty() {
        (text.to_owned(), calls)
    } else {
        (WRAPPING.replace_all(&(prose + rest), "").trim().to_owned(), calls)
    }
}

/// A statement that was given as the reply, bare or in a code block, as the call that it should have been.
pub(super) fn statement_in_prose(text: &str) -> Option<ToolCall> {
    static STATEMENT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)```(?i:sql)\s+(.+?)```|\A((?:SELECT|WITH|select) .*(?i:from) .+)\z"));
    let sql = STATEMENT.captures(text)?.iter().skip(1).flatten().next()?.as_str().trim();
    Some(ToolCall { id: String::new(), name: RUN_QUERY.to_owned(), arguments: json!({"sql": sql}).to_string() })
}

/// Decodes what was sent as JSON text where the schema wants something else, and drops nulls. A real string is
/// left alone, however much it looks like JSON.
pub(super) fn decode_nested(value: &mut Json, schema: &Json) {
    if let Some(Ok(decoded)) = value.as_str().map(serde_json::from_str::<Json>) {
        let fits = |schema: &Json| match schema["type"].as_str() {
            Some("object") => decoded.is_object(),
            Some("array") => decoded.is_array(),
            Some("number" | "integer") => decoded.is_number(),
            Some("boolean") => decoded.is_boolean(),
            _ => false,
        };
        // Where a string is one of the choices, it is taken for another only if it is wholly valid as that.
        let is_other_choice = |branch: &Json| fits(branch) && jsonschema::is_valid(branch, &decoded);
        if fits(schema) || schema["anyOf"].as_array().is_some_and(|branches| branches.iter().any(is_other_choice)) {
            *value = decoded;
        }
    }
    match value {
        Json::Object(fields) => {
            fields.retain(|key, field| !field.is_null() || schema["properties"].get(key).is_none());
            fields.iter_mut().for_each(|(key, field)| decode_nested(field, &schema["properties"][key]));
        }
        Json::Array(items) => items.iter_mut().for_each(|item| decode_nested(item, &schema["items"])),
        _ => {}
    }
}
