//! MongoDB, Ollama and a model on this machine, for a server that has been given no URLs.

mod gguf;
mod import;
mod install;
mod models;
mod process;
mod published;
mod services;

pub use install::{MONGOD, OLLAMA, check_obtainable};
pub use models::Models;
pub use process::Process;
pub use services::{mongodb, ollama, running_ollama};
