//! Which model to use, and where to get it.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::StreamExt;
use ollama_rs::Ollama;
use reqwest::header::AUTHORIZATION;
use reqwest::{Client, Url};
use tokio::time::timeout;

use super::hugging_face;
use super::pinned::{GRANITE, PinnedModel};
use super::progress::DownloadProgress;

const DEFAULT: &str = "qwen3:4b-instruct";
/// For where Ollama's registry cannot be reached.
const STAND_IN: &str = GRANITE.name;
/// A firewall may drop a connection without a word.
const SILENCE: Duration = Duration::from_secs(90);
/// How long a start that has a stand-in waits for the registry to offer the default.
const BRIEF_SILENCE: Duration = Duration::from_secs(10);

pub struct Models {
    ollama: Ollama,
    /// It sends the key.
    client: Client,
    named: Option<String>,
    folder: PathBuf,
}

impl Models {
    pub fn new(url: &str, key: Option<&str>, named: Option<String>, folder: PathBuf) -> Result<Self> {
        abiline_llm::choose_cryptography();
        let authorization = key.map(|key| format!("Bearer {key}").parse()).transpose().context("ABILINE_LLM_KEY")?;
        let headers = authorization.into_iter().map(|value| (AUTHORIZATION, value)).collect();
        let (client, url) = (Client::builder().default_headers(headers).build()?, Url::parse(&format!("{url}/"))?);
        Ok(Self { ollama: Ollama::builder().url(url).reqwest_client(client.clone()).build(), client, named, folder })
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

    /// A model that the user named is never swapped for another. A stand-in serves until the default can be had.
    pub async fn obtain(&self) -> Result<String> {
        // An Ollama that is away is no reason to fall back on another model.
        let is_ready = self.has_expected().await?;
        let last = self.chosen();
        let is_stand_in = |name: &str| self.named.is_none() && name == STAND_IN;
        if let Some(name) = last.as_deref().filter(|name| !is_stand_in(name)) {
            self.fetch(name, SILENCE).await.with_context(|| format!("cannot get the model {name}"))?;
            return Ok(name.to_owned());
        }
        let name = match self.fetch(DEFAULT, if is_ready { BRIEF_SILENCE } else { SILENCE }).await {
            Ok(()) => DEFAULT,
            Err(error) => {
                eprintln!("{STAND_IN} stands in for {DEFAULT}, which Ollama's registry did not give: {error}");
                self.fetch(STAND_IN, SILENCE).await.with_context(|| format!("cannot get {STAND_IN} either"))?;
                STAND_IN
            }
        };
        if let Some(last) = last.filter(|last| last != name) {
            eprintln!("{name} replaces {last}, which Abiline had chosen. Set ABILINE_MODEL to keep that one.");
        }
        std::fs::write(self.folder.join("model"), name)?;
        Ok(name.to_owned())
    }

    async fn fetch(&self, name: &str, patience: Duration) -> Result<()> {
        match PinnedModel::named(name) {
            _ if self.has(name).await? => Ok(()),
            Some(model) => hugging_face::import(model, &self.client, self.ollama.url_str(), &self.folder).await,
            None => self.pull(name, patience).await,
        }
    }

    /// `patience` is for the registry's first answer.
    async fn pull(&self, name: &str, mut patience: Duration) -> Result<()> {
        let mut progress = DownloadProgress::new(format!("Pulling {name}"));
        let mut statuses = self.ollama.pull_model_stream(name.to_owned(), false).await?;
        let mut succeeded = false;
        while let Some(status) = timeout(patience, statuses.next()).await.context("it does not answer")? {
            let status = status.map_err(|error| match error {
                ollama_rs::error::OllamaError::InternalError(cause) => anyhow!(cause.message),
                other => other.into(),
            })?;
            succeeded = status.message == "success";
            if let (Some(done), Some(total)) = (status.completed, status.total) {
                progress.show(done, total);
                patience = SILENCE;
            }
        }
        ensure!(succeeded, "the download broke off");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use axum::routing::get;
    use serde_json::{Value as Json, json};

    use super::*;

    /// What is obtained and what is remembered, from an Ollama that has these models and can pull none.
    async fn obtain(present: &[&str], remembered: &str, named: Option<&str>) -> [String; 2] {
        let models: Json = present.iter().map(|name| json!({"name": name, "modified_at": "", "size": 1})).collect();
        let router = axum::Router::new().route("/api/tags", get(async move || axum::Json(json!({"models": models}))));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (url, folder) = (format!("http://{}", listener.local_addr().unwrap()), tempfile::tempdir().unwrap());
        tokio::spawn(async move { axum::serve(listener, router).await });
        std::fs::write(folder.path().join("model"), remembered).unwrap();
        let models = Models::new(&url, None, named.map(str::to_owned), folder.path().to_owned()).unwrap();
        [models.obtain().await.unwrap(), std::fs::read_to_string(folder.path().join("model")).unwrap()]
    }

    #[tokio::test]
    async fn a_chosen_model_gives_way_to_a_better_one_and_a_named_one_stays() {
        assert_eq!(obtain(&[STAND_IN], "", None).await, [STAND_IN; 2]);
        assert_eq!(obtain(&[STAND_IN, DEFAULT], STAND_IN, None).await, [DEFAULT; 2]);
        assert_eq!(obtain(&[STAND_IN, DEFAULT], STAND_IN, Some(STAND_IN)).await, [STAND_IN; 2]);
    }
}
