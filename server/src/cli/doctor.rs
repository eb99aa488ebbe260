//! `abiline doctor`: trying each thing that a server needs. It installs and downloads nothing.

use std::sync::Arc;
use std::time::Instant;

use abiline_assistant::Assistant;
use abiline_engine::ErrorKind;
use abiline_llm::Provider;
use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;

use crate::local::{self, Models};
use crate::runtime::Runtime;
use crate::settings::{HttpSettings, ModelSettings};
use crate::token::Signer;

const SHORTEST_SECRET: usize = 32;

#[derive(Args)]
pub struct Doctor {
    #[command(flatten)]
    http: HttpSettings,
    #[command(flatten)]
    model: ModelSettings,
}

impl Doctor {
    pub async fn run(self, runtime: &mut Runtime) -> Result<()> {
        let mut faults = 0;
        let mut tell = |part: &str, outcome: Result<String>| {
            faults += usize::from(outcome.is_err());
            println!(
                "{}",
                outcome
                    .map_or_else(|error| format!("FAULT {part}: {error:#}"), |state| format!("ok    {part}: {state}"))
            );
        };
        tell("secret", secret(runtime));
        tell("address", self.address().await);
        tell("MongoDB", mongodb(runtime).await);
        tell("model", self.model(runtime).await);
        ensure!(faults == 0, "{faults} of 4 checks failed");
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

    async fn model(&self, runtime: &mut Runtime) -> Result<String> {
        let assistant = match self.model.llm {
            Provider::OpenAi => Runtime::openai(&self.model)?,
            Provider::Ollama => {
                let folder = runtime.storage.data_dir()?;
                if self.model.llm_url.is_none()
                    && local::running_ollama(&folder).await.is_none()
                    && !local::OLLAMA.is_installed(&folder)
                {
                    return local::check_obtainable(&folder, [&local::OLLAMA])
                        .map(|()| "the first start installs Ollama".into());
                }
                let url = runtime.ollama(&self.model).await?;
                let models = Models::new(&url, self.model.model.clone(), folder)?;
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
        let started = Instant::now();
        let hint = "check ABILINE_LLM_URL, ABILINE_MODEL and ABILINE_LLM_KEY; a slow machine may need a longer ABILINE_LLM_TIMEOUT";
        assistant.try_model().await.map_err(|failure| anyhow!("{failure}; {hint}"))?;
        Ok(format!("{} answered in {:.1} s", assistant.model_name(), started.elapsed().as_secs_f64()))
    }
}

fn secret(runtime: &Runtime) -> Result<String> {
    Signer::load(&runtime.storage).context("make the data folder writable, or set ABILINE_JWT_SECRET")?;
    match &runtime.storage.jwt_secret {
        Some(secret) if secret.len() < SHORTEST_SECRET => {
            bail!(
                "ABILINE_JWT_SECRET could be guessed; use {SHORTEST_SECRET} or more characters, as from `openssl rand -hex 32`"
            )
        }
        Some(_) => Ok("set".into()),
        None => Ok("kept in the data folder; a second server needs the same one in ABILINE_JWT_SECRET".into()),
    }
}

async fn mongodb(runtime: &mut Runtime) -> Result<String> {
    if runtime.storage.mongodb_url.is_none() && !local::MONGOD.is_installed(&runtime.storage.data_dir()?) {
        return local::check_obtainable(&runtime.storage.data_dir()?, [&local::MONGOD])
            .map(|()| "the first start installs it".into());
    }
    let store = runtime.store().await?;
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
