//! The Abiline server: the REST API, MCP and the command line, which all call `abiline-service`.
//!
//! A program that links plugins of its own and calls [`run`] is a whole Abiline, with those plugins in it.

mod backends;
mod cli;
mod courier;
mod eval;
mod http;
mod importing;
mod interrupts;
mod local;
mod mcp;
mod openid;
mod secret;
mod settings;

use std::process::ExitCode;

// A crate that no code mentions is not linked, and its plugins would not register.
use abiline_plugins as _;

/// Reads the command line and does what it says.
///
/// SQL runs in further processes of the same program, so call this before anything that must happen only once.
pub fn run() -> ExitCode {
    if let Some(code) = abiline_query::serve_if_sandbox() {
        return code;
    }
    match cli::main() {
        Ok(code) => code,
        Err(error) => {
            eprintln!("abiline: {error:#}");
            ExitCode::FAILURE
        }
    }
}
