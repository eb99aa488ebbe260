//! The ways in which small models get tool calling wrong, each undone as a kind.

use std::sync::LazyLock;

use abiline_llm::{Completion, ToolCall};
use regex::Regex;
use serde_json::{Value as Json, json};

use crate::tools::{RUN_QUERY, Tool};
use abiline_llm::without_reasoning;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

fn new_call(name: &str, arguments: &Json) -> ToolCall {
    ToolCall { name: name.to_owned(), arguments: arguments.to_string(), ..ToolCall::default() }
}

/// A reply's text without its reasoning, and its calls: those that the service found, or else those printed in the text.
pub(crate) fn text_and_calls(completion: Completion, tools: &[Tool]) -> (String, Vec<ToolCall>) {
    let text = without_reasoning(&completion.text);
    if completion.calls.is_empty() { calls_in_prose(&text, tools) } else { (text, completion.calls) }
}

/// Mistral's template wants an id of nine letters and digits.
pub(crate) fn fill_in_ids(calls: &mut [ToolCall], earlier_calls: usize) {
    for (call, number) in calls.iter_mut().zip(earlier_calls + 1..).filter(|(call, _)| call.id.is_empty()) {
        call.id = format!("call{number:05}");
    }
}

fn calls_in_prose(text: &str, tools: &[Tool]) -> (String, Vec<ToolCall>) {
    static WRAPPING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"<[/|]?tool_calls?\|?>|```(json|xml)?|\[TOOL_CALLS\]|\[[\s,]*\]"));
    let tagged = Some(calls_in_tags(text)).filter(|(_, calls)| !calls.is_empty());
    match tagged.unwrap_or_else(|| calls_in_json(text, tools)) {
        (_, calls) if calls.is_empty() => (text.to_owned(), calls),
        (prose, calls) => (WRAPPING.replace_all(&prose, "").trim().to_owned(), calls),
    }
}

/// `<function=name><parameter=key>value</parameter></function>`, as Qwen's coder models write. Every value is a text
/// until [`decode_nested`] has read it, and a closing tag may be missing.
fn calls_in_tags(text: &str) -> (String, Vec<ToolCall>) {
    static FUNCTION: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)<function=([\w.-]+)>(.*?)(?:</function>|</tool_call>|\z)"));
    let calls = FUNCTION.captures_iter(text).map(|found| {
        let parameters = found[2].split("<parameter=").skip(1).filter_map(|part| part.split_once('>'));
        let parameters =
            parameters.map(|(key, rest)| (key.trim(), rest.split("</parameter>").next().unwrap_or(rest).trim()));
        // Llama writes JSON between the same outer tags.
        new_call(&found[1], &found[2].parse().unwrap_or_else(|_| parameters.collect()))
    });
    let calls = calls.collect();
    (FUNCTION.replace_all(text, "").into_owned(), calls)
}

/// `{"name", "arguments"}` or `name({...})`.
fn calls_in_json(text: &str, tools: &[Tool]) -> (String, Vec<ToolCall>) {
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
                calls.push(new_call(name, arguments));
                rest = &rest[start + values.byte_offset()..];
            }
            None => {
                prose.push('{');
                rest = &rest[start + 1..];
            }
        }
    }
    (prose + rest, calls)
}

/// A statement that was given as the reply, bare or in a code block, as the call that it should have been.
pub(super) fn statement_in_prose(text: &str) -> Option<ToolCall> {
    static STATEMENT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)```(?i:sql)\s+(.+?)```|\A((?:SELECT|WITH|select) .*(?i:from) .+)\z"));
    let sql = STATEMENT.captures(text)?.iter().skip(1).flatten().next()?.as_str().trim();
    Some(new_call(RUN_QUERY, &json!({"sql": sql})))
}

/// Decodes what was sent as JSON text where the schema wants something else, and drops nulls. A real string is
/// left alone, however much it looks like JSON.
pub fn decode_nested(value: &mut Json, schema: &Json) {
    // Qwen's coder models write Python's `True`.
    let decode =
        |text: &str| text.parse::<Json>().ok().or_else(|| text.to_lowercase().parse::<bool>().ok().map(Json::from));
    if let Some(decoded) = value.as_str().and_then(decode) {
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
