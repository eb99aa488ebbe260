//! A model service on loopback that answers each case with the case's own statement.
//!
//! With it, whatever is not right has been spoilt by Abiline.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use axum::Json as Body;
use axum::routing::post;
use serde_json::{Value as Json, json};
use tokio::net::TcpListener;

#[derive(Clone, Default)]
pub struct PerfectModel(Arc<Mutex<String>>);

impl PerfectModel {
    /// Returns it with its URL.
    pub async fn start() -> Result<(Self, String)> {
        let (model, listener) = (Self::default(), TcpListener::bind("127.0.0.1:0").await?);
        let (own, url) = (model.clone(), format!("http://{}", listener.local_addr()?));
        let router =
            axum::Router::new().route("/chat/completions", post(async move |Body(request)| Body(own.reply(&request))));
        tokio::spawn(async move { axum::serve(listener, router).await });
        Ok((model, url))
    }

    fn statement(&self) -> MutexGuard<'_, String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn will_write(&self, sql: &str) {
        sql.clone_into(&mut self.statement());
    }

    fn reply(&self, request: &Json) -> Json {
        let (schema, sql) = (&request["response_format"]["json_schema"]["schema"], self.statement());
        let content = match schema["items"]["enum"].as_array() {
            // Where it has to pick tables it takes any, and its statement then names the others.
            Some(tables) => json!(tables.first().into_iter().collect::<Vec<_>>()).to_string(),
            // The kind of a message is how its statement begins. Of other choices, the first agrees with the statement.
            None if let Some(choices) = schema["enum"].as_array() => {
                let kind = if sql.starts_with("MERGE") && !choices.contains(&json!("MERGE")) { "UPDATE" } else { &sql };
                let begins = |choice: &&Json| choice.as_str().is_some_and(|own| kind.starts_with(own));
                json!(choices.iter().find(begins).or(choices.first())).to_string()
            }
            None if schema["pattern"].is_string() => json!(*sql).to_string(),
            None if schema["type"] == "string" => json!("Label").to_string(),
            None => sql.clone(),
        };
        json!({"choices": [{"message": {"content": content}, "logprobs": {"content": [{"logprob": 0}]}, "finish_reason": "stop"}]})
    }
}
