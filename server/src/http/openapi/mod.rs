//! The OpenAPI document, generated from the routes and the registry.

mod forms;

use std::collections::{BTreeMap, BTreeSet};

use abiline_engine::internal::{Proposed, ReadToolPlugin, Registry};
use abiline_service::{ErrorBody, read_tools};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value as Json, json};

use super::extract::FORM;
use super::route::Route;
use super::routes;

pub fn document() -> abiline_engine::Result<Json> {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
    let [mut requests, mut replies] =
        [settings.clone().for_deserialize(), settings.for_serialize()].map(SchemaGenerator::new);
    let (registry, mut paths, mut ids) = (Registry::get()?, json!({}), BTreeSet::new());
    for route in routes::all() {
        let (mut described, method) =
            (operation(&route, &mut requests, &mut replies), route.method.as_str().to_lowercase());
        // A handler may serve several routes.
        let (id, variant) = (route.name.join("_"), if route.path.starts_with("/{db}") { "entu" } else { &method });
        let others =
            [format!("{id}_{variant}")].into_iter().chain((2..).map(|count| format!("{id}_{variant}_{count}")));
        described["operationId"] = [id.clone()].into_iter().chain(others).find(|own| ids.insert(own.clone())).into();
        described["tags"] = json!([route.name[0]]);
        for tool in registry.read_tools.iter().filter(|_| route.path == routes::TOOL_PATH) {
            paths[route.path.replace("{tool}", tool.name)][&method] = of_read_tool(tool, described.clone());
        }
        paths[route.path.replace('*', "")][method] = described;
    }

    let operation = Proposed::json_schema(&mut requests).to_value();
    // Where a type is both sent and returned, the form of the request is the looser, and so holds for both.
    let mut schemas: BTreeMap<String, Json> =
        replies.take_definitions(true).into_iter().chain(requests.take_definitions(true)).collect();
    schemas.insert("Operation".to_owned(), operation);
    forms::add_operations(&mut schemas, registry);
    forms::suit_generators(&mut schemas, &mut paths);
    Ok(json!({
        "openapi": "3.1.0",
        "info": {"title": "Abiline", "version": env!("CARGO_PKG_VERSION")},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {
            "bearer": {"type": "http", "scheme": "bearer"},
            "appKey": {"type": "apiKey", "in": "header", "name": "X-AppKey"},
            "agentKey": {"type": "apiKey", "in": "header", "name": "X-Agent-Key"},
        }},
    }))
}

/// `general` describes the route of all read tools.
fn of_read_tool(tool: &ReadToolPlugin, mut general: Json) -> Json {
    general["operationId"] = format!("tools_{}", tool.name).into();
    general["summary"] = tool.description().lines().next().into();
    general["parameters"].as_array_mut().into_iter().for_each(|all| all.retain(|own| own["name"] != "tool"));
    general["requestBody"]["content"]["application/json"]["schema"] = tool.schema.clone();
    general["responses"]["200"]["content"]["application/json"]["schema"] = read_tools::reply_schema(tool);
    general
}

fn operation(route: &Route, requests: &mut SchemaGenerator, replies: &mut SchemaGenerator) -> Json {
    let content = |schema| json!({"application/json": {"schema": schema}});
    let in_path =
        route.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}')).map(|name| {
            let name = name.trim_start_matches('*');
            let pattern = match name {
                "tool" => "^[a-z0-9_]+$",
                "db" | "type" => "^[a-z][a-z0-9_]*$",
                "code" | "path" => "^[A-Za-z0-9_-]+$",
                _ => "^[0-9a-fA-F]{24}$",
            };
            json!({"name": name, "in": "path", "required": true, "schema": {"type": "string", "pattern": pattern}})
        });
    let query = Vec::from_iter(route.query.iter().map(|schema| schema(requests).to_value()));
    let in_query = query.iter().filter_map(|own| own["properties"].as_object()).flatten();
    let in_query = in_query.map(|(name, schema)| json!({"name": name, "in": "query", "schema": schema}));
    let in_header = route.headers.iter();
    let in_header = in_header.map(
        |(name, meaning)| json!({"name": name, "in": "header", "description": meaning, "schema": {"type": "string"}}),
    );
    let mut described =
        json!({"summary": route.summary, "parameters": in_path.chain(in_query).chain(in_header).collect::<Json>()});

    let mut errors = BTreeMap::new();
    if !route.security.is_empty() {
        described["security"] = route.security.iter().map(|scheme| json!({*scheme: []})).collect();
        errors.extend([(403, "Not authenticated, or a right is missing"), (503, "The database is unavailable")]);
    }
    if route.path.contains("{db}") {
        errors.extend([(400, "The request is malformed"), (404, "Missing, or hidden from the caller")]);
    }
    if let Some(body) = route.body {
        let content = json!({route.body_type: {"schema": body(requests)}});
        described["requestBody"] = json!({"required": route.needs_body, "content": content});
        errors.extend([
            (408, "The body did not arrive in time"),
            (413, "The body is too large"),
            (415, if route.body_type == FORM { "The body is not a form" } else { "The body is not JSON" }),
        ]);
    }
    if route.takes_file {
        described["requestBody"] = json!({"required": true, "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}});
    }
    errors.extend(route.errors.iter().copied());
    described["responses"][route.status.to_string()] =
        json!({"description": "Success", "content": (route.response)(replies)});
    for (status, when) in errors {
        described["responses"][status.to_string()] =
            json!({"description": when, "content": content(replies.subschema_for::<ErrorBody>())});
    }
    described
}
