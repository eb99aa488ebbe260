//! Structured output as OpenAI and Anthropic take it: an object at the root, every field required, and no bounds.
//!
//! A local server gets the schema as it is, since a wrapper costs a slow model several tokens an answer.

use serde_json::{Value as Json, json};

const FIELD: &str = "answer";

/// Takes a schema that [`crate::grammar::restrict`] has given.
pub(crate) fn schema(answer: Json) -> Json {
    let mut schema = json!({"type": "object", "properties": {FIELD: answer}, "required": [FIELD]});
    tighten(&mut schema);
    schema
}

fn tighten(schema: &mut Json) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, _| !keyword.starts_with("min") && !keyword.starts_with("max"));
    if let Some(choice) = keywords.get("enum").map(|choices| &choices[0]).or(keywords.get("const")) {
        let kind = match choice {
            Json::Number(_) => "number",
            Json::Bool(_) => "boolean",
            _ => "string",
        };
        keywords.entry("type").or_insert(kind.into());
    }
    // OpenAI takes no quote and no line end in a literal. The caller validates the answer against the whole schema.
    keywords.retain(|keyword, value| {
        !["enum", "const", "pattern"].contains(&keyword.as_str()) || !has_quote_or_line_end(value)
    });
    keywords.get_mut("items").into_iter().for_each(tighten);
    keywords.get_mut("anyOf").and_then(Json::as_array_mut).into_iter().flatten().for_each(tighten);
    if schema["type"] != "object" {
        return;
    }
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let mut fields = schema["properties"].as_object().cloned().unwrap_or_default();
    for (name, field) in &mut fields {
        tighten(field);
        if !required.contains(&json!(name)) {
            *field = json!({"anyOf": [field.take(), {"type": "null"}]});
        }
    }
    schema["required"] = fields.keys().cloned().collect();
    (schema["properties"], schema["additionalProperties"]) = (fields.into(), false.into());
}

fn has_quote_or_line_end(literal: &Json) -> bool {
    match literal {
        Json::Array(choices) => choices.iter().any(has_quote_or_line_end),
        other => other.as_str().is_some_and(|text| text.contains(['"', '\n'])),
    }
}

/// The answer under the original schema. A text that is not wrapped, such as one that was cut, stays as it is.
pub(crate) fn unwrap(text: String) -> String {
    fn drop_nulls(value: &mut Json) {
        match value {
            Json::Object(fields) => {
                fields.retain(|_, field| !field.is_null());
                fields.values_mut().for_each(drop_nulls);
            }
            Json::Array(items) => items.iter_mut().for_each(drop_nulls),
            _ => {}
        }
    }
    let mut wrapper = text.parse::<Json>().unwrap_or_default();
    drop_nulls(&mut wrapper);
    wrapper.get(FIELD).map_or(text, Json::to_string)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_with_a_quote_becomes_any_text() {
        let answer = |choices| schema(json!({"enum": choices}))["properties"][FIELD].take();
        assert_eq!(answer(["27\" monitor", "mouse"]), json!({"type": "string"}));
        assert_eq!(answer(["monitor", "mouse"]), json!({"enum": ["monitor", "mouse"], "type": "string"}));
    }
}
