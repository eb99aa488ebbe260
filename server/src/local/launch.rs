//! Starting a program on loopback, and finding or starting Ollama.

use std::fs::File;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use abiline_assistant::Mode;
use anyhow::{Result, bail};
use tokio::net::TcpStream;

use super::{OLLAMA, Process};

const START_TIME: Duration = Duration::from_secs(120);

pub(super) fn last_port(folder: &Path, program: &str) -> Option<u16> {
    std::fs::read_to_string(folder.join(format!("{program}.port"))).ok()?.trim().parse().ok()
}

/// The port of last time if it is free, and otherwise any.
pub(super) fn choose_port(folder: &Path, program: &str) -> Result<u16> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let port = bind(last_port(folder, program).unwrap_or(0)).or_else(|_| bind(0))?.local_addr()?.port();
    std::fs::write(folder.join(format!("{program}.port")), port.to_string())?;
    Ok(port)
}

pub(super) async fn launch(command: &mut Command, folder: &Path, program: &str, port: u16) -> Result<Process> {
    eprintln!("Starting {program} on 127.0.0.1:{port}");
    let log_path = folder.join(format!("{program}.log"));
    let log = File::create(&log_path)?;
    let mut process = Process::start(command.stdout(log.try_clone()?).stderr(log))?;
    let started = Instant::now();
    while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.is_err() {
        if process.exit_status().is_some() || started.elapsed() > START_TIME {
            bail!("{program} did not start; see {}", log_path.display());
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(process)
}

/// The URL of an Ollama that another Abiline command, or the user, has running.
pub async fn running_ollama(folder: &Path) -> Option<String> {
    let own = last_port(folder, "ollama").map(|port| format!("http://127.0.0.1:{port}"));
    let usual = match std::env::var("OLLAMA_HOST").unwrap_or_default().trim_end_matches('/') {
        "" => "http://127.0.0.1:11434".to_owned(),
        url if url.contains("://") => url.to_owned(),
        address if address.contains(':') => format!("http://{address}"),
        host => format!("http://{host}:11434"),
    };
    let client = reqwest::Client::builder().timeout(Duration::from_secs(2)).build().ok()?;
    for url in own.into_iter().chain([usual]) {
        if client.get(format!("{url}/api/version")).send().await.is_ok_and(|reply| reply.status().is_success()) {
            return Some(url);
        }
    }
    None
}

/// Whether the machine has Apple's, NVIDIA's or AMD's.
fn has_gpu() -> bool {
    cfg!(all(target_os = "macos", target_arch = "aarch64"))
        || ["/dev/nvidiactl", "/dev/kfd"].iter().any(|device| Path::new(device).exists())
}

/// Starts an Ollama that keeps its models in `folder`, unless `OLLAMA_MODELS` says where.
pub async fn ollama(folder: &Path, mode: Mode, processes: &mut Vec<Process>) -> Result<String> {
    let mut command = Command::new(OLLAMA.obtain(folder).await?);
    let port = choose_port(folder, "ollama")?;
    let models = std::env::var_os("OLLAMA_MODELS").unwrap_or_else(|| folder.join("models").into());
    command
        .arg("serve")
        .env("OLLAMA_HOST", format!("127.0.0.1:{port}"))
        .env("OLLAMA_MODELS", models)
        .env("OLLAMA_NO_CLOUD", "1");
    // Flash attention more than halves the speed of reading on a CPU. Guided mode has two openings, and needs a slot for each.
    for (name, value, is_wanted) in
        [("OLLAMA_FLASH_ATTENTION", "0", !has_gpu()), ("OLLAMA_NUM_PARALLEL", "2", mode == Mode::Guided)]
    {
        if is_wanted && std::env::var_os(name).is_none() {
            command.env(name, value);
        }
    }
    processes.push(launch(&mut command, folder, "ollama", port).await?);
    Ok(format!("http://127.0.0.1:{port}"))
}
