//! The document's schemas in the forms that client generators take. They need a name for each alternative.

use std::collections::BTreeMap;

use abiline_engine::internal::{Mark, Registry};
use serde_json::{Map, Value as Json, json};

type Schemas = BTreeMap<String, Json>;

/// Gives a reference to it. `name` is in snake case.
fn define(schemas: &mut Schemas, name: &str, schema: Json) -> Json {
    let name: String = name.split('_').map(abiline_sql::capitalised).collect();
    let reference = json!({"$ref": format!("#/components/schemas/{name}")});
    schemas.insert(name, schema);
    reference
}

/// What is planned and what is executed have the same alternatives, so that the one can be sent as the other.
pub(super) fn add_operations(schemas: &mut Schemas, registry: &Registry) {
    let mut forms = Vec::new();
    for plugin in &registry.operations {
        let mut fields = schemas["Proposed"]["properties"].clone();
        fields["op"] = json!({"type": "string", "const": plugin.name});
        fields["params"] = json!({"$ref": format!("#/components/schemas/{}", plugin.name)});
        if let Some(result) = (plugin.result_schema)() {
            fields["result"] = define(schemas, &format!("{}_result", plugin.name), result);
        }
        schemas.insert(plugin.name.to_owned(), plugin.schema.clone());
        let form = json!({"type": "object", "required": ["op", "params"], "properties": fields});
        forms.push(define(schemas, &format!("{}_operation", plugin.name), form));
    }
    for name in ["Operation", "Proposed"] {
        schemas.entry(name.to_owned()).or_default()["oneOf"] = forms.clone().into();
    }
}

pub(super) fn suit_generators(schemas: &mut Schemas, paths: &mut Json) {
    let mut named = Schemas::new();
    schemas.values_mut().for_each(|schema| rewrite(schema, &mut named));
    rewrite_within(paths, &mut named);
    schemas.extend(named);
}

fn rewrite_within(part: &mut Json, named: &mut Schemas) {
    match part {
        Json::Array(items) => items.iter_mut().for_each(|item| rewrite_within(item, named)),
        Json::Object(fields) => {
            for (key, field) in fields {
                if key == "schema" { rewrite(field, named) } else { rewrite_within(field, named) }
            }
        }
        _ => {}
    }
}

fn rewrite(schema: &mut Json, named: &mut Schemas) {
    if *schema == true {
        *schema = json!({});
    }
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, value| keyword != "default" || !value.is_null());
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Json::Object(fields)) => fields.values_mut().for_each(|own| rewrite(own, named)),
            ("oneOf" | "anyOf" | "allOf" | "prefixItems", Json::Array(all)) => {
                all.iter_mut().for_each(|own| rewrite(own, named))
            }
            ("items" | "not", own) | ("additionalProperties", own @ Json::Object(_)) => rewrite(own, named),
            _ => {}
        }
    }
    if let Some(event) = schema["properties"]["event"]["const"].as_str().map(|own| format!("{own}_event"))
        && schema["properties"]["data"]["properties"].is_object()
    {
        schema["properties"]["data"] = define(named, &event, schema["properties"]["data"].take());
    }
    if Mark::of(schema) == Some(Mark::PropertyValue) {
        schema["oneOf"] = kinds_of_value(schema, named);
    }
}

/// Each of them whole, with its one field for the value.
fn kinds_of_value(schema: &Json, named: &mut Schemas) -> Json {
    let kinds: Vec<&str> =
        schema["oneOf"].as_array().into_iter().flatten().filter_map(|own| own["required"][0].as_str()).collect();
    let form = |kind: &&str| {
        let mut fields: Map<String, Json> = schema["properties"].as_object().cloned().unwrap_or_default();
        fields.retain(|name, _| name == kind || !kinds.contains(&name.as_str()));
        let required: Json =
            schema["required"].as_array().into_iter().flatten().cloned().chain([json!(kind)]).collect();
        define(named, &format!("{kind}_value"), json!({"type": "object", "required": required, "properties": fields}))
    };
    kinds.iter().map(form).collect()
}
