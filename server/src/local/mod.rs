//! MongoDB, Ollama and a model on this machine, for a server that has been given no URLs.

mod install;
mod launch;
mod models;
mod process;

pub use install::{MONGOD, OLLAMA, check_obtainable};
pub use launch::{mongodb, ollama, running_ollama};
pub use models::Models;
pub use process::Process;
