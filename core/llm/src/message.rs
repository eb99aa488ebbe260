//! What is sent to a model, and what comes back.

use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::usage::Tokens;

#[derive(Debug, Clone)]
pub enum Turn {
    System(String),
    User(String),
    Assistant(String, Vec<ToolCall>),
    /// The result of a call.
    Tool(ToolCall, String),
}

#[derive(Debug, Clone, Default)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// JSON text, if the model got it right.
    pub arguments: String,
}

/// Ollama's grammar and its tool calling do not work together, so a request has one or the other.
#[derive(Clone, Copy)]
pub enum Constraint<'a> {
    Tools(&'a [Json]),
    Schema(&'a Json),
    /// Any text.
    Free,
}

pub struct Request<'a> {
    pub turns: &'a [Turn],
    pub constraint: Constraint<'a>,
    pub max_tokens: usize,
}

#[derive(Debug, Default)]
pub struct Completion {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// It stopped at the token limit.
    pub is_cut: bool,
    pub tokens: Tokens,
    /// How long the model once took, if this came from a recording.
    pub replayed: Duration,
}

/// On the high side for English and JSON, and about right for Estonian.
pub fn estimate_tokens(text: &str) -> usize {
    text.len() / 3
}

impl Turn {
    pub fn tokens(&self) -> usize {
        5 + match self {
            Self::System(text) | Self::User(text) | Self::Tool(_, text) => estimate_tokens(text),
            Self::Assistant(text, calls) => {
                estimate_tokens(text) + calls.iter().map(|c| 10 + estimate_tokens(&c.arguments)).sum::<usize>()
            }
        }
    }

    /// Both services take this shape, apart from how a call's arguments are written.
    pub(crate) fn to_json(&self, arguments: fn(&str) -> Json) -> Json {
        match self {
            Self::System(text) => json!({"role": "system", "content": text}),
            Self::User(text) => json!({"role": "user", "content": text}),
            Self::Assistant(text, calls) if calls.is_empty() => json!({"role": "assistant", "content": text}),
            Self::Assistant(text, calls) => {
                let call = |call: &ToolCall| json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments(&call.arguments)}});
                json!({"role": "assistant", "content": text, "tool_calls": calls.iter().map(call).collect::<Json>()})
            }
            Self::Tool(call, result) => json!({"role": "tool", "tool_call_id": call.id, "content": result}),
        }
    }
}

impl Request<'_> {
    pub fn prompt_tokens(&self) -> usize {
        let tools = if let Constraint::Tools(tools) = self.constraint { tools } else { &[] };
        self.turns.iter().map(Turn::tokens).chain(tools.iter().map(|tool| estimate_tokens(&tool.to_string()))).sum()
    }
}
