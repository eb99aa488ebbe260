//! `mcp`: a bridge for MCP clients that only start programs. Each line of standard input goes to a server's MCP service, and
//! its answer to standard output.

use anyhow::{Context, Result, bail};
use clap::Args;
use reqwest::header::ACCEPT;
use serde_json::{Value as Json, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::task::JoinSet;

use crate::settings::http_url;

/// JSON-RPC's code for a failure of the server.
const INTERNAL_ERROR: i32 = -32_603;

#[derive(Args, Clone)]
pub struct Mcp {
    /// Of an agent or an app, such as http://127.0.0.1:8470/api/box/mcp/helper
    #[arg(env = "ABILINE_MCP_URL", value_parser = http_url)]
    url: String,
    /// That agent's key, or one of that app's
    #[arg(long, env = "ABILINE_MCP_KEY", hide_env_values = true)]
    key: String,
}

impl Mcp {
    pub async fn run(self) -> Result<()> {
        let (http, mut lines) = (reqwest::Client::new(), BufReader::new(tokio::io::stdin()).lines());
        let (mut under_way, mut version) = (JoinSet::new(), None);
        while let Some(line) = lines.next_line().await? {
            let Ok(message) = serde_json::from_str::<Json>(&line) else {
                if !line.trim().is_empty() {
                    println!("{}", failure(&Json::Null, -32_700, "The line is not JSON"));
                }
                continue;
            };
            let is_first = message["method"] == "initialize";
            let answer = self.clone().relay(http.clone(), message, version.clone());
            if is_first {
                version = answer.await["result"]["protocolVersion"].as_str().map(str::to_owned);
            } else {
                under_way.spawn(answer);
            }
            while under_way.try_join_next().is_some() {}
        }
        under_way.join_all().await;
        Ok(())
    }

    /// Prints the answer, unless the message is a notification, and returns it.
    async fn relay(self, http: reqwest::Client, message: Json, version: Option<String>) -> Json {
        let answer = self.post(&http, &message, version.as_deref()).await;
        let answer = answer.unwrap_or_else(|error| failure(&message["id"], INTERNAL_ERROR, &format!("{error:#}")));
        if !message["id"].is_null() && message["method"].is_string() {
            println!("{answer}");
        }
        answer
    }

    async fn post(&self, http: &reqwest::Client, message: &Json, version: Option<&str>) -> Result<Json> {
        let params = &message["params"];
        // Over HTTP, the protocol repeats these parts of a message as headers.
        let headers = [
            ("mcp-protocol-version", params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str().or(version)),
            ("mcp-method", message["method"].as_str()),
            ("mcp-name", params["name"].as_str().or(params["uri"].as_str())),
        ];
        let mut request = http.post(&self.url).bearer_auth(self.key.trim()).header(ACCEPT, "application/json");
        for (name, value) in headers.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            request = request.header(name, value);
        }
        let response = request.json(message).send().await.context("Abiline cannot be reached")?;
        let (status, answer) = (response.status(), response.json::<Json>().await.unwrap_or_default());
        match answer["statusMessage"].as_str() {
            _ if answer["jsonrpc"].is_string() => Ok(answer),
            Some(refusal) => bail!("{refusal}"),
            None => bail!("{} has answered {status}, and not in JSON-RPC", self.url),
        }
    }
}

fn failure(id: &Json, code: i32, message: &str) -> Json {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}
