//! Importing a model from huggingface.co, where Ollama's own registry cannot be reached.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use reqwest::{Client, StatusCode};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::gguf;
use super::pinned::PinnedModel;
use super::progress::DownloadProgress;

/// `client` is for Ollama alone.
pub(super) async fn import(model: &'static PinnedModel, client: &Client, ollama: &str, folder: &Path) -> Result<()> {
    let downloads = folder.join("downloads").join(model.name.replace('/', "--"));
    let converted = downloads.join("model.gguf");
    let weights = download_all(model, &downloads).await?;

    eprintln!("Converting it for Ollama, which can take a few minutes");
    let (source, target) = (downloads.clone(), converted.clone());
    let digest = tokio::task::spawn_blocking(move || {
        gguf::convert(&source, &weights, model.splitter, &target)?;
        sha256(&target)
    });
    let digest = format!("sha256:{}", digest.await?.context("cannot convert it")?);
    eprintln!("Importing it into Ollama");
    let body = tokio::fs::File::open(&converted).await?;
    client.post(format!("{ollama}api/blobs/{digest}")).body(body).send().await?.error_for_status()?;
    let create =
        json!({"model": model.name, "files": {"model.gguf": digest}, "template": model.template, "stream": false});
    let reply: Json = client.post(format!("{ollama}api/create")).json(&create).send().await?.json().await?;
    if reply["status"] != "success" {
        bail!("Ollama could not import it: {}", reply["error"]);
    }
    Ok(std::fs::remove_dir_all(downloads)?)
}

/// Returns the paths of the weights.
async fn download_all(model: &PinnedModel, folder: &Path) -> Result<Vec<PathBuf>> {
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
    std::fs::create_dir_all(folder)?;
    let client =
        Client::builder().connect_timeout(Duration::from_secs(30)).read_timeout(Duration::from_secs(300)).build()?;
    let (mut progress, mut weights) = (DownloadProgress::new(format!("Downloading {}", model.name)), Vec::new());
    for (file, expected) in model.files {
        let url = format!("{}/{}/resolve/{}/{file}", hub.trim_end_matches('/'), model.name, model.revision);
        let path = folder.join(file);
        download(&client, &url, &path, &mut progress).await.with_context(|| format!("cannot download {url}"))?;
        weights.extend(file.ends_with(".safetensors").then(|| path.clone()));
        eprintln!("Checking {file}");
        let is_intact = tokio::task::spawn_blocking(move || sha256(&path)).await?? == *expected;
        if !is_intact {
            std::fs::remove_file(folder.join(file))?;
        }
        ensure!(is_intact, "{url} does not have the expected SHA-256, and has been deleted; try again");
    }
    Ok(weights)
}

/// Carries on from where an earlier download stopped.
async fn download(client: &Client, url: &str, path: &Path, progress: &mut DownloadProgress) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    let partial = path.with_extension("partial");
    let mut file = std::fs::OpenOptions::new().create(true).append(true).open(&partial)?;
    let mut done = file.metadata()?.len();
    let mut response = client.get(url).header("range", format!("bytes={done}-")).send().await?;
    if response.status() != StatusCode::RANGE_NOT_SATISFIABLE {
        if response.error_for_status_ref()?.status() != StatusCode::PARTIAL_CONTENT {
            file.set_len(0)?;
            done = 0;
        }
        let total = done + response.content_length().unwrap_or(0);
        while let Some(chunk) = response.chunk().await? {
            file.write_all(&chunk)?;
            done += chunk.len() as u64;
            progress.show(done, total.max(done));
        }
    }
    Ok(std::fs::rename(partial, path)?)
}

fn sha256(path: &Path) -> Result<String> {
    let (mut file, mut digest, mut buffer) = (std::fs::File::open(path)?, Sha256::new(), vec![0; 1 << 20]);
    while let length @ 1.. = file.read(&mut buffer)? {
        digest.update(&buffer[..length]);
    }
    Ok(hex::encode(digest.finalize()))
}
