//! Getting the model into Ollama.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::StreamExt;
use ollama_rs::Ollama;
use tokio::time::timeout;

use super::import::{self, IMPORTABLE, Progress};

const DEFAULT: &str = "qwen3:4b-instruct";
const FALLBACK: &str = IMPORTABLE[0];
/// A firewall may drop a connection without a word.
const SILENCE: Duration = Duration::from_secs(90);

pub struct Models {
    ollama: Ollama,
    named: Option<String>,
    folder: PathBuf,
}

impl Models {
    pub fn new(url: &str, named: Option<String>, folder: PathBuf) -> Result<Self> {
        Ok(Self { ollama: Ollama::try_new(format!("{url}/"))?, named, folder })
    }

    fn chosen(&self) -> Option<String> {
        let remembered = || std::fs::read_to_string(self.folder.join("model")).ok().map(|name| name.trim().to_owned());
        self.named.clone().or_else(remembered).filter(|name| !name.is_empty())
    }

    /// The model that `obtain` will most likely give.
    pub fn expected(&self) -> String {
        self.chosen().unwrap_or_else(|| DEFAULT.to_owned())
    }

    pub async fn has_expected(&self) -> Result<bool> {
        self.has(&self.expected()).await
    }

    async fn has(&self, name: &str) -> Result<bool> {
        let present =
            self.ollama.list_local_models().await.map_err(|error| anyhow!("Ollama cannot be reached: {error}"))?;
        Ok(present
            .iter()
            .any(|model| [name, &format!("{name}:latest")].iter().any(|name| model.name.eq_ignore_ascii_case(name))))
    }

    /// A model that the user named is never swapped for another, and the first choice of a default is kept.
    pub async fn obtain(&self) -> Result<String> {
        // An Ollama that is away is no reason to fall back on another model.
        self.has_expected().await?;
        let fetch = async |name: &str| match IMPORTABLE.iter().find(|importable| importable.eq_ignore_ascii_case(name))
        {
            _ if self.has(name).await? => Ok(()),
            Some(name) => import::from_hugging_face(name, self.ollama.url_str(), &self.folder).await,
            None => self.pull(name).await,
        };
        if let Some(name) = self.chosen() {
            return fetch(&name).await.with_context(|| format!("cannot get the model {name}")).map(|()| name);
        }
        let mut name = DEFAULT;
        if let Err(error) = fetch(DEFAULT).await {
            eprintln!(
                "Ollama's registry did not give {DEFAULT} ({error}).\nUsing {FALLBACK} from huggingface.co instead."
            );
            name = FALLBACK;
            fetch(FALLBACK).await.with_context(|| format!("cannot get {FALLBACK} either"))?;
        }
        std::fs::write(self.folder.join("model"), name)?;
        Ok(name.to_owned())
    }

    async fn pull(&self, name: &str) -> Result<()> {
        let mut progress = Progress::new(format!("Pulling {name}"));
        let mut statuses = self.ollama.pull_model_stream(name.to_owned(), false).await?;
        let mut succeeded = false;
        while let Some(status) = timeout(SILENCE, statuses.next()).await.context("it does not answer")? {
            let status = status.map_err(|error| match error {
                ollama_rs::error::OllamaError::InternalError(cause) => anyhow!(cause.message),
                other => other.into(),
            })?;
            succeeded = status.message == "success";
            if let (Some(done), Some(total)) = (status.completed, status.total) {
                progress.show(done, total);
            }
        }
        ensure!(succeeded, "the download broke off");
        Ok(())
    }
}
