//! One request to a language model, whichever service runs it. This crate knows nothing of entities.

mod error;
mod grammar;
mod http;
mod message;
mod model;
mod ollama;
mod openai;
mod quirks;
mod recording;
mod strict;
mod usage;

pub use error::Error;
pub use message::{Completion, Constraint, Echo, PromptMessage, Request, ToolCall, estimate_tokens};
pub use model::{Model, Provider, Settings};
pub use usage::{Tokens, Usage};
