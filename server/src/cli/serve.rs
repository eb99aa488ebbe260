//! `serve` and `demo`.

use std::process::ExitCode;
use std::sync::Arc;

use abiline_engine::ErrorKind;
use abiline_engine::host::{Caller, Host};
use abiline_store::{DatabaseName, Store};
use anyhow::{Context, Result};
use clap::Args;
use jiff::tz::TimeZone;
use tokio::net::TcpListener;

use super::Interrupts;
use super::chat::Terminal;
use crate::agents::{Agent, Whitelist};
use crate::app::App;
use crate::http;
use crate::member::Member;
use crate::runtime::{Runtime, Unready};
use crate::settings::{HttpSettings, ModelSettings};
use crate::token::{DEFAULT_HOURS, Signer};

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

impl Serve {
    /// Binds first, so that a port in use is reported before anything is downloaded.
    async fn start(self, runtime: &mut Runtime) -> Result<(TcpListener, App, Unready)> {
        let listen = &self.http.listen;
        let listener = TcpListener::bind(listen)
            .await
            .with_context(|| format!("cannot listen on {listen}; set ABILINE_LISTEN"))?;
        let signer = Signer::load(&runtime.storage)?;
        let (store, unready) = runtime.store_and_assistant(&self.model).await?;
        Ok((listener, App::new(store, Arc::clone(&unready.assistant), signer, self.http), unready))
    }

    pub async fn run(self, runtime: &mut Runtime, interrupts: Interrupts) -> Result<()> {
        let (listener, app, unready) = interrupts.guard(self.start(runtime)).await?;
        tokio::spawn(unready.prepare_eventually());
        serve(listener, app, interrupts).await
    }
}

/// The first interrupt lets the requests under way finish, and the second does not wait.
async fn serve(listener: TcpListener, app: App, interrupts: Interrupts) -> Result<()> {
    tracing::info!("listening on http://{}", listener.local_addr()?);
    let first = interrupts.clone();
    let stop = async move {
        first.reach(1).await;
        tracing::info!("stopping once the requests under way have finished");
    };
    tokio::select! {
        served = http::serve(listener, app, stop) => Ok(served?),
        () = interrupts.reach(2) => Ok(()),
    }
}

/// Makes the sample database unless it is there, and returns its administrator.
async fn sample(store: &Store) -> Result<Member> {
    let name: DatabaseName = "demo".parse()?;
    match store.create(&name, "Olga Owner", true).await {
        Err(error) if error.kind() != ErrorKind::Conflict => return Err(error.into()),
        _ => {}
    }
    let database = store.open(&name).await?;
    let person = Host::open(database.latest(), Caller::Operator).await?.first_administrator();
    Ok(Member { database, person: person.context("the database demo has no administrator")? })
}

/// Makes the agent `demo` anew, and returns its key. That is the same at every start, so a pasted configuration lasts.
async fn sample_agent(app: &App, member: &Member) -> Result<String> {
    let tools = ["get_entity_type", "get_entity", "search_entities", "run_query", "create_entity", "update_entity"];
    let whitelist = Whitelist { code: "demo".into(), tools: tools.map(String::from).into(), write_grants: Vec::new() };
    let key = app.signer.derive_key("the agent demo")?;
    Agent::delete(&app.store, member, "demo").await?;
    Agent::create(&app.store, member, whitelist, &key).await.context("cannot make the agent demo")?;
    Ok(key)
}

impl Demo {
    pub async fn run(mut self, runtime: &mut Runtime, interrupts: Interrupts) -> Result<ExitCode> {
        if self.ask.is_some() {
            "127.0.0.1:0".clone_into(&mut self.serve.http.listen);
        }
        let ready = interrupts.guard(async {
            let (listener, app, unready) = self.serve.start(runtime).await?;
            let member = sample(&app.store).await?;
            let (token, _) = app.signer.sign([("demo", member.person)], DEFAULT_HOURS)?;
            let key = sample_agent(&app, &member).await?;
            unready.prepare().await?;
            unready
                .assistant
                .warm_up(Some((&member, app.zone(&member.database, None).await.unwrap_or(TimeZone::UTC))))
                .await?;
            Ok((listener, app, token, key))
        });
        let (listener, app, token, key) = ready.await?;
        let url = format!("http://{}", listener.local_addr()?);
        let Some(text) = self.ask else {
            println!("{}", welcome(&url, &token, &key));
            return serve(listener, app, interrupts).await.map(|()| ExitCode::SUCCESS);
        };
        tokio::spawn(http::serve(listener, app, std::future::pending()));
        let went_well = interrupts.guard(Terminal::new(&url, "demo", token, self.yes).round(&text)).await?;
        Ok(if went_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn welcome(url: &str, token: &str, key: &str) -> String {
    let post = |route| {
        format!(
            "curl -s {url}/api/demo/ai/{route} -H \"Authorization: Bearer $TOKEN\" -H 'Content-Type: application/json'"
        )
    };
    let (chat, execute) = (post("chat"), post("execute"));
    format!(
        r#"
Abiline is serving the database demo. Ctrl-C stops it. This link signs you in to the console:

{url}/#token={token}

For an MCP client:

{{"mcpServers": {{"abiline": {{"type": "http", "url": "{url}/api/box/mcp/demo", "headers": {{"X-Agent-Key": "{key}"}}}}}}}}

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
