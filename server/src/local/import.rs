//! Importing a model from huggingface.co, where Ollama's own registry cannot be reached.

use std::io::{IsTerminal, Read, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use reqwest::{Client, StatusCode};
use serde_json::{Map, Value as Json, json};
use sha2::{Digest, Sha256};

/// The models whose files and chat template are the ones below.
pub(super) const IMPORTABLE: [&str; 2] = ["HuggingFaceTB/SmolLM2-1.7B-Instruct", "HuggingFaceTB/SmolLM2-135M-Instruct"];
const FILES: [&str; 6] = [
    "config.json",
    "generation_config.json",
    "special_tokens_map.json",
    "tokenizer_config.json",
    "tokenizer.json",
    "model.safetensors",
];
const TEMPLATE: &str =
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n";

/// A bar on a terminal, and a line for each tenth in a log.
pub(super) struct Progress {
    bar: ProgressBar,
    tenths: u64,
}

impl Progress {
    pub fn new(title: String) -> Self {
        eprintln!("{title}");
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left");
        Self {
            bar: ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())),
            tenths: 0,
        }
    }

    pub fn show(&mut self, done: u64, total: u64) {
        self.bar.set_length(total);
        self.bar.set_position(done);
        let tenths = done * 10 / total.max(1);
        if tenths != std::mem::replace(&mut self.tenths, tenths)
            && total > 10_000_000
            && !std::io::stderr().is_terminal()
        {
            eprintln!("  {} of {}", HumanBytes(done), HumanBytes(total));
        }
    }
}

pub(super) async fn from_hugging_face(name: &str, ollama: &str, folder: &Path) -> Result<()> {
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
    let downloads = folder.join("downloads").join(name.replace('/', "--"));
    std::fs::create_dir_all(&downloads)?;
    let hub_client =
        Client::builder().connect_timeout(Duration::from_secs(30)).read_timeout(Duration::from_secs(300)).build()?;
    let mut progress = Progress::new(format!("Downloading {name}"));
    for file in FILES {
        let url = format!("{}/{name}/resolve/main/{file}", hub.trim_end_matches('/'));
        download(&hub_client, &url, &downloads.join(file), &mut progress)
            .await
            .with_context(|| format!("cannot download {url}"))?;
    }
    drop(progress);

    eprintln!("Importing it into Ollama, which can take a few minutes");
    let (client, mut files) = (Client::new(), Map::new());
    for file in FILES {
        let path = downloads.join(file);
        let body = tokio::fs::File::open(&path).await?;
        let digest = tokio::task::spawn_blocking(move || sha256(&path)).await??;
        client.post(format!("{ollama}api/blobs/{digest}")).body(body).send().await?.error_for_status()?;
        files.insert(file.to_owned(), digest.into());
    }
    // On a CPU, q8_0 reads a prompt faster than the smaller quantisations do.
    let create = json!({
        "model": name, "files": files, "quantize": "q8_0", "template": TEMPLATE, "parameters": {"stop": ["<|im_end|>"]}, "stream": false,
    });
    let reply: Json = client.post(format!("{ollama}api/create")).json(&create).send().await?.json().await?;
    // Also after a failure, since a damaged download would fail again.
    std::fs::remove_dir_all(downloads)?;
    if reply["status"] != "success" {
        bail!("Ollama could not import it: {}", reply["error"]);
    }
    Ok(())
}

/// Carries on from where an earlier download stopped.
async fn download(client: &Client, url: &str, path: &Path, progress: &mut Progress) -> Result<()> {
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
    Ok(format!("sha256:{}", hex::encode(digest.finalize())))
}
