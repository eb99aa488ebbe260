//! `serve` and `demo`.

use std::process::ExitCode;
use std::sync::Arc;

use abiline_service::agents::{self, Whitelist};
use abiline_service::token::{DEFAULT_HOURS, Signer};
use abiline_service::{Service, chat, operator, plugins};
use abiline_store::Store;
use anyhow::{Context, Result};
use clap::Args;
use tokio::net::TcpListener;

use super::chat::Terminal;
use crate::backends::{Backends, PendingAssistant};
use crate::interrupts::Interrupts;
use crate::settings::{HttpSettings, ModelSettings};
use crate::{http, secret};

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    http: HttpSettings,
    #[command(flatten)]
    model: ModelSettings,
}

#[derive(Args)]
pub struct Demo {
    /// Ask this in the terminal, and exit
    #[arg(long, value_name = "TEXT")]
    pub ask: Option<String>,
    /// Confirm the proposal without being asked
    #[arg(long, requires = "ask")]
    yes: bool,
    #[command(flatten)]
    serve: Serve,
}

/// A server that has its port and does not answer yet.
struct Server {
    listener: TcpListener,
    service: Arc<Service>,
    settings: HttpSettings,
}

impl Serve {
    /// Binds first, so that a port in use is reported before anything is downloaded.
    async fn start(self, backends: &mut Backends) -> Result<(Server, PendingAssistant, Store, Signer)> {
        let listen = &self.http.listen;
        let listener = TcpListener::bind(listen)
            .await
            .with_context(|| format!("cannot listen on {listen}; set ABILINE_LISTEN"))?;
        let signer = secret::signer(&backends.storage)?;
        let (store, pending) = backends.store_and_assistant(&self.model).await?;
        let settings = self.http.for_service(&self.model);
        let service = Service::new(store.clone(), Arc::clone(&pending.assistant), signer.clone(), settings);
        Ok((Server { listener, service, settings: self.http }, pending, store, signer))
    }

    pub async fn run(self, backends: &mut Backends, interrupts: Interrupts) -> Result<()> {
        let (server, pending, store, _) = interrupts.guard(self.start(backends)).await?;
        tokio::spawn(async move { plugins::warn_of_missing(&store).await });
        tokio::spawn(pending.prepare_eventually());
        server.run(interrupts).await
    }
}

impl Server {
    /// The first interrupt lets the requests under way finish, and the second does not wait.
    async fn run(self, interrupts: Interrupts) -> Result<()> {
        tracing::info!("listening on http://{}", self.listener.local_addr()?);
        let first = interrupts.clone();
        let stop = async move {
            first.reach(1).await;
            tracing::info!("stopping once the requests under way have finished");
        };
        tokio::select! {
            served = http::serve(self.listener, self.service, self.settings, stop) => served,
            () = interrupts.reach(2) => Ok(()),
        }
    }
}

fn demo_agent() -> Whitelist {
    let tools = ["get_entity_type", "get_entity", "search_entities", "run_query", "create_entity", "update_entity"];
    Whitelist { code: "demo".into(), tools: tools.map(String::from).into(), write_grants: Vec::new() }
}

impl Demo {
    pub async fn run(mut self, backends: &mut Backends, interrupts: Interrupts) -> Result<ExitCode> {
        if self.ask.is_some() {
            "127.0.0.1:0".clone_into(&mut self.serve.http.listen);
        }
        let ready = interrupts.guard(async {
            let (server, pending, store, signer) = self.serve.start(backends).await?;
            let (owner, is_new) = operator::open_sample(&store, &"demo".parse()?).await?;
            let admin = owner.require_administrator().await?;
            plugins::install_all(&admin).await.context("cannot install the plugins")?;
            if is_new {
                let made = agents::create_with_fixed_key(&server.service, &admin, demo_agent()).await;
                made.context("cannot make the agent demo")?;
            }
            let (key, token) =
                (agents::fixed_key(&server.service, "demo").await?, signer.token_for(&admin, DEFAULT_HOURS)?);
            pending.obtain().await?;
            if self.ask.is_none() {
                chat::warm_up(Arc::clone(&server.service), (*admin).clone(), None).await?;
            }
            Ok((server, token, key))
        });
        let (server, token, key) = ready.await?;
        let url = format!("http://{}", server.listener.local_addr()?);
        let Some(text) = self.ask else {
            println!("{}", welcome(&url, &token, key.as_deref()));
            return server.run(interrupts).await.map(|()| ExitCode::SUCCESS);
        };
        tokio::spawn(http::serve(server.listener, server.service, server.settings, std::future::pending()));
        let went_well = interrupts.guard(Terminal::new(&url, "demo", token, self.yes).round(&text)).await?;
        Ok(if went_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn welcome(url: &str, token: &str, key: Option<&str>) -> String {
    let post = |route| {
        format!(
            "curl -s {url}/api/demo/ai/{route} -H \"Authorization: Bearer $TOKEN\" -H 'Content-Type: application/json'"
        )
    };
    let (chat, execute) = (post("chat"), post("execute"));
    let mcp = match key {
        Some(key) => format!(
            r#"For an MCP client:

{{"mcpServers": {{"abiline": {{"type": "http", "url": "{url}/api/box/mcp/demo", "headers": {{"X-Agent-Key": "{key}"}}}}}}}}"#
        ),
        None => {
            "The agent demo has been revoked. For an MCP client, make another with POST /api/demo/admin/agents.".into()
        }
    };
    format!(
        r#"
Abiline is serving the database demo. Ctrl-C stops it. This link signs you in to the console:

{url}/#token={token}

{mcp}

In another terminal:

TOKEN={token}

# Ask. The reply has a proposal, and nothing is changed yet.
{chat} \
  -d '{{"messages": [{{"role": "user", "content": "Add birthyear property to person"}}]}}'

# Confirm, by sending the proposal's operations back. You can also write them yourself:
{execute} \
  -d '{{"operations": [{{"op": "add_property_definition", "params": {{"entityType": "person", "name": "birthyear", "type": "number"}}}}]}}'

# Read.
curl -s '{url}/api/demo/entity?_type.string=book&props=name.string' -H "Authorization: Bearer $TOKEN"

# Or talk in the terminal.
{program} chat demo --url {url} --token $TOKEN
"#,
        program = std::env::args().next().unwrap_or_default()
    )
}
