//! A terminal client of the REST API.

use std::io::Write;
use std::time::Duration;

use abiline_assistant::{Message, Role};
use abiline_engine::internal::{Change, Shown};
use abiline_service::token::DEFAULT_HOURS;
use abiline_store::DatabaseName;
use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::who::Who;
use crate::backends::Backends;
use crate::settings::http_url;

/// Twelve messages of the greatest length are within what the server takes.
const REMEMBERED: usize = 12;
const MAX_CHARACTERS: usize = 8_000;

#[derive(Args)]
pub struct Chat {
    db: DatabaseName,
    /// Act as this person (id, name or e-mail address). Needs the server's storage settings
    #[arg(required_unless_present = "token")]
    person: Option<String>,
    /// Act as the holder of this token
    #[arg(long, env = "ABILINE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    #[arg(long, env = "ABILINE_URL", default_value = "http://127.0.0.1:8470", value_parser = http_url)]
    url: String,
}

impl Chat {
    pub async fn run(self, backends: &mut Backends) -> Result<()> {
        let token = match self.person {
            Some(person) => Who { db: self.db.clone(), person }.token(backends, DEFAULT_HOURS).await?,
            None => self.token.unwrap_or_default(),
        };
        let mut terminal = Terminal::new(&self.url, self.db.as_str(), token, false);
        eprintln!("Ask about {}, or for a change. /undo reverses the last change, and Ctrl-D leaves.", self.db);
        while let Some(line) = prompt("> ").await? {
            let outcome = match line.as_str() {
                "" => continue,
                "/undo" => terminal.undo().await,
                text => terminal.round(text).await.map(drop),
            };
            if let Err(error) = outcome {
                say(&format!("{error:#}"));
            }
        }
        Ok(())
    }
}

/// One line, or nothing at the end of the input.
async fn prompt(text: &'static str) -> Result<Option<String>> {
    eprint!("{text}");
    let line = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await?.transpose()?;
    Ok(line.map(|line| line.trim().to_owned()))
}

/// Stored text must not be able to move the cursor over what a person is about to confirm.
fn say(text: &str) {
    let _ = writeln!(std::io::stdout(), "{}", text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}"));
}

fn show(changes: &Json, marker: &str) {
    let list = |values: &[Shown]| match values {
        [] => "(none)".to_owned(),
        values => values.iter().map(Shown::to_string).collect::<Vec<_>>().join(", "),
    };
    for Change { entity, name, property, before, after, .. } in Vec::deserialize(changes).unwrap_or_default() {
        say(&format!("  {marker}{} · {property}: {} → {}", name.unwrap_or(entity), list(&before), list(&after))
            .replace('\n', "⏎"));
    }
}

fn refusal(error: &Json) -> anyhow::Error {
    anyhow!("{} ({})", error["statusMessage"].as_str().unwrap_or_default(), error["statusCode"])
}

pub struct Terminal {
    client: reqwest::Client,
    base: String,
    token: String,
    always_confirm: bool,
    messages: Vec<Message>,
    executions: Vec<String>,
}

impl Terminal {
    pub fn new(url: &str, database: &str, token: String, always_confirm: bool) -> Self {
        let base = format!("{url}/api/{database}/ai");
        Self {
            client: reqwest::Client::new(),
            base,
            token,
            always_confirm,
            messages: Vec::new(),
            executions: Vec::new(),
        }
    }

    async fn send(&self, route: &str, body: &Json) -> Result<reqwest::Response> {
        let request = self.client.post(format!("{}/{route}", self.base)).bearer_auth(&self.token).json(body);
        let response = request.send().await.with_context(|| format!("no server answers at {}", self.base))?;
        if response.status().is_success() { Ok(response) } else { Err(refusal(&response.json().await?)) }
    }

    async fn post(&self, route: &str, body: &Json) -> Result<Json> {
        Ok(self.send(route, body).await?.json().await?)
    }

    /// Shows the turn's stage on a line that goes away, if the output is a terminal.
    async fn ask(&self, body: &Json) -> Result<Json> {
        let mut events = self.send("chat/stream", body).await?.bytes_stream().eventsource();
        let style = ProgressStyle::with_template("{spinner} {msg} {elapsed}")?;
        let spinner = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(200));
        while let Some(event) = events.next().await.transpose()? {
            let data: Json = event.data.parse()?;
            match event.event.as_str() {
                "progress" => spinner.set_message(data["text"].as_str().unwrap_or_default().to_owned()),
                "reply" => return Ok(data),
                "error" => return Err(refusal(&data)),
                _ => {}
            }
        }
        bail!("the server's reply broke off")
    }

    fn remember(&mut self, role: Role, text: &str) {
        self.messages.push(Message::new(role, text.chars().take(MAX_CHARACTERS).collect()));
        self.messages.drain(..self.messages.len().saturating_sub(REMEMBERED - 1));
    }

    /// Asks, shows the reply, and executes its proposal if the person agrees. False if an operation failed.
    pub async fn round(&mut self, text: &str) -> Result<bool> {
        let messages = [&self.messages[..], &[Message::new(Role::User, text.to_owned())]].concat();
        let reply = self.ask(&json!({"messages": messages, "timeZone": TimeZone::system().iana_name()})).await?;
        let message = reply["message"].as_str().unwrap_or_default();
        say(message);
        self.remember(Role::User, text);
        self.remember(Role::Assistant, message);

        let Some(operations) = reply["proposal"]["operations"].as_array() else { return Ok(true) };
        for (number, operation) in (1..).zip(operations) {
            say(&format!("\n{number}. {}", operation["description"].as_str().unwrap_or_default().replace('\n', "⏎")));
            show(&operation["changes"], "");
            if let Some(count) = operation["bulk"]["count"].as_u64() {
                say(&format!("  … and so on, for {count} entities in all"));
            }
            show(&operation["effects"], "and so ");
        }
        let agrees = |answer: String| ["y", "yes", "j", "jah"].contains(&answer.to_lowercase().as_str());
        if !self.always_confirm && !prompt("\nApply? [y/N] ").await?.is_some_and(agrees) {
            say("Nothing was changed.");
            self.remember(Role::User, "[The proposal was declined]");
            return Ok(true);
        }
        let outcome = self.post("execute", &reply["proposal"]).await?;
        self.executions.extend(outcome["executionId"].as_str().map(str::to_owned));
        let applied = format!("Applied {} of {}", outcome["results"].as_array().map_or(0, Vec::len), operations.len());
        let failure = outcome["error"]["statusMessage"].as_str();
        say(&failure.map_or_else(|| format!("{applied}."), |cause| format!("{applied}. {cause}")));
        self.remember(Role::User, &format!("[The proposal was confirmed. {applied}]"));
        Ok(failure.is_none())
    }

    async fn undo(&mut self) -> Result<()> {
        let last = self.executions.last().context("Nothing has been applied in this conversation")?;
        show(&self.post(&format!("executions/{last}/undo"), &json!({})).await?["changes"], "");
        self.executions.pop();
        say("Undone.");
        Ok(())
    }
}
