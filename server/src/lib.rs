//! The Abiline server and its command line.
//!
//! A program that links plugins of its own and calls [`run`] is a whole Abiline, with those plugins in it.

mod agents;
mod app;
mod apps;
mod calls;
mod cards;
mod cli;
mod desk;
mod eval;
mod http;
mod local;
mod mcp;
mod member;
mod published;
mod runtime;
mod semantics;
mod sessions;
mod settings;
mod token;
mod turn;

use std::process::ExitCode;

// A crate that no code mentions is not linked, and its plugins would not register.
use abiline_plugins as _;

/// Reads the command line and does what it says.
pub fn run() -> ExitCode {
    match cli::main() {
        Ok(code) => code,
        Err(error) => {
            eprintln!("abiline: {error:#}");
            ExitCode::FAILURE
        }
    }
}
