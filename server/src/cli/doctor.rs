//! `abiline doctor`: trying each thing that a server needs. It installs and downloads nothing.

use std::sync::Arc;
use std::time::Instant;

use abiline_assistant::{Assistant, Failure, Mode, Speed};
use abiline_engine::ErrorKind;
use abiline_llm::Provider;
use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;

use crate::backends::Backends;
use crate::local::{self, Models};
use crate::openid;
use crate::secret::signer;
use crate::settings::{HttpSettings, ModelSettings};

const SHORTEST_SECRET: usize = 32;
/// In tokens a second. Below it, reading the tools alone takes over ten seconds.
const NATIVE_READING_SPEED: f64 = 300.0;

#[derive(Args)]
pub struct Doctor {
    #[command(flatten)]
    http: HttpSettings,
    #[command(flatten)]
    model: ModelSettings,
}

impl Doctor {
    pub async fn run(self, backends: &mut Backends) -> Result<()> {
        let (mut checks, mut faults) = (0, 0);
        let mut tell = |part: &str, outcome: Result<String>| {
            checks += 1;
            faults += usize::from(outcome.is_err());
            println!(
                "{}",
                outcome
                    .map_or_else(|error| format!("FAULT {part}: {error:#}"), |state| format!("ok    {part}: {state}"))
            );
        };
        tell("secret", secret(backends));
        tell("address", self.address().await);
        tell("MongoDB", mongodb(backends).await);
        tell("model", self.model(backends).await);
        if let Some(provider) = openid::Provider::of(&self.http)? {
            let found = provider.discover().await.context("correct ABILINE_OIDC_ISSUER");
            tell("OpenID Connect", found.map(|_| format!("{} answers", provider.name())));
        }
        ensure!(faults == 0, "{faults} of {checks} checks failed");
        Ok(())
    }

    async fn address(&self) -> Result<String> {
        let listen = &self.http.listen;
        let Err(error) = tokio::net::TcpListener::bind(listen).await else { return Ok(format!("{listen} is free")) };
        let client = reqwest::Client::builder().timeout(std::time::Duration::from_secs(5)).build()?;
        let document = async {
            client.get(format!("http://{listen}/openapi.json")).send().await?.json::<serde_json::Value>().await
        };
        let is_own = error.kind() == std::io::ErrorKind::AddrInUse
            && document.await.is_ok_and(|api| api["info"]["title"] == "Abiline");
        ensure!(is_own, "cannot listen on {listen} ({error}); set ABILINE_LISTEN to a free host:port");
        Ok(format!("Abiline is serving at {listen}"))
    }

    async fn model(&self, backends: &mut Backends) -> Result<String> {
        let assistant = match self.model.llm {
            Provider::OpenAi => Backends::openai(&self.model)?,
            Provider::Ollama => {
                let folder = backends.storage.data_dir()?;
                if self.model.llm_url.is_none()
                    && local::running_ollama(&folder).await.is_none()
                    && !local::OLLAMA.is_installed(&folder)
                {
                    return local::check_obtainable(&folder, [&local::OLLAMA])
                        .map(|()| "the first start installs Ollama".into());
                }
                let url = backends.ollama(&self.model).await?;
                let models = Models::new(&url, self.model.key(), self.model.model.clone(), folder)?;
                let (name, is_there) = (
                    models.expected(),
                    models.has_expected().await.context("start Ollama, or correct ABILINE_LLM_URL")?,
                );
                if !is_there {
                    bail!("Ollama does not have {name}; `abiline serve` fetches it, or correct ABILINE_MODEL");
                }
                Arc::new(Assistant::new(self.model.for_assistant(url, name))?)
            }
        };
        eprintln!("Trying {}, which can take a few minutes if it runs on a CPU", assistant.model_name());
        examine(&assistant).await
    }
}

/// With the service's own words, which a client never gets.
fn in_full(failure: &Failure) -> String {
    match failure {
        Failure::Model { summary, cause } => format!("{summary} ({})", cause.replace(char::is_control, " ")),
        other => other.to_string(),
    }
}

