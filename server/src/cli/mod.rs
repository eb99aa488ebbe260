//! The command line.

mod admin;
mod chat;
mod doctor;
mod schemas;
mod serve;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use abiline_engine::host::Registry;
use anyhow::Result;
use clap::{Parser, Subcommand};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tracing_subscriber::EnvFilter;

use crate::runtime::Runtime;
use crate::settings::StorageSettings;

/// A self-hosted AI assistant for a database
#[derive(Parser)]
#[command(name = "abiline", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    storage: StorageSettings,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the API
    Serve(serve::Serve),
    /// Serve a sample database, and print a token and requests to try
    Demo(serve::Demo),
    /// Talk to a running server, and confirm its proposals
    Chat(chat::Chat),
    #[command(flatten)]
    Admin(admin::Admin),
    /// Test MongoDB, the model and the settings, and say how to fix what is wrong
    Doctor(doctor::Doctor),
    /// Measure how often the configured model gets requests right
    Eval(crate::eval::Eval),
    /// Write each operation's JSON Schema, and openapi.json, into a folder
    Schemas { folder: PathBuf },
}

/// How many times the process has been told to stop.
#[derive(Clone)]
pub struct Interrupts(watch::Receiver<u32>);

impl Interrupts {
    fn listen() -> Result<Self> {
        let (sender, receiver) = watch::channel(0);
        for kind in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()] {
            let (mut signals, sender) = (signal(kind)?, sender.clone());
            tokio::spawn(async move {
                while signals.recv().await.is_some() {
                    sender.send_modify(|count| *count += 1);
                }
            });
        }
        Ok(Self(receiver))
    }

    pub async fn reach(mut self, count: u32) {
        let _ = self.0.wait_for(|&seen| seen >= count).await;
    }

    /// Gives up `work` at the first interrupt.
    pub async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            outcome = work => outcome,
            () = self.clone().reach(1) => Err(anyhow::anyhow!("interrupted")),
        }
    }
}

pub fn main() -> Result<ExitCode> {
    let cli = Cli::parse();
    let is_server = matches!(&cli.command, Command::Serve(_) | Command::Demo(serve::Demo { ask: None, .. }));
    let filter = EnvFilter::try_from_env("ABILINE_LOG")
        .unwrap_or_else(|_| EnvFilter::new(if is_server { "info" } else { "warn" }));
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_target(false)
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .init();
    Registry::get()?;

    let (tokio, mut runtime) = (tokio::runtime::Runtime::new()?, Runtime::new(cli.storage));
    let outcome = tokio.block_on(async {
        let interrupts = Interrupts::listen()?;
        match cli.command {
            Command::Serve(serve) => serve.run(&mut runtime, interrupts).await?,
            Command::Demo(demo) => return demo.run(&mut runtime, interrupts).await,
            Command::Chat(chat) => interrupts.guard(chat.run(&mut runtime)).await?,
            Command::Admin(admin) => interrupts.guard(admin.run(&mut runtime)).await?,
            Command::Doctor(doctor) => interrupts.guard(doctor.run(&mut runtime)).await?,
            Command::Eval(eval) => eval.run(&mut runtime, interrupts).await?,
            Command::Schemas { folder } => schemas::write(&folder)?,
        }
        Ok(ExitCode::SUCCESS)
    });
    // A plugin that hangs, or a read of the terminal, must not keep the process from ending.
    tokio.shutdown_background();
    outcome
}
