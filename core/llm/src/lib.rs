//! One request to a language model, whichever service runs it. This crate knows nothing of entities.

mod error;
mod grammar;
mod http;
mod message;
mod model;
mod ollama;
mod openai;
mod opening;
mod quirks;
mod recording;
mod strict;
mod usage;
mod wrapping;

pub use error::Error;
pub use message::{Completion, Constraint, Echo, PromptMessage, Request, ToolCall, estimate_tokens};
pub use model::{Model, Provider, Settings};
pub use usage::{Tokens, Usage};
pub use wrapping::{without_reasoning, without_wrapping};

/// Call it before making an HTTP client. Left to itself, `reqwest` would bring a second library beside the drivers' one.
pub fn choose_cryptography() {
    // It fails only if it has been done already.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
}