/// Fails unless the model can do what the configured mode needs.
async fn examine(assistant: &Assistant) -> Result<String> {
    let (mode, started) = (assistant.mode(), Instant::now());
    let own = assistant.prove(mode).await;
    let took = started.elapsed().as_secs_f64();
    let other = match &own {
        Err(Failure::TimedOut) => Err(Failure::TimedOut),
        _ => assistant.prove(if mode == Mode::Guided { Mode::Native } else { Mode::Guided }).await,
    };
    if let (Err(failure), Err(_)) = (&own, &other) {
        let hint = match failure {
            Failure::TimedOut => "a slow machine needs a longer ABILINE_LLM_TIMEOUT",
            _ => {
                "check ABILINE_LLM_URL, ABILINE_MODEL and ABILINE_LLM_KEY, or set a field that it asks for in ABILINE_LLM_EXTRA"
            }
        };
        bail!("{}; {hint}", in_full(failure));
    }
    let (guided, native) = if mode == Mode::Guided { (&own, &other) } else { (&other, &own) };
    let verdict = |proof: &Result<(), Failure>| proof.as_ref().map_or_else(in_full, |()| "works".to_owned());
    let speed = assistant.measure_speed().await;
    let is_slow = speed.as_ref().is_ok_and(|speed| speed.reading < NATIVE_READING_SPEED);
    let advice = match (guided, native) {
        (Ok(()), Ok(())) if is_slow => "guided, since native mode has thousands of tokens to read",
        (Ok(()), Ok(())) => "native for a large model, and guided for a small one; `abiline eval` compares them",
        (Ok(()), Err(_)) => "guided",
        (Err(_), _) => "native",
    };
    let speed = speed.map_or_else(
        |failure| in_full(&failure),
        |Speed { reading, writing }| match writing {
            Some(writing) => format!("reads {reading:.0} tokens a second, and writes {writing:.1}"),
            None => format!("reads at least {reading:.0} tokens a second; its reply came all at once"),
        },
    );
    let details = [
        format!("answer under a schema: {}", verdict(guided)),
        format!("tool round trip: {}", verdict(native)),
        format!("speed: {speed}"),
        format!("mode that suits: {advice}"),
    ];
    let details: String = details.iter().map(|line| format!("\n        {line}")).collect();
    let (name, mode) = (assistant.model_name(), format!("{mode:?}").to_lowercase());
    ensure!(own.is_ok(), "{name} fails in {mode} mode; set ABILINE_LLM_MODE to the mode that suits{details}");
    Ok(format!("{name} answered in {took:.1} s, in {mode} mode{details}"))
}

fn secret(backends: &Backends) -> Result<String> {
    signer(&backends.storage).context("make the data folder writable, or set ABILINE_JWT_SECRET")?;
    match &backends.storage.jwt_secret {
        Some(secret) if secret.len() < SHORTEST_SECRET => {
            bail!(
                "ABILINE_JWT_SECRET could be guessed; use {SHORTEST_SECRET} or more characters, as from `openssl rand -hex 32`"
            )
        }
        Some(_) => Ok("set".into()),
        None => Ok("kept in the data folder; a second server needs the same one in ABILINE_JWT_SECRET".into()),
    }
}

async fn mongodb(backends: &mut Backends) -> Result<String> {
    if backends.storage.mongodb_url.is_none() && !local::MONGOD.is_installed(&backends.storage.data_dir()?) {
        return local::check_obtainable(&backends.storage.data_dir()?, [&local::MONGOD])
            .map(|()| "the first start installs it".into());
    }
    let store = backends.store().await?;
    let unreachable =
        |_| anyhow!("it cannot be reached, or refuses this user; start it, or correct ABILINE_MONGODB_URL");
    let (version, names) = (store.version().await.map_err(unreachable)?, store.names().await.map_err(unreachable)?);
    ensure!(
        version.split('.').next().and_then(|major| major.parse().ok()) >= Some(6),
        "version {version} is too old; upgrade to 6 or later"
    );
    let mut usable = Vec::new();
    for name in names {
        match store.open(&name).await {
            Err(error) if error.kind() != ErrorKind::NotFound => bail!("the database {name} cannot be used: {error}"),
            opened => usable.extend(opened.is_ok().then(|| name.to_string())),
        }
    }
    let databases =
        if usable.is_empty() { "no database yet; make one with `abiline init`".to_owned() } else { usable.join(", ") };
    Ok(format!("version {version}, with transactions; {databases}"))
}
