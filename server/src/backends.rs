//! The MongoDB and the model service that a command runs on: those that are configured, or else local ones.

use std::sync::Arc;
use std::time::Duration;

use abiline_assistant::Assistant;
use abiline_engine::ErrorKind;
use abiline_llm::Provider;
use abiline_store::Store;
use anyhow::{Context, Result};
use backon::{ExponentialBuilder, Retryable};

use crate::local::{self, Models, Process};
use crate::settings::{ModelSettings, StorageSettings};

const FIRST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

/// Stops the programs that it started when it is dropped.
pub struct Backends {
    pub storage: StorageSettings,
    processes: Vec<Process>,
}

/// An assistant whose model may still have to be fetched.
pub struct PendingAssistant {
    pub assistant: Arc<Assistant>,
    models: Option<Models>,
}

impl Backends {
    pub fn new(storage: StorageSettings) -> Self {
        abiline_engine::internal::set_batch_size(storage.batch_size.into());
        Self { storage, processes: Vec::new() }
    }

    /// A MongoDB that is away is no error here: a server starts without it, and a command fails when it needs it.
    pub async fn store(&mut self) -> Result<Store> {
        let url = match &self.storage.mongodb_url {
            Some(url) => url.clone(),
            None => local::mongodb(&self.storage.data_dir()?, &mut self.processes).await?,
        };
        let store = Store::connect(&url).await?;
        match store.check().await {
            Err(error) if error.kind() == ErrorKind::Invalid => Err(error.into()),
            _ => Ok(store),
        }
    }

    pub fn openai(settings: &ModelSettings) -> Result<Arc<Assistant>> {
        let url = settings.llm_url.clone().context("ABILINE_LLM=openai needs ABILINE_LLM_URL, which ends in /v1")?;
        let model = settings.model.clone().context("ABILINE_LLM=openai needs ABILINE_MODEL")?;
        Ok(Arc::new(Assistant::new(settings.for_assistant(url, model))?))
    }

    /// The URL of the Ollama that is configured, that is running, or that is started now.
    pub async fn ollama(&mut self, settings: &ModelSettings) -> Result<String> {
        let folder = self.storage.data_dir()?;
        match &settings.llm_url {
            Some(url) => Ok(url.clone()),
            None if let Some(url) = local::running_ollama(&folder).await => Ok(url),
            None => local::ollama(&folder, settings.mode(), &mut self.processes).await,
        }
    }

    /// What is missing for either is reported in one message, before anything starts.
    pub async fn store_and_assistant(&mut self, settings: &ModelSettings) -> Result<(Store, PendingAssistant)> {
        if settings.llm == Provider::OpenAi {
            let assistant = Self::openai(settings)?;
            return Ok((self.store().await?, PendingAssistant { assistant, models: None }));
        }
        let folder = self.storage.data_dir()?;
        let is_running = settings.llm_url.is_some() || local::running_ollama(&folder).await.is_some();
        let needed = [(self.storage.mongodb_url.is_none(), &local::MONGOD), (!is_running, &local::OLLAMA)];
        local::check_obtainable(
            &folder,
            needed.into_iter().filter_map(|(is_needed, program)| is_needed.then_some(program)),
        )?;
        let store = self.store().await?;
        let url = self.ollama(settings).await?;
        let models = Models::new(&url, settings.key(), settings.model.clone(), folder)?;
        let assistant = Arc::new(Assistant::new(settings.for_assistant(url, models.expected()))?);
        Ok((store, PendingAssistant { assistant, models: Some(models) }))
    }
}

impl PendingAssistant {
    /// Fetches the model if it is missing.
    pub async fn obtain(&self) -> Result<()> {
        if let Some(models) = &self.models {
            let model = models.obtain().await?;
            eprintln!("Loading {model}");
            self.assistant.use_model(model);
        }
        Ok(())
    }

    /// Fetches the model if it is missing, and loads it.
    pub async fn prepare(&self) -> Result<()> {
        self.obtain().await?;
        Ok(self.assistant.warm_up(None).await?)
    }

    /// Keeps trying, for a server that must not wait for its model.
    pub async fn prepare_eventually(self) {
        let pauses =
            ExponentialBuilder::new().with_min_delay(FIRST_PAUSE).with_max_delay(LONGEST_PAUSE).without_max_times();
        let warn = |error: &anyhow::Error, pause: Duration| {
            tracing::warn!("the model is not ready: {error:#}; trying again in {} s", pause.as_secs());
        };
        // With no limit on the attempts, it ends only in success.
        let _ = (|| self.prepare()).retry(pauses).notify(warn).await;
        tracing::info!("the model is ready");
    }
}
