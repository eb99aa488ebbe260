//! MongoDB, Ollama and a model on this machine, for a server that has been given no URLs.

mod install;
mod launch;
mod models;
mod mongodb;
mod process;

pub use install::{MONGOD, OLLAMA, check_obtainable};
pub use launch::{ollama, running_ollama};
pub use models::Models;
pub use mongodb::mongodb;
pub use process::Process;
