//! The part of JSON Schema that is safe to give a model service as a grammar.
//!
//! Ordinary schemas crash Ollama: some patterns kill the server, large bounds kill the runner, and an empty
//! `enum` gives broken JSON. So the grammar is built from a list of allowed keywords.

use serde_json::{Map, Value as Json, json};

use crate::message::Completion;
use crate::wrapping::without_wrapping;

const MAX_BOUND: u64 = 200;

/// Anchored, with no counted repeat, no special group, and no escape that stands for a class such as `\d`.
fn is_plain(pattern: &str) -> bool {
    let inner = pattern.strip_prefix('^').and_then(|rest| rest.strip_suffix('$'));
    inner.is_some_and(|inner| {
        let has_class =
            inner.split('\\').skip(1).any(|rest| rest.starts_with(|c: char| c.is_alphanumeric() && c != 'n'));
        !inner.contains("(?") && !inner.contains('{') && !has_class
    })
}

pub(crate) fn restrict(schema: &Json) -> Json {
    let mut safe = Map::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let kept = match (keyword.as_str(), value) {
            ("type" | "const" | "required", _) | ("additionalProperties", Json::Bool(false)) => value.clone(),
            ("enum", Json::Array(choices)) if !choices.is_empty() => value.clone(),
            ("pattern", Json::String(pattern)) if is_plain(pattern) => value.clone(),
            ("items", _) => restrict(value),
            ("properties", Json::Object(fields)) => {
                fields.iter().map(|(name, field)| (name.clone(), restrict(field))).collect()
            }
            ("anyOf", Json::Array(branches)) if !branches.is_empty() => branches.iter().map(restrict).collect(),
            ("minItems" | "maxItems" | "minLength" | "maxLength", _) => {
                value.as_u64().unwrap_or(0).min(MAX_BOUND).into()
            }
            _ => continue,
        };
        safe.insert(keyword.clone(), kept);
    }
    let says_something = ["type", "const", "enum", "anyOf"].iter().any(|keyword| safe.contains_key(*keyword));
    if says_something { safe.into() } else { json!({"type": "string", "maxLength": MAX_BOUND}) }
}

/// llama.cpp makes a grammar of the tools, and with a large bound in it gives up and constrains no call at all.
pub(crate) fn without_large_bounds(declaration: &Json) -> Json {
    let is_large = |keyword: &str, value: &Json| {
        ["maxLength", "maxItems"].contains(&keyword) && value.as_u64().is_some_and(|bound| bound > MAX_BOUND)
    };
    match declaration {
        Json::Object(fields) => (fields.iter().filter(|(keyword, value)| !is_large(keyword, value)))
            .map(|(keyword, value)| (keyword.clone(), without_large_bounds(value)))
            .collect(),
        Json::Array(items) => items.iter().map(without_large_bounds).collect(),
        other => other.clone(),
    }
}

/// False if a reply shows that the service has not applied the schema.
pub(crate) fn may_have_held(schema: &Json, completion: &Completion) -> bool {
    let text = without_wrapping(&completion.text);
    match text.parse::<Json>() {
        Ok(answer) => schema["enum"].as_array().is_none_or(|choices| choices.contains(&answer)),
        Err(_) => completion.is_cut && text.chars().take(1).all(|first| "\"{[".contains(first)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_crashes_ollama_is_left_out() {
        let hostile = json!({"type": "object", "properties": {
            "a": {"type": "string", "pattern": "^(?:\\d)+$", "maxLength": 100_000},
            "b": true, "c": {"description": "anything"}, "d": {"enum": []}
        }});
        let text = json!({"type": "string", "maxLength": 200});
        assert_eq!(
            restrict(&hostile),
            json!({"type": "object", "properties": {"a": text, "b": text, "c": text, "d": text}})
        );
    }
}
