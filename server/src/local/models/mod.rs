//! Getting a model into Ollama.

mod choice;
mod gguf;
mod hugging_face;
mod pinned;
mod progress;

pub use choice::Models;
