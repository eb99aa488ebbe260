//! A server on Entu's library fixture, with a scripted model behind it.

mod client;
mod data;
pub mod import;
mod model;
mod process;
mod sql_server;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use client::{Client, Reply, http, patiently, sign};
pub use data::Data;
pub use model::{Model, Script};
pub use process::{Mongo, Server, command, free_address, node};
pub use serde_json::{Value as Json, json};
pub use sql_server::{Engine, SqlServer};

pub const SECRET: &str = "a secret for the tests";
pub const ROLES: [&str; 4] = ["owner", "editor", "viewer", "outsider"];

pub fn project(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn fixture(name: &str) -> String {
    std::fs::read_to_string(project("tests/fixtures").join(name)).unwrap()
}

pub fn person(role: &str) -> String {
    fixture("library/users.json").parse::<Json>().unwrap()[role].as_str().unwrap().to_owned()
}

pub fn op(name: &str, params: Json) -> Json {
    json!({"op": name, "params": params})
}

fn value(property: &str, value: impl Into<Json>) -> Json {
    let value = value.into();
    let kind = match &value {
        Json::Number(_) => "number",
        Json::Bool(_) => "boolean",
        Json::String(text) if text.starts_with(['@', '$']) => "reference",
        _ => "string",
    };
    json!({"type": property, kind: value})
}

/// In any request, `@Name` stands for that entity's id, and `@Name.price` for the id of its first price.
pub fn replace(entity: &str, property: &str, new: impl Into<Json>) -> Json {
    let mut new = value(property, new);
    new["valueId"] = format!("@{entity}.{property}").into();
    op("update_entity", json!({"_id": format!("@{entity}"), "properties": [new]}))
}

pub fn add(entity: &str, property: &str, new: impl Into<Json>) -> Json {
    op("update_entity", json!({"_id": format!("@{entity}"), "properties": [value(property, new)]}))
}

pub fn create(entity_type: &str, parent: Option<&str>, values: Json) -> Json {
    let values: Json = values.as_object().unwrap().iter().map(|(name, given)| value(name, given.clone())).collect();
    let mut params = json!({"type": entity_type, "properties": values});
    if let Some(parent) = parent {
        params["parent"] = format!("@{parent}").into();
    }
    op("create_entity", params)
}

pub fn book(name: &str) -> Json {
    create("book", Some("Fiction"), json!({"name": name}))
}

pub fn delete(entity: &str) -> Json {
    op("delete_entity", json!({"_id": format!("@{entity}")}))
}

pub fn grant(entity: &str, role: &str, right: &str) -> Json {
    op("set_access", json!({"_id": format!("@{entity}"), "rights": [{"person": person(role), "right": right}]}))
}

pub fn role(entity_type: &str, who: &str, right: &str) -> Json {
    op("set_type_access", json!({"type": entity_type, "person": person(who), "right": right}))
}

pub fn formula(entity_type: &str, name: &str, formula: &str) -> Json {
    op(
        "add_property_definition",
        json!({"entityType": entity_type, "name": name, "type": "number", "formula": formula}),
    )
}

pub fn define_type(name: &str) -> Json {
    op("create_entity_type", json!({"name": name, "label": name}))
}

pub fn define(entity_type: &str, name: &str, kind: &str) -> Json {
    op("add_property_definition", json!({"entityType": entity_type, "name": name, "type": kind}))
}

pub fn on(name: &str, entity_type: &str, property: &str) -> Json {
    op(name, json!({"type": entity_type, "property": property}))
}

/// A file of parts, named p1 and so on, each with its number as `code` and `cost`.
pub fn parts(count: usize) -> String {
    ["name,code,cost\n".to_owned()].into_iter().chain((1..=count).map(|n| format!("p{n},{n},{n}\n"))).collect()
}

/// The same operation with one more parameter.
pub fn and(mut operation: Json, parameter: &str, value: impl Into<Json>) -> Json {
    operation["params"][parameter] = value.into();
    operation
}

/// Waits for something that happens in the background.
pub async fn eventually(what: &str, has_happened: impl AsyncFn() -> bool) {
    let started = Instant::now();
    while !has_happened().await {
        assert!(started.elapsed() < Duration::from_secs(120), "never happened: {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

pub struct App {
    pub server: Server,
    pub data: Data,
    pub model: Model,
    pub mongo: Mongo,
    program: &'static str,
    settings: Vec<(String, String)>,
}

impl App {
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    /// Settings are named without their `ABILINE_`.
    pub async fn with(settings: &[(&str, &str)]) -> Self {
        Self::of("abiline", settings).await
    }

    pub async fn of(program: &'static str, own: &[(&str, &str)]) -> Self {
        Self::on(Mongo::start().await, program, own).await
    }

    pub async fn on(mongo: Mongo, program: &'static str, own: &[(&str, &str)]) -> Self {
        let (data, model) = (Data::library(&mongo.url).await, Model::start().await);
        let llm_url = if own.contains(&("LLM", "ollama")) { model.url.clone() } else { format!("{}/v1", model.url) };
        let folder = mongo.folder.path().join("abiline");
        let usual = [
            ("MONGODB_URL", mongo.url.as_str()),
            ("DATA_DIR", folder.to_str().unwrap()),
            ("JWT_SECRET", SECRET),
            ("LLM", "openai"),
            ("LLM_URL", &llm_url),
            ("MODEL", "scripted"),
        ];
        let settings: Vec<_> = usual.iter().chain(own).map(|(k, v)| (format!("ABILINE_{k}"), v.to_string())).collect();
        let server = Server::start(command(program).envs(settings.clone()).arg("serve")).await;
        Self { server, data, model, mongo, program, settings }
    }

    /// The program, with the server's settings.
    pub fn command(&self) -> tokio::process::Command {
        self.command_of(self.program)
    }

    pub fn command_of(&self, program: &str) -> tokio::process::Command {
        let mut command = command(program);
        command.envs(self.settings.clone());
        command
    }

    pub async fn another_server(&self) -> Server {
        Server::start(self.command().arg("serve")).await
    }

    pub fn client(&self, role: &str) -> Client {
        let token = sign(json!({"accounts": {"library": person(role)}, "exp": 9_999_999_999_u64}));
        Client::new(&self.server.url, token, self.data.clone())
    }

    /// Makes the database `other`, and returns its administrator.
    pub async fn other_database(&self) -> Client {
        let made = self.command().args(["init", "other", "--owner", "Other Owner"]).output().await.unwrap();
        let person = String::from_utf8(made.stdout).unwrap();
        self.owner().holding(&sign(json!({"accounts": {"other": person.trim()}, "exp": 9_999_999_999_u64})))
    }

    /// Whether the command succeeded, and all that it printed.
    pub async fn run(&self, arguments: &[&str]) -> (bool, String) {
        let output = self.command().args(arguments).output().await.unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    pub fn owner(&self) -> Client {
        self.client("owner")
    }
}
