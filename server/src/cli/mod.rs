//! The command line.

mod admin;
mod agreement;
mod chat;
mod doctor;
mod files;
mod import;
mod mcp;
mod person;
mod plugin;
mod scaffold;
mod schemas;
mod serve;
mod source;
mod who;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use abiline_engine::internal::Registry;
use anyhow::Result;
use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;

use crate::backends::Backends;
use crate::interrupts::Interrupts;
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
    /// Connect an MCP client that only starts programs to a running server
    Mcp(mcp::Mcp),
    #[command(flatten)]
    Admin(admin::Admin),
    /// Start a plugin of your own, or install one in a database
    #[command(subcommand)]
    Plugin(plugin::PluginCommand),
    /// Test MongoDB, the model and the settings, and say how to fix what is wrong
    Doctor(doctor::Doctor),
    /// Measure how often the configured model gets requests right
    Eval(crate::eval::Eval),
    /// Write each operation's JSON Schema, and openapi.json, into a folder
    Schemas { folder: PathBuf },
}

pub fn main() -> Result<ExitCode> {
    let cli = Cli::parse();
    let usual_log = match &cli.command {
        // `rmcp` would write three lines for each call.
        Command::Serve(_) | Command::Demo(serve::Demo { ask: None, .. }) => "info,rmcp=warn",
        // It reports the model's failures itself.
        Command::Doctor(_) => "warn,abiline_llm=error",
        _ => "warn",
    };
    let filter = EnvFilter::try_from_env("ABILINE_LOG").unwrap_or_else(|_| EnvFilter::new(usual_log));
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_target(false)
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .init();
    Registry::get()?;
    abiline_llm::choose_cryptography();

    // A turn's nested futures come close to the default of 2 MiB in a debug build. Stack that is not used costs no memory.
    let tokio = tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(8 << 20).build()?;
    let mut backends = Backends::new(cli.storage);
    let outcome = tokio.block_on(async {
        let interrupts = Interrupts::listen()?;
        match cli.command {
            Command::Serve(serve) => serve.run(&mut backends, interrupts).await?,
            Command::Demo(demo) => return demo.run(&mut backends, interrupts).await,
            Command::Chat(chat) => interrupts.guard(chat.run(&mut backends)).await?,
            Command::Mcp(mcp) => interrupts.guard(mcp.run()).await?,
            Command::Admin(admin) => interrupts.guard(admin.run(&mut backends)).await?,
            Command::Plugin(plugin) => interrupts.guard(plugin.run(&mut backends)).await?,
            Command::Doctor(doctor) => interrupts.guard(doctor.run(&mut backends)).await?,
            Command::Eval(eval) => eval.run(&mut backends, interrupts).await?,
            Command::Schemas { folder } => schemas::write(&folder)?,
        }
        Ok(ExitCode::SUCCESS)
    });
    // The work is done. A task of MongoDB's driver panics if another is dropped before it, which is nothing to report.
    std::panic::set_hook(Box::new(|_| {}));
    // A plugin that hangs, or a read of the terminal, must not keep the process from ending.
    tokio.shutdown_background();
    outcome
}
